//! The settings that the page can change, each as the text of a field.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::wording::{capital, list, printable};
use crate::project::{Request, WeightKind};
use crate::read::format::Field;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PageSettings {
    agent: String,
    host: String,
    since: String,
    until: String,
    weight_kind: String,
    // If one of the following is empty, the setting of the first request holds.
    weight: String,
    log_format: String,
    input_format: String,
    /// One `FIELD=KEY` on each line.
    field: String,
    encoding: String,
}

pub(super) fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

impl PageSettings {
    pub(super) fn new(request: &Request) -> Self {
        Self {
            agent: request.agents.first().cloned().unwrap_or_default(),
            host: request.reading.host.clone().unwrap_or_default(),
            since: request.reading.since.map(|day| day.to_string()).unwrap_or_default(),
            until: request.reading.until.map(|day| day.to_string()).unwrap_or_default(),
            weight_kind: request.weight_kind.map_or("", WeightKind::as_str).into(),
            weight: request.reading.hints.named(Field::Weight).unwrap_or_default().into(),
            ..Self::default()
        }
    }

    /// Returns whether files that were read with other settings serve for these too.
    pub(super) fn reads_as(&self, other: &Self) -> bool {
        *self == Self { agent: self.agent.clone(), weight_kind: self.weight_kind.clone(), ..other.clone() }
    }

    /// Returns the first request with these settings on top.
    pub(super) fn over(&self, first: &Request) -> Result<Request> {
        let mut request = first.clone();
        request.agents = filled(&self.agent).map(String::from).into_iter().collect();
        request.weight_kind = filled(&self.weight_kind).map(str::parse).transpose()?;

        let reading = &mut request.reading;
        reading.host = filled(&self.host).map(String::from);
        reading.since = filled(&self.since).map(str::parse).transpose()?;
        reading.until = filled(&self.until).map(str::parse).transpose()?;
        reading.check()?;

        let hints = &mut reading.hints;
        filled(&self.input_format).map(str::parse).transpose()?.inspect(|&format| hints.set_format(format));
        filled(&self.weight).inspect(|column| hints.set_weight(column));
        filled(&self.log_format).map(|text| hints.set_log_format(text)).transpose()?;
        filled(&self.encoding).map(|label| hints.set_encoding(label)).transpose()?;
        for line in self.field.lines().filter_map(filled) {
            let refusal =
                || Error::options("write a field's name, then =, then its key or column").see(&[Setting::Field]);
            let (field, key) = line.split_once('=').ok_or_else(refusal)?;
            hints.set_field(field, key.trim())?;
        }
        Ok(request)
    }
}

/// Returns the names of the fields that hold a filter.
pub(super) fn fields_of(setting: Setting) -> &'static [&'static str] {
    match setting {
        Setting::Host => &["host"],
        Setting::Period => &["since", "until"],
        Setting::Agents => &["agent"],
        _ => &[],
    }
}

/// Returns a message as the page shows it, with the labels of the fields that it points to.
pub fn explain(message: &impl ToString, settings: &[Setting]) -> String {
    let text = message.to_string().lines().map(printable).collect::<Vec<_>>().join("\n");
    // A message that starts with the name of a file keeps that name as it is.
    let starts_with_a_word = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let mut text = if starts_with_a_word { capital(&text) } else { text };
    text = format!("{}.", text.trim_end_matches('.'));
    let labels: Vec<&str> = settings.iter().filter_map(|&setting| label(setting)).collect();
    if !labels.is_empty() {
        text += &format!(" See {} under “Filters and options”.", list(labels, 4));
    }
    if settings.contains(&Setting::Shipped) {
        text += " See “Day of the deploy” above.";
    }
    text
}

fn label(setting: Setting) -> Option<&'static str> {
    Some(match setting {
        Setting::Host => "“Only this host”",
        Setting::Agents => "“Only this crawler”",
        Setting::Period => "the dates",
        Setting::Weight => "“Column of clicks”",
        Setting::WeightKind => "“That column counts”",
        Setting::Encoding => "“Encoding”",
        Setting::InputFormat => "“Kind of file”",
        Setting::Field => "“Columns”",
        Setting::LogFormat => "“The server's log format”",
        _ => return None,
    })
}
