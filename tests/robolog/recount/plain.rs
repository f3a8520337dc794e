//! The figures of a replay as the documentation words them, one hit at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use regex::Regex;
use robolog::{Catalogue, Crawler, Identity, Obedience, Purpose, Rule};

use super::Figures;
use super::messy::{File, Hit, LIVE_SINCE, Scene};
use crate::matching::Reference;

/// A host and a path.
type Url = (String, String);

/// A file's groups by their tokens, each rule with a regular expression of its own.
struct Groups(BTreeMap<&'static str, Vec<(Rule, Reference)>>);

impl Groups {
    fn new(file: &File) -> Self {
        let robots = file.robots();
        let mut rules = robots.rules().iter().map(|rule| (rule.clone(), Reference::new([rule])));
        Self(file.0.iter().map(|(token, lines)| (*token, rules.by_ref().take(lines.len()).collect())).collect())
    }

    /// The rules that match, strongest first.
    fn matching(&self, crawler: &Crawler, path: &str) -> Vec<&Rule> {
        let group = crawler.tokens.iter().find_map(|token| self.0.get(token.as_str()));
        let mut rules: Vec<&Rule> = group.into_iter().flatten().filter_map(|(_, own)| own.decide(path)).collect();
        rules.sort_by_key(|rule| (std::cmp::Reverse((rule.pattern.len(), rule.allow)), rule.line));
        rules
    }

    /// Whether a crawler may fetch no page at all.
    fn shuts_out(&self, crawler: &Crawler) -> bool {
        let group = crawler.tokens.iter().find_map(|token| self.0.get(token.as_str()));
        let allowed = group.into_iter().flatten().filter(|(rule, _)| rule.allow);
        let mut paths = allowed.map(|(rule, _)| rule.pattern.trim_end_matches('$')).chain(["/*"]);
        paths.all(|path| self.blocking(crawler, path).is_some())
    }

    /// The line that blocks a path, if one does.
    fn blocking(&self, crawler: &Crawler, path: &str) -> Option<u32> {
        self.matching(crawler, path).first().filter(|rule| !rule.allow).map(|rule| rule.line)
    }
}

fn normal_host(host: &str) -> String {
    host.to_lowercase().trim_end_matches(":443").trim_end_matches(':').trim_end_matches('.').into()
}

/// The host and the path of a referrer.
fn split(referrer: &str) -> Url {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(?:[A-Za-z]+://)?([^/?#]*)/?([^#]*)").unwrap());
    let parts = PARTS.captures(referrer).unwrap();
    (normal_host(&parts[1]), format!("/{}", &parts[2]))
}

fn engine(referrer: &str) -> Option<&'static str> {
    match split(referrer).0.as_str() {
        "www.google.com" | "www.google.co" => Some("Googlebot"),
        "www.bing.com" => Some("bingbot"),
        _ => None,
    }
}

fn is_from_assistant(hit: &Hit) -> bool {
    if has_referrer(hit) { split(&hit.referrer).0 == "chatgpt.com" } else { hit.url.ends_with("=chatgpt.com") }
}

/// Whether a referrer has nothing after its host but a slash.
fn is_an_origin(referrer: &str) -> bool {
    static ORIGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new("^(?:[A-Za-z]+://)?[^/?#]*/?$").unwrap());
    ORIGIN.is_match(referrer)
}

fn has_referrer(hit: &Hit) -> bool {
    !matches!(hit.referrer.as_str(), "" | "-")
}

/// The path of the referrer, unless that is a search engine or an assistant.
fn referring_page(hit: &Hit) -> Option<String> {
    (has_referrer(hit) && engine(&hit.referrer).is_none() && !is_from_assistant(hit)).then(|| split(&hit.referrer).1)
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let stem = path.split('?').next().unwrap().to_lowercase();
    extensions.iter().any(|extension| stem.ends_with(extension))
}

fn is_code(path: &str) -> bool {
    has_extension(path, &[".js", ".mjs", ".css"])
}

fn is_image(path: &str) -> bool {
    has_extension(path, &[".png"])
}

/// The page that a visit counts for, if it is an unpaid one to a page.
fn landing_page(path: &str) -> Option<String> {
    if is_image(path) || path.contains("gclid=") {
        return None;
    }
    Some(path.replace("utm_source=news&", "").replace("?utm_source=chatgpt.com", "").replace("?srsltid=1", ""))
}

/// The first folder, and the name of each parameter.
fn patterns(path: &str) -> BTreeSet<String> {
    let (stem, query) = path.split_once('?').unwrap_or((path, ""));
    let folder = stem[1..].split_once('/').map_or("/".into(), |(first, _)| format!("/{first}/"));
    let names = query.split('&').filter_map(|part| part.split_once('=')).map(|(name, _)| format!("Parameter {name}"));
    names.chain([format!("Folder {folder}")]).collect()
}

fn day(time: Timestamp) -> Date {
    time.to_zoned_datetime(TimeZone::UTC).date()
}

#[derive(Default)]
struct Image {
    /// The crawlers of the engines that sent it visits.
    engines: BTreeSet<&'static str>,
    pages: BTreeSet<String>,
    /// The search crawlers that fetched it.
    crawlers: BTreeSet<String>,
}

struct Recount<'c> {
    catalogue: &'c Catalogue,
    draft: Groups,
    baseline: Groups,
    figures: Figures,
    /// Each row of the report with each URL that it has counted.
    counted: BTreeSet<(String, Url)>,
    /// Anyone's successful requests.
    served: BTreeMap<Url, u64>,
    /// For each asset, the paths of the pages that load it.
    pages: BTreeMap<Url, BTreeSet<String>>,
    /// A search crawler's request for a URL that redirects or is gone, with the line that newly blocks it.
    dead_ends: Vec<(Url, u32)>,
    /// Likewise for a later page of a list whose first page stays crawlable.
    later_pages: Vec<(Url, u32)>,
    images: BTreeMap<Url, Image>,
    /// How often pages load each stylesheet or script.
    loads: BTreeMap<Url, u64>,
    /// Each visit to a page or to a URL that is named like a script, with the crawler that it depends on.
    visits: Vec<(Url, &'static str)>,
    /// The same for each visit that was redirected.
    redirected: Vec<(Url, &'static str)>,
    /// The page of each click on an ad.
    paid_clicks: Vec<Url>,
    /// The URLs that any crawler requested.
    crawled: BTreeSet<Url>,
    /// For each host, the statuses that crawlers got for /robots.txt.
    fetches: BTreeMap<String, Vec<u16>>,
    /// A host and a row, for each request against the baseline while that was live.
    violations: Vec<(String, String)>,
}

pub fn recount(scene: &Scene, catalogue: &Catalogue) -> Figures {
    let mut recount = Recount {
        catalogue,
        draft: Groups::new(&scene.draft),
        baseline: Groups::new(&scene.baseline),
        figures: Figures::default(),
        counted: BTreeSet::new(),
        served: BTreeMap::new(),
        pages: BTreeMap::new(),
        dead_ends: Vec::new(),
        later_pages: Vec::new(),
        images: BTreeMap::new(),
        loads: BTreeMap::new(),
        visits: Vec::new(),
        redirected: Vec::new(),
        paid_clicks: Vec::new(),
        crawled: BTreeSet::new(),
        fetches: BTreeMap::new(),
        violations: Vec::new(),
    };
    let mut times = BTreeSet::new();
    for hit in &scene.hits {
        recount.figures.add("input", "requests", true);
        let is_in_period = scene.since.is_none_or(|since| hit.time.is_some_and(|time| day(time) >= since));
        if is_in_period {
            times.extend(hit.time);
        }
        let mut host = normal_host(hit.host);
        if host.is_empty() {
            host = scene.host.unwrap_or_default().into();
        }
        if is_in_period && scene.host.is_none_or(|wanted| wanted == host) {
            recount.hit(hit, (host, hit.url.replace("%c3%a9", "%C3%A9")));
        } else {
            recount.figures.add("input", "filtered", true);
        }
    }
    if let (Some(&first), Some(&last)) = (times.first(), times.last()) {
        let days = (last.duration_since(first).as_secs_f64() / 86_400.0).max(1.0);
        let row = format!("period {} to {}", day(first), day(last));
        recount.figures.add(&row, "thousandths of a day", (days * 1000.0).round() as u64);
    }
    recount.count_violations();
    recount.count_visits();
    recount.whole_urls();
    recount.figures
}

impl Recount<'_> {
    fn hit(&mut self, hit: &Hit, url: Url) {
        if !url.0.is_empty() {
            self.figures.add(&format!("host {}", url.0), "requests", true);
        }
        if matches!(hit.status, 200..300 | 304) {
            *self.served.entry(url.clone()).or_default() += 1;
        }
        match self.catalogue.identify(hit.agent.as_bytes()) {
            Identity::Crawler(crawler) if url.1 == "/robots.txt" => {
                self.figures.add("input", "robots_txt_fetches", true);
                self.figures.add(&crawler.name, "robots_txt_fetches", true);
                self.fetches.entry(url.0).or_default().push(hit.status);
            }
            Identity::Crawler(crawler) => self.crawl(hit, url, crawler),
            Identity::Person if hit.agent != "-" => self.visit(hit, url),
            _ => self.figures.add("input", "unknown_bots", true),
        }
    }

    fn crawl(&mut self, hit: &Hit, url: Url, crawler: &Crawler) {
        let path = &url.1;
        let rules = self.draft.matching(crawler, path);
        let line = rules.first().map(|rule| rule.line);
        let blocked = rules.first().is_some_and(|rule| !rule.allow);
        let blocked_without = rules.get(1).is_some_and(|rule| !rule.allow);
        let baseline_line = self.baseline.blocking(crawler, path);
        let newly_blocked = blocked && baseline_line.is_none();

        self.figures.add("input", "replayed", true);
        self.figures.add(&crawler.name, "blocked", blocked);
        let row = format!("{} on line {line:?}", crawler.name);
        self.figures.add(&row, "requests", true);
        self.figures.add(&row, "bytes", hit.bytes);
        self.figures.add(&row, "newly_blocked", newly_blocked);
        self.figures.add(&row, "newly_allowed", !blocked && baseline_line.is_some());
        self.figures.add(&row, "flips_if_deleted", blocked != blocked_without);
        self.count_url(&row, &url);
        for pattern in patterns(path) {
            let row = format!("{} in {pattern}", crawler.name);
            self.figures.add(&row, "requests", true);
            self.figures.add(&row, "blocked", blocked);
            self.figures.add(&row, "baseline_blocked", baseline_line.is_some());
        }
        if newly_blocked
            && crawler.purpose == Purpose::Search
            && matches!(hit.status, 301 | 404)
            && !self.draft.shuts_out(crawler)
        {
            self.dead_ends.push((url.clone(), line.unwrap()));
        }
        if let Some(first_page) = path.strip_suffix("&page=2")
            && newly_blocked
            && crawler.purpose == Purpose::Search
            && self.draft.blocking(crawler, first_page).is_none()
        {
            self.later_pages.push((url.clone(), line.unwrap()));
        }
        self.crawled.insert(url.clone());
        if is_image(path) && matches!(hit.status, 200..300 | 304) && crawler.purpose == Purpose::Search {
            self.images.entry(url.clone()).or_default().crawlers.insert(crawler.name.clone());
        }
        if let Some(page) = referring_page(hit)
            && crawler.name == "Googlebot"
            && matches!(hit.status, 200..300 | 304)
        {
            if is_image(path) {
                self.images.entry(url.clone()).or_default().pages.insert(page.clone());
            }
            *self.loads.entry(url.clone()).or_default() += 1;
            self.pages.entry(url.clone()).or_default().insert(page);
        }

        let Some(day) = hit.time.map(day) else { return };
        if crawler.obedience != Obedience::Ignores {
            self.figures.add(&day.to_string(), "requests", true);
            self.figures.add(&day.to_string(), "blocked", blocked);
            self.figures.add(&day.to_string(), "newly_blocked", newly_blocked);
        }
        if let Some(line) = baseline_line
            && day > LIVE_SINCE.tomorrow().unwrap()
        {
            self.violations.push((url.0, format!("{} against line {line}", crawler.name)));
        }
    }

    /// Nobody violates a file that was never served.
    fn count_violations(&mut self) {
        for (host, row) in &self.violations {
            let times = |status| self.fetches.get(host).into_iter().flatten().filter(|got| **got == status).count();
            let was_served = times(200) + times(206) + times(304) > 0;
            let was_missing = !was_served && times(404) >= times(301).max(1);
            self.figures.add(row, "requests", !was_missing);
        }
    }

    fn visit(&mut self, hit: &Hit, url: Url) {
        self.figures.add("input", "people", true);
        let is_page = !is_code(&url.1) && !is_image(&url.1);
        let is_redirected = hit.status == 301 && is_page;
        let has_failed = hit.status == 503 && is_page;
        if hit.method != "GET" || !(is_redirected || has_failed || matches!(hit.status, 200 | 206 | 304)) {
            return;
        }
        let sender = if is_from_assistant(hit) { Some("OAI-SearchBot") } else { engine(&hit.referrer) };
        if sender.is_some() || !has_referrer(hit) || is_an_origin(&hit.referrer) {
            self.click(&url);
        }
        if has_failed {
            return;
        }
        if let Some(page) = referring_page(hit) {
            if is_code(&url.1) {
                *self.loads.entry(url.clone()).or_default() += 1;
                self.pages.entry(url).or_default().insert(page);
            } else if is_image(&url.1) {
                self.images.entry(url).or_default().pages.insert(page);
            }
        } else if let Some((crawler, page)) = sender.zip(landing_page(&url.1)) {
            (if is_redirected { &mut self.redirected } else { &mut self.visits }).push(((url.0, page), crawler));
        } else if let Some(engine) = engine(&hit.referrer).filter(|_| is_image(&url.1)) {
            self.images.entry(url).or_default().engines.insert(engine);
        }
    }

    /// Counts a click on an ad or on a shopping listing. No draft has a group for the ad crawlers.
    fn click(&mut self, (host, path): &Url) {
        if let Some(page) = path.strip_suffix("?gclid=1") {
            self.paid_clicks.push((host.clone(), page.into()));
        }
        let Some(page) = path.strip_suffix("?srsltid=1") else { return };
        let crawlers = ["Storebot-Google", "Googlebot"].map(|name| self.catalogue.get(name).unwrap());
        let lines: BTreeSet<u32> =
            crawlers.into_iter().filter_map(|crawler| self.newly_blocking(crawler, page)).collect();
        for line in lines {
            self.at_risk("shopping-blocked", line, &(host.clone(), page.into()), 1);
        }
    }

    /// Counts the visits, except to a script that pages load at least as often.
    fn count_visits(&mut self) {
        let mut visits = std::mem::take(&mut self.visits);
        let all = visits.clone();
        let is_prefetched = |url: &Url| {
            let visits = all.iter().filter(|(other, _)| other == url).count() as u64;
            is_code(&url.1) && self.loads.get(url).is_some_and(|&loads| loads >= visits)
        };
        visits.retain(|(url, _)| !is_prefetched(url));
        for (url, name) in &visits {
            let crawler = self.catalogue.get(name).unwrap();
            let (blocked, code) = if crawler.purpose == Purpose::Search {
                let line = self.draft.matching(crawler, &url.1).first().map(|rule| rule.line);
                self.figures.add(&format!("{name} on line {line:?}"), "landings", true);
                ("landings_blocked", "landings-blocked")
            } else {
                self.figures.add(name, "ai_visits", true);
                ("ai_visits_blocked", "ai-visits-blocked")
            };
            if let Some(line) = self.newly_blocking(crawler, &url.1) {
                self.figures.add(name, blocked, true);
                self.at_risk(code, line, url, 1);
            }
        }
        for (url, name) in std::mem::take(&mut self.redirected) {
            let line = self.newly_blocking(self.catalogue.get(name).unwrap(), &url.1);
            if let Some(line) = line.filter(|_| visits.iter().all(|(visited, _)| *visited != url)) {
                self.at_risk("redirects-blocked", line, &url, 1);
            }
        }
    }

    /// What can be said of a URL only when all of its hits are known.
    fn whole_urls(&mut self) {
        let served = std::mem::take(&mut self.served);
        for (url, line) in std::mem::take(&mut self.dead_ends) {
            if !served.contains_key(&url) {
                self.at_risk("dead-ends-blocked", line, &url, 1);
            }
        }
        for (url, line) in std::mem::take(&mut self.later_pages) {
            if served.contains_key(&url) {
                self.at_risk("pagination-blocked", line, &url, 1);
            }
        }
        for (url, image) in std::mem::take(&mut self.images) {
            let Some(&requests) = served.get(&url) else { continue };
            for line in self.lines_that_hide(&url.1, &image) {
                self.at_risk("images-blocked", line, &url, requests);
            }
        }
        for (url, pages) in std::mem::take(&mut self.pages) {
            let renderers = ["Googlebot", "bingbot"].map(|name| self.catalogue.get(name).unwrap());
            let lines: BTreeSet<u32> = renderers
                .into_iter()
                .filter(|crawler| pages.iter().any(|page| self.draft.blocking(crawler, page).is_none()))
                .filter_map(|crawler| self.newly_blocking(crawler, &url.1))
                .collect();
            for line in lines {
                self.at_risk("assets-blocked", line, &url, served[&url]);
            }
        }
        let readers =
            ["Googlebot", "Googlebot-Image", "GPTBot", "bingbot"].map(|name| self.catalogue.get(name).unwrap());
        let is_one_click = |url: &&Url| url.1.contains("gclid=") && !self.crawled.contains(*url);
        let known: BTreeSet<&Url> = served.keys().filter(|url| !is_one_click(url)).chain(&self.paid_clicks).collect();
        for (_, path) in known {
            let opens = |crawler: &&Crawler| {
                self.baseline.blocking(crawler, path).is_some() && self.draft.blocking(crawler, path).is_none()
            };
            self.figures.add("totals", "urls_opened", readers.iter().any(opens));
        }
    }

    fn lines_that_hide(&self, path: &str, image: &Image) -> BTreeSet<u32> {
        let named = |name: &str| self.catalogue.get(name).unwrap();
        let sees_a_page = |name: &&str| image.pages.iter().any(|page| self.draft.blocking(named(name), page).is_none());
        let mut engines: Vec<&str> = ["Googlebot", "bingbot"].into_iter().filter(sees_a_page).collect();
        engines.extend(&image.engines);
        if image.pages.is_empty() {
            engines.extend(image.crawlers.iter().map(String::as_str).filter(|name| !self.draft.shuts_out(named(name))));
        }
        let for_images =
            engines.into_iter().map(|name| named(if name == "Googlebot" { "Googlebot-Image" } else { name }));
        for_images.filter_map(|crawler| self.newly_blocking(crawler, path)).collect()
    }

    fn newly_blocking(&self, crawler: &Crawler, path: &str) -> Option<u32> {
        if self.baseline.blocking(crawler, path).is_some() {
            return None;
        }
        self.draft.blocking(crawler, path)
    }

    fn at_risk(&mut self, code: &str, line: u32, url: &Url, requests: u64) {
        let row = format!("{code} on line {line}");
        self.figures.add(&row, "requests", requests);
        self.count_url(&row, url);
    }

    fn count_url(&mut self, row: &str, url: &Url) {
        let is_new = self.counted.insert((row.into(), url.clone()));
        self.figures.add(row, "urls", is_new);
    }
}
