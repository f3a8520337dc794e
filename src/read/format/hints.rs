//! What a user can say about input that is not recognised from its content.

use std::str::FromStr;

use encoding_rs::Encoding;

use super::dialect::Dialect;
use super::field::{Field, OPTION_NAMES};
use super::layout::Layout;
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::wording;

/// A family of formats, to read input as when recognition should not decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// Apache's and nginx's common and combined formats, and those built on them.
    Combined,
    /// IIS and CloudFront.
    W3c,
    /// AWS Application and Classic Load Balancers.
    Alb,
    /// Amazon S3 server access logs.
    S3,
    /// Envoy and Istio.
    Envoy,
    /// HAProxy's HTTP log.
    Haproxy,
    /// Any JSON log.
    Json,
    /// CSV or TSV.
    Table,
    /// One URL a line.
    Urls,
}

impl InputFormat {
    /// Each format with the name that [`FromStr`] takes for it.
    pub const NAMES: &[(&str, Self)] = &[
        ("combined", Self::Combined),
        ("w3c", Self::W3c),
        ("alb", Self::Alb),
        ("s3", Self::S3),
        ("envoy", Self::Envoy),
        ("haproxy", Self::Haproxy),
        ("json", Self::Json),
        ("table", Self::Table),
        ("urls", Self::Urls),
    ];
}

impl FromStr for InputFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        one_of(Self::NAMES, name, "input format")
    }
}

fn one_of<T: Copy>(known: &[(&str, T)], name: &str, what: &str) -> Result<T> {
    let found = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    found.map(|found| found.1).ok_or_else(|| {
        let names = wording::list(known.iter().map(|pair| pair.0), known.len());
        Error::options(format!("`{name}` is no {what}; there are {names}"))
    })
}

/// How to read input. By default everything is recognised from the content of each file.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub(crate) format: Option<InputFormat>,
    pub(crate) template: Option<(Layout, Dialect)>,
    /// The columns or keys that the user named.
    pub(crate) fields: Vec<(Field, String)>,
    pub(crate) encoding: Option<&'static Encoding>,
}

impl Hints {
    /// Reads every file as this format.
    pub fn set_format(&mut self, format: InputFormat) {
        self.format = Some(format);
    }

    /// Reads logs by an nginx `log_format` or Apache `LogFormat` string. The whole directive may be given.
    pub fn set_log_format(&mut self, text: &str) -> Result<()> {
        let unusable =
            |cause| Error::options(format!("the log format cannot be used: {cause}")).see(&[Setting::LogFormat]);
        self.template = Some(Layout::parse(text, false).map_err(unusable)?);
        Ok(())
    }

    /// Takes a field, such as `url` or `agent`, from this column, label or JSON key. `a.b` is the key `b` inside `a`,
    /// and `3` is the third column.
    pub fn set_field(&mut self, field: &str, key: &str) -> Result<()> {
        self.fields.push((one_of(&OPTION_NAMES, field, "field")?, key.into()));
        Ok(())
    }

    /// Counts each row of a table or a JSON log as the number in this column.
    pub fn set_weight(&mut self, column: &str) {
        self.fields.push((Field::Weight, column.into()));
    }

    /// Decodes text that has no byte order mark by this label, such as `windows-1252`.
    pub fn set_encoding(&mut self, label: &str) -> Result<()> {
        let unknown =
            || Error::options(format!("`{label}` is no known encoding; try windows-1252, utf-16 or shift_jis"));
        self.encoding = Some(Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?);
        Ok(())
    }

    pub(crate) fn allows(&self, format: InputFormat) -> bool {
        self.template.is_none() && self.format.is_none_or(|wanted| wanted == format)
    }

    /// Returns the column or key that the user named for a field.
    pub(crate) fn named(&self, field: Field) -> Option<&str> {
        self.fields.iter().rev().find(|pair| pair.0 == field).map(|pair| pair.1.as_str())
    }
}
