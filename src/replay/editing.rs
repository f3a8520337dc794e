//! Replays a draft that is being typed, and judges again only the URLs that an edit can change.
//!
//! While one rule's pattern changes and nothing else does, the answers for the URLs outside that pattern's [`Focus`] stay
//! the same. One walk therefore gathers them apart from the rest, and later walks pass over those URLs.

use super::focus::Focus;
use super::questions::Questions;
use super::questions::openings::CohortNames;
use crate::base::error::Result;
use crate::crawler::Parser;
use crate::project::{MatcherPair, Plan, Question, QuestionWalk, RequestCounter, RequestCounts, SiteCrawler, SiteId};
use crate::rules::robots::{GroupId, Line, Robots, RuleId, Selection};
use crate::traffic::{Accumulator, Coverage, UrlTraffic};

/// What one replay leaves for the next. All must have the same traffic, the same options with no `max_urls`, and the same
/// request but for its draft. After a replay that failed, unless it was cancelled, the memory must be dropped.
#[derive(Default)]
pub(crate) struct EditMemory {
    /// The patterns of the last draft's rules.
    patterns: Vec<String>,
    /// The rule whose pattern was changed last.
    edited: Option<RuleId>,
    kept: Option<KeptAnswers>,
}

struct KeptAnswers {
    context: EditContext,
    /// The questions before any URL. Only their clones can be merged with `outside`.
    empty: Questions,
    /// The answers for the URLs that the focus does not concern.
    outside: Questions,
    /// The counts of all URLs, which no rule has a part in.
    counts: RequestCounts,
}

/// All that the answers for the URLs outside a focus depend on.
#[derive(PartialEq)]
struct EditContext {
    focus: Focus,
    /// Each line of the draft without its comment, and whether it is blank. The edited rule lacks its pattern too.
    lines: Vec<(Vec<u8>, bool)>,
    crawlers: Vec<CrawlerReading>,
    cohorts: CohortNames,
}

/// How one crawler reads the draft. A pattern can change that, as parsers differ in what they take for a rule.
#[derive(PartialEq)]
struct CrawlerReading {
    parser: Parser,
    groups: Vec<GroupId>,
    matchers: MatcherPair,
    is_shut_out: bool,
}

impl EditContext {
    fn new(plan: &Plan, questions: &Questions, edited: RuleId) -> Option<Self> {
        // A masked or an ambiguous path can stand for one that the focus holds.
        if plan.sites().len() > 1 || plan.traffic.metadata().masked || plan.has_ambiguous_paths {
            return None;
        }
        let site = SiteId::from(0);
        let files = plan.site(site);
        let rule = files.draft.rules.get(edited)?;
        let fixed_text = |line: &Line| {
            let end = if line.number == rule.line { line.value.start } else { line.content.end };
            (line.raw[..end].to_vec(), line.raw.trim_ascii().is_empty())
        };
        let reading = |(crawler, &matchers)| {
            let Selection { parser, groups } = files.draft.choose(plan.crawler(crawler)).selection;
            let is_shut_out = plan.is_shut_out(SiteCrawler { site, crawler });
            CrawlerReading { parser, groups: groups.into(), matchers, is_shut_out }
        };
        Some(Self {
            focus: Focus::of(&rule.pattern)?,
            lines: files.draft.lines.iter().map(fixed_text).collect(),
            crawlers: files.by_crawler().iter_enumerated().map(reading).collect(),
            cohorts: questions.openings.cohort_names(site),
        })
    }
}

impl EditMemory {
    /// Counts the requests and answers the questions, as one walk over all URLs would. Clones of `empty` can then be
    /// merged with the answers. It returns `None`, and walks nothing, if the edit has no focus.
    pub(super) fn walk(&mut self, plan: &Plan, empty: &mut Questions) -> Result<Option<(RequestCounts, Questions)>> {
        self.note_edit(plan.site(SiteId::from(0)).draft);
        let Some(context) = self.edited.and_then(|edited| EditContext::new(plan, empty, edited)) else {
            return Ok(None);
        };
        let reused = self.kept.as_ref().filter(|kept| kept.context == context);
        if let Some(kept) = reused {
            empty.share_storage_with(&kept.empty);
        }
        let ask = || QuestionWalk::new(plan, empty.clone());
        let new = || SplitWalk {
            focus: context.focus.clone(),
            lower: Vec::new(),
            inside: ask(),
            rest: reused.is_none().then(|| (RequestCounter::new(plan), ask())),
        };
        let SplitWalk { inside, rest, .. } = plan.traffic.walk(Coverage::All, plan.request.cancel(), new)?;
        if let Some((counter, outside)) = rest {
            self.kept =
                Some(KeptAnswers { context, empty: empty.clone(), outside: outside.question, counts: counter.counts });
        }
        let kept = self.kept.as_ref().expect("the answers were reused or have just been kept");
        let mut answers = inside.question;
        answers.merge(kept.outside.clone());
        Ok(Some((kept.counts.clone(), answers)))
    }

    /// Notes the first rule whose pattern differs from the last draft's. With none, the user is still at the same rule.
    fn note_edit(&mut self, draft: &Robots) {
        let is_changed = |rule: &RuleId| self.patterns.get(usize::from(*rule)) != Some(&draft.rules[*rule].pattern);
        self.edited = draft.rules.keys().find(is_changed).or(self.edited);
        self.patterns = draft.rules.iter().map(|rule| rule.pattern.clone()).collect();
    }
}

struct SplitWalk<'p, 'a> {
    focus: Focus,
    lower: Vec<u8>,
    inside: QuestionWalk<'p, 'a, Questions>,
    /// The counter of all requests and the questions for the other URLs, unless their answers are known.
    rest: Option<(RequestCounter<'p, 'a>, QuestionWalk<'p, 'a, Questions>)>,
}

impl Accumulator for SplitWalk<'_, '_> {
    fn observe(&mut self, url: &UrlTraffic) {
        let outside = self.rest.as_mut().map(|(counter, outside)| {
            counter.observe(url);
            outside
        });
        let questions = if self.focus.concerns(url, &mut self.lower) { Some(&mut self.inside) } else { outside };
        if let Some(questions) = questions {
            questions.observe(url);
        }
    }

    fn merge(&mut self, other: Self) {
        self.inside.merge(other.inside);
        if let Some((own, more)) = self.rest.as_mut().zip(other.rest) {
            own.merge(more);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Catalogue, Inputs, ReadOptions, ReplayOptions, Request, Site, Traffic};

    const PATH_PARTS: [&str; 12] =
        ["/tag", "/Tag", "/de", "/b", "/", "/page/2", "/index.html", ".js", ".png", "?page=2", "?sort=a", "&sort=b"];
    const PATTERN_PARTS: [&str; 13] =
        ["/", "/", "t", "tag", "Tag", "b", "de", "*", "$", "?", "sort=", ".js", "index.html"];

    fn messy_traffic(random: &mut fastrand::Rng) -> Traffic {
        let mut log = String::new();
        for _ in 0..3000 {
            let mut path = || {
                let first = PATH_PARTS[random.usize(..5)].to_string();
                (0..random.usize(..3)).fold(first, |path, _| path + PATH_PARTS[random.usize(..PATH_PARTS.len())])
            };
            let (url, page) = (path(), format!("https://shop.example{}", path()));
            let referrer = [&page, &page, "https://www.google.com/", "-"][random.usize(..4)];
            let agent =
                ["Mozilla/5.0 (X11; Linux) Gecko", "Googlebot/2.1", "bingbot/2.0", "YandexBot/3.0"][random.usize(..4)];
            let status = [200, 200, 200, 301, 404][random.usize(..5)];
            let time = "02/Mar/2026:10:00:00 +0000";
            log += &format!("192.0.2.1 - - [{time}] \"GET {url} HTTP/1.1\" {status} 9 \"{referrer}\" \"{agent}\"\n");
        }
        let mut inputs = Inputs::default();
        inputs.add_reader("access.log", std::io::Cursor::new(log));
        Traffic::read(&inputs, &Catalogue::builtin(), &ReadOptions::default()).unwrap()
    }

    #[test]
    fn each_draft_of_a_typist_gets_the_report_of_a_whole_replay() {
        let mut random = fastrand::Rng::with_seed(1);
        let traffic = messy_traffic(&mut random);
        let catalogue = Catalogue::builtin();
        let live = Robots::parse("live", b"User-agent: *\nDisallow: /tag/\nDisallow: /*sort\n");
        let options = ReplayOptions { listing: true, ..ReplayOptions::summary() };
        let mut memory = EditMemory::default();
        let mut patterns = [vec!["/", "tag"], vec!["/", "*", ".js"], vec!["/", "b", "/"], vec!["/", "Tag", "/"]];
        let mut keys = ["Disallow:", "Disallow:", "Allow:", "Disallow:"];
        let mut line = 0;
        let mut reused = 0;
        for _ in 0..250 {
            line = if random.u8(..6) == 0 { random.usize(..patterns.len()) } else { line };
            if random.u8(..6) == 0 {
                keys[line] = ["Disallow:", "Disallow:", "Allow:", "Disallow", "Dissallow:"][random.usize(..5)];
            } else if patterns[line].len() > random.usize(1..6) {
                patterns[line].pop();
            } else {
                patterns[line].push(PATTERN_PARTS[random.usize(..PATTERN_PARTS.len())]);
            }
            let [a, b, c, d] = std::array::from_fn(|line| format!("{} {}", keys[line], patterns[line].concat()));
            let text = format!("User-agent: Yandex\n{d}\nUser-agent: *\n{a}\n{b}\n{c}\n");
            let sites = [Site::new(Robots::parse("draft", text.as_bytes()), Some(live.clone()))];
            let request = Request::for_sites(&sites, &catalogue);
            let storage = |memory: &EditMemory| memory.kept.as_ref().map(|kept| kept.context.lines.as_ptr());
            let before = storage(&memory);
            let [quick, whole] = [Some(&mut memory), None].map(|memory| {
                let report = options.run_with(&request, &traffic, memory).unwrap();
                format!("{} {:?}", serde_json::to_string(&report).unwrap(), report.listings)
            });
            assert!(quick == whole, "{text}");
            reused += usize::from(before.is_some() && before == storage(&memory));
        }
        assert!(reused > 40, "{reused}");
    }

    #[test]
    fn a_lost_colon_in_the_edited_line_changes_what_yandex_reads() {
        let traffic = messy_traffic(&mut fastrand::Rng::with_seed(1));
        let mut memory = EditMemory::default();
        for line in ["Disallow: /*zz", "Disallow: /*zzz", "Disallow /*zzz", "Disallow: /*zzz"] {
            let text = format!("User-agent: Yandex\n{line}\nUser-agent: foobot\nDisallow: /b\n");
            let sites = [Site::new(Robots::parse("draft", text.as_bytes()), None)];
            let request = Request::for_sites(&sites, &Catalogue::builtin());
            let [quick, whole] = [Some(&mut memory), None]
                .map(|memory| ReplayOptions::summary().run_with(&request, &traffic, memory).unwrap().totals.blocked);
            assert_eq!(quick, whole, "{line}");
        }
    }
}
