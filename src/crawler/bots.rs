//! Recognises and names the bots that the catalogue lacks, by their User-Agent headers.
//!
//! The patterns were fitted to the headers of crawler-user-agents and of Matomo's device detector, so they err more on others.

use std::sync::LazyLock;

use regex::bytes::{Match, Regex, RegexBuilder};

use super::identify::{holds, is_claimed};

/// A bot's name is cut at this many bytes.
pub(super) const NAME_LIMIT: usize = 48;

type LazyRegex = LazyLock<Regex>;

/// Compiles a pattern for text in lower case. Patterns that ignore case take several times as long to compile, which
/// every run pays.
fn pattern(source: &str) -> Regex {
    RegexBuilder::new(&source.to_ascii_lowercase()).unicode(false).build().expect("a constant pattern")
}

/// A name that ends in what only programs call themselves.
static BOT_WORD: LazyRegex =
    LazyLock::new(|| pattern(r"\w[\w.-]*(?:bot|crawler|spider|fetcher|scraper|scanner|checker)(?:[\d_-][\w-]*)?\b"));
/// What monitors, testers and previews append to a browser's header: the words for their work, then the busiest brands.
static TOOL: LazyRegex = LazyLock::new(|| {
    pattern(concat!(
        r"[\w.-]*(?:monitor|synthetic|inspector|crawl|scrap(?:er|ing)|robots|preview|transcoder|diagnostics|observatory",
        r"|linkcheck|sitecheck|httpagent|-agent\b|imageproxy|emailproxy|headless|lighthouse|phantomjs|playwright|puppeteer",
        r"|selenium|zgrab|nikto|nutch|acunetix|openvas|gtmetrix|pingdom|statuscake|catchpoint|thousandeyes|appinsights",
        r"|dareboost|siteimprove|silktide|hotjar|datanyze|hardenize|cookiehub|securityheaders)[\w-]*",
        r"|\bPTST\b|\bGoogle-[\w-]+|\b[a-z]+-User\b",
    ))
});
static COMPATIBLE: LazyRegex = LazyLock::new(|| pattern(r"compatible; ?(\d*[a-z][\w.! -]*)"));
/// A name after `like Gecko`, where Google's fetchers put theirs and no browser adds anything.
static AFTER_GECKO: LazyRegex = LazyLock::new(|| pattern(r"like Gecko; ?([a-z][\w. -]*);?\)"));
static BARE_WORD: LazyRegex = LazyLock::new(|| pattern(r"(?:[a-z][\w.-]* )+(?:bot|robot|crawler|spider)\b"));
static BEFORE_CONTACT: LazyRegex =
    LazyLock::new(|| pattern(r"([a-z][\w.-]*)(?:/[\w.-]*)?[ ;,(+]+(?:https?://|[\w.+-]+@[\w-]+\.[a-z])"));
/// A way to reach a bot's operator, which no browser gives.
static CONTACT: LazyRegex = LazyLock::new(|| {
    pattern(
        r"\+http|https?://[\w-]+\.|\w(?:@|\(at\)|\[at\])[\w-]+\.[a-z]{2}|[ (+](?:[\w-]+\.)+(?:com|org|net|io|ai)(?:$|[ /);])",
    )
});
static FIRST: LazyRegex = LazyLock::new(|| pattern(r"[a-z][\w.! -]*"));
/// A header that starts as a browser's, and then names something that is no platform.
static AFTER_MOZILLA: LazyRegex = LazyLock::new(|| pattern(r"^Mozilla/[\d.]+;? \(?([a-z][\w.-]*)"));
static PLATFORM: LazyRegex = LazyLock::new(|| {
    pattern(
        r"WebKit|Gecko|Trident|MSIE|Opera|Windows|Linux|Android|Mac|iPhone|iPad|X11|Mobile|Profile|PlayStation|Nintendo|compatible",
    )
});
/// What browsers and apps put where a bot would put its name.
static NOT_A_NAME: LazyRegex = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:cubot|mozilla|msie|opera|konqueror|windows|safari|chrome|firefox|gecko|dalvik|lynx|e?links|w3m|ucweb",
        r"|nokia|blackberry|samsung|sonyericsson|mqqbrowser|duckduckgo|instagram)(?:$|[^a-z])",
    ))
});

/// Returns the product token of a header that declares a program, or `None` for a browser or an app.
pub(super) fn name(header: &[u8]) -> Option<String> {
    let header = header[..header.len().min(1000)].trim_ascii();
    let lower = &header.to_ascii_lowercase();
    let claimed = |found: Match| {
        let name = without_version(&header[found.range()]);
        // An app can put its user's token where a bot puts its name. A bot's name may be odd, but has few digits.
        let is_token = name.iter().filter(|byte| byte.is_ascii_digit()).count() >= 4 && crate::url::has_token(name);
        (!is_token && is_claimed(header, found.start(), found.start() + name.len()))
            .then(|| crate::url::text(&name[..name.len().min(NAME_LIMIT)]))
    };
    let usable =
        |found: Match| claimed(found).filter(|name| !NOT_A_NAME.is_match(name.to_ascii_lowercase().as_bytes()));
    let captured = |regex: &Regex| regex.captures(lower).and_then(|captures| captures.get(1)).and_then(usable);
    let first = FIRST.find(lower);
    let is_browser = first.is_some_and(|found| NOT_A_NAME.is_match(found.as_bytes())) || holds(header, b"CFNetwork/");
    (BOT_WORD.find_iter(lower).find_map(usable))
        .or_else(|| captured(&COMPATIBLE))
        .or_else(|| first.filter(|_| !is_browser).and_then(usable))
        .or_else(|| BARE_WORD.find(lower).and_then(usable))
        .or_else(|| captured(&BEFORE_CONTACT))
        .or_else(|| captured(&AFTER_GECKO))
        .or_else(|| TOOL.find_iter(lower).find_map(claimed))
        .or_else(|| captured(&AFTER_MOZILLA).filter(|_| !PLATFORM.is_match(lower)))
        .or_else(|| (!is_browser || CONTACT.is_match(lower)).then(|| "(unnamed)".into()))
}

/// Turns `HTTrack 3.0x` into `HTTrack`. The name starts with no space, so something is always left.
fn without_version(name: &[u8]) -> &[u8] {
    let version = |rest: &[u8]| matches!(rest, [b' ', b'0'..=b'9' | b'-', ..] | [b' ', b'v', b'0'..=b'9', ..]);
    name[..(0..name.len()).find(|&at| version(&name[at..])).unwrap_or(name.len())].trim_ascii_end()
}
