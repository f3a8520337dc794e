//! Lists the kinds of finding, and how grave each is.

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($variant:ident, $name:literal, $severity:ident, $title:literal, $summary:literal;)*) => {
        /// The kind of a finding. docs/findings.md has an example and a fix for each.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Code {
            #[default]
            $(#[doc = $summary] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Returns the name that reports and [`Accepted`](super::Accepted) use.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Returns a few words that stand for the code wherever people read it.
            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }

            /// Returns the severity of most findings with this code.
            pub fn usual_severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity,)* }
            }
        }
    };
}

// Within one severity, findings are shown in this order.
codes! {
    NotText, "not-text", Error, "Not a text file",
        "The file is HTML, UTF-16 or binary.";
    BlocksEverything, "blocks-everything", Error, "Blocks the whole site",
        "A search crawler or `*` is shut out of the whole site.";
    LandingsBlocked, "landings-blocked", Error, "Blocks pages with search visits",
        "The draft newly blocks pages that earn search visits.";
    NewsBlocked, "news-blocked", Error, "Blocks news pages",
        "The draft newly blocks pages that earn visits from Google News.";
    LandingsFell, "landings-fell", Error, "Blocked pages lost search visits",
        "After a deploy, the pages that a line blocks lost search visits.";
    AiVisitsFell, "ai-visits-fell", Error, "Blocked pages lost AI visits",
        "After a deploy, the pages that a line blocks lost visits from AI assistants.";
    ProtectedUrlsBlocked, "protected-urls-blocked", Error, "Blocks protected pages",
        "The draft blocks URLs that must stay crawlable.";
    SpamUrls, "spam-urls", Error, "The site may be hacked",
        "Crawlers request URLs that look injected, so the site may be hacked.";
    CrawlErrors, "crawl-errors", Warning, "Crawlers get errors",
        "Search crawlers get 5xx, a refusal such as 400 or 403, or 404 for pages that worked.";
    RobotsTxtChanged, "robots-txt-changed", Warning, "The robots.txt changed",
        "The size of the served /robots.txt changed.";
    CrawlChanged, "crawl-changed", Warning, "The crawl changed",
        "A crawler, or a family of URLs, has far more or fewer requests than usual.";
    VisitsFell, "visits-fell", Warning, "Search visits fell",
        "The site, or a section of it, lost search visits.";
    UnreadableInput, "unreadable-input", Warning, "Many lines are unreadable",
        "Many lines of an input are unreadable.";
    NoQueries, "no-queries", Warning, "The log leaves out queries",
        "A log seems to leave out the query of each URL.";
    UserAgentsMissing, "user-agents-missing", Warning, "Some user agents are missing",
        "Many requests of a log have no user agent, and others do.";
    InputSkipped, "input-skipped", Warning, "A file was not read",
        "A file in a folder or an archive could not be read.";
    OverlappingInputs, "overlapping-inputs", Warning, "Two files hold the same traffic",
        "Two inputs hold the same traffic.";
    MaskedValues, "masked-values", Warning, "A rule looks at masked text",
        "A rule looks at text that a snapshot has masked.";
    JoinedGroups, "joined-groups", Warning, "Two groups run together",
        "A group with no rule of its own takes on the next group's rules.";
    AdsBlocked, "ads-blocked", Warning, "Blocks pages that ads need",
        "The draft newly keeps an ad crawler from pages that ads depend on.";
    ShoppingBlocked, "shopping-blocked", Warning, "Blocks shopping listings",
        "The draft newly blocks the pages of shopping listings.";
    RedirectsBlocked, "redirects-blocked", Warning, "Blocks redirects with visits",
        "The draft newly blocks redirects that carry search visits.";
    AiVisitsBlocked, "ai-visits-blocked", Warning, "Blocks pages with AI visits",
        "The draft newly blocks pages that AI assistants send visits to.";
    AiAnswersBlocked, "ai-answers-blocked", Warning, "Blocks pages that AI assistants read",
        "The draft newly blocks pages that AI assistants read for their users.";
    AssetsBlocked, "assets-blocked", Warning, "Blocks files that pages need",
        "The draft newly blocks files that crawlable pages need to render.";
    ImagesBlocked, "images-blocked", Warning, "Blocks images",
        "The draft newly blocks images from image search.";
    VideosBlocked, "videos-blocked", Warning, "Blocks video or audio",
        "The draft newly blocks video or audio files from search.";
    PreviewsBlocked, "previews-blocked", Warning, "Blocks link previews",
        "The draft newly blocks URLs that link previews need.";
    SiteFilesBlocked, "site-files-blocked", Warning, "Blocks files that services look for",
        "The draft newly blocks /ads.txt, or files in /.well-known/.";
    SitemapBlocked, "sitemap-blocked", Warning, "Blocks a sitemap",
        "The file blocks a sitemap.";
    NoindexHidden, "noindex-hidden", Warning, "Hides a noindex",
        "The draft newly blocks pages that carry a `noindex`.";
    SpamHidden, "spam-hidden", Warning, "Keeps spam in search results",
        "The draft newly blocks URLs that an intruder seems to have added.";
    HreflangBlocked, "hreflang-blocked", Warning, "Blocks translations",
        "The draft blocks one language of a set of alternates.";
    Unweighed, "unweighed", Warning, "The cost is unknown",
        "The input cannot show what some of the draft's new blocks cost.";
    RuleMoved, "rule-moved", Warning, "A rule moved to another group",
        "A rule of the baseline now stands in another crawler's group.";
    UrlsOpened, "urls-opened", Warning, "Opens blocked URLs",
        "URLs that the baseline blocks become crawlable.";
    SitemapDropped, "sitemap-dropped", Warning, "Drops a sitemap",
        "The draft no longer names a sitemap of the baseline.";
    CrawlSlowed, "crawl-slowed", Warning, "Slows a crawler",
        "A new `Crawl-delay` allows fewer requests than a crawler makes.";
    RuleCancelled, "rule-cancelled", Warning, "Another rule always wins",
        "A rule with the other verdict always wins over this one.";
    StarRulesDropped, "star-rules-dropped", Warning, "A group lacks the general rules",
        "A named group lacks rules of the `*` group.";
    NearMiss, "near-miss", Warning, "Probably a typing mistake",
        "A rule matches nothing, and would with a small change.";
    RobotsTxtMissing, "robots-txt-missing", Warning, "Crawlers got no robots.txt",
        "Crawlers got only 4xx for /robots.txt.";
    RobotsTxtErrors, "robots-txt-errors", Warning, "The robots.txt failed to load",
        "Crawlers got 5xx or 429 for /robots.txt.";
    DeployInDoubt, "deploy-in-doubt", Warning, "Another file may be live",
        "The site may have served another file than the one that is followed up.";
    SeveralHosts, "several-hosts", Warning, "One file for several hosts",
        "One file was applied to several hosts.";
    NoUserAgent, "no-user-agent", Warning, "The log has no user agents",
        "A log has no user agents.";
    ProxyAddresses, "proxy-addresses", Warning, "The log may show a proxy's addresses",
        "Nearly all crawler requests fail the address check.";
    TooLarge, "too-large", Warning, "Too long for crawlers",
        "Rules lie past 500 KiB, or a line is cut.";
    LinesRunTogether, "lines-run-together", Warning, "Two lines run together",
        "A directive stands on the line of another.";
    InvisibleCharacter, "invisible-character", Warning, "An invisible character",
        "A no-break space or the like breaks a line.";
    RuleOutsideGroup, "rule-outside-group", Warning, "A rule has no User-agent",
        "A rule stands before any `User-agent`.";
    RuleIsUrl, "rule-is-url", Warning, "A whole URL in a rule",
        "A pattern is a whole URL.";
    RuleWithoutSlash, "rule-without-slash", Warning, "A rule lacks its slash",
        "A pattern starts with neither `/` nor `*`.";
    SpaceInRule, "space-in-rule", Warning, "A space in a rule",
        "A pattern holds a space or a control character.";
    UnknownCrawler, "unknown-crawler", Warning, "An unknown crawler name",
        "A token is a near miss of a known one, or a product's name.";
    BlocksAssets, "blocks-assets", Warning, "Blocks CSS or JavaScript",
        "A rule blocks CSS or JavaScript.";
    BlocksLocale, "blocks-locale", Warning, "Blocks a whole language",
        "A rule blocks a whole language folder.";
    ReadingsDiffer, "readings-differ", Warning, "Search engines read it differently",
        "Bing or Yandex reads a line otherwise than Google.";
    SignalContradicted, "signal-contradicted", Warning, "A signal contradicts the rules",
        "A `Content-Signal` or `Content-Usage` contradicts the groups.";
    MisspelledDirective, "misspelled-directive", Warning, "A misspelled word",
        "Google obeys a misspelled key, and others do not.";
    MissingColon, "missing-colon", Warning, "A missing colon",
        "Google obeys a line with no colon, and others do not.";
    UnknownLine, "unknown-line", Warning, "Crawlers skip this line",
        "A line is no directive.";
    Noindex, "noindex", Warning, "Noindex has no effect here",
        "`Noindex` has no effect.";
    UnsupportedDirective, "unsupported-directive", Warning, "Google skips this line",
        "Google does not read this directive.";
    RelativeSitemap, "relative-sitemap", Warning, "A sitemap lacks its host",
        "A `Sitemap` is not an absolute URL.";
    SitemapUnreachable, "sitemap-unreachable", Warning, "A sitemap is out of reach",
        "A `Sitemap` is on localhost or a private network.";
    ByteOrderMark, "byte-order-mark", Warning, "A hidden mark starts the file",
        "The file starts with a byte order mark.";
    ManagedBlock, "managed-block", Note, "A service adds lines",
        "The draft is judged with a block that a service adds to it.";
    DirectiveChanged, "directive-changed", Note, "A line that is no rule changed",
        "The draft changes a directive that is no rule.";
    HeavyCrawler, "heavy-crawler", Note, "A crawler gives nothing back",
        "A crawler takes much of the crawl and sends nothing back.";
    SitemapListsWaste, "sitemap-lists-waste", Note, "The sitemap lists waste",
        "A sitemap lists URLs that look like waste.";
    TooEarly, "too-early", Note, "Too early to compare",
        "The log has too few days for a comparison.";
    PaginationBlocked, "pagination-blocked", Note, "Blocks later pages of lists",
        "The draft newly blocks the later pages of crawlable lists.";
    DeadEndsBlocked, "dead-ends-blocked", Note, "Blocks redirects or gone pages",
        "The draft newly blocks URLs that redirect or are gone.";
    Violations, "violations", Note, "A crawler disobeyed",
        "A crawler requested URLs that the live file forbade.";
    ForgedVisits, "forged-visits", Note, "Some visits are forged",
        "Some requests with a search referrer are plainly no visits.";
    RedundantRule, "redundant-rule", Note, "This rule is not needed",
        "Deleting a rule provably changes no verdict.";
    CrawlDelay, "crawl-delay", Note, "Only some crawlers slow down",
        "Only some crawlers honour `Crawl-delay`.";
    RepeatedGroup, "repeated-group", Note, "A crawler is named twice",
        "One crawler is named in two groups, which are merged.";
    RevealsPrivatePath, "reveals-private-path", Note, "Shows a private area",
        "A rule advertises an admin or backup area.";
    HostsDiffer, "hosts-differ", Note, "The files differ",
        "Two files that are linted together differ in meaning.";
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
    /// Returns `note`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
