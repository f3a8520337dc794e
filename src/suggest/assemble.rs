//! Puts the suggestions together from the survey of the traffic and the policy on crawlers.

use std::collections::HashMap;
use std::mem::take;

use similar::DiffTag;

use super::proof::{Prover, check_size};
use super::survey::{self, Survey};
use super::{SuggestOptions, limits, policy, prose};
use crate::base::error::{Error, Result};
use crate::base::line_diff;
use crate::base::setting::Setting;
use crate::base::unit::Unit;
use crate::finding::Severity;
use crate::project::{HostFile, Job, Request};
use crate::report::{AddedLine, Decision, Header, Report, ReportKind, Suggestions};
use crate::rules::robots::{Line, Robots};
use crate::traffic::Traffic;
use crate::url;

pub(super) fn assemble(request: &Request, traffic: Option<&Traffic>, options: &SuggestOptions) -> Result<Suggestions> {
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
            let report = prover.replay(&draft, &prover.for_every_crawler())?;
            policy::price(&mut outcome, &report, &request.catalogue);
            survey.report = Report { input: take(&mut survey.report.input), ..report };
        }
        policy = Some(outcome);
    }

    let added_lines = added_lines(live, &draft, survey.as_ref());
    let adds_a_rule = added_lines.iter().any(|added| draft.line(added.line).is_rule());
    let mut header = header(survey.as_mut().map(|survey| take(&mut survey.report.header)), adds_a_rule);
    header.limits = limits::of(survey.as_ref(), baseline, options);
    header.answer = policy.as_ref().map(prose::of_policy).unwrap_or_default();
    let mut suggestions = Suggestions {
        header,
        baseline: baseline.map(|live| live.name().into()),
        input: None,
        crawlers: Vec::new(),
        requests: None,
        landings: None,
        families: Vec::new(),
        added_lines,
        proof: None,
        back_test: None,
        policy,
        draft,
        counted: Unit::Requests,
    };
    if let Some(Survey { totals, crawlers, families, proof, report, back_test, .. }) = survey {
        suggestions.families = families.into_rows();
        let of_waste = prose::answer(&suggestions.families, &proof, &totals);
        let answer = &mut suggestions.header.answer;
        *answer = if answer.is_empty() { of_waste } else { format!("{of_waste}. {answer}") };
        suggestions.input = Some(report.input);
        suggestions.crawlers = crawlers;
        suggestions.requests = Some(totals.requests());
        suggestions.landings = totals.if_known(totals.landings());
        suggestions.proof = Some(proof);
        suggestions.back_test = back_test;
        suggestions.counted = totals.unit;
    }
    Ok(suggestions)
}

/// Returns the request's one draft or, if it has none, its baseline. The host is spelled as in the traffic.
pub(super) fn file_to_add_to(request: &Request) -> Result<Option<HostFile>> {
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

/// Takes over the decision of the draft's replay, with its errors and warnings and the harm that the live file does.
fn header(replayed: Option<Header>, adds_a_rule: bool) -> Header {
    let mut header = Header { report: ReportKind::Suggest, ..replayed.unwrap_or_default() };
    header.findings.retain(|finding| finding.severity > Severity::Note || (finding.existing && finding.is_harm()));
    for finding in &mut header.findings {
        // Suggestions are for one file at a time.
        finding.settings.retain(|setting| *setting != Setting::FilePerHost);
    }
    // To find no harm in a draft that adds only comments would pass for an all clear.
    if !adds_a_rule {
        header.decision = Decision::NoChange;
        header.hosts.iter_mut().for_each(|host| host.decision = Decision::NoChange);
    }
    header
}

fn added_lines(live: &Robots, draft: &Robots, survey: Option<&Survey>) -> Vec<AddedLine> {
    fn texts(file: &Robots) -> Vec<&[u8]> {
        file.lines.iter().map(|line| line.raw.as_slice()).collect()
    }
    let edits = line_diff::between(&texts(live), &texts(draft));
    let added =
        edits.iter().filter(|edit| edit.tag() != DiffTag::Equal).flat_map(|edit| &draft.lines[edit.new_range()]);
    let row = |line: &Line| {
        let text = url::text(&line.raw);
        let family_in =
            |survey: &Survey| Some(survey.families.of_choices[*survey.written.lines.get(&text)?].family.clone());
        let family = survey.and_then(family_in);
        let replayed = survey.and_then(|survey| survey.report.lines.iter().find(|row| row.line == line.number));
        AddedLine { line: line.number, text, family, newly_blocked: replayed.and_then(|row| row.newly_blocked) }
    };
    added.filter(|line| !line.raw.is_empty()).map(row).collect()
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
