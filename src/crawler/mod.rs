//! The catalogue of crawlers, and who sent a request.

mod address_list;
mod bots;
mod identify;
mod parser;
mod ranges;
mod tracking;
mod visit_source;

use std::io::Read;
use std::path::Path;

pub(crate) use address_list::AddressList;
pub use identify::Identity;
use identify::NameFinder;
pub use parser::Parser;
pub use ranges::AddressRanges;
pub(crate) use ranges::{AddressMatch, CheckObstacle, CrawlerRanges, anonymised_network, parse_address};
use serde::{Deserialize, Serialize};
pub(crate) use tracking::{Click, campaign_source, is_tracking, without_click_ids, without_tracking};
pub(crate) use visit_source::{VisitSource, VisitSourceKind};

use crate::base::day::Day;
use crate::base::error::{Error, Result};
use crate::base::text_file;

/// The two crawlers that nearly every site depends on. Shutting one out is an error, and assets are judged for them.
pub(crate) const MAIN_SEARCH_CRAWLERS: [&str; 2] = ["Googlebot", "bingbot"];
/// The crawler that reports show first.
pub(crate) const GOOGLEBOT: &str = MAIN_SEARCH_CRAWLERS[0];
pub(crate) const BINGBOT: &str = MAIN_SEARCH_CRAWLERS[1];
/// The crawler that names a page as the referrer when it fetches something to render that page, and hardly ever else.
pub(crate) const RENDERER: &str = "Googlebot";
/// Why a crawler fetches pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Purpose {
    /// It fills a search engine's index.
    Search,
    /// It gathers data to train models.
    AiTraining,
    /// It fills an AI assistant's index.
    AiSearch,
    /// It checks the pages behind adverts.
    Ads,
    /// It feeds an SEO tool.
    Seo,
    /// It makes link previews.
    Social,
    /// It fetches a page that a person asked for.
    UserTriggered,
    /// It fills a public archive.
    Archive,
    /// It has another or an unknown purpose.
    #[default]
    Other,
}

impl Purpose {
    /// Returns whether crawlers with this purpose usually find their URLs by following links.
    fn follows_links(self) -> bool {
        matches!(self, Self::Search | Self::AiTraining | Self::AiSearch | Self::Seo | Self::Archive)
    }

    pub(crate) fn is_for_ai(self) -> bool {
        matches!(self, Self::AiTraining | Self::AiSearch)
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::AiTraining => "AI training",
            Self::AiSearch => "AI search",
            Self::Ads => "ads",
            Self::Seo => "SEO tools",
            Self::Social => "link previews",
            Self::UserTriggered => "user-triggered fetches",
            Self::Archive => "archives",
            Self::Other => "other",
        }
    }
}

/// What a crawler's operator says about robots.txt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Obedience {
    /// The crawler obeys the file.
    #[default]
    Obeys,
    /// The crawler may ignore the file in some cases.
    MayIgnore,
    /// The crawler ignores the file, and so is left out of headline figures.
    Ignores,
    /// The operator does not say.
    Unknown,
}

/// The facts about one crawler.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Crawler {
    /// The crawler's name in reports.
    pub name: String,
    /// The crawler's operator.
    pub operator: Option<String>,
    /// Why the crawler fetches pages.
    pub purpose: Purpose,
    /// The names that mark its User-Agent header. A leading `^` ties one to the start.
    pub headers: Vec<String>,
    /// The groups that it looks for, most specific first. `*` is listed if it reads that group.
    pub tokens: Vec<String>,
    /// What its operator says about obeying robots.txt.
    pub obedience: Obedience,
    /// Whether it is only a name for use in a robots.txt, which never appears in a log.
    #[serde(skip_deserializing)]
    pub control_token: bool,
    /// Whether it honours `Crawl-delay`, where that is known.
    pub crawl_delay: Option<bool>,
    /// Whether it is no longer in use.
    pub retired: bool,
    /// Where its operator publishes its addresses.
    pub ip_ranges: Vec<String>,
    /// Where these facts come from.
    pub sources: Vec<String>,
    /// How firm these facts are: `operator`, `third-party` or `unchecked`.
    pub evidence: Option<String>,
    /// Anything else worth knowing.
    pub note: Option<String>,
    /// Whether it finds URLs only by following links, sitemaps or feeds, so that its request shows a URL to be public.
    /// A link preview, or a fetcher that acts for a user, also requests URLs that one visitor alone knows.
    pub follows_links: bool,
    /// Whose parser it reads a robots.txt with.
    pub parser: Parser,
    /// The version that follows its name and a `/`, if its parser also compares that.
    pub version: Option<String>,
    /// The names of products and companies that people write in place of its token, and that it does not answer to.
    pub mistaken_names: Vec<String>,
    /// For how many days it may go on using its copy of a robots.txt, if its operator says that this is more than one.
    pub keeps_copy_days: Option<u16>,
}

impl Crawler {
    /// Returns whether what the crawler fetches is used for a purpose. CCBot fills an archive, on which many models
    /// are trained.
    pub(crate) fn serves(&self, purpose: Purpose) -> bool {
        self.purpose == purpose || (purpose == Purpose::AiTraining && self.name == "CCBot")
    }

    /// Returns a crawler outside the catalogue, which looks for its own token, then `*`.
    pub fn named(token: &str) -> Self {
        let mut tokens = vec![token.to_string(), "*".into()];
        tokens.dedup();
        Self { name: token.into(), tokens, obedience: Obedience::Unknown, ..Self::default() }
    }

    /// Returns a sub-bot, which looks for its own token before this crawler's.
    pub(crate) fn sub_bot(&self, token: &str) -> Self {
        let tokens = [token.to_string()].into_iter().chain(self.tokens.iter().cloned()).collect();
        Self { name: token.into(), headers: vec![token.into()], tokens, ..self.clone() }
    }

    /// Returns the token to write for a group that this crawler reads.
    pub(crate) fn own_token(&self) -> &str {
        let by_name = self.tokens.iter().find(|token| **token == self.name);
        by_name.or(self.tokens.first().filter(|token| *token != "*")).unwrap_or(&self.name)
    }

    pub(crate) fn reads_star(&self) -> bool {
        self.tokens.iter().any(|token| token == "*")
    }

    /// Returns the first day on which the crawler is sure to have a file that went live on `day`. RFC 9309 lets it keep
    /// the old one for 24 hours, which reach into the next day.
    pub(crate) fn has_file_from(&self, day: Day) -> Day {
        day.plus(self.keeps_copy_days.unwrap_or(1)).plus(1)
    }

    pub(crate) fn is_main_search_crawler(&self) -> bool {
        MAIN_SEARCH_CRAWLERS.contains(&self.name.as_str())
    }

    pub(crate) fn ignores_robots_txt(&self) -> bool {
        self.obedience == Obedience::Ignores
    }

    /// Returns whether blocking the crawler could cost visits, as blocking one for training, a tool or an archive
    /// cannot.
    pub(crate) fn can_send_visits(&self) -> bool {
        matches!(self.purpose, Purpose::Search | Purpose::AiSearch | Purpose::Other)
    }
}

/// The crawlers that robolog knows, best known first.
#[derive(Clone, Debug)]
pub struct Catalogue {
    crawlers: Vec<Crawler>,
    names: NameFinder,
}

impl Catalogue {
    /// Returns the catalogue that ships with robolog.
    pub fn builtin() -> Self {
        let crawlers = parse(include_str!("crawlers.toml")).expect("a test parses the built-in catalogue");
        Self { names: NameFinder::new(&crawlers), crawlers }
    }

    /// Adds the crawlers of a TOML file. An entry with a known name replaces the built-in one.
    pub fn extend(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.extend_from(&path.display().to_string(), text_file::open(path)?)
    }

    /// Adds the crawlers of a TOML stream, as [`Self::extend`] does. `name` is used in errors.
    pub fn extend_from(&mut self, name: &str, toml: impl Read) -> Result<()> {
        let text = text_file::read(name, toml)?;
        for crawler in parse(&text).map_err(|cause| Error::input(name, cause))? {
            match self.position(&crawler.name) {
                Some(known) => self.crawlers[known] = crawler,
                None => self.crawlers.push(crawler),
            }
        }
        self.names = NameFinder::new(&self.crawlers);
        Ok(())
    }

    /// Returns every crawler, best known first.
    pub fn crawlers(&self) -> &[Crawler] {
        &self.crawlers
    }

    /// Returns the crawler of this name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Crawler> {
        self.position(name).map(|index| &self.crawlers[index])
    }

    /// Returns the crawler of this name, or else the one that has it both in its header and among its tokens.
    pub(crate) fn get_by_any_name(&self, name: &str) -> Option<&Crawler> {
        let has_it = |names: &[String]| names.iter().any(|own| own.eq_ignore_ascii_case(name));
        self.get(name)
            .or_else(|| self.crawlers.iter().find(|crawler| has_it(&crawler.headers) && has_it(&crawler.tokens)))
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.crawlers.iter().position(|crawler| crawler.name.eq_ignore_ascii_case(name))
    }

    /// Returns who a User-Agent header claims to be.
    pub fn identify(&self, header: &[u8]) -> Identity<'_> {
        self.identify_closely(header).0
    }

    /// Identifies a header, and also returns its token if that is a sub-bot's, such as `SemrushBot-OCOB`.
    pub(crate) fn identify_closely(&self, header: &[u8]) -> (Identity<'_>, Option<String>) {
        let header = &identify::with_spaces(header);
        let Some((index, token)) = self.names.find(header) else {
            return (bots::name(header).map_or(Identity::Person, Identity::Bot), None);
        };
        let crawler = &self.crawlers[index];
        let token = crate::url::text(token);
        let is_own = self.parent(&token).is_some_and(|parent| parent.name == crawler.name);
        (Identity::Crawler(crawler), is_own.then_some(token))
    }

    /// Returns the crawler that a sub-bot's token counts as, unless a file names the token.
    pub(crate) fn parent(&self, token: &str) -> Option<&Crawler> {
        let (index, found) = self.names.find(token.as_bytes())?;
        let parent = &self.crawlers[index];
        let is_known = self.get(token).is_some() || parent.tokens.iter().any(|known| known.eq_ignore_ascii_case(token));
        (found == token.as_bytes() && !is_known).then_some(parent)
    }

    /// Returns the crawler that a user means by a catalogue name, a whole User-Agent header, or any other token.
    pub fn resolve(&self, agent: &str) -> Crawler {
        let agent = agent.trim();
        if let Some(crawler) = self.get_by_any_name(agent) {
            return crawler.clone();
        }
        match self.identify_closely(agent.as_bytes()) {
            (Identity::Crawler(parent), Some(token)) if agent.contains(['/', '(', ' ']) || token == agent => {
                parent.sub_bot(&token)
            }
            (Identity::Crawler(crawler), None) if agent.contains(['/', '(', ' ']) => crawler.clone(),
            (Identity::Bot(name), _) if agent.contains(['/', '(']) => self.unlisted(&name),
            _ => self.unlisted(agent.split('/').next().unwrap_or_default()),
        }
    }

    /// Returns a crawler that the catalogue lacks, with the parser that goes with its token.
    pub(crate) fn unlisted(&self, token: &str) -> Crawler {
        Crawler { parser: self.parser_for(token), ..Crawler::named(token) }
    }

    /// Returns the parser of the crawlers that a name in a robots.txt is for. A name that starts as one of Yandex's
    /// tokens does is Yandex's, whether the catalogue has it or not.
    pub(crate) fn parser_for(&self, name: &str) -> Parser {
        let starts_name = |token: &String| {
            token != "*" && name.get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token))
        };
        let mut others = self.with_other_parsers().filter(|crawler| crawler.tokens.iter().any(starts_name));
        others.next().map_or(Parser::Google, |crawler| crawler.parser)
    }

    /// Returns the crawlers that do not read a file as Google does.
    pub(crate) fn with_other_parsers(&self) -> impl Iterator<Item = &Crawler> {
        self.crawlers.iter().filter(|crawler| crawler.parser != Parser::Google)
    }

    pub(crate) fn main_search_crawlers(&self) -> impl Iterator<Item = &Crawler> {
        MAIN_SEARCH_CRAWLERS.iter().filter_map(|name| self.get(name))
    }
}

fn parse(text: &str) -> Result<Vec<Crawler>, String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct CatalogueToml {
        crawler: Vec<toml::Table>,
    }
    let advice = "an entry is a [[crawler]] table, as in docs/crawlers.md";
    let file: CatalogueToml = toml::from_str(text).map_err(|cause| {
        let line =
            cause.span().map_or(1, |span| 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        format!("line {line}: {}; {advice}", cause.message())
    })?;
    let complete = |(index, mut entry): (usize, toml::Table)| {
        let name = entry.get("name").and_then(|name| name.as_str()).map(str::trim).unwrap_or_default().to_string();
        if name.is_empty() || name.contains(char::is_control) {
            return Err(format!("crawler {} has no name; {advice}", index + 1));
        }
        entry.entry("headers").or_insert(vec![name.as_str()].into());
        entry.entry("tokens").or_insert(vec![name.as_str(), "*"].into());
        let states_how_it_finds_urls = entry.contains_key("follows_links");
        let crawler: Crawler = entry.try_into().map_err(|cause| format!("{name}: {}", cause.message()))?;
        let follows_links =
            if states_how_it_finds_urls { crawler.follows_links } else { crawler.purpose.follows_links() };
        Ok(Crawler { name, control_token: crawler.headers.is_empty(), follows_links, ..crawler })
    };
    file.crawler.into_iter().enumerate().map(complete).collect()
}
