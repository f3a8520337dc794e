//! Says how the parsers of Google, Bing and Yandex differ in reading a line, a name and a rule.
//!
//! Google's and Yandex's are open source: `google/robotstxt`, and `library/cpp/robots_txt` in `ydb-platform/ydb`. What
//! is known of Bing's comes from `robotstxtbing`, an unofficial model of its tester. Beyond how it ends a row of
//! `User-agent` lines, Bing is taken to read as Google does.
//!
//! Google's library leaves three things to its caller, which robolog does: it encodes URLs before matching, lets a token
//! hold digits, dots and spaces, and exempts `/robots.txt`.

use std::borrow::Cow;

use super::{Agent, Directive, Line, Rule};
use crate::crawler::{Crawler, Parser};
use crate::url;

impl Parser {
    /// Returns what this parser takes a line for.
    pub(crate) fn directive(self, line: &Line) -> Directive {
        match self {
            Self::Yandex if line.directive != Directive::Nothing && !line.has_colon => Directive::Unsplit,
            Self::Yandex if line.is_misspelled() => Directive::Other,
            _ => line.directive,
        }
    }

    /// Returns whether a `User-agent` line after this line starts a new row, and does not join the row above.
    pub(crate) fn ends_a_row(self, line: &Line) -> bool {
        match self.directive(line) {
            Directive::Allow | Directive::Disallow => true,
            Directive::Sitemap | Directive::Other => self != Self::Google && line.has_colon,
            // To Yandex, a line that holds only a comment is blank too.
            Directive::Nothing => self == Self::Yandex,
            Directive::UserAgent | Directive::Unsplit => false,
        }
    }

    /// Returns the tokens that a `User-agent` line names, in lower case.
    pub(crate) fn tokens_named_by(self, line: &Line) -> Vec<String> {
        let mut tokens = if self == Self::Yandex {
            vec![url::text(line.value())]
        } else {
            let agent = Agent::parse(line);
            vec![agent.leading_word().into(), agent.name]
        };
        tokens.retain(|token| !token.is_empty());
        tokens.iter_mut().for_each(|token| token.make_ascii_lowercase());
        tokens
    }

    /// Returns the tokens that a crawler looks for, the most specific first.
    ///
    /// Yandex's parser answers to any start of a robot's name and version, down to the robot's shortest token.
    pub(crate) fn tokens_of(self, crawler: &Crawler) -> impl Iterator<Item = Cow<'_, str>> {
        let longer = crawler.tokens.first().filter(|_| self == Self::Yandex).into_iter().flat_map(|name| {
            let full_name =
                crawler.version.as_ref().map_or_else(|| name.clone(), |version| format!("{name}/{version}"));
            let starts = crawler.tokens.iter().filter(|token| full_name.starts_with(*token));
            let shortest = starts.map(String::len).min().unwrap_or(name.len());
            (shortest + 1..=full_name.len())
                .rev()
                .filter_map(move |length| Some(full_name.get(..length)?.to_string().into()))
        });
        longer.chain(crawler.tokens.iter().map(Cow::from))
    }

    /// Returns whether a crawler that is named reads the `*` group all the same, if it is given no rule and no delay.
    pub(crate) fn skips_empty_groups(self) -> bool {
        self == Self::Yandex
    }

    /// Returns whether this parser obeys the rule on a line. Only Yandex's makes a rule of an empty `Disallow`, which
    /// it reads as `Allow: /`.
    pub(crate) fn obeys(self, line: &Line) -> bool {
        match self.directive(line) {
            Directive::Disallow => self == Self::Yandex || !line.value.is_empty(),
            Directive::Allow => !line.value.is_empty(),
            _ => false,
        }
    }

    /// Returns the length by which a pattern is ranked. Yandex's parser counts neither a `*` nor the final `$`.
    pub(crate) fn strength(self, pattern: &str) -> usize {
        match self {
            // That parser rewrites a lone `*` as `/*`.
            Self::Yandex if pattern != "*" => {
                pattern.strip_suffix('$').unwrap_or(pattern).bytes().filter(|&byte| byte != b'*').count()
            }
            _ => pattern.len(),
        }
    }

    /// Returns `/d/$` for `Allow: /d/index.htm…`, if this parser then allows the folder too.
    pub(crate) fn index_folder(self, rule: &Rule) -> Option<String> {
        let (folder, name) = rule.pattern.rsplit_once('/')?;
        (self != Self::Yandex && rule.allow && name.starts_with("index.htm")).then(|| format!("{folder}/$"))
    }

    /// Returns whether this parser treats a rule, which stands on `line`, exactly as Google's does.
    pub(super) fn agrees_with_google(self, rule: &Rule, line: &Line) -> bool {
        let treatment = |parser: Self| (parser.obeys(line), parser.strength(&rule.pattern), parser.index_folder(rule));
        treatment(self) == treatment(Self::Google)
    }
}
