//! Words the result as a whole: the diagnosis, and what the draft does.

use super::prose::visits_for_a_rule;
use super::remedies;
use super::survey::Survey;
use crate::base::unit::Unit;
use crate::base::wording::{count, list, number, percent};
use crate::finding::{Code, Severity};
use crate::report::{Advice, Policy, PolicyRow, ProblemKind, ProblemRow};

/// A problem that is not grave leads the report only if it takes this share of the crawl.
const LEAST_SHARE_TO_LEAD: f64 = 0.05;

/// The gravest thing about a host's crawl.
#[derive(Clone)]
pub(super) struct Diagnosis {
    pub severity: Severity,
    /// Whether nothing large was found.
    pub is_quiet: bool,
    pub sentence: String,
}

impl Survey {
    pub(super) fn requests(&self) -> u64 {
        self.families.iter().map(|row| row.requests).sum()
    }

    /// Returns the landings, if the input shows any.
    pub(super) fn landings(&self) -> Option<u64> {
        self.families.iter().filter_map(|row| row.landings).reduce(u64::saturating_add)
    }

    pub(super) fn diagnosis(&self) -> Diagnosis {
        let with = |severity, sentence: String| Diagnosis { severity, is_quiet: false, sentence };
        let gravest = self.problems.first().filter(|row| row.severity > Severity::Note);
        let findings = &self.report.header.findings;
        let live_file_harms =
            findings.iter().any(|finding| finding.is_harm() && finding.live_severity == Severity::Error);
        if live_file_harms && gravest.is_none_or(|row| row.severity < Severity::Error) {
            return with(Severity::Error, "The live robots.txt blocks pages that should be in search".into());
        }
        if let Some(row) = gravest {
            return with(row.severity, row.headline.clone());
        }
        if findings.iter().any(|finding| finding.code == Code::RobotsTxtErrors && finding.severity > Severity::Note) {
            let sentence = "The server failed to deliver its robots.txt, and crawlers stop crawling while it does";
            return with(Severity::Warning, sentence.into());
        }
        // The families of waste are one story, and together they may outweigh any other.
        let (waste, others): (Vec<&ProblemRow>, Vec<_>) =
            self.problems.iter().partition(|row| row.problem == ProblemKind::Waste);
        let waste_share: f64 = waste.iter().filter_map(|row| row.share).sum();
        // A crawler that is not one of search leads only if it asks for more than all of those together.
        let weight = |row: &ProblemRow| {
            let is_heavier = row.problem == ProblemKind::HeavyCrawler && row.requests > self.requests();
            row.share.unwrap_or(if is_heavier { LEAST_SHARE_TO_LEAD } else { 0.0 })
        };
        let sentence = match others.into_iter().find(|row| weight(row) >= LEAST_SHARE_TO_LEAD.max(waste_share)) {
            Some(row) => row.headline.clone(),
            None if waste_share >= LEAST_SHARE_TO_LEAD => self.of_waste(&waste),
            None => return Diagnosis { is_quiet: true, ..with(Severity::Note, self.of_a_quiet_crawl()) },
        };
        with(Severity::Note, sentence)
    }

    fn of_waste(&self, waste: &[&ProblemRow]) -> String {
        let mut kinds: Vec<&str> = Vec::new();
        for label in waste.iter().filter_map(|row| Some(remedies::name_of(row.kind?))) {
            kinds.extend((!kinds.contains(&label)).then_some(label));
        }
        let part = self.unit.part_goes_to(waste.iter().map(|row| row.requests).sum(), self.requests());
        let is_waste = |family: &String| waste.iter().any(|row| row.families.contains(family));
        let landings: u64 =
            self.families.iter().filter(|row| is_waste(&row.family)).filter_map(|row| row.landings).sum();
        let earnings = match self.landings() {
            None => "look like waste".into(),
            Some(all) if !self.unit.is_log() => {
                format!("have {} of {}", none_or_percent(landings, all), self.visit_unit.whole())
            }
            Some(_) if landings == 0 => "bring no search visits".into(),
            Some(all) => format!("bring {} of the search visits", percent(landings, all)),
        };
        let kinds = if kinds.len() > 3 { format!("{} and the like", kinds[..3].join(", ")) } else { list(kinds, 3) };
        format!("{part} {kinds}, which {earnings}")
    }

    fn of_a_quiet_crawl(&self) -> String {
        let none = if self.problems.is_empty() { "No problem" } else { "No large problem" };
        let has_doubts = self.report.header.findings.iter().any(|finding| finding.severity > Severity::Note);
        match self.landings() {
            None => format!(
                "{none} stands out, but the input shows no search visits, so it cannot tell waste from pages that earn"
            ),
            Some(_) if !self.unit.is_log() && !self.has_crawl => {
                format!("{none} stands out among {}, but it takes a crawl of the site to find waste", self.unit.whole())
            }
            Some(_) if !self.unit.is_log() => format!("{none} stands out among {}", self.unit.whole()),
            Some(_) if self.is_conclusive && has_doubts => {
                format!("{none} stands out in the crawl, but the findings need a look")
            }
            Some(_) if self.is_conclusive => format!("{none} was found with the crawl"),
            Some(_) => format!(
                "{none} stands out, but it takes a whole week of log and {} search visits to be sure",
                number(visits_for_a_rule())
            ),
        }
    }

    /// Says what the rules against waste do.
    pub(super) fn of_the_draft(&self) -> String {
        let rules: usize = self.families.iter().filter(|row| row.in_draft).map(|row| row.rules.len()).sum();
        let families = self.families.iter().filter(|row| !row.in_draft && !row.rules.is_empty()).count();
        let crawlers = self.problems.iter().filter(|row| row.problem == ProblemKind::HeavyCrawler).count() as u64;
        let offers = [
            (families > 0).then(|| format!("block {} of URLs", count(families as u64, "set"))),
            (crawlers > 0).then(|| format!("shut out {}", count(crawlers, "crawler"))),
        ];
        let offers = list(offers.into_iter().flatten(), 2);
        if rules == 0 {
            let has_waste = self.families.iter().any(|row| row.advice == Advice::YourCall);
            let opening = if self.is_conclusive && !has_waste {
                "No page needs blocking"
            } else {
                "The draft has no new rule against waste"
            };
            return if offers.is_empty() {
                opening.into()
            } else {
                format!("{opening}, but you can choose to {offers}")
            };
        }
        let cost = match (self.proof.landings_lost, self.landings()) {
            (Some(lost @ 1..), Some(all)) => format!("{} ({})", self.visit_unit.count(lost), percent(lost, all)),
            _ if self.visit_unit != Unit::Landings => format!("none of {} in the export", self.visit_unit.whole()),
            _ => "no search visits".into(),
        };
        let saved = percent(self.proof.saved, self.requests());
        format!(
            "The draft blocks {saved} of {} with {}, which would have cost {cost}",
            self.unit.whole(),
            count(rules as u64, "rule")
        )
    }
}

fn none_or_percent(part: u64, all: u64) -> String {
    if part == 0 { "none".into() } else { percent(part, all) }
}

/// Says whom the draft shuts out, and what that costs or, if it costs nothing, what it saves.
pub(super) fn of_policy(policy: &Policy, price: &PolicyRow) -> String {
    let purposes = list(policy.purposes.iter().map(|purpose| purpose.label()), usize::MAX);
    if policy.tokens.is_empty() {
        return format!("The live file shuts out the crawlers for {purposes} already");
    }
    let saved = price.requests_saved.map(|requests| format!("saves {}", count(requests, "request")));
    let assistants = list(&price.assistants_at_risk, 4);
    let cost = match price.ai_visits_at_risk.zip(price.ai_visits) {
        Some((at_risk @ 1.., all)) => {
            Some(format!("puts at risk {} of the {} from AI assistants", number(at_risk), count(all, "visit")))
        }
        _ if assistants.is_empty() => None,
        Some(_) => Some(format!("may take the site out of the answers of {assistants}")),
        None => {
            Some(format!("may take the site out of the answers of {assistants}, at a cost in visits that is unknown"))
        }
    };
    let effects = cost.or(saved).map(|effect| format!(", which {effect}")).unwrap_or_default();
    format!("The draft shuts out {} for {purposes}{effects}", count(policy.tokens.len() as u64, "crawler"))
}
