//! The result of a scan: its sources in order and its warnings, or the reason that it cannot be used.

use super::stream::SITEMAP;
use super::{Problem, Source, SourceId, link_side_tables};
use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::sort::StableSort;
use crate::base::wording;
use crate::read::format::{Field, LateValue, RecordKind};
use crate::read::input::{HowFound, Inputs};
use crate::read::warning::{InputDoubt, Warning};

const ENCODING_ADVICE: &str =
    "name its encoding, which is windows-1252 for a CSV from Excel in Western Europe or America";

/// Across all sources, this many unreadable lines are named in warnings.
const NAMED_PROBLEMS: usize = 5;
/// Files that cannot be read may be up to one part in this many of the input, by their unpacked size.
const NOT_READ_LIMIT: u64 = 10;
/// Fewer lines than this show nothing about a layout.
const LEAST_TO_TELL: u64 = 20;
/// A field that should hold whole URLs is doubted only if so many have no query.
const LEAST_FOR_URLS: u64 = 500;

#[derive(Default)]
pub(crate) struct Scanned {
    /// The sources, in the order of the input.
    pub sources: Vec<Source>,
    /// For each file that could not be read to its end, its name and the cause.
    pub damage: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl Scanned {
    pub(super) fn new(inputs: &Inputs, mut sources: Vec<Source>, mut damage: Vec<(SourceId, Error)>) -> Result<Self> {
        sources.stable_sort_by_key(|source| source.id);
        damage.stable_sort_by_key(|damage| damage.0);
        link_side_tables(sources.iter_mut());
        let anything_read = sources.iter().any(Source::is_used);
        if !anything_read && !damage.is_empty() {
            return Err(damage.swap_remove(0).1);
        }
        for source in &mut sources {
            if let Some(line) = source.notes.first_bad_url {
                let cause = format!("this URL is not valid UTF-8; {ENCODING_ADVICE}");
                return Err(Error::input(format!("{}:{line}", source.name), cause).see(&[Setting::Encoding]));
            }
            if let Some(line) = source.notes.first_other_header {
                let cause =
                    "this is the header of another table, with other columns; give each table as a file of its own";
                return Err(Error::input(format!("{}:{line}", source.name), cause));
            }
            if let Some((_, cause)) = source.notes.awaited.iter().find(|(field, _)| !source.has_vital_field(*field)) {
                return Err(Error::input(&source.name, cause).see(&[Setting::Field]));
            }
            if !source.is_used() && source.skipped.is_none() {
                let is_damaged = damage.iter().any(|damage| damage.0 == source.id);
                settle_unused(source, is_damaged)?;
            }
        }
        check_sitemap_indexes(&sources)?;
        if !anything_read {
            let names = wording::list(inputs.files.iter().map(|file| &file.name), 3);
            return Err(Error::input(names, format!("there is no request or URL to read{}", reasons(&sources))));
        }
        check_not_read(&sources)?;
        let warnings =
            inputs.warnings.iter().cloned().chain(line_warnings(&sources)).chain(source_warnings(&sources)).collect();
        Ok(Self { sources, damage: damage.iter().map(|damage| damage.1.to_string()).collect(), warnings })
    }

    pub(crate) fn source(&self, id: SourceId) -> &Source {
        &self.sources[self.sources.partition_point(|source| source.id < id)]
    }
}

/// Skips a stream that was recognised and gave no record, unless the user named it and its lines are out of shape.
fn settle_unused(source: &mut Source, is_damaged: bool) -> Result<()> {
    if let Some(first) = source.problems.first()
        && source.notes.malformed > 0
        && !is_damaged
    {
        if source.notes.found == HowFound::ByName {
            let format = source.format.as_deref().unwrap_or_default();
            let cause = format!("{}, and no other line could be read as {format} either", first.reason);
            return Err(Error::input(format!("{}:{}", source.name, first.line), cause).see(&[Setting::Inspect]));
        }
        source.notes.is_not_read = source.notes.found != HowFound::InWorkbook;
    }
    source.skipped = Some("it holds no request for a URL".into());
    Ok(())
}

/// A wildcard for a site's sitemaps takes their index with it. An index that is named with no sitemap is a mistake.
fn check_sitemap_indexes(sources: &[Source]) -> Result<()> {
    let has_sitemap = sources.iter().any(|source| source.format.as_deref() == Some(SITEMAP));
    match sources.iter().find(|source| source.notes.is_sitemap_index && source.notes.found == HowFound::ByName) {
        Some(index) if !has_sitemap => Err(Error::input(&index.name, index.skipped.as_deref().unwrap_or_default())),
        _ => Ok(()),
    }
}

fn check_not_read(sources: &[Source]) -> Result<()> {
    let not_read: Vec<Source> = sources.iter().filter(|source| source.notes.is_not_read).cloned().collect();
    let size = |sources: &[Source]| sources.iter().map(|source| source.notes.size).sum::<u64>();
    if size(&not_read) <= size(sources) / NOT_READ_LIMIT {
        return Ok(());
    }
    let share = wording::percent(size(&not_read), size(sources));
    Err(Error::options(format!("{share} of the input cannot be read, and the limit is a tenth{}", reasons(&not_read))))
}

/// Words why each source was skipped, and what to do about those that may hold traffic.
fn reasons(skipped: &[Source]) -> String {
    let reason = |source: &Source| {
        format!(". {}: {}", wording::printable(&source.name), source.skipped.as_deref().unwrap_or_default())
    };
    let mut text: String = skipped.iter().take(10).map(reason).collect();
    if skipped.iter().any(|source| source.notes.is_not_read) {
        text += ". Name only the logs, or give such a file by itself to see what is wrong with it";
    }
    text
}

fn line_warnings(sources: &[Source]) -> Vec<Warning> {
    let unreadable_lines = sources.iter().flat_map(|source| {
        source.problems.iter().map(|Problem { line, reason }| format!("{}:{line}: unreadable: {reason}", source.name))
    });
    let mut warnings: Vec<Warning> = unreadable_lines.take(NAMED_PROBLEMS).map(Warning::new).collect();
    let unnamed = sources.iter().map(|source| source.unreadable).sum::<u64>() - warnings.len() as u64;
    if unnamed > 0 {
        warnings.push(Warning::new(format!("and {}", wording::count(unnamed, "more unreadable line"))));
    }
    warnings
}

fn source_warnings(sources: &[Source]) -> Vec<Warning> {
    let names_and_count = |test: fn(&Source) -> bool| {
        let names: Vec<_> = sources.iter().filter(|source| test(source)).map(|source| &source.name).collect();
        (!names.is_empty()).then(|| (wording::list(&names, 3), names.len() as u64))
    };
    let mut warnings = Vec::new();

    if let Some((names, count)) = names_and_count(|source| source.notes.is_not_read) {
        let cause = format!("left out {} that could not be read: {names}", wording::count(count, "file"));
        let advice = "name only the logs, or give such a file by itself to see what is wrong with it";
        warnings.push(Warning::new(cause).advise(advice).doubting(InputDoubt::Skipped, count));
    }
    if let Some((names, _)) = names_and_count(|source| source.notes.is_sitemap_index) {
        let cause = format!("left out {names}: a sitemap index lists no pages");
        warnings.push(Warning::new(cause).advise("check that each sitemap that it names is given too"));
    }
    if let Some((names, count)) = names_and_count(Source::is_mostly_unreadable) {
        let cause = format!(
            "most lines of {names} are unreadable, so its format was probably mistaken and the figures cannot be trusted"
        );
        let advice = "check how it is read, and give its layout";
        let settings = &[Setting::Inspect, Setting::LogFormat, Setting::Field, Setting::InputFormat];
        warnings.push(Warning::new(cause).advise(advice).see(settings).doubting(InputDoubt::Misread, count));
    }
    if let Some((names, count)) = names_and_count(Source::has_other_layout) {
        let cause =
            format!("many lines of {names} do not have the layout of the others, and are left out or may be misread");
        let advice = "find those lines, and give each layout as a file of its own";
        warnings.push(Warning::new(cause).advise(advice).see(&[Setting::Inspect]).doubting(InputDoubt::Misread, count));
    }
    warnings.extend(Field::VITAL.into_iter().filter_map(|field| late_column_warning(sources, field)));
    let without_queries = names_and_count(Source::lacks_queries)
        .filter(|_| !sources.iter().any(Source::shows_queries))
        .or_else(|| names_and_count(|source| source.lacks_queries() && source.records >= LEAST_FOR_URLS));
    if let Some((names, count)) = without_queries {
        let cause = format!(
            "no request in {names} has a query, so the log probably leaves them out, and rules with a ? seem to block \
             nothing"
        );
        let advice = "check which field is read, and name the column of the field `query`; or log \
                      the whole URL, which in nginx is `$request_uri`";
        warnings.push(
            Warning::new(cause)
                .advise(advice)
                .see(&[Setting::Inspect, Setting::Field])
                .doubting(InputDoubt::NoQueries, count),
        );
    }
    if let Some((names, count)) = names_and_count(Source::lacks_agents) {
        let lacking = sources.iter().filter(|source| source.lacks_agents());
        let noun = if lacking.clone().any(|source| source.weight_column.is_some()) { "row" } else { "request" };
        let requests = wording::count(lacking.map(|source| source.notes.tally.without_agent).sum(), noun);
        let cause =
            format!("{requests} in {names} have no user agent while others do, so crawlers among them are not counted");
        let advice = "check whether the layout changes; if these are health checks, ignore this";
        warnings.push(
            Warning::new(cause).advise(advice).see(&[Setting::Inspect]).doubting(InputDoubt::AgentsMissing, count),
        );
    }
    if let Some((names, _)) = names_and_count(|source| source.notes.has_bad_text) {
        let cause = format!("{names}: some text outside the URLs is not valid UTF-8");
        warnings.push(Warning::new(cause).advise(ENCODING_ADVICE).see(&[Setting::Encoding]));
    }
    if let Some((names, _)) = names_and_count(|source| source.notes.tally.odd_times > 0) {
        let cause = format!(
            "{names}: some times cannot be read, or could be day/month as well as month/day, so those requests have no date"
        );
        warnings.push(Warning::new(cause).advise("write them as 2026-11-01 10:00:00"));
    }
    warnings
}

/// Warns of a column that is blank in the sample, and so was not read, and that later seems to hold a vital field.
fn late_column_warning(sources: &[Source], field: Field) -> Option<Warning> {
    let mut lacking = sources.iter().filter_map(|source| Some((source, source.unread_column(field)?)));
    let (source, late) = lacking.next()?;
    let (option, values, doubt) = match field {
        Field::Query => ("query", "queries", InputDoubt::NoQueries),
        Field::Referrer => ("referrer", "referrers", InputDoubt::Misread),
        _ => ("agent", "user agents", InputDoubt::Misread),
    };
    let column = wording::shorten(&wording::printable(&late.column), 60);
    let cause = format!(
        "{}:{}: column `{column}` is empty in the first lines and was not read, but from here on it seems to hold \
         {values}, which the field {} would read",
        source.name,
        late.line,
        wording::shell_word(&format!("{option}={column}"))
    );
    let advice = "give that field, and check how the file is then read";
    Some(
        Warning::new(cause)
            .advise(advice)
            .see(&[Setting::Inspect, Setting::Field])
            .doubting(doubt, 1 + lacking.count() as u64),
    )
}

impl Source {
    /// Returns the first value that looks like a field which no column gave. An export needs no query or referrer.
    fn unread_column(&self, field: Field) -> Option<&LateValue> {
        let is_needed = self.content == Some(RecordKind::Requests) || field == Field::Agent;
        self.late_value(field).filter(|_| is_needed && self.is_used() && !self.has_vital_field(field))
    }

    fn is_used(&self) -> bool {
        self.records > 0 || self.content == Some(RecordKind::Snapshot)
    }

    pub(crate) fn is_mostly_unreadable(&self) -> bool {
        self.records > 0 && self.unreadable > self.records
    }

    /// Returns whether one line in fifty is out of shape, or one in five holds the separator in a value.
    fn has_other_layout(&self) -> bool {
        let is_many = |lines: u64, one_in: u64| lines >= LEAST_TO_TELL && lines * one_in >= self.lines;
        self.content == Some(RecordKind::Requests)
            && !self.is_mostly_unreadable()
            && (is_many(self.notes.malformed, 50) || is_many(self.notes.tally.doubtful, 5))
    }

    fn shows_queries(&self) -> bool {
        self.content == Some(RecordKind::Requests) && self.notes.tally.has_query
    }

    fn lacks_queries(&self) -> bool {
        let least = if self.notes.is_path_alone { LEAST_TO_TELL } else { LEAST_FOR_URLS };
        self.content == Some(RecordKind::Requests)
            && self.notes.may_lack_queries
            && !self.notes.tally.has_query
            && self.records >= least
            && self.unread_column(Field::Query).is_none()
    }

    /// Returns whether one request in five has no user agent, or one in fifty no place for it. Health checks send none.
    fn lacks_agents(&self) -> bool {
        let tally = &self.notes.tally;
        let is_many = |requests: u64, one_in: u64| requests >= LEAST_TO_TELL && requests * one_in >= self.records;
        self.has_agents() && (is_many(tally.without_agent, 5) || is_many(tally.without_agent_field, 50))
    }
}
