//! The options that the page can change. Each is the text of a field, and does what the flag of that name does.

use anyhow::{Context, Result};
use robolog::ReadOptions;
use serde::{Deserialize, Serialize};

use crate::cli::hints::HintFlags;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub agent: String,
    host: String,
    since: String,
    until: String,
    // Where one of these is empty, the command line's flag holds.
    weight: String,
    log_format: String,
    input_format: String,
    /// `FIELD=KEY`, one on each line.
    field: String,
    encoding: String,
}

fn filled(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty())
}

impl Settings {
    pub fn new(flags: &ReadOptions, agent: Option<String>) -> Self {
        Self {
            agent: agent.unwrap_or_default(),
            host: flags.host.clone().unwrap_or_default(),
            since: flags.since.map(|day| day.to_string()).unwrap_or_default(),
            until: flags.until.map(|day| day.to_string()).unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn agents(&self) -> Vec<String> {
        filled(&self.agent).map(String::from).into_iter().collect()
    }

    pub fn reads_as(&self, other: &Self) -> bool {
        *self == Self { agent: self.agent.clone(), ..other.clone() }
    }

    /// The options of the command line, with these on top.
    pub fn over(&self, flags: &ReadOptions) -> Result<ReadOptions> {
        let mut options = flags.clone();
        options.host = filled(&self.host).map(String::from);
        options.since = filled(&self.since).map(str::parse).transpose()?;
        options.until = filled(&self.until).map(str::parse).transpose()?;
        options.hints = self.hint_flags()?.over(options.hints)?;
        options.check()?;
        Ok(options)
    }

    fn hint_flags(&self) -> Result<HintFlags> {
        let field = |line: &str| {
            let (field, key) = line.split_once('=').context("--field: write a name, then =, then its key or column")?;
            Ok((field.into(), key.trim().into()))
        };
        Ok(HintFlags {
            log_format: filled(&self.log_format).map(String::from),
            input_format: filled(&self.input_format).map(str::parse).transpose()?,
            field: self.field.lines().filter_map(filled).map(field).collect::<Result<_>>()?,
            encoding: filled(&self.encoding).map(String::from),
            weight: filled(&self.weight).map(String::from),
        })
    }
}
