//! What a user can say about input that is not recognised from its content.

use std::str::FromStr;

use encoding_rs::Encoding;

use super::field::{self, Field, Meaning, OPTION_NAMES};
use super::template::Template;
use crate::error::{Error, Result};
use crate::wording;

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
        Error::Options(format!(
            "`{name}` is no {what}; there are {}",
            wording::list(known.iter().map(|pair| pair.0), 20)
        ))
    })
}

/// How to read input. By default everything is recognised from the content of each file.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub(super) format: Option<InputFormat>,
    pub(super) template: Option<Template>,
    /// The columns or keys that the user named.
    pub(super) fields: Vec<(Field, String)>,
    pub(crate) encoding: Option<&'static Encoding>,
    /// Whether a column of clicks or visits is the weight, where there is one.
    pub(crate) weigh_by_visits: bool,
}

impl Hints {
    /// Reads every file as this format.
    pub fn set_format(&mut self, format: InputFormat) {
        self.format = Some(format);
    }

    /// Reads logs by an nginx `log_format` or Apache `LogFormat` string. The whole directive may be given.
    pub fn set_log_format(&mut self, text: &str) -> Result<()> {
        self.template = Some(Template::parse(text).map_err(|cause| Error::Options(format!("--log-format: {cause}")))?);
        Ok(())
    }

    /// Takes a field, such as `url` or `agent`, from this column or JSON key. `a.b` is the key `b` inside `a`.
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
            || Error::Options(format!("`{label}` is no known encoding; try windows-1252, utf-16 or shift_jis"));
        self.encoding = Some(Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?);
        Ok(())
    }

    /// The column or key that the user named for a field.
    pub(crate) fn named(&self, field: Field) -> Option<&str> {
        self.fields.iter().rev().find(|pair| pair.0 == field).map(|pair| pair.1.as_str())
    }

    /// What a column or a key means: the user's word, else `usual` for a field that the user has not placed.
    pub(super) fn meaning(&self, name: &str, usual: Option<Meaning>) -> Option<Meaning> {
        let is_this =
            |key: &str| key == name || (!field::normal(key).is_empty() && field::normal(key) == field::normal(name));
        if let Some((field, _)) = self.fields.iter().find(|(_, key)| is_this(key)) {
            return Some((*field, 0));
        }
        let placed =
            |field| self.fields.iter().any(|pair| pair.0 == field || (pair.0.is_target() && Field::is_target(field)));
        let visits = || Some((Field::Weight, field::counts_visits(name).filter(|_| self.weigh_by_visits)?));
        usual.or_else(visits).filter(|meaning| !placed(meaning.0))
    }

    /// The first of the user's names that is not among `names`.
    pub(super) fn missing_from(&self, names: &[String]) -> Option<&str> {
        let found = |field| names.iter().any(|name| self.meaning(name, None) == Some((field, 0)));
        self.fields.iter().find(|(field, _)| !found(*field)).map(|pair| pair.1.as_str())
    }
}
