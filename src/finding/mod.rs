//! A finding as data: its code, how grave it is, and how many of one kind fold into one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::str::FromStr;

use serde::Serialize;

use crate::error::Error;
use crate::matcher::{Search, Shape, ShapeSet};
use crate::robots::Robots;
use crate::{url, words};

/// More findings than this of one code and severity, in one file, fold into one.
const FOLD_ABOVE: usize = 6;

macro_rules! codes {
    ($($variant:ident = $name:literal, $severity:ident, $summary:literal;)*) => {
        /// The kind of a finding. docs/findings.md has an example and a fix for each.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Code {
            #[default]
            $(#[doc = $summary] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that reports and `--ignore` use.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// How grave it is, unless the case at hand says otherwise.
            pub fn usual_severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

// Within one severity, findings are shown in this order.
codes! {
    NotText = "not-text", Error, "The file is HTML, UTF-16 or binary.";
    BlocksEverything = "blocks-everything", Error, "A search crawler or `*` is shut out of the whole site.";
    LandingsBlocked = "landings-blocked", Error, "The draft newly blocks pages that earn search visits.";
    ProtectedUrlsBlocked = "protected-urls-blocked", Error, "The draft blocks URLs that must stay crawlable.";
    UnreadableInput = "unreadable-input", Warning, "Most lines of an input are unreadable.";
    JoinedGroups = "joined-groups", Warning, "A group with no rule of its own takes on the next group's rules.";
    AssetsBlocked = "assets-blocked", Warning, "The draft newly blocks CSS or JavaScript that crawlable pages load.";
    HreflangBlocked = "hreflang-blocked", Warning, "The draft blocks one language of a set of alternates.";
    UrlsOpened = "urls-opened", Warning, "URLs that the baseline blocks become crawlable.";
    StarRulesDropped = "star-rules-dropped", Warning, "A named group lacks rules of the `*` group.";
    NearMiss = "near-miss", Warning, "A rule matches nothing, and would with a small change.";
    RobotsTxtErrors = "robots-txt-errors", Warning, "Crawlers got 5xx or 429 for /robots.txt.";
    SeveralHosts = "several-hosts", Warning, "One file was applied to several hosts.";
    NoUserAgent = "no-user-agent", Warning, "A log has no user agents.";
    ProxyAddresses = "proxy-addresses", Warning, "Nearly all crawler requests fail the address check.";
    TooLarge = "too-large", Warning, "Rules lie past 500 KiB, or a line is cut.";
    RuleOutsideGroup = "rule-outside-group", Warning, "A rule stands before any `User-agent`.";
    RuleIsUrl = "rule-is-url", Warning, "A pattern is a whole URL.";
    RuleWithoutSlash = "rule-without-slash", Warning, "A pattern starts with neither `/` nor `*`.";
    SpaceInRule = "space-in-rule", Warning, "A pattern holds a space or a control character.";
    UnknownCrawler = "unknown-crawler", Warning, "A token is a near miss of a known one.";
    BlocksAssets = "blocks-assets", Warning, "A rule blocks CSS or JavaScript.";
    BlocksLocale = "blocks-locale", Warning, "A rule blocks a whole language folder.";
    MisspelledDirective = "misspelled-directive", Warning, "Google obeys a misspelled key, and others do not.";
    MissingColon = "missing-colon", Warning, "Google obeys a line with no colon, and others do not.";
    UnknownLine = "unknown-line", Warning, "A line is no directive.";
    Noindex = "noindex", Warning, "`Noindex` has no effect.";
    UnsupportedDirective = "unsupported-directive", Warning, "Google does not read this directive.";
    RelativeSitemap = "relative-sitemap", Warning, "A `Sitemap` is not an absolute URL.";
    ByteOrderMark = "byte-order-mark", Warning, "The file starts with a byte order mark.";
    RedundantRule = "redundant-rule", Warning, "Deleting a rule provably changes no verdict.";
    DeadEndsBlocked = "dead-ends-blocked", Note, "The draft newly blocks URLs that redirect or are gone.";
    Violations = "violations", Note, "A crawler requested URLs that the live file forbade.";
    CrawlDelay = "crawl-delay", Note, "Only some crawlers honour `Crawl-delay`.";
    RepeatedGroup = "repeated-group", Note, "One crawler is named in two groups, which are merged.";
    RevealsPrivatePath = "reveals-private-path", Note, "A rule advertises an admin or backup area.";
    HostsDiffer = "hosts-differ", Note, "Two files that are linted together differ in meaning.";
}

/// How grave a finding is. The gravest is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Worth knowing.
    #[default]
    Note,
    /// Probably a mistake.
    Warning,
    /// The harm is certain and grave.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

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

/// A finding that a team has accepted, read from `CODE` or `CODE:PATTERN`.
///
/// A pattern is written as in a robots.txt. It accepts the finding for the rules whose own pattern it equals or matches,
/// and leaves the URLs that it matches out of findings about traffic.
#[derive(Clone, Debug)]
pub struct Accepted {
    code: Code,
    pattern: Option<(String, std::sync::Arc<ShapeSet>)>,
}

impl FromStr for Accepted {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, pattern) = text.split_once(':').map_or((text, None), |(name, pattern)| (name, Some(pattern.trim())));
        let distance = |code: &&Code| strsim::damerau_levenshtein(code.as_str(), &name.trim().to_lowercase());
        let code = *Code::ALL.iter().min_by_key(distance).expect("there are codes");
        if distance(&&code) > 0 {
            return Err(Error::Options(format!("`{name}` is no finding's code; the nearest is {}", code.as_str())));
        }
        let compile = |pattern: &str| {
            let pattern = url::encode_pattern(pattern.as_bytes());
            let set = ShapeSet::new(&Shape::all(&pattern));
            (pattern, set.into())
        };
        Ok(Self { code, pattern: pattern.map(compile) })
    }
}

impl Accepted {
    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        let covers_rule = |own: &String| {
            self.covers_url(finding.code, own.as_bytes())
                || self.pattern.as_ref().is_some_and(|pattern| pattern.0 == *own)
        };
        self.code == finding.code && (self.pattern.is_none() || finding.pattern.as_ref().is_some_and(covers_rule))
    }

    pub(crate) fn covers_url(&self, code: Code, path: &[u8]) -> bool {
        self.code == code
            && self.pattern.as_ref().is_some_and(|(_, set)| !set.matches(path, &mut Search::default()).is_empty())
    }
}
