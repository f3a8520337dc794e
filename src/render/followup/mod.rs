//! What a follow-up says beside its findings, for its screen and its Markdown comment.

mod summary;
mod tables;

use std::io::{self, Write};

pub(super) use tables::{FollowupGrids, outcome_in_words};

use super::overview::Overview;
use super::screen::{HEIGHT, Screen, write_screen};
use super::style::{BOLD, DIM, PLAIN};
use super::{TextStyle, markdown};
use crate::base::wording::count;
use crate::report::{Deploy, Followup};

/// Writes a follow-up in at most 70 lines of 120 columns: what to do, and then what the log shows in a few sentences.
pub fn write_followup(followup: &Followup, style: TextStyle, out: impl Write) -> io::Result<()> {
    let figures = |screen: &mut Screen, hosts: usize| {
        for deploy in followup.deploys.iter().take(hosts) {
            let host = deploy.host.as_ref().filter(|_| followup.has_several_hosts());
            screen.gap();
            screen.say(
                BOLD,
                0,
                1,
                &host.map_or("What the log shows".into(), |host| format!("What the log shows of {host}")),
            );
            summary::sentences(followup, deploy).iter().for_each(|sentence| screen.say(PLAIN, 2, 3, sentence));
        }
        screen.gap();
        screen.say(
            DIM,
            0,
            1,
            &format!(
                "The charts, and the figures of each crawler and line, are in {}.",
                style.report_file("report.html")
            ),
        );
    };
    let mut overview = followup.overview();
    overview.host_notes.clear();
    write_screen(&overview, style, HEIGHT / 2, &[3, 2, 1, 0], figures, out)
}

impl Followup {
    pub(super) fn overview(&self) -> Overview<'_> {
        let mut overview =
            Overview::new(&self.header, Some(&self.input), &[count(self.input.replayed, "crawler request")]);
        overview.host_notes = self.deploys.iter().map(Deploy::shipped_line).collect();
        overview
    }

    pub(super) fn markdown(&self) -> String {
        let all = FollowupGrids { followup: self, only: None };
        markdown::comment(&self.overview(), 8, &|rows| vec![all.visits(rows), all.crawlers(rows)])
    }

    pub(super) fn has_several_hosts(&self) -> bool {
        self.deploys.len() > 1
    }
}
