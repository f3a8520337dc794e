//! Tells in a few sentences what the log shows of one host's deploy.

use crate::base::wording::{count, file_name, list, rate, shorten};
use crate::report::{Arrival, Deploy, Followup, Outcome, ShippedFrom, VisitKind};

pub(super) fn sentences(followup: &Followup, deploy: &Deploy) -> Vec<String> {
    let sentences = [
        Some(deploy.shipped_line()),
        Some(obedience(followup, deploy)),
        saving(followup, deploy),
        visits(followup, deploy),
        opened(followup, deploy),
    ];
    sentences.into_iter().flatten().collect()
}

impl Deploy {
    /// Says when the file shipped, how that is known, and whether it is in force.
    pub(in crate::render) fn shipped_line(&self) -> String {
        let day = self.shipped.map(|day| day.in_words()).unwrap_or_default();
        let when = match self.served {
            Some(served) if self.shipped_from == ShippedFrom::Size => {
                format!("The deploy was {}, when /robots.txt went {}", served.time, served.sizes())
            }
            Some(served) => {
                format!("The deploy is given as {day}, and /robots.txt went {} {}", served.sizes(), served.time)
            }
            None => format!("The deploy is given as {day}"),
        };
        let in_force = format!(" {} is in force.", shorten(file_name(&self.file), 60));
        format!("{when}.{}", if self.arrival == Arrival::Arrived { &in_force } else { "" })
    }
}

fn obedience(followup: &Followup, deploy: &Deploy) -> String {
    let crawlers = || followup.crawlers.iter().filter(|row| row.host == deploy.host);
    let verbs = [
        (Outcome::Obeyed, "obeyed the new file"),
        (Outcome::Partly, "obeyed the new file in part"),
        (Outcome::Ignored, "ignored the new file"),
    ];
    let judged = verbs.into_iter().filter_map(|(outcome, verb)| {
        let names = list(crawlers().filter(|row| row.outcome == outcome).map(|row| shorten(&row.crawler, 30)), 3);
        (!names.is_empty()).then(|| format!("{names} {verb}."))
    });
    let judged: Vec<String> = judged.collect();
    match deploy.arrival {
        _ if !judged.is_empty() => judged.join(" "),
        _ if followup.rules.iter().all(|row| row.host != deploy.host) => {
            "The new file blocks no further URL that crawlers requested.".into()
        }
        arrival if arrival.is_seen() => {
            "There are too few requests so far to say which crawlers obey the new file.".into()
        }
        _ => "No crawler is judged, as the log does not show that they got this file.".into(),
    }
}

fn saving(followup: &Followup, deploy: &Deploy) -> Option<String> {
    let lines = || followup.lines.iter().filter(|row| row.host == deploy.host && deploy.arrival.is_seen());
    let left = lines().filter_map(|row| row.blocked_per_day_after).reduce(|sum, more| sum + more)?;
    let before = left + deploy.observed_saved_per_day?;
    Some(format!("Requests for the newly blocked URLs went from {} to {} a day.", rate(before), rate(left)))
}

fn visits(followup: &Followup, deploy: &Deploy) -> Option<String> {
    let mut rows = followup.visits.iter();
    let all = rows.find(|row| row.host == deploy.host && row.kind == VisitKind::Landings && row.line.is_none())?;
    let from_to = |before: Option<f64>, after: Option<f64>| Some(format!("from {} to {}", rate(before?), rate(after?)));
    let blocked = from_to(all.per_day_before, all.per_day_after)?;
    Some(match from_to(all.rest_per_day_before, all.rest_per_day_after) {
        Some(rest) if all.per_day_before == Some(0.0) => format!("Search visits to the site went {rest} a day."),
        Some(rest) => {
            format!("Search visits to the newly blocked pages went {blocked} a day, and to the other pages {rest}.")
        }
        None => format!("Search visits to the newly blocked pages went {blocked} a day."),
    })
}

fn opened(followup: &Followup, deploy: &Deploy) -> Option<String> {
    let busiest = followup.opened.iter().find(|row| row.host == deploy.host)?;
    let urls = count(deploy.opened_urls?, "URL");
    Some(format!("Crawlers have come for {urls} that the old file blocked, such as {}", shorten(&busiest.url, 50)))
}
