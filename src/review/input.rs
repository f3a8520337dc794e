//! Where every request went, and what about the input itself a reader should know.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Review;
use crate::error::{Error, Result};
use crate::finding::{Code, Finding};
use crate::replay::Place;
use crate::report::{Count, Input};
use crate::traffic::Client;
use crate::words::{self, count};

const BUSIEST: usize = 10;

fn busiest<'n>(counts: impl Iterator<Item = (&'n String, u64)>) -> Vec<Count> {
    let mut sums: BTreeMap<&String, u64> = BTreeMap::new();
    counts
        .filter(|(name, requests)| *requests > 0 && !name.is_empty())
        .for_each(|(name, requests)| *sums.entry(name).or_default() += requests);
    let mut all: Vec<_> = sums.into_iter().map(|(name, requests)| Count { name: name.clone(), requests }).collect();
    all.sort_by_key(|count| Reverse(count.requests));
    all
}

fn with_counts(counts: &[Count]) -> String {
    words::list(
        counts.iter().map(|count| format!("{} ({})", words::shorten(&count.name, 50), words::number(count.requests))),
        3,
    )
}

impl Review<'_, '_> {
    /// The clients that have requests, each with their place and their number.
    fn clients(&self) -> impl Iterator<Item = (&Client, Place, u64)> {
        let all = self.stage.traffic.clients.iter().zip(&self.stage.cast.roles).zip(&self.tally.by_client);
        all.map(|((client, role), &requests)| (client, role.place, requests))
    }

    pub(super) fn requests_of(&self, wanted: &Client) -> u64 {
        self.clients().filter(|(client, ..)| *client == wanted).map(|(.., requests)| requests).sum()
    }

    fn hosts(&self, wanted: impl Fn(Option<usize>) -> bool) -> Vec<Count> {
        let all = self.stage.traffic.hosts.iter().zip(&self.tally.by_host).zip(&self.stage.site_of_host);
        busiest(all.filter(|(_, site)| wanted(**site)).map(|((name, &requests), _)| (name, requests)))
    }

    pub(super) fn input(&self) -> Result<Input> {
        let (traffic, facts) = (self.stage.traffic, &self.stage.traffic.facts);
        let (lines, records, unreadable) = traffic.line_counts();
        let placed = |wanted: Place| {
            self.clients().filter(|(_, place, _)| *place == wanted).map(|(.., requests)| requests).sum::<u64>()
        };
        let without_file: u64 = self
            .tally
            .by_host
            .iter()
            .zip(&self.stage.site_of_host)
            .filter(|pair| pair.1.is_none())
            .map(|pair| pair.0)
            .sum();
        if facts.total.requests > 0 && facts.filtered + without_file == facts.total.requests {
            let all = count(facts.filtered + without_file, "request");
            return Err(Error::Options(match self.hosts(|site| site.is_none()) {
                hosts if hosts.is_empty() => format!(
                    "--host, --since or --until leave out all {all}; run without them to see the hosts and the period"
                ),
                hosts => format!("no request is for a host that has a file; the input has {}", with_counts(&hosts)),
            }));
        }
        let bots = self.clients().filter_map(|(client, place, requests)| match client {
            Client::Bot(name, _) if place == Place::UnknownBot => Some((name, requests)),
            _ => None,
        });
        let period = facts.period();
        Ok(Input {
            lines,
            requests: facts.total.requests,
            unreadable,
            other_lines: lines.saturating_sub(records).saturating_sub(unreadable),
            complete: traffic.damage().is_empty(),
            damage: traffic.damage().to_vec(),
            replayed: placed(Place::Replayed) + placed(Place::Listed) - self.tally.fetches,
            robots_txt_fetches: self.tally.fetches,
            spoofed: placed(Place::Spoofed),
            filtered: facts.filtered + without_file + placed(Place::Filtered),
            unknown_bots: placed(Place::UnknownBot),
            people: placed(Place::Person),
            first_day: period.map(|period| period.0),
            last_day: period.map(|period| period.1),
            days: period.map(|period| (period.2 * 1000.0).round() / 1000.0),
            hosts: self.hosts(|site| site.is_some()).into_iter().take(BUSIEST).collect(),
            busiest_unknown_bots: busiest(bots).into_iter().take(BUSIEST).collect(),
            sources: traffic.sources().to_vec(),
        })
    }

    /// What the `requests` of this report are.
    pub(super) fn unit(&self) -> String {
        let is_export = self.clients().all(|(client, _, requests)| requests == 0 || *client == Client::Listed)
            && self.stage.traffic.clients.contains(&Client::Listed);
        let all = self.figures.headline.all;
        match &self.stage.traffic.facts.weight {
            _ if !is_export => "requests".into(),
            Some(column) => column.to_lowercase(),
            None if all.urls == all.sums.requests => "URLs".into(),
            None => "rows".into(),
        }
    }

    pub(super) fn agent_names(&self) -> String {
        words::list(self.stage.cast.actors[..self.stage.cast.agents].iter().map(|crawler| &crawler.name), 3)
    }

    pub(super) fn input_findings(&self, input: &Input) -> Vec<Finding> {
        let mut findings = Vec::new();
        let doubtful = words::list(
            input.sources.iter().filter(|source| source.is_mostly_unreadable()).map(|source| &source.name),
            3,
        );
        if !doubtful.is_empty() {
            let message = format!("most lines of {doubtful} are unreadable, so its format was probably mistaken");
            findings.push(
                Finding::new(Code::UnreadableInput, message)
                    .fix("give its layout with --log-format, --field or --input-format"),
            );
        }
        let hosts = self.hosts(|site| site.is_some_and(|site| self.stage.sites[site].site.host.is_none()));
        if hosts.len() > 1 {
            let message = format!(
                "a robots.txt governs one host, and this one was applied to {}: {}",
                words::number(hosts.len() as u64),
                with_counts(&hosts)
            );
            findings.push(
                Finding::new(Code::SeveralHosts, message)
                    .fix("choose one with --host, or give each its file with --robots HOST=FILE"),
            );
        }
        let unattributed = self.requests_of(&Client::Unattributed);
        if unattributed > 0 && !self.stage.options.all_traffic {
            let message = format!(
                "the log has no user agents, so {}, people's too, were judged as {}",
                count(unattributed, "request"),
                self.agent_names()
            );
            let fix = "log the User-Agent header: `combined` in Apache and nginx, `capture request header User-Agent \
                len 512` in HAProxy, `accessLog.fields.headers.names.User-Agent: keep` in Traefik; or --field \
                agent=KEY";
            findings.push(Finding::new(Code::NoUserAgent, message).fix(fix));
        }
        if let Some((failed, checked)) = self.stage.cast.proxied {
            let message = format!(
                "{} of {} fail the address check, so the log probably holds a proxy's address; all were kept, \
                 unverified",
                words::number(failed),
                count(checked, "crawler request"),
            );
            findings.push(
                Finding::new(Code::ProxyAddresses, message).fix("log X-Forwarded-For, and add --client-ip forwarded"),
            );
        }
        findings.extend(self.failing_fetches(input));
        findings
    }

    fn failing_fetches(&self, input: &Input) -> Option<Finding> {
        let failing = busiest(
            self.tally.aside.iter().map(|(&seat, aside)| (&self.stage.seated(seat).1.name, aside.failed_fetches)),
        );
        let failed = failing.iter().map(|crawler| crawler.requests).sum::<u64>().min(input.robots_txt_fetches);
        let message = format!(
            "{} of {} fetches of /robots.txt got 5xx or 429, at which a crawler stops crawling for up to 12 hours: {}",
            words::number(failed),
            words::number(input.robots_txt_fetches),
            with_counts(&failing),
        );
        (failed > 0).then(|| {
            Finding::new(Code::RobotsTxtErrors, message)
                .fix("serve /robots.txt as a static file, outside any rate limit")
        })
    }
}
