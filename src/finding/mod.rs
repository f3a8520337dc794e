//! A finding as data, and how many of one kind fold into one.

mod accepted;
mod code;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

pub use accepted::Accepted;
pub use code::{Code, Severity};
use serde::Serialize;

use crate::robots::Robots;
use crate::{url, words};

/// More findings than this of one code and severity, in one file, fold into one.
const FOLD_ABOVE: usize = 6;

/// Something about a robots.txt, or about what it does to some traffic, that a person should look at.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The host, where hosts have files of their own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Its kind.
    pub code: Code,
    /// How grave it is.
    pub severity: Severity,
    /// The robots.txt that it is about, if it is about one.
    pub file: Option<String>,
    /// The line that it is about, if it is about one.
    pub line: Option<u32>,
    /// That line as written, without its comment.
    pub rule: Option<String>,
    /// What happens, and to whom.
    pub message: String,
    /// What to write or do instead.
    pub fix: Option<String>,
    /// Some of the URLs that it concerns.
    pub examples: Vec<String>,
    /// Where findings of one kind were folded into this one, the lines of the others.
    pub other_lines: Vec<u32>,
    /// Whether the baseline has the same fault, which makes it a note.
    pub existing: bool,
    /// The bytes of `rule` to point at.
    #[serde(skip)]
    pub(crate) span: Range<usize>,
    /// What makes it this fault and not another, wherever in a file it stands.
    #[serde(skip)]
    pub(crate) identity: Vec<String>,
    /// The pattern of its rule, for `--ignore`.
    #[serde(skip)]
    pub(crate) pattern: Option<String>,
    /// Findings of one code are shown heaviest first.
    #[serde(skip)]
    pub(crate) weight: u64,
}

impl Finding {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, severity: code.usual_severity(), message: message.into(), ..Self::default() }
    }

    pub(crate) fn in_file(self, robots: &Robots) -> Self {
        Self { file: Some(robots.name().into()), ..self }
    }

    /// Ties it to a line, and points at the line's value.
    pub(crate) fn at(self, robots: &Robots, number: u32) -> Self {
        let line = robots.line(number);
        let offset = |end: usize| url::text(&line.raw[line.content.start..end.max(line.content.start)]).len();
        let span = if line.value.is_empty() {
            0..offset(line.content.end)
        } else {
            offset(line.value.start)..offset(line.value.end)
        };
        let (pattern, text) = (line.is_rule().then(|| url::encode_pattern(line.value())), line.text());
        let identity = vec![format!("{}:{}", url::text(line.key()).to_lowercase(), url::text(line.value()))];
        Self { line: Some(number), rule: Some(text), span, pattern, identity, ..self.in_file(robots) }
    }

    /// As [`Self::at`], pointing at the key.
    pub(crate) fn at_key(self, robots: &Robots, number: u32) -> Self {
        Self { span: 0..url::text(robots.line(number).key()).len(), ..self.at(robots, number) }
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Makes it a note, as the baseline has the same fault.
    pub(crate) fn inherit(&mut self) {
        (self.severity, self.existing) = (Severity::Note, true);
    }
}

/// Folds many findings of one kind into the weightiest, and sorts all with the gravest first.
pub(crate) fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kinds: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let kind =
            (Reverse(finding.severity), finding.existing, finding.code, finding.host.clone(), finding.file.clone());
        kinds.entry(kind).or_default().push(finding);
    }
    let fold_kind = |mut kind: Vec<Finding>| {
        kind.sort_by(|a, b| (Reverse(a.weight), a.line, &a.message).cmp(&(Reverse(b.weight), b.line, &b.message)));
        if kind.len() > FOLD_ABOVE && kind.iter().all(|finding| finding.line.is_some()) {
            let mut lines: Vec<u32> = kind.drain(1..).filter_map(|finding| finding.line).collect();
            lines.sort_unstable();
            lines.dedup();
            lines.retain(|&line| Some(line) != kind[0].line);
            if !lines.is_empty() {
                kind[0].message += &format!(
                    "; likewise on {} ({})",
                    words::count(lines.len() as u64, "more line"),
                    words::list(&lines, 4)
                );
            }
            kind[0].other_lines = lines;
        }
        kind
    };
    kinds.into_values().flat_map(fold_kind).collect()
}
