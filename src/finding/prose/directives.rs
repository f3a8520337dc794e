//! Words the findings about sitemaps, delays and signals about use.

use super::{Prose, say, say_of};
use crate::base::day::SECONDS_A_DAY;
use crate::base::wording::{list, percent, rate, shorten};
use crate::finding::fact::{CrawlSlowed, DirectiveFact, SignalContradicted};

pub(super) fn of(fact: &DirectiveFact) -> Prose {
    match fact {
        DirectiveFact::Changed(change) => say(change.to_string(), "check that this is intended"),
        DirectiveFact::SitemapDropped { address, other_host: None } => say(
            format!(
                "the draft no longer names the sitemap {}, so crawlers that find it only here will miss new pages",
                shorten(address, 100)
            ),
            "put the line back, unless that sitemap is gone",
        ),
        DirectiveFact::SitemapDropped { address, other_host: Some(host) } => say(
            format!(
                "the draft replaces the sitemap {} with one on another host, {}",
                shorten(address, 100),
                shorten(host, 60)
            ),
            "put the line back, unless the site has moved to that host",
        ),
        DirectiveFact::SitemapUnreachable { host } => say(
            format!("no crawler can reach {}, so none can read this sitemap", shorten(host, 60)),
            "write the sitemap's address on the public site",
        ),
        DirectiveFact::CrawlSlowed(slowed) => crawl_slowed(slowed),
        DirectiveFact::SignalContradicted(contradicted) => signal_contradicted(contradicted),
    }
}

fn crawl_slowed(slowed: &CrawlSlowed) -> Prose {
    let waits = if slowed.is_known_to_wait { "waits" } else { "may wait" };
    let most = rate(slowed.allowed_a_day());
    let limit =
        format!("{waits} {} seconds between requests, which leaves room for {most} requests a day", slowed.seconds);
    let Some(made) = slowed.made_a_day else {
        let message = format!("{limit}; this input cannot show how many it makes today");
        return say_of(&slowed.crawler, message, "add an access log, which shows the rate of each crawler");
    };
    let left = percent(slowed.allowed_a_day().round() as u64, made.round() as u64);
    let message = format!(
        "{limit}. It makes {} requests a day in this log, so its crawl would fall to {left} of that",
        rate(made)
    );
    let fix = match (SECONDS_A_DAY as f64 / made).floor() {
        _ if !slowed.sends_visits => "keep the line only if it is meant to slow this crawler down".into(),
        longest @ 1.0.. => {
            format!("delete the line, or keep the delay to {longest} seconds or less, unless the server needs it")
        }
        _ => "delete the line, unless the server needs it".into(),
    };
    say_of(&slowed.crawler, message, fix)
}

fn signal_contradicted(fact: &SignalContradicted) -> Prose {
    let signal = shorten(&fact.signal, 40);
    let crawlers = list(&fact.crawlers, 4);
    if fact.is_permission {
        return say(
            format!("this line says {signal}, but the file shuts out {crawlers}, and crawlers obey the rules"),
            "let those crawlers in, or change the signal, so that the file states one policy",
        );
    }
    say(
        format!("this line says {signal}, but the file lets in {crawlers}, and a signal stops no crawler"),
        "give those crawlers a group with `Disallow: /`, or change the signal, so that the file states one policy",
    )
}
