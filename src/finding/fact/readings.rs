//! Holds how a crawler's own parser reads a line otherwise than Google's does.

use super::Rewrite;
use crate::crawler::Parser;
use crate::finding::Severity;
use crate::rules::matcher::Verdict;
use crate::rules::robots::Rule;

#[derive(Clone, Debug)]
pub(crate) struct ReadingsDiffer {
    pub parser: Parser,
    /// Whether the file names a crawler with that parser. If not, the difference concerns only the `*` group.
    pub is_named: bool,
    /// Whether two rules differ only on URLs that happen to match both, which a site may not have.
    pub is_far_fetched: bool,
    pub example: Option<DifferingUrl>,
    pub cause: Disagreement,
}

/// A URL to which a crawler's own parser gives another verdict than Google's would.
#[derive(Clone, Debug)]
pub(crate) struct DifferingUrl {
    pub url: String,
    pub crawler: String,
    pub verdict: Verdict,
}

#[derive(Clone, Debug)]
pub(crate) enum Disagreement {
    /// The parser ends a row of `User-agent` lines at this line, which is a directive or else blank.
    RowEnded { line: u32, is_directive: bool },
    /// Only one of the parsers takes the value of a `User-agent` line for this token.
    Name { token: String },
    /// The crawler's group has no rule, so the parser skips it.
    EmptyGroup,
    /// An empty `Disallow` overrules the rule on this line.
    EmptyRule { overruled: u32 },
    /// The parsers let different rules win.
    Precedence { googles: Rule, own: Rule, spelling: CommonSpelling },
    /// The parser skips a line whose key Google forgives, and so a fix that keeps the meaning must leave it.
    Key(Rewrite),
}

/// A change after which the parsers agree about two rules.
#[derive(Clone, Debug)]
pub(crate) enum CommonSpelling {
    /// With these lines added, all read the file as Google does now.
    Add(Vec<String>),
    /// With this line in place of the rule that the other parser lets win, all read the file as that one does now.
    Strengthen(String),
}

impl ReadingsDiffer {
    pub(super) fn severity(&self) -> Severity {
        match self.cause {
            // The crawler then does what the author meant, and only a tester with Google's parser says otherwise.
            Disagreement::RowEnded { is_directive: true, .. } | Disagreement::EmptyGroup => Severity::Note,
            Disagreement::Key(_) => Severity::Warning,
            _ if self.is_named && !self.is_far_fetched => Severity::Warning,
            _ => Severity::Note,
        }
    }
}
