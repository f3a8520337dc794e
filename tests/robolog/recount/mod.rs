//! A whole replay equals a plain recount, which has no cache, fast lane, table or thread.

mod messy;
mod plain;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use messy::{Hit, Layout};
use proptest::prelude::*;
use robolog::report::Report;
use robolog::{Catalogue, Inputs, ReadOptions, ReplayOptions, Site, Traffic};

use crate::support::{Folder, cases};

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::builtin);

/// Each figure that is not zero, under a name that says where in the report it stands.
#[derive(Debug, Default, PartialEq)]
struct Figures(BTreeMap<String, u64>);

impl Figures {
    fn add(&mut self, row: &str, column: &str, value: impl Into<u64>) {
        let value = value.into();
        if value > 0 {
            *self.0.entry(format!("{row}: {column}")).or_default() += value;
        }
    }

    /// The figures that the two do not share.
    fn differences(&self, expected: &Self) -> Vec<String> {
        let names = self.0.keys().chain(expected.0.keys());
        let differing = names.filter(|name| self.0.get(*name) != expected.0.get(*name));
        differing.map(|name| format!("{name} is {:?}, not {:?}", self.0.get(name), expected.0.get(name))).collect()
    }

    fn of(report: &Report) -> Self {
        let mut figures = Self::default();
        let input = &report.input;
        figures.add("input", "requests", input.requests);
        figures.add("input", "unreadable", input.unreadable);
        figures.add("input", "replayed", input.replayed);
        figures.add("input", "robots_txt_fetches", input.robots_txt_fetches);
        figures.add("input", "filtered", input.filtered);
        figures.add("input", "unknown_bots", input.unknown_bots);
        figures.add("input", "people", input.people);
        if let (Some(first), Some(last), Some(days)) = (input.first_day, input.last_day, input.days) {
            figures.add(&format!("period {first} to {last}"), "thousandths of a day", (days * 1000.0).round() as u64);
        }
        for host in &input.hosts {
            figures.add(&format!("host {}", host.name), "requests", host.requests);
        }
        for row in &report.crawlers {
            figures.add(&row.crawler, "robots_txt_fetches", row.robots_txt_fetches);
            figures.add(&row.crawler, "blocked", row.blocked);
            figures.add(&row.crawler, "landings_blocked", row.landings_blocked.unwrap());
            figures.add(&row.crawler, "ai_visits", row.ai_visits.unwrap());
            figures.add(&row.crawler, "ai_visits_blocked", row.ai_visits_blocked.unwrap());
        }
        for row in &report.rules {
            let name = format!("{} on line {:?}", row.crawler.as_deref().unwrap_or_default(), row.line);
            figures.add(&name, "requests", row.requests);
            figures.add(&name, "bytes", row.bytes.unwrap());
            figures.add(&name, "urls", row.urls);
            figures.add(&name, "newly_blocked", row.newly_blocked.unwrap());
            figures.add(&name, "newly_allowed", row.newly_allowed.unwrap());
            figures.add(&name, "flips_if_deleted", row.flips_if_deleted.unwrap_or(0));
            figures.add(&name, "landings", row.landings.unwrap());
        }
        for row in &report.patterns {
            let name = format!("{} in {:?} {}", row.crawler, row.kind, row.pattern);
            figures.add(&name, "requests", row.requests);
            figures.add(&name, "blocked", row.blocked);
            figures.add(&name, "baseline_blocked", row.baseline_blocked.unwrap());
        }
        for row in &report.days {
            figures.add(&row.day.to_string(), "requests", row.requests);
            figures.add(&row.day.to_string(), "blocked", row.blocked);
            figures.add(&row.day.to_string(), "newly_blocked", row.newly_blocked.unwrap());
        }
        for row in &report.at_risk {
            let name = format!("{} on line {}", row.code.as_str(), row.line);
            figures.add(&name, "urls", row.urls);
            figures.add(&name, "requests", row.requests);
        }
        for row in report.violations.iter().flatten() {
            figures.add(&format!("{} against line {}", row.crawler, row.baseline_line), "requests", row.requests);
        }
        figures.add("totals", "urls_opened", report.totals.urls_opened.unwrap());
        figures
    }
}

/// One way to store the hits and to read them.
#[derive(Clone, Debug)]
struct Arrangement {
    /// Decides the order of the lines.
    seed: u64,
    /// The lines are dealt out to one file for each of these.
    layouts: Vec<Layout>,
    threads: usize,
    spills: bool,
}

fn arrangement() -> impl Strategy<Value = Arrangement> {
    let layout = prop::sample::select(&[Layout::Combined, Layout::Combined, Layout::Json][..]);
    (any::<u64>(), prop::collection::vec(layout, 1..4), 1..5usize, any::<bool>())
        .prop_map(|(seed, layouts, threads, spills)| Arrangement { seed, layouts, threads, spills })
}

fn replay(scene: &messy::Scene, arrangement: &Arrangement) -> Report {
    let mut hits: Vec<&Hit> = scene.hits.iter().collect();
    fastrand::Rng::with_seed(arrangement.seed).shuffle(&mut hits);
    let mut folder = Folder::new();
    let parts = hits.chunks(hits.len().div_ceil(arrangement.layouts.len()));
    for (number, (part, layout)) in parts.zip(&arrangement.layouts).enumerate() {
        folder = folder.with(&format!("logs/{number}"), part.iter().map(|hit| hit.line(*layout)).collect::<String>());
    }

    let mut reading = ReadOptions::default();
    reading.host = scene.host.map(String::from);
    reading.since = scene.since.map(|day| day.to_string().parse().unwrap());
    if arrangement.spills {
        reading.memory = 1;
    }
    let mut options = ReplayOptions::default();
    options.live_since = Some(messy::LIVE_SINCE.to_string().parse().unwrap());
    let site = Site::new(scene.draft.robots(), Some(scene.baseline.robots()));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arrangement.threads).build().unwrap();
    pool.install(|| {
        let traffic = Traffic::read(&Inputs::find([folder.path("logs")]).unwrap(), &CATALOGUE, &reading).unwrap();
        robolog::replay(&traffic, &[site], &CATALOGUE, &options).unwrap()
    })
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 200, ..cases(48) })]

    #[test]
    fn a_replay_equals_a_plain_recount_in_any_order_and_on_any_threads(
        scene in messy::scene(),
        arrangements in [arrangement(), arrangement()],
    ) {
        let expected = plain::recount(&scene, &CATALOGUE);
        let mut reports = Vec::new();
        for arrangement in &arrangements {
            let mut report = replay(&scene, arrangement);
            prop_assert_eq!(Figures::of(&report).differences(&expected), Vec::<String>::new());
            let accounted: u64 = report.accounts.iter().map(|row| row.requests).sum();
            prop_assert_eq!(Some(accounted), report.totals.newly_blocked);
            report.input.sources.clear();
            reports.push(serde_json::to_string(&report).unwrap());
        }
        // This also covers what the recount leaves out: statuses, near misses, examples and the order of rows.
        prop_assert_eq!(&reports[0], &reports[1]);
    }
}
