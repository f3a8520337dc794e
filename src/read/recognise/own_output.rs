//! Knows robolog's own reports by their first bytes, so that they are neither read as traffic nor written over.
//!
//! A test holds these tables to what each command writes.

use crate::rules::robots::{Directive, Robots};
use crate::url;

/// The command that wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OwnOutput {
    /// `robolog replay` wrote it.
    Replay,
    /// `robolog followup` wrote it.
    Followup,
    /// `robolog followup` wrote it as the weekly check.
    Weekly,
    /// `robolog suggest` wrote it.
    Suggest,
    /// Another command wrote it, or several commands write such a file.
    Other,
}

/// The first columns of each table, after any `host`. New columns go at the end, so these hold for every release.
const TABLES: [(&str, OwnOutput); 26] = [
    ("url,code,line,rule,visits,clicks", OwnOutput::Replay),
    ("url,crawler,requests,verdict,line,rule", OwnOutput::Replay),
    ("url,host,crawler,verdict,line,rule", OwnOutput::Replay),
    ("check,ran,reason", OwnOutput::Replay),
    ("crawler,requests,blocked,blocked_share", OwnOutput::Replay),
    ("operator,training_requests,training_bytes", OwnOutput::Replay),
    ("kind,pattern,crawler,requests,blocked", OwnOutput::Replay),
    ("line,rule,crawler,requests,share", OwnOutput::Replay),
    ("crawler,outcome,first_fetch", OwnOutput::Followup),
    ("crawler,day,blocked,other,fetches", OwnOutput::Followup),
    ("crawler,purpose,pages,per_day_before", OwnOutput::Followup),
    ("decision,answer,file,baseline,shipped", OwnOutput::Followup),
    ("url,crawlers,requests,requests_before,first_crawled", OwnOutput::Followup),
    ("line,rule,crawler,outcome,predicted", OwnOutput::Followup),
    ("day,logged,landings_blocked", OwnOutput::Followup),
    ("kind,line,rule,outcome,counted_from", OwnOutput::Followup),
    ("measure,crawler,family,count", OwnOutput::Weekly),
    ("day,is_checked,logged", OwnOutput::Weekly),
    ("family,kind,requests,share,urls", OwnOutput::Suggest),
    ("problem,severity,title,headline", OwnOutput::Suggest),
    ("url,family,kind,advice,requests", OwnOutput::Suggest),
    ("line,text,family,newly_blocked", OwnOutput::Suggest),
    ("policy,blocks,requests_saved", OwnOutput::Suggest),
    ("code,severity,file,line,rule,message", OwnOutput::Other),
    ("url,agent,verdict,line,rule,group", OwnOutput::Other),
    ("crawler,verdict,line,baseline_line,example", OwnOutput::Other),
];

/// The first keys of each JSON document that does not start by naming its command, as reports from before did not.
const DOCUMENTS: [(&str, OwnOutput); 4] = [
    ("decision,answer,checks", OwnOutput::Replay),
    ("decision,answer,shipped", OwnOutput::Followup),
    ("answer,baseline,input", OwnOutput::Suggest),
    ("equivalent,changes", OwnOutput::Other),
];

/// The first value of each JSON report.
const REPORTS: [(&str, OwnOutput); 4] = [
    ("replay", OwnOutput::Replay),
    ("followup", OwnOutput::Followup),
    ("suggest", OwnOutput::Suggest),
    ("weekly", OwnOutput::Weekly),
];

/// The heading of each `summary.md`, of this release or an earlier one.
const HEADINGS: [(&str, OwnOutput); 9] = [
    ("### No change", OwnOutput::Replay),
    ("### Nothing new broke", OwnOutput::Weekly),
    ("### Needs a look", OwnOutput::Other),
    ("### Do not ship", OwnOutput::Replay),
    ("### Check before shipping", OwnOutput::Replay),
    ("### Act now", OwnOutput::Other),
    ("### Check", OwnOutput::Other),
    ("### Too early to tell", OwnOutput::Other),
    ("### No harm found", OwnOutput::Other),
];

/// What stands before the title of every page.
const BEFORE_TITLE: &str = "script-src 'unsafe-inline'\">\n<link rel=\"icon\" href=\"data:,\">\n<title>";
/// How the title of each page starts. The first that fits counts.
const TITLES: [(&str, OwnOutput); 4] = [
    ("Weekly crawl check: ", OwnOutput::Weekly),
    ("robots.txt follow-up: ", OwnOutput::Followup),
    ("robots.txt suggestions: ", OwnOutput::Suggest),
    ("", OwnOutput::Replay),
];

impl OwnOutput {
    /// How many of a file's first bytes [`Self::recognise`] looks at.
    pub const HEAD_SIZE: usize = 8192;

    /// Returns who wrote a file that starts with `head`, if it is a report of robolog's. A table may have been saved
    /// again by a spreadsheet. A snapshot and a draft are no reports.
    pub fn recognise(head: &[u8]) -> Option<Self> {
        let text = url::text(&head[..head.len().min(Self::HEAD_SIZE)]).replace("\r\n", "\n");
        let text = text.trim_start_matches('\u{feff}');
        let first_line = text.lines().next()?;
        let find = |table: &[(&str, Self)], fits: &dyn Fn(&str) -> bool| {
            table.iter().find(|(mark, _)| fits(mark)).map(|(_, command)| *command)
        };
        match first_line {
            "<!doctype html>" => {
                let (_, title) = text.split_once(BEFORE_TITLE)?;
                find(&TITLES, &|start| title.starts_with(start))
            }
            "{" => {
                let named = text.lines().nth(1).and_then(|line| line.strip_prefix("  \"report\": \""));
                if let Some(name) = named.filter(|_| text.contains("\",\n  \"decision\": \"")) {
                    return find(&REPORTS, &|own| name.strip_suffix("\",") == Some(own));
                }
                let keys = text.lines().filter_map(|line| line.strip_prefix("  \"")?.split('"').next());
                let keys = keys.collect::<Vec<_>>().join(",");
                find(&DOCUMENTS, &|first| keys.starts_with(first))
            }
            heading if heading.starts_with('#') => find(&HEADINGS, &|own| heading == own),
            header => {
                let columns = header.replace([';', '\t'], ",").replace('"', "");
                find(&TABLES, &|first| columns.strip_prefix("host,").unwrap_or(&columns).starts_with(first))
            }
        }
    }
}

/// Returns whether a file that starts with `head` is passed over in a folder or an archive of logs, as it is a report
/// of robolog's or a robots.txt. [`OwnOutput::HEAD_SIZE`] bytes are enough to tell.
pub fn is_skipped_in_folders(head: &[u8]) -> bool {
    why_skipped_in_folders(head).is_some()
}

pub(crate) fn why_skipped_in_folders(head: &[u8]) -> Option<&'static str> {
    if OwnOutput::recognise(head).is_some() {
        return Some("it is a report that robolog wrote");
    }
    let robots = Robots::parse("", &head[..head.len().min(OwnOutput::HEAD_SIZE)]);
    // A log may have a line with a `User-Agent` header, but no log consists of such lines and rules.
    let lines = robots.lines.iter().filter(|line| line.directive != Directive::Nothing);
    let (directives, others): (Vec<_>, Vec<_>) = lines.partition(|line| line.is_exact_directive());
    let has_rule = directives.iter().any(|line| line.is_rule());
    (has_rule && directives.len() >= others.len()).then_some("it is a robots.txt")
}
