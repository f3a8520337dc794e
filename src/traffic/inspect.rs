//! Reports how each file is read: its layout, its line counts, and a few of its records.

use foldhash::HashMap;
use serde::Serialize;

use super::{Proof, ReadOptions};
use crate::base::error::Result;
use crate::base::setting::Message;
use crate::base::sort::StableSort;
use crate::crawler::Catalogue;
use crate::read::format::{Field, Format, OPTION_NAMES, Record, RecordKind};
use crate::read::input::{HowFound, Inputs};
use crate::read::scan::{InputScan, Sink, Source, SourceId, Stream, link_side_tables};
use crate::url;

/// How one file, archive member or sheet is read.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The file's name, format and line counts.
    #[serde(flatten)]
    pub source: Source,
    /// Why a replay could not use the file.
    pub error: Option<Message>,
    /// What a replay would warn of.
    pub warnings: Vec<Message>,
    /// The layouts of a text log, each as the hint for a log format takes it. The usual one is first.
    pub log_formats: Vec<String>,
    /// The columns or keys that are read, each as `field=column`.
    pub fields: Vec<String>,
    /// The first two records, and the next one that has a query.
    pub samples: Vec<Sample>,
}

/// One record, as it was read. A field that its line lacks is `None`.
///
/// Unless the record shows its URL to be public, as a request by a crawler that follows links does, its secrets are
/// masked as in a report, and its IP addresses are cut short.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Sample {
    /// The line number, counted from 1.
    pub line: u64,
    /// The path and query, as rules see them.
    pub url: String,
    /// The requested host.
    pub host: Option<String>,
    /// The User-Agent header.
    pub agent: Option<String>,
    /// The Referer header.
    pub referrer: Option<String>,
    /// The address that connected.
    pub client: Option<String>,
    /// The X-Forwarded-For header.
    pub forwarded: Option<String>,
    /// The time in UTC, as `2026-11-01T10:00:00Z`.
    pub time: Option<String>,
    /// The HTTP status.
    pub status: Option<u16>,
    /// The size of the response.
    pub bytes: Option<u64>,
    /// The response time.
    pub seconds: Option<f64>,
    /// The record's weight, if a column gives one.
    pub weight: Option<u64>,
    /// What the page earns, if an export says.
    pub clicks: Option<u64>,
    /// What a crawl says of the page: `indexable`, `duplicate`, `noindex`, `excluded`, `not reached` or
    /// `not indexable`.
    pub indexing: Option<&'static str>,
}

/// Reads all of the input, and says how each part of it was read. A file that cannot be read is no error here: its
/// [`Inspection::error`] says why.
pub fn inspect(inputs: &Inputs, options: &ReadOptions) -> Result<Vec<Inspection>> {
    // One thread keeps the records in order.
    let scan = InputScan { threads: 1, ..options.scanner() };
    let catalogue = Catalogue::builtin();
    let new_sampler = || RecordSampler { catalogue: &catalogue, samples: HashMap::default() };
    let unread = |source| Inspection { source, ..Inspection::default() };
    let mut all = Vec::new();
    for file in &inputs.files {
        let one = Inputs { files: vec![file.clone()], warnings: Vec::new() };
        let (mut samplers, gathered) = scan.gather(&one, new_sampler)?;
        let mut samples = samplers.pop().map(|sampler| sampler.samples).unwrap_or_default();
        let first = all.len();
        for stream in &gathered.streams {
            let samples = samples.remove(&stream.id).unwrap_or_default();
            let mut inspection = Inspection { source: stream.source(), samples, ..Inspection::default() };
            stream.formats().iter().for_each(|format| inspection.add_hints(format));
            all.push(inspection);
        }
        let is_about_others = gathered.skipped.iter().any(|one| one.notes.is_sitemap_index || one.notes.is_side_table);
        let may_be_skipped = file.found == HowFound::InFolder || (is_about_others && inputs.files.len() > 1);
        let is_skipped = !gathered.skipped.is_empty() && gathered.streams.is_empty() && may_be_skipped;
        all.extend(gathered.skipped.iter().cloned().map(unread));
        all[first..].stable_sort_by_key(|inspection| inspection.source.id);
        if all.len() == first {
            all.push(unread(Source { name: file.name.clone(), ..Source::default() }));
        }
        match gathered.settle(&one) {
            Ok(scanned) => {
                let warnings = scanned.warnings.iter();
                all[first].warnings = warnings.map(|one| Message::new(one.to_string(), one.settings())).collect();
                all[first].error = scanned.damage.first().map(|cause| Message::new(cause, &[]));
            }
            Err(_) if is_skipped => {}
            Err(error) => all[first].error = Some(Message::new(error.to_string(), error.settings())),
        }
    }
    link_side_tables(all.iter_mut().map(|inspection| &mut inspection.source));
    Ok(all)
}

impl Inspection {
    fn add_hints(&mut self, format: &Format) {
        let needed = format.layouts.iter().filter(|layout| !layout.is_spare);
        for template in needed.filter_map(|layout| layout.template.clone()) {
            if !self.log_formats.contains(&template) {
                self.log_formats.push(template);
            }
        }
        if self.fields.is_empty() {
            let hint = |(field, column): &(_, String)| {
                OPTION_NAMES.iter().find(|option| option.1 == *field).map(|(name, _)| format!("{name}={column}"))
            };
            self.fields = format.columns.iter().filter_map(hint).collect();
        }
    }

    /// Returns whether the file is a log, and not an export or a snapshot.
    pub(crate) fn is_log(&self) -> bool {
        self.source.content == Some(RecordKind::Requests)
    }
}

struct RecordSampler<'c> {
    catalogue: &'c Catalogue,
    samples: HashMap<SourceId, Vec<Sample>>,
}

impl Sink for RecordSampler<'_> {
    fn record(&mut self, stream: &Stream, line: u64, record: Record) {
        let samples = self.samples.entry(stream.id).or_default();
        if samples.len() > 2 || (samples.len() == 2 && !url::has_query(record.path())) {
            return;
        }
        let proof = match stream.format.content {
            RecordKind::Urls => Proof::of_export(stream.format.export),
            _ => Proof::of_header(record.agent(), self.catalogue),
        };
        let path = proof.applied_to(record.path());
        let is_given = |value: &[u8]| !matches!(value, b"" | b"-");
        let text = |value: &[u8]| is_given(value).then(|| url::text(value));
        let masked = |value: &[u8]| is_given(value).then(|| url::mask_text(value));
        let personal = |value: &[u8]| if path.if_public().is_some() { text(value) } else { masked(value) };
        samples.push(Sample {
            line,
            url: path.shown().as_str().into(),
            host: text(record.host()),
            agent: text(record.agent()),
            referrer: masked(record.referrer()),
            client: personal(record.client()),
            forwarded: personal(record.forwarded()),
            time: record.time().and_then(|time| jiff::Timestamp::from_second(time).ok()).map(|time| time.to_string()),
            status: record.status(),
            bytes: record.bytes(),
            seconds: record.micros().map(|micros| micros as f64 / 1e6),
            weight: (stream.format.weight_column.is_some() || record.weight() != 1).then(|| record.weight()),
            clicks: record.clicks().filter(|_| stream.format.has(Field::Clicks)),
            indexing: record.indexing().in_words().filter(|_| stream.format.export.is_a_crawl()),
        });
    }
}
