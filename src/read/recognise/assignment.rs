//! Which field each column of a sample gives.

use super::column::LogColumn;
use super::export;
use super::refusal::Unrecognised;
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::base::wording;
use crate::read::format::{ExportKind, Field, Format, RankedField, Syntax};
use crate::url;

pub(super) const BY_VALUES: usize = 2000;

pub(super) struct Assignment<'c> {
    pub columns: &'c [LogColumn],
    pub meanings: Vec<Option<RankedField>>,
    /// What each column's name says, whether or not it was chosen.
    pub names: Vec<Option<RankedField>>,
    /// The columns that could each be the URL, if nothing settles which. The first stands in for it.
    pub rivals: Vec<usize>,
    /// The fields whose column the user named, and that the sample does not have.
    pub missing: Vec<(Field, String)>,
    pub export: ExportKind,
}

impl<'c> Assignment<'c> {
    /// Returns the best column of a field.
    pub(super) fn position(&self, field: Field) -> Option<usize> {
        let of_field = |at: usize| Some((self.meanings[at].filter(|meaning| meaning.field == field)?, at));
        (0..self.meanings.len()).filter_map(of_field).min().map(|(_, at)| at)
    }

    pub(super) fn column(&self, field: Field) -> Option<&'c LogColumn> {
        self.position(field).map(|at| &self.columns[at])
    }

    pub(super) fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self.position(field).is_some())
    }

    pub(super) fn target(&self) -> Option<usize> {
        Field::TARGETS.iter().find_map(|&field| self.position(field))
    }

    pub(super) fn retain(&mut self, keep: impl Fn(RankedField) -> bool) {
        self.meanings.iter_mut().for_each(|meaning| *meaning = meaning.filter(|&meaning| keep(meaning)));
    }

    /// Reads the columns as an export's. Its dates and sizes describe a crawl or a page, and no request.
    pub(super) fn keep_to_an_export(&mut self) {
        let Some(known) = self.target().map(|target| export::recognise(self.columns, target)) else { return };
        self.retain(|RankedField { field, rank }| {
            let is_named = matches!(field, Field::Query | Field::Host | Field::Status) && rank < BY_VALUES;
            is_named || rank == 0 || field.is_target() || (field == Field::Status && known.kind.is_a_crawl())
        });
        // A weight that the user names takes the place of the clicks.
        let is_weighted = self.has_any(&[Field::Weight]);
        for (at, field) in known
            .columns
            .into_iter()
            .filter(|&(_, field)| !(is_weighted && matches!(field, Field::Clicks | Field::ComparedClicks)))
        {
            self.meanings[at].get_or_insert(field.ranked(1));
        }
        self.export = known.kind;
    }

    /// Returns whether the columns are those of a crawl or a table of clicks, which needs no weight.
    pub(super) fn is_a_known_export(&self) -> bool {
        let kind = self.target().map(|target| export::recognise(self.columns, target).kind).unwrap_or_default();
        (kind.is_a_crawl() || kind.clicks.is_some()) && !self.has_any(&[Field::Agent])
    }

    /// Returns the name or number by which a user can choose a column.
    pub(super) fn label(&self, at: usize) -> String {
        let name = &self.columns[at].name;
        let is_first = self.columns.iter().position(|column| column.name == *name) == Some(at);
        if name.is_empty() || !is_first { (at + 1).to_string() } else { name.clone() }
    }

    /// Fails, and asks the user to choose, if several columns could be the URL.
    pub(super) fn check_rivals(&self) -> Result<(), Unrecognised> {
        if self.rivals.is_empty() {
            return Ok(());
        }
        let choice = |&at: &usize| {
            let field = wording::shell_word(&format!("url={}", wording::shorten(&self.label(at), 60)));
            let example = self.columns[at].values.iter().find(|value| value.contains('/')).map_or("", String::as_str);
            format!("\n  {field}   for {}", wording::shorten(&url::mask_text(example.as_bytes()), 70))
        };
        let choices: String = self.rivals.iter().take(8).map(choice).collect();
        let cause = format!(
            "{} columns hold URLs, and nothing says which has the site's own. Choose one field:{choices}\n\
             Then check how the file is read with that field",
            self.rivals.len()
        );
        Err(Unrecognised::Mismatch(cause, &[Setting::Field, Setting::Inspect]))
    }

    /// Fails if the user named a column that is not there. `what` is the format's word for a column.
    pub(super) fn check_missing(&self, what: &str) -> Result<(), Unrecognised> {
        let is_needed = |field: Field| field != Field::Weight || !self.is_a_known_export();
        let Some((field, name)) = self.missing.iter().find(|(field, _)| is_needed(*field)) else { return Ok(()) };
        let settings = if *field == Field::Weight { &[Setting::Weight] } else { &[Setting::Field] };
        Err(Unrecognised::Mismatch(self.lack_of(what, name), settings))
    }

    /// Words that no column has this name.
    pub(super) fn lack_of(&self, what: &str, name: &str) -> String {
        let named = self.columns.iter().filter(|column| !column.name.is_empty());
        let names = wording::list(named.map(|column| wording::shorten(&column.name, 40)), 30);
        let names = if names.is_empty() { "no header" } else { &names };
        format!("it has no {what} `{name}`; it has {names}")
    }

    /// Returns whether some vital field has no column, so that one which the sample cannot judge could hold it.
    pub(super) fn lacks_a_vital_field(&self) -> bool {
        let has_queries = self.has_any(&[Field::Query, Field::Request])
            || self.target().is_some_and(|target| self.columns[target].has_queries());
        !(has_queries && self.has_any(&[Field::Agent]) && self.has_any(&[Field::Referrer, Field::ReferrerHost]))
    }

    /// Returns whether a column is blank throughout the sample, and nothing else says what it is.
    pub(super) fn is_unjudged(&self, at: usize) -> bool {
        self.meanings[at].is_none() && self.columns[at].filled() == 0 && self.columns[at].is_open()
    }

    /// Returns, for each column, its label if the reader should watch what it holds later.
    pub(super) fn watched(&self) -> Vec<Option<String>> {
        let is_needed = self.lacks_a_vital_field();
        (0..self.columns.len()).map(|at| (is_needed && self.is_unjudged(at)).then(|| self.label(at))).collect()
    }

    /// Notes in a format which columns it reads.
    pub(super) fn describe(&self, format: &mut Format) {
        let fields = self.meanings.iter().enumerate().filter_map(|(at, meaning)| Some(((*meaning)?.field, at)));
        let mut best: Vec<_> = fields.filter(|&(field, at)| self.position(field) == Some(at)).collect();
        best.stable_sort();
        format.columns = best.into_iter().map(|(field, at)| (field, self.label(at))).collect();
        format.export = self.export;
        format.url_column = self.target().map(|at| self.label(at));
        self.describe_weight(format);
        if !matches!(format.syntax, Syntax::Json(_)) {
            let watched = self.watched();
            format.layouts.iter_mut().for_each(|layout| layout.watch(&watched));
        }
    }

    /// Notes in a format which column weights its rows.
    pub(super) fn describe_weight(&self, format: &mut Format) {
        let counted = self.position(Field::GroupSize).or(self.position(Field::SampleInterval));
        format.weight_column = counted.or(self.position(Field::Weight)).map(|at| self.label(at));
        format.dialect.counts_own_requests = counted.and_then(|at| self.meanings[at]).is_some_and(|own| own.rank > 0);
    }
}
