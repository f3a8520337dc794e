//! Tells from its columns what an export of URLs is: a table of clicks, a crawl, both, or a plain list.

use super::column::{LogColumn, ValueKind};
use crate::read::format::{ClickKind, ExportKind, Field, ListKind, normal, visits};
use crate::url;

/// What dashboards call the visits of a page, in [`normal`] form and in the languages that they export in. A name of
/// clicks or sessions may follow other words, as in `Last 28 days Clicks` and `GA4 Sessions`.
const CLICKS: &str = "clicks klicks clics clic cliques klikken kliknięcia klick klikk tıklamalar клики クリック数 点击次数 \
    클릭수";
const SESSIONS: &str = "sessions sitzungen sesiones sessioni sessões sessies sesje セッション";
const OTHER_VISITS: &str = "entrances visits";
const ESTIMATES: &str = "traffic organictraffic currenttraffic currentorganictraffic";
/// The Japanese is also Search Console's word for impressions, whose table has clicks and is read by those.
const VIEWS: &str =
    "views pageviews screenpageviews aufrufe vues vistas visualizzazioni visualizações weergaven 表示回数";
/// GA4's segments that hold every visit from search.
const WHOLE_SEGMENTS: &str = "allusers organictraffic allenutzer touslesutilisateurs todoslosusuarios tuttigliutenti \
    todososusuários todososutilizadores allegebruikers wszyscyużytkownicy すべてのユーザー";
const COSTS: &str = "cpc cost kosten coût";
const IMPRESSIONS: &str = "impress impresion";

/// Parts of the names of a crawl's columns.
const INDEXABILITY: &str = "indexab indexierbar indicizzabil";
const REASON: &str = "status statut estado stato reason";
const CANONICAL: &str = "canoni canóni canôni kanoni";
const ONLY_IN_CRAWLS: &str = "crawldepth crawltiefe";
/// Parts of what Search Console calls the day on which a page was last crawled.
const LAST_CRAWLED: &str = "crawl rastre exploration scansione сканир クロール 抓取 크롤링";
/// A spreadsheet's numbers for the days of this century, and for 1 January 1970, which stands for "never".
const DAYS: std::ops::Range<u64> = 36_526..73_051;
const EMPTY_DAY: u64 = 25_569;

/// What an export is, with the columns that it is read by beside its URLs.
pub(super) struct KnownExport {
    pub kind: ExportKind,
    pub columns: Vec<(usize, Field)>,
}

/// Recognises an export whose URLs are in the column `target`.
pub(super) fn recognise(columns: &[LogColumn], target: usize) -> KnownExport {
    let mut found = crawl_columns(columns, target);
    let urls = &columns[target];
    let list = match () {
        _ if !found.is_empty() || columns.iter().any(|column| column.is_called(ONLY_IN_CRAWLS)) => ListKind::Crawl,
        _ if columns.len() <= 3 && (0..columns.len()).any(|at| at != target && is_the_day_of_a_crawl(&columns[at])) => {
            ListKind::PageIndexing
        }
        _ => ListKind::Plain,
    };
    let clicks = click_column(columns, target);
    found.extend(clicks.map(|(at, _)| (at, Field::Clicks)));
    found.extend(clicks.and_then(|(at, _)| compared_clicks(columns, at)).map(|at| (at, Field::ComparedClicks)));
    let clicks = clicks.map(|(_, kind)| kind);
    let is_analytics = list == ListKind::Plain && clicks.is_some_and(ClickKind::is_from_analytics);
    let has_figures = |column: &LogColumn| {
        column.mostly(&[ValueKind::Whole, ValueKind::Status, ValueKind::Decimal, ValueKind::Address])
    };
    let has_final_slash = |value: &String| url::without_final_slash(url::split(value.as_bytes()).1).is_some();
    let kind = ExportKind {
        list,
        clicks,
        drops_slashes: is_analytics && !urls.values.iter().any(has_final_slash),
        drops_queries: is_analytics && !urls.has_queries() && !urls.is_called("query location"),
        is_of_a_segment: false,
        has_unknown_figures: list == ListKind::Plain && clicks.is_none() && columns.iter().any(has_figures),
    };
    KnownExport { kind, columns: found }
}

/// Returns whether the comments of a GA4 report name a segment that lacks some visits from search. The segment's name
/// stands alone above the report's first day, as `# Paid traffic` does above `# Start date: 20260101`.
pub(super) fn names_a_narrow_segment(comments: &[String]) -> bool {
    let is_a_day = |line: &String| {
        let value = line.split_once(':').map(|(_, value)| value.trim());
        value.is_some_and(|value| value.len() == "YYYYMMDD".len() && value.parse::<u32>().is_ok())
    };
    let above = comments.iter().position(is_a_day).and_then(|day| comments[..day].last());
    let name = above.filter(|line| !line.contains(':')).map(|line| normal(line)).unwrap_or_default();
    !name.is_empty() && !WHOLE_SEGMENTS.split_whitespace().any(|known| known == name)
}

/// A column with such a name can also count requests. A spreadsheet writes a day as a number, in a narrow range.
fn is_the_day_of_a_crawl(column: &LogColumn) -> bool {
    let is_a_count = |value: &String| value.parse().is_ok_and(|number| number != EMPTY_DAY && !DAYS.contains(&number));
    column.is_called(LAST_CRAWLED) && !column.values.iter().any(is_a_count)
}

fn crawl_columns(columns: &[LogColumn], target: usize) -> Vec<(usize, Field)> {
    let find = |is_it: &dyn Fn(&LogColumn) -> bool| (0..columns.len()).find(|&at| at != target && is_it(&columns[at]));
    // A crawl also counts the links to a page that are not indexable, and the like.
    let has_words = |column: &LogColumn| column.filled() == 0 || !column.mostly(&[ValueKind::Whole, ValueKind::Status]);
    let is_about_indexing = |column: &LogColumn| column.is_called(INDEXABILITY) && has_words(column);
    let has_urls = |column: &LogColumn| column.filled() == 0 || column.mostly(&[ValueKind::Url, ValueKind::Path]);
    // Sitebulb's `Indexable Status` is Screaming Frog's `Indexability`.
    let indexability = find(&|column| is_about_indexing(column) && !column.is_called(REASON));
    let reason = find(&|column| is_about_indexing(column) && column.is_called(REASON));
    [
        (indexability.or(reason), Field::Indexability),
        (reason.filter(|_| indexability.is_some()), Field::IndexReason),
        (find(&|column| column.is_called("metarobots robotsmeta") && has_words(column)), Field::RobotsTag),
        (find(&|column| column.is_called("xrobots") && has_words(column)), Field::RobotsHeader),
        (find(&|column| column.is_called("noindex") && !column.is_called("link")), Field::HasNoindex),
        (find(&|column| column.is_called(CANONICAL) && has_urls(column)), Field::Canonical),
    ]
    .into_iter()
    .filter_map(|(at, field)| Some((at?, field)))
    .collect()
}

/// Returns the column that says best what each page earns from search.
fn click_column(columns: &[LogColumn], target: usize) -> Option<(usize, ClickKind)> {
    let has_numbers = |column: &LogColumn| {
        let numbers = column.values.iter().filter(|value| visits(value.as_bytes()).is_some()).count();
        2 * numbers > column.values.len()
    };
    let find = |names: &str, fits: fn(&str, &str) -> bool| {
        let is_it = |column: &LogColumn| {
            let name = normal(&column.name);
            names.split_whitespace().any(|known| fits(&name, known)) && has_numbers(column)
        };
        columns.iter().position(is_it)
    };
    let equals = |names| find(names, |name, known| name == known);
    let ends_in = |names| equals(names).or_else(|| find(names, |name, known| name.ends_with(known)));
    // The clicks of an ad report say nothing of what a page earns in search.
    let are_paid = columns.iter().any(|column| column.is_called(COSTS));
    if let Some(at) = ends_in(CLICKS).filter(|_| !are_paid) {
        return Some((at, if is_bings(columns, target, at) { ClickKind::BingClicks } else { ClickKind::Clicks }));
    }
    let others = [
        (ends_in(SESSIONS).or_else(|| equals(OTHER_VISITS)), ClickKind::Sessions),
        (equals(ESTIMATES), ClickKind::Estimates),
        (equals(VIEWS), ClickKind::Views),
    ];
    others.into_iter().find_map(|(at, kind)| Some((at?, kind)))
}

/// Returns the second column of clicks, which Search Console exports when it compares two periods.
fn compared_clicks(columns: &[LogColumn], clicks: usize) -> Option<usize> {
    let ends_in_clicks =
        |at: &usize| CLICKS.split_whitespace().any(|known| normal(&columns[*at].name).ends_with(known));
    (0..columns.len()).filter(|&at| at != clicks).find(ends_in_clicks).filter(|_| ends_in_clicks(&clicks))
}

/// Bing puts the impressions between the URL and the clicks, and Search Console after both. Looker Studio has Bing's order for
/// Google's figures, and calls them `Url Clicks` and `Average Position`.
fn is_bings(columns: &[LogColumn], target: usize, clicks: usize) -> bool {
    let name = normal(&columns[clicks].name);
    let is_translated = name != "clicks" && CLICKS.split_whitespace().any(|known| known == name);
    let has_its_names = columns.iter().any(|column| normal(&column.name) == "avgposition");
    let has_its_order =
        columns[target.min(clicks)..target.max(clicks)].iter().any(|column| column.is_called(IMPRESSIONS));
    has_its_order && (has_its_names || (is_translated && columns.len() == 5))
}
