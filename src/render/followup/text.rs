//! The one screen that a follow-up prints: the decision first, then what to do.

use std::io::{self, Write};

use super::Tables;
use crate::base::wording::{count, shorten};
use crate::finding::Severity;
use crate::render::Paint;
use crate::render::screen::{HEIGHT, PLAIN, Screen};
use crate::render::summary::describe;
use crate::report::{Decision, Followup};

/// The rows of the longest table, from the most that a screen shows to the fewest. Other lists are in proportion.
const SIZES: [usize; 6] = [12, 10, 8, 6, 4, 2];

/// Writes a follow-up in at most 70 lines of 120 columns.
pub fn write_followup(followup: &Followup, color: bool, mut out: impl Write) -> io::Result<()> {
    let mut lines = Vec::new();
    for rows in SIZES {
        lines = screen(followup, Paint(color), rows).lines;
        if lines.len() <= HEIGHT {
            break;
        }
    }
    lines.iter().take(HEIGHT).try_for_each(|line| writeln!(out, "{line}"))
}

fn screen(followup: &Followup, paint: Paint, rows: usize) -> Screen {
    let mut screen = Screen::new(paint);
    let style = match followup.header.decision {
        Decision::ActNow => Paint::BAD,
        Decision::Check | Decision::TooEarly => Paint::DOUBTFUL,
        Decision::NoHarmFound => Paint::GOOD,
        _ => Paint::BOLD,
    };
    screen.say(style, 0, 3, &followup.headline());
    screen.say(PLAIN, 0, 1, &followup.context());
    deploys(followup, &mut screen, rows / 2);
    followup.input.damage_line().inspect(|line| screen.say(Paint::BAD, 0, 2, line));
    if let Some(gate) = &followup.header.gate {
        screen.say(if gate.passed { Paint::GOOD } else { Paint::BAD }, 0, 2, &gate.line());
    }
    followup.unchecked_line().inspect(|line| screen.say(PLAIN, 0, 3, line));
    findings(followup, &mut screen, rows / 2 + 1);

    let tables = Tables { followup, only: None };
    screen.table(&tables.crawlers(rows));
    offences(followup, &mut screen, rows.div_ceil(4));
    screen.table(&tables.lines(rows / 2));
    screen.table(&tables.visits(rows / 2));
    screen.table(&tables.remaining(rows.div_ceil(4), true));
    screen.table(&tables.opened(rows.div_ceil(4)));
    screen.gap();
    followup.header.limit_texts().iter().for_each(|limit| screen.say(Paint::DIM, 0, 1, limit));
    screen
}

fn deploys(followup: &Followup, screen: &mut Screen, most: usize) {
    if let [deploy] = &followup.deploys[..] {
        return screen.say(PLAIN, 0, 3, &deploy.shipped_line());
    }
    let deploys = followup.deploys_by_decision();
    for deploy in deploys.iter().take(most) {
        let host = shorten(deploy.host_name(), 40);
        screen.say(
            PLAIN,
            2,
            2,
            &format!("{host}  {}: {}", deploy.decision.label(crate::report::ReportKind::Followup), deploy.answer),
        );
        screen.say(Paint::DIM, 4, 2, &deploy.shipped_line());
    }
    if let Some(rest @ 1..) = deploys.len().checked_sub(most) {
        screen.say(Paint::DIM, 2, 1, &format!("… and {rest} more in deploys.csv (--out)"));
    }
}

fn findings(followup: &Followup, screen: &mut Screen, most: usize) {
    let groups = followup.groups(Severity::Warning);
    let mut heading = None;
    for group in groups.iter().take(most) {
        let severity = group.first().severity;
        if heading.replace(severity) != Some(severity) {
            screen.gap();
            if severity == Severity::Error {
                screen.say(Paint::BAD, 0, 1, "Act now");
            } else {
                screen.say(Paint::DOUBTFUL, 0, 1, "Check");
            }
        }
        // A finding on a line names its host with that.
        if let Some(host) = &group.first().host
            && group.place().is_none()
        {
            screen.say(PLAIN, 2, 1, host);
        }
        describe(group, screen);
    }
    if let Some(rest @ 1..) = groups.len().checked_sub(most) {
        screen.say(Paint::DIM, 2, 1, &format!("… and {rest} more in findings.csv (--out)"));
    }
}

fn offences(followup: &Followup, screen: &mut Screen, most: usize) {
    for finding in followup.offences().take(most) {
        let host = finding.host.as_ref().filter(|_| followup.has_several_hosts()).map(|host| format!("On {host}, "));
        screen.say(PLAIN, 2, 2, &(host.unwrap_or_default() + &finding.message));
    }
    if let Some(rest @ 1..) = followup.offences().count().checked_sub(most) {
        screen.say(Paint::DIM, 2, 1, &format!("… and {} in findings.csv", count(rest as u64, "more offender")));
    }
}
