//! Finds where the crawl goes, and writes a draft that blocks the waste.
//!
//! `survey` takes a census of the traffic, fits rules to it, counts the families, writes the draft and proves it.
//! `policy` then shuts out the crawlers of some purposes.

mod census;
mod counts;
mod draft;
mod families;
mod fit;
mod header;
mod limits;
mod options;
mod policy;
mod proof;
mod prose;
mod sections;
mod survey;
mod template;

use std::collections::HashMap;

pub use options::SuggestOptions;
use proof::Prover;
use similar::DiffTag;
use survey::Survey;

use crate::base::error::{Error, Result};
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::crawler::{Catalogue, Purpose};
use crate::project::{HostFile, Job, Needs, Request};
use crate::report::{AddedLine, Header, Policy, Report, ReportKind, Suggestions};
use crate::rules::robots::{Line, Robots};
use crate::traffic::{Dates, Traffic};
use crate::waste::Days;
use crate::{lint, url};

/// Sorts the crawl into families, and adds to the live file the rules that block the waste among them. It runs on the
/// current rayon pool.
///
/// The draft is replayed and diffed first: it does no harm beyond [`SuggestOptions::max_landings_lost`], and opens
/// nothing. Without traffic there must be a purpose to [block](SuggestOptions::block). To choose crawlers or protect
/// URLs, [run](Job::run) `options` on a [`Request`] of your own.
///
/// ```
/// use robolog::{Catalogue, Inputs, ReadOptions, SuggestOptions, Traffic};
///
/// let catalogue = Catalogue::builtin();
/// let traffic = Traffic::read(&Inputs::find(["samples/access.log.gz"])?, &catalogue, &ReadOptions::default())?;
/// let suggestions = robolog::suggest(Some(&traffic), None, &catalogue, &SuggestOptions::default())?;
///
/// assert!(suggestions.draft.rules().iter().any(|rule| rule.pattern == "/search"));
/// # Ok::<(), robolog::Error>(())
/// ```
pub fn suggest(
    traffic: Option<&Traffic>,
    baseline: Option<&Robots>,
    catalogue: &Catalogue,
    options: &SuggestOptions,
) -> Result<Suggestions> {
    let mut request = Request::new(catalogue.clone());
    request.baselines.extend(baseline.map(|live| HostFile { host: None, robots: live.clone() }));
    make(&request, traffic, options)
}

impl Job for SuggestOptions {
    type Report = Suggestions;

    fn needs(&self, request: &Request) -> Needs {
        request.needs_dates(Dates::OfBotsAndVisits)
    }

    fn check(&self, request: &Request) -> Result<()> {
        if !(0.0..=100.0).contains(&self.max_landings_lost) {
            let cause = "the share of landings that may be lost is a percentage from 0 to 100";
            return Err(Error::options(cause).see(&[Setting::MaxLandingsLost]));
        }
        if self.block.iter().any(|purpose| matches!(purpose, Purpose::Search | Purpose::Other)) {
            let cause = "neither search, which would take the site out of search engines, nor other can be blocked";
            return Err(Error::options(cause).see(&[Setting::Block]));
        }
        let Some(HostFile { robots, .. }) = file_to_add_to(request)? else { return Ok(()) };
        lint::why_not_editable(&robots).map_or(Ok(()), |why| Err(Error::input(robots.name(), why)))
    }

    fn run(&self, request: &Request, traffic: &Traffic) -> Result<Suggestions> {
        make(request, Some(traffic), self)
    }
}

impl SuggestOptions {
    /// Writes a draft that only shuts out the crawlers to [`block`](Self::block), which takes no traffic.
    pub fn run_without_traffic(&self, request: &Request) -> Result<Suggestions> {
        make(request, None, self)
    }
}

/// Returns the request's one draft or, if it has none, its baseline. The host is spelled as in the traffic.
fn file_to_add_to(request: &Request) -> Result<Option<HostFile>> {
    let mut files: Vec<HostFile> = if request.drafts.is_empty() {
        request.baselines.iter().map(|file| HostFile { host: file.normal_host(), ..file.clone() }).collect()
    } else {
        request.sites()?.into_iter().map(|site| HostFile { host: site.host, robots: site.draft }).collect()
    };
    if files.len() > 1 {
        return Err(Error::options("suggestions are for one robots.txt at a time; give the file of one host"));
    }
    Ok(files.pop())
}

fn make(request: &Request, traffic: Option<&Traffic>, options: &SuggestOptions) -> Result<Suggestions> {
    options.check(request)?;
    traffic.map_or(Ok(()), |traffic| options.needs(request).check(traffic))?;
    if traffic.is_none() && options.block.is_empty() {
        let cause = "there is nothing to suggest from; give a log, or the purpose of the crawlers to block";
        return Err(Error::options(cause).see(&[Setting::Block]));
    }
    let given = file_to_add_to(request)?;
    let baseline = given.as_ref().map(|file| &file.robots);
    let host = given.as_ref().and_then(|file| file.host.as_ref());
    let empty = Robots::parse("robots.txt", b"");
    let live = baseline.unwrap_or(&empty);
    let prover = traffic.map(|traffic| Prover { request, traffic, host, live, options });
    let mut survey = prover.as_ref().map(survey::survey).transpose()?;

    let mut draft = survey.as_ref().map_or(live, |survey| &survey.draft).clone();
    let mut policy = None;
    if !options.block.is_empty() {
        let (with_policy, mut outcome) = policy::apply(&draft, &options.block, &request.catalogue)?;
        check_size(&with_policy)?;
        draft = with_policy;
        if let (Some(prover), Some(survey)) = (&prover, &mut survey) {
            price_policy(prover, &draft, survey, &mut outcome)?;
        }
        policy = Some(outcome);
    }

    let mut suggestions = Suggestions {
        header: Header {
            report: ReportKind::Suggest,
            answer: policy.as_ref().map(prose::of_policy).unwrap_or_default(),
            limits: limits::of(survey.as_ref(), baseline, options),
            ..Header::default()
        },
        baseline: baseline.map(|live| live.name().into()),
        input: None,
        crawlers: Vec::new(),
        requests: None,
        landings: None,
        families: Vec::new(),
        added_lines: added_lines(live, &draft, survey.as_ref()),
        proof: None,
        back_test: None,
        policy,
        draft,
        counted: Unit::Requests,
    };
    if let Some(Survey { figures, crawlers, families, proof, report, back_test, .. }) = survey {
        suggestions.families = families.into_rows();
        let of_waste = prose::answer(&suggestions.families, &proof, &figures);
        let answer = &mut suggestions.header.answer;
        *answer = if answer.is_empty() { of_waste } else { format!("{of_waste}. {answer}") };
        header::adopt(&mut suggestions.header, report.header);
        suggestions.input = Some(report.input);
        suggestions.crawlers = crawlers;
        suggestions.requests = Some(figures.all.requests.on(Days::All));
        suggestions.landings = figures.if_known(figures.all.landings.on(Days::All));
        suggestions.proof = Some(proof);
        suggestions.back_test = back_test;
        suggestions.counted = figures.unit;
    }
    if suggestions.added_lines.iter().all(|line| line.text.starts_with('#')) {
        header::mark_unchanged(&mut suggestions.header);
    }
    Ok(suggestions)
}

impl Suggestions {
    /// Returns whether the draft has every line of an earlier file, so that nothing is lost if it replaces that file.
    /// Blank lines and the comments in which `suggest` gives its figures do not count.
    pub fn keeps_all_of(&self, earlier: &Robots) -> bool {
        let mut unmatched: HashMap<&[u8], usize> = HashMap::new();
        self.draft.lines.iter().for_each(|line| *unmatched.entry(line.raw.trim_ascii()).or_default() += 1);
        let mut is_kept =
            |line: &[u8]| unmatched.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let mut lines = earlier.lines.iter().map(|line| line.raw.trim_ascii());
        !earlier.is_too_large() && lines.all(|line| line.is_empty() || is_kept(line) || prose::is_own_comment(line))
    }
}

fn check_size(draft: &Robots) -> Result<()> {
    if draft.is_too_large() {
        let cause =
            "with the new lines it would pass the 500 KiB that crawlers read; shorten it with `robolog lint --fix`";
        return Err(Error::input(draft.name(), cause));
    }
    Ok(())
}

/// Replays the whole draft for every crawler, and makes that the survey's report.
fn price_policy(prover: &Prover, draft: &Robots, survey: &mut Survey, policy: &mut Policy) -> Result<()> {
    let report = prover.replay(draft, &prover.for_every_crawler())?;
    if report.counted.is_log() {
        let is_meant =
            |name: &String| prover.request.catalogue.resolve(name).tokens.iter().any(|own| policy.tokens.contains(own));
        let rows = || report.crawlers.iter().filter(|row| is_meant(&row.crawler));
        policy.requests = Some(rows().filter_map(|row| row.newly_blocked).sum());
        policy.ai_visits_at_risk =
            report.totals.ai_visits_blocked.map(|_| rows().filter_map(|row| row.ai_visits_blocked).sum());
    }
    survey.report = Report { input: std::mem::take(&mut survey.report.input), ..report };
    Ok(())
}

fn added_lines(live: &Robots, draft: &Robots, survey: Option<&Survey>) -> Vec<AddedLine> {
    fn texts(file: &Robots) -> Vec<&[u8]> {
        file.lines.iter().map(|line| line.raw.as_slice()).collect()
    }
    let edits = crate::base::line_diff::between(&texts(live), &texts(draft));
    let added =
        edits.iter().filter(|edit| edit.tag() != DiffTag::Equal).flat_map(|edit| &draft.lines[edit.new_range()]);
    let row = |line: &Line| {
        let text = url::text(&line.raw);
        let family = survey
            .and_then(|survey| Some(survey.families.of_choices[*survey.written.lines.get(&text)?].family.clone()));
        let replayed = survey.and_then(|survey| survey.report.lines.iter().find(|row| row.line == line.number));
        AddedLine { line: line.number, text, family, newly_blocked: replayed.and_then(|row| row.newly_blocked) }
    };
    added.filter(|line| !line.raw.is_empty()).map(row).collect()
}
