//! Reports a crawl of which much goes to URLs that are missing or that redirect, in whichever families those are.

use std::cmp::Reverse;

use super::problems::EXAMPLES;
use super::prose::{Narrator, paragraph};
use super::remedies;
use crate::base::sort::StableSort;
use crate::base::wording::{count, share};
use crate::families::{FamilyKey, Tally};
use crate::report::{Advice, FamilyRow, ProblemKind, ProblemRow, Remedy, Trend};
use crate::url::names::FamilyKind;
use crate::url::{self, Resource};
use crate::waste::{PlaceId, Statuses};

/// Some redirects and missing pages are normal. They are a problem from this share of the crawl on.
const LEAST_SHARE: f64 = 0.05;
/// A family is named if it has this share of the problem.
const LEAST_SHARE_TO_NAME: f64 = 0.1;
/// Broken links do not explain missing URLs that are this many times the site's pages, and at least this many.
const FAR_MORE_URLS: u64 = 20;
const LEAST_FOREIGN_URLS: u64 = 1000;

const MEND_THE_PAGES: &str = "Correct the addresses by which your pages load these files. A relative address that lacks its \
    first slash is a usual cause";

/// One kind of answer, with the words for it.
struct DeadEnd {
    problem: ProblemKind,
    kind: FamilyKind,
    requests_in: fn(&Statuses) -> u64,
    title: &'static str,
    /// What the URLs do, and what their requests got.
    urls_that: &'static str,
    requests_that: &'static str,
    remedy: Remedy,
    action: &'static str,
}

const DEAD_ENDS: [DeadEnd; 2] = [
    DeadEnd {
        problem: ProblemKind::NotFound,
        kind: FamilyKind::NotFound,
        requests_in: |statuses| statuses.not_found,
        title: "URLs that do not exist",
        urls_that: "do not exist",
        requests_that: "got 404 or 410",
        remedy: Remedy::Redirect,
        action: "Redirect the URLs that have moved, and remove your own links to the others. Where nothing has moved, 404 \
                 or 410 is the right answer, and a rule would hide it from crawlers",
    },
    DeadEnd {
        problem: ProblemKind::Redirects,
        kind: FamilyKind::Redirect,
        requests_in: |statuses| statuses.redirected,
        title: "Redirects",
        urls_that: "redirect",
        requests_that: "were redirected",
        remedy: Remedy::UpdateLinks,
        action: "Point your links and sitemaps at the final URLs, and keep the redirects. A rule would hide from \
                 crawlers where they lead",
    },
];

pub(super) fn problems(narrator: &Narrator, rows: &[(FamilyKey, FamilyRow)]) -> Vec<ProblemRow> {
    // Spam and waste are problems of their own, whatever their answers, and what is blocked was judged to be waste.
    let is_open = |row: &FamilyRow| !matches!(row.kind, FamilyKind::Spam | FamilyKind::Blocked) && row.rules.is_empty();
    let rows: Vec<_> = rows.iter().filter(|(_, row)| is_open(row)).collect();
    DEAD_ENDS.iter().filter_map(|dead_end| dead_end.problem_in(narrator, &rows)).collect()
}

impl DeadEnd {
    fn problem_in(&self, narrator: &Narrator, rows: &[&(FamilyKey, FamilyRow)]) -> Option<ProblemRow> {
        let families = narrator.families;
        let tally = Tally::sum(rows.iter().map(|(key, _)| &families.tallies[key]));
        let requests = (self.requests_in)(&tally.statuses);
        let trend = families.days.trend(|day| (self.requests_in)(&tally.on_day(day).statuses));
        if share(requests, families.all.requests) < LEAST_SHARE || trend == Some(Trend::Ended) {
            return None;
        }
        let is_a_place = |key: FamilyKey| !matches!(key, FamilyKey::Section(section) if section.place == PlaceId::ROOT);
        let places = rows.iter().filter(|(key, _)| is_a_place(*key));
        let mut places: Vec<(String, u64)> = places
            .map(|(key, row)| (row.family.clone(), (self.requests_in)(&families.tallies[key].statuses)))
            .collect();
        places.retain(|(_, own)| share(*own, requests) >= LEAST_SHARE_TO_NAME);
        places.stable_sort_by_key(|(_, own)| Reverse(*own));

        let members = rows.iter().filter_map(|(key, _)| narrator.members.get(key)).flatten();
        let mut examples: Vec<_> =
            members.map(|url| url.sampled).filter(|url| url.record.dead_end() == Some(self.kind)).collect();
        examples.stable_sort_by_key(|url| (Reverse(url.record.requests), &url.path));
        let files = examples.iter().filter(|url| url::resource(&url.path) != Resource::Page);
        let are_files = 2.0 * files.map(|url| url.scaled(url.record.requests)).sum::<f64>() > requests as f64;

        let mut evidence = format!("These {} {}", families.unit.plural(), self.requests_that);
        evidence += &match examples.first().filter(|url| 2 * url.record.requests > requests) {
            Some(url) => format!(", and most are for {}", url.path.as_str()),
            None if places.is_empty() => ", all over the site".into(),
            None => format!(", above all in {}", families.unit.list(&places)),
        };
        if are_files {
            evidence += ". Most are for scripts, styles or images";
        }
        let urls_with = |is_it: &dyn Fn(&FamilyRow) -> bool| {
            rows.iter().filter(|(_, row)| is_it(row)).map(|(_, row)| row.urls).sum::<u64>()
        };
        let missing = urls_with(&|row| row.kind == FamilyKind::NotFound);
        let kept = urls_with(&|row| row.advice == Advice::Keep);
        if self.kind == FamilyKind::NotFound && missing >= LEAST_FOREIGN_URLS.max(FAR_MORE_URLS * kept) {
            evidence += &format!(
                ". They are for {}, far more than the site has. That can be the trace of a former site on this \
                 domain, of spam links or of an earlier hack",
                count(missing, "different URL"),
            );
        }
        Some(ProblemRow {
            problem: self.problem,
            title: self.title.into(),
            headline: format!(
                "{} {} that {}, which robots.txt cannot fix",
                narrator.part_goes_to(requests),
                if families.unit.counts_urls() { "ones" } else { "URLs" },
                self.urls_that
            ),
            requests,
            share: narrator.share_of(requests),
            evidence: paragraph(&[&evidence, remedies::of_a_trend(trend)]),
            remedy: if are_files { Remedy::UpdateLinks } else { self.remedy },
            action: if are_files { MEND_THE_PAGES } else { self.action }.into(),
            families: places.into_iter().map(|(name, _)| name).collect(),
            examples: examples.iter().take(EXAMPLES).map(|url| url.path.as_str().into()).collect(),
            ..ProblemRow::default()
        })
    }
}
