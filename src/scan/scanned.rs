//! What a finished scan amounts to: its sources in order, its warnings, or the reason that it cannot be used.

use super::{Problem, Source, SourceId};
use crate::error::{Error, Result};
use crate::format::Content;
use crate::input::Inputs;
use crate::warning::{ENCODING_ADVICE, Warning};
use crate::wording;

/// Across all sources, this many unreadable lines are named in warnings.
const NAMED_PROBLEMS: usize = 5;

#[derive(Debug, Default)]
pub(crate) struct Scanned {
    /// In the order of the input.
    pub sources: Vec<Source>,
    /// For each file that could not be read to its end, its name and the cause.
    pub damage: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl Scanned {
    /// Each source comes with whether it may hold no request.
    pub(super) fn new(
        inputs: &Inputs,
        mut sources: Vec<(Source, bool)>,
        mut damage: Vec<(SourceId, Error)>,
    ) -> Result<Self> {
        sources.sort_by_key(|(source, _)| source.id);
        damage.sort_by_key(|damage| damage.0);
        let is_used = |source: &Source| source.records > 0 || source.content == Some(Content::Snapshot);
        let anything_read = sources.iter().any(|(source, _)| is_used(source));
        if !anything_read && !damage.is_empty() {
            return Err(damage.swap_remove(0).1);
        }
        for (source, optional) in &mut sources {
            if let Some(line) = source.notes.first_bad_url {
                return Err(Error::input(
                    format!("{}:{line}", source.name),
                    format!("this URL is not valid UTF-8; {ENCODING_ADVICE}"),
                ));
            }
            if !is_used(source) && source.skipped.is_none() {
                let is_damaged = damage.iter().any(|damage| damage.0 == source.id);
                if let Some(first) =
                    source.problems.first().filter(|_| source.notes.malformed > 0 && !*optional && !is_damaged)
                {
                    let format = source.format.as_deref().unwrap_or_default();
                    let cause = format!("{}, and no other line could be read as {format} either", first.reason);
                    return Err(Error::input(format!("{}:{}", source.name, first.line), cause));
                }
                source.skipped = Some("it holds no request for a URL".into());
            }
        }
        let sources: Vec<Source> = sources.into_iter().map(|(source, _)| source).collect();
        if !anything_read {
            let why =
                |source: &Source| format!("\n  {}: {}", source.name, source.skipped.as_deref().unwrap_or_default());
            let names = wording::list(inputs.files.iter().map(|file| &file.name), 3);
            return Err(Error::input(
                names,
                format!("there is no request or URL to read{}", sources.iter().take(10).map(why).collect::<String>()),
            ));
        }
        let warnings = inputs.warnings.iter().cloned().chain(warnings(&sources)).collect();
        Ok(Self { sources, damage: damage.iter().map(|damage| damage.1.to_string()).collect(), warnings })
    }

    pub(crate) fn source(&self, id: SourceId) -> &Source {
        &self.sources[self.sources.partition_point(|source| source.id < id)]
    }
}

fn warnings(sources: &[Source]) -> Vec<Warning> {
    let unreadable_lines = sources.iter().flat_map(|source| {
        let warning = |problem: &Problem| Warning::UnreadableLine {
            source: source.name.clone(),
            line: problem.line,
            reason: problem.reason,
        };
        source.problems.iter().map(warning)
    });
    let mut warnings: Vec<Warning> = unreadable_lines.take(NAMED_PROBLEMS).collect();
    let unnamed = sources.iter().map(|source| source.unreadable).sum::<u64>() - warnings.len() as u64;
    if unnamed > 0 {
        warnings.push(Warning::MoreUnreadableLines { lines: unnamed });
    }
    let names_of = |test: fn(&Source) -> bool| {
        let names: Vec<_> = sources.iter().filter(|source| test(source)).map(|source| source.name.clone()).collect();
        (!names.is_empty()).then_some(names)
    };
    if let Some(sources) = names_of(Source::is_mostly_unreadable) {
        warnings.push(Warning::MostlyUnreadable { sources });
    }
    if let Some(sources) = names_of(|source| source.notes.has_bad_text) {
        warnings.push(Warning::NotUtf8 { sources });
    }
    if let Some(sources) = names_of(|source| source.notes.odd_times > 0) {
        warnings.push(Warning::UnreadableTimes { sources });
    }
    warnings
}

impl Source {
    pub(crate) fn is_mostly_unreadable(&self) -> bool {
        self.records > 0 && self.unreadable > self.records
    }
}
