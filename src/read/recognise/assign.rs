//! The field that each column gives: by the user's word, else by its name if its values agree, else by its values.

use super::column::{Column, Kind};
use super::refusal::Unrecognised;
use super::{by_values, target};
use crate::read::format::{Field, Format, Hints, Meaning, counts_visits, normal, usual_meaning};

/// The rank of a name that only holds a field's word.
const LOOSE: usize = 1000;
/// The rank of a column that was told by its values alone.
pub(super) const BY_VALUES: usize = 2000;

pub(super) struct Assignment<'c> {
    pub columns: &'c [Column],
    /// One for each column.
    pub meanings: Vec<Option<Meaning>>,
    /// What each column's name says, whether or not it was chosen.
    pub names: Vec<Option<Meaning>>,
    /// The columns that could each be the URL, if nothing settles which. The first stands in for it.
    pub rivals: Vec<usize>,
    /// The first name that the user gave and that no column has.
    pub missing: Option<String>,
}

impl<'c> Assignment<'c> {
    pub(super) fn new(columns: &'c [Column], hints: &Hints) -> Self {
        let names = columns.iter().map(|column| named(column, columns, hints)).collect();
        let mut this = Self { columns, meanings: vec![None; columns.len()], names, rivals: Vec::new(), missing: None };
        this.place_the_users(hints);
        if this.target().is_none() {
            target::choose(&mut this);
        }
        this.place_the_named();
        by_values::place(&mut this);
        by_values::prefer_referred_host(&mut this);
        if this.column(Field::Time).is_some_and(|time| time.nearly_all(&[Kind::Time])) {
            this.retain(|meaning| meaning.field != Field::Date);
        }
        this
    }

    fn place_the_users(&mut self, hints: &Hints) {
        for (field, key) in hints.fields.iter().rev() {
            let is_like = |column: &Column| !normal(key).is_empty() && normal(key) == normal(&column.name);
            let by_number = || key.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < self.columns.len());
            let exact = self.columns.iter().position(|column| column.name == *key);
            match exact.or_else(|| self.columns.iter().position(is_like)).or_else(by_number) {
                Some(_) if self.position(*field).is_some() => {}
                Some(at) if *field == Field::Url && self.columns[at].mostly(&[Kind::Request]) => {
                    self.meanings[at] = Some(Field::Request.ranked(0));
                }
                Some(at) => self.meanings[at] = Some(field.ranked(0)),
                None => self.missing = Some(key.clone()),
            }
        }
    }

    fn place_the_named(&mut self) {
        let mut named: Vec<(bool, Meaning, usize)> = (0..self.columns.len())
            .filter(|&at| self.meanings[at].is_none())
            .filter_map(|at| Some((self.columns[at].told.is_none(), self.names[at]?, at)))
            .filter(|(_, meaning, _)| !meaning.field.is_target())
            .collect();
        named.sort();
        for (is_untold, meaning, at) in named {
            // A second column for a field fills the gaps of the first.
            let fills_gaps = |first: usize| {
                let column = &self.columns[first];
                let is_alike = column.kinds.iter().any(|&kind| kind != Kind::Blank && self.columns[at].mostly(&[kind]));
                self.meanings[first].is_some_and(|meaning| meaning.rank > 0)
                    && meaning.field != Field::Host
                    && column.has(&[Kind::Blank])
                    && column.told.is_none() == is_untold
                    && (is_alike || column.filled() == 0)
            };
            if self.position(meaning.field).is_none_or(fills_gaps) {
                self.meanings[at] = Some(meaning);
            }
        }
    }

    /// The best column of a field.
    pub(super) fn position(&self, field: Field) -> Option<usize> {
        let of_field = |at: usize| Some((self.meanings[at].filter(|meaning| meaning.field == field)?, at));
        (0..self.meanings.len()).filter_map(of_field).min().map(|(_, at)| at)
    }

    pub(super) fn column(&self, field: Field) -> Option<&'c Column> {
        self.position(field).map(|at| &self.columns[at])
    }

    pub(super) fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|&field| self.position(field).is_some())
    }

    pub(super) fn target(&self) -> Option<usize> {
        Field::TARGETS.iter().find_map(|&field| self.position(field))
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Meaning) -> bool) {
        self.meanings.iter_mut().for_each(|meaning| *meaning = meaning.filter(|&meaning| keep(meaning)));
    }

    /// Keeps what an export can have. Its dates and sizes describe a crawl or a page, and no request.
    pub(super) fn keep_to_an_export(&mut self) {
        self.retain(|Meaning { field, rank }| {
            let is_kept =
                matches!(field, Field::Query | Field::Host | Field::Status | Field::Weight) && rank < BY_VALUES;
            is_kept || rank == 0 || field.is_target()
        });
    }

    /// What `--field` calls a column.
    pub(super) fn label(&self, at: usize) -> String {
        let name = &self.columns[at].name;
        let is_first = self.columns.iter().position(|column| column.name == *name) == Some(at);
        if name.is_empty() || !is_first { (at + 1).to_string() } else { name.clone() }
    }

    /// Fails if the URL could be in several columns.
    pub(super) fn check_rivals(&self) -> Result<(), Unrecognised> {
        let example = |at: usize| self.columns[at].values.iter().find(|value| value.contains('/')).cloned();
        let rivals: Vec<_> = self.rivals.iter().map(|&at| (self.label(at), example(at).unwrap_or_default())).collect();
        if rivals.is_empty() { Ok(()) } else { Err(Unrecognised::rivals(&rivals)) }
    }

    /// Fails if the user named a column that is not there. `what` is the format's word for a column.
    pub(super) fn check_missing(&self, what: &str) -> Result<(), Unrecognised> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        self.missing.as_ref().map_or(Ok(()), |name| Err(Unrecognised::no_such(name, what, names())))
    }

    /// Notes in a format which columns it reads.
    pub(super) fn describe(&self, format: &mut Format) {
        let fields = self.meanings.iter().enumerate().filter_map(|(at, meaning)| Some(((*meaning)?.field, at)));
        let mut best: Vec<_> = fields.filter(|&(field, at)| self.position(field) == Some(at)).collect();
        best.sort();
        format.columns = best.into_iter().map(|(field, at)| (field, self.label(at))).collect();
        format.url_column = self.target().map(|at| self.label(at));
        format.weight_column = self.position(Field::Weight).map(|at| self.label(at));
    }
}

/// What a column's name says that it is, unless its values say otherwise.
fn named(column: &Column, all: &[Column], hints: &Hints) -> Option<Meaning> {
    if column.told.is_some() || column.is_ignored || column.name.is_empty() {
        return column.told;
    }
    if hints.weigh_by_visits
        && let Some(rank) = counts_visits(&column.name)
    {
        return Some(Field::Weight.ranked(rank));
    }
    let Meaning { field, rank } = usual_meaning(&column.name).or_else(|| loose_meaning(column))?;
    let field = match field {
        Field::Url | Field::Path if column.mostly(&[Kind::Request]) => Field::Request,
        Field::Request if !column.has(&[Kind::Request]) && column.mostly(&[Kind::Path, Kind::Url]) => Field::Url,
        // IIS logs whole milliseconds under this name, and other servers seconds.
        Field::Millis if normal(&column.name).ends_with("timetaken") && column.has(&[Kind::Decimal]) => Field::Seconds,
        field => field,
    };
    suits(field, column, all).then_some(field.ranked(rank))
}

fn loose_meaning(column: &Column) -> Option<Meaning> {
    let name = normal(&column.name);
    let field = match name.as_str() {
        _ if !column.is_open() => return None,
        "ref" if column.has(&[Kind::Url]) => Field::Referrer,
        "query" | "qs" | "params" if column.filled() == 0 || column.mostly(&[Kind::Query]) => Field::Query,
        "sent" | "length" | "bytesout" | "bodybytes" => Field::Bytes,
        "rt" if column.mostly(&[Kind::Decimal]) => Field::Seconds,
        _ if column.is_called("referer referrer") && (column.filled() == 0 || column.has(&[Kind::Url])) => {
            Field::Referrer
        }
        _ if column.is_called("useragent") && column.has(&[Kind::Agent, Kind::Product]) => Field::Agent,
        _ => return None,
    };
    Some(field.ranked(LOOSE))
}

/// Whether a column's values could be a field's.
pub(super) fn suits(field: Field, column: &Column, all: &[Column]) -> bool {
    use Kind::*;
    let another_has = |kinds: &[Kind]| all.iter().any(|other| !std::ptr::eq(other, column) && other.mostly(kinds));
    if column.filled() == 0 {
        return !field.is_target() || column.values.is_empty();
    }
    match field {
        Field::Url => column.mostly(&[Path, Url, Host]),
        Field::Path => column.mostly(&[Path, Url]),
        // Probes can be most of a quiet log.
        Field::Request => column.has(&[Request]) || column.mostly(&[Path, Url]),
        Field::Query => !column.mostly(&[Path, Url]),
        // In LTSV, `host` is the client.
        Field::Host if column.mostly(&[Address]) => another_has(&[Address, Addresses]),
        Field::Host => column.has(&[Host, Url]) || !another_has(&[Host]),
        Field::Agent if column.has(&[Agent, Product]) => true,
        Field::Agent => !column.mostly(&[Address, Url, Whole, Decimal, Time]) && !another_has(&[Agent]),
        Field::Referrer => column.has(&[Url]) || !column.mostly(&[Agent, Address, Whole]),
        Field::Client | Field::Forwarded => column.has(&[Address, Addresses]) || !another_has(&[Address]),
        Field::Time if column.has(&[Time, TimeOfDay]) => true,
        Field::Time => !column.mostly(&[Decimal, Status]) && !another_has(&[Time]),
        Field::Zone => column.mostly(&[Zone]),
        Field::Status => column.has(&[Status]) || !another_has(&[Status]),
        Field::Method => column.has(&[Method]) || !another_has(&[Method]),
        _ => true,
    }
}
