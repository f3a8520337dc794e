//! What is known of each stream that was read: its format, and where its lines went.

use serde::Serialize;

use crate::base::sort::StableSort;
use crate::read::format::{ExportKind, Field, Format, LateValue, RecordKind, RecordTally, SideTable, Skip, Syntax};
use crate::read::input::{HowFound, InputFile, WhyUnread};

/// How many unreadable lines of a stream are named.
const NAMED_PROBLEMS: usize = 5;

/// A stream's place in the input. Ids sort in the order of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceId {
    pub file: u32,
    /// The stream's place within the file, counted from 1.
    pub member: u32,
}

/// One file, archive member or sheet.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Source {
    /// The file, followed by the member or sheet.
    pub name: String,
    /// The format that it was read as, unless it was skipped.
    pub format: Option<String>,
    /// The column or key that its URLs came from, in a table or in JSON with keys of the user's own.
    pub url_column: Option<String>,
    /// The column or key that weighted its rows.
    pub weight_column: Option<String>,
    /// The number of lines. In a JSON array or a sitemap, each entry counts as one.
    pub lines: u64,
    /// The lines that are requests or URLs.
    pub records: u64,
    /// The lines that should be requests or URLs, and could not be read.
    pub unreadable: u64,
    /// The lines that are a server's own requests, or its copies of visitors' requests. They are not replayed.
    pub internal: u64,
    /// Why the source was left out.
    pub skipped: Option<String>,
    /// The first unreadable lines.
    pub problems: Vec<Problem>,
    /// What it was taken for, in words, such as `an access log`, `a crawl` or `clicks from Bing`.
    pub taken_for: Option<String>,
    /// The column or key that was found to give what each page earns.
    pub clicks_column: Option<String>,
    #[serde(skip)]
    pub(crate) id: SourceId,
    #[serde(skip)]
    pub(crate) content: Option<RecordKind>,
    #[serde(skip)]
    pub(crate) notes: SourceNotes,
}

/// A line that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The line's number, counted from 1.
    pub line: u64,
    /// What is wrong with the line.
    pub reason: &'static str,
}

/// What a stream's lines showed, beyond the counts in a report.
#[derive(Clone, Debug, Default)]
pub(crate) struct SourceNotes {
    pub(super) found: HowFound,
    /// The unpacked size in bytes.
    pub size: u64,
    /// Whether the stream was skipped although it may hold traffic.
    pub is_not_read: bool,
    pub is_sitemap_index: bool,
    /// What the stream was taken for, if it is an export.
    pub export: Option<ExportKind>,
    pub is_side_table: bool,
    /// What the stream says as a side table or, if it is an export, what its side table says.
    pub side_table: Option<SideTable>,
    /// Whether a `+` in its paths may stand for a space.
    pub space_is_plus: bool,
    /// Unreadable lines that are not even in the format.
    pub malformed: u64,
    pub tally: RecordTally,
    /// Whether its URLs come from a field whose name says that it may leave out queries.
    pub is_path_alone: bool,
    /// Whether its URLs may lack their queries. Those of request lines never do.
    pub may_lack_queries: bool,
    /// Whether its weight is a count of requests that the log itself has, and that no user named.
    pub has_own_weight: bool,
    /// The fields whose key the user named and the sample lacked, each with what to say if no line had it.
    pub awaited: Vec<(Field, String)>,
    /// The first line that is the header of a table with other columns.
    pub first_other_header: Option<u64>,
    /// The first line of an export with a URL that is not UTF-8.
    pub first_bad_url: Option<u64>,
    /// Whether any text of an export is not UTF-8.
    pub has_bad_text: bool,
}

impl Source {
    pub(super) fn new(id: SourceId, name: &str, format: &Format, found: HowFound) -> Self {
        let taken_for = match format.content {
            RecordKind::Requests => "an access log".into(),
            RecordKind::Urls => format.export.in_words(None),
            RecordKind::Snapshot => "a snapshot".into(),
        };
        let clicks = format.columns.iter().find(|(field, _)| *field == Field::Clicks);
        Self {
            id,
            name: name.into(),
            taken_for: Some(taken_for),
            clicks_column: clicks.map(|(_, column)| column.clone()),
            format: Some(format.name.clone()),
            url_column: format.url_column.clone(),
            weight_column: format.weight_column.clone(),
            content: Some(format.content),
            notes: SourceNotes {
                found,
                export: (format.content == RecordKind::Urls).then_some(format.export),
                space_is_plus: format.dialect.space_is_plus,
                is_path_alone: format.has(Field::Path),
                may_lack_queries: !format.has(Field::Request),
                has_own_weight: format.dialect.counts_own_requests,
                awaited: if let Syntax::Json(keys) = &format.syntax { keys.awaited.clone() } else { Vec::new() },
                ..SourceNotes::default()
            },
            ..Self::default()
        }
    }

    pub(super) fn skipped(id: SourceId, name: &str, why: &str) -> Self {
        Self { id, name: name.into(), skipped: Some(why.into()), ..Self::default() }
    }

    /// Describes a stream that may hold traffic, and that could not be read.
    pub(super) fn not_read(id: SourceId, name: &str, why: &str, size: u64) -> Self {
        Self {
            notes: SourceNotes { size, is_not_read: true, ..SourceNotes::default() },
            ..Self::skipped(id, name, why)
        }
    }

    pub(super) fn left_out(id: SourceId, file: &InputFile, why: WhyUnread) -> Self {
        match why {
            WhyUnread::Repeat => Self::skipped(id, &file.name, &why.to_string()),
            _ => Self::not_read(id, &file.name, &why.to_string(), file.size.unwrap_or(0)),
        }
    }

    pub(super) fn skip_line(&mut self, line: u64, why: Skip) {
        match why {
            Skip::NoRequest => return,
            Skip::Internal => return self.internal += 1,
            Skip::OtherHeader => drop(self.notes.first_other_header.get_or_insert(line)),
            Skip::NoUrl => {}
            Skip::NotUtf8 => drop(self.notes.first_bad_url.get_or_insert(line)),
            Skip::Malformed(_) => self.notes.malformed += 1,
        }
        self.unreadable += 1;
        if self.problems.len() < NAMED_PROBLEMS {
            self.problems.push(Problem { line, reason: why.reason() });
        }
    }

    pub(crate) fn has_agents(&self) -> bool {
        self.notes.tally.without_agent < self.records
    }

    pub(crate) fn has_agent_field(&self) -> bool {
        self.notes.tally.without_agent_field < self.records
    }

    /// Returns whether any record had a place for one of [`Field::VITAL`].
    pub(super) fn has_vital_field(&self, field: Field) -> bool {
        match field {
            Field::Query => self.notes.tally.has_query,
            Field::Referrer => self.notes.tally.has_referrer_field,
            _ => self.has_agent_field(),
        }
    }

    pub(super) fn late_value(&self, field: Field) -> Option<&LateValue> {
        self.notes.tally.late.iter().find(|late| late.field == field)
    }

    /// Names a column that started to count a log's requests after its first lines.
    pub(super) fn note_own_weight(&mut self, column: Option<&str>) {
        if column.is_some() && self.weight_column.is_none() {
            self.weight_column = column.map(String::from);
            self.notes.has_own_weight = true;
        }
    }

    /// Adds the counts of one chunk. Chunks may come in any order.
    pub(super) fn add(&mut self, chunk: Self) {
        self.lines += chunk.lines;
        self.records += chunk.records;
        self.unreadable += chunk.unreadable;
        self.internal += chunk.internal;
        self.problems.extend(chunk.problems);
        self.problems.stable_sort();
        self.problems.truncate(NAMED_PROBLEMS);
        let own = &mut self.notes;
        let other = chunk.notes;
        own.malformed += other.malformed;
        own.tally += other.tally;
        own.first_other_header = own.first_other_header.into_iter().chain(other.first_other_header).min();
        own.first_bad_url = own.first_bad_url.into_iter().chain(other.first_bad_url).min();
        own.has_bad_text |= other.has_bad_text;
    }
}
