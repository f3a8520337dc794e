//! URLs that go with another: its later pages, its feed, its translations, and itself with a campaign's parameters.
//!
//! They earn no visits of their own, and are no waste for that. A rule may block one only along with its base.

use std::collections::{BTreeMap, BTreeSet};

use super::text::{self, Class};
use super::{Days, Drawn, Parts};
use crate::names::{self, FamilyKind};
use crate::{crawler, url};

/// Page numbers under an unknown name run through at least this many values from the start.
const LEAST_PAGES: u32 = 6;
/// A number beyond so many steps is an id.
const MOST_PAGES: u32 = 2000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Companions {
    own_tracking: Vec<String>,
    /// The places of page numbers that go by no known name.
    numbered: BTreeSet<Counter<Vec<u8>>>,
}

/// Where a number stands that may be a page's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Counter<T> {
    Parameter(T),
    /// As the last segment, after so many others and after these letters.
    Segment {
        folder: T,
        depth: usize,
        letters: T,
    },
}

#[derive(Default)]
struct Values {
    numbers: BTreeSet<u32>,
    urls: usize,
    /// Those that speak against pagination: they are no number, earn visits, or stand among filters.
    misfits: usize,
}

impl Companions {
    pub(super) fn learn(crawled: &[Drawn], days: Days, own_tracking: &[String]) -> Self {
        let mut all: BTreeMap<Counter<&[u8]>, Values> = BTreeMap::new();
        for drawn in crawled.iter().filter(|drawn| drawn.record.tally.requests.on(days) > 0) {
            let parts = Parts::of(&drawn.path);
            let mut note = |counter, number: Option<u32>, is_misfit: bool| {
                let values = all.entry(counter).or_default();
                values.urls += 1;
                values.numbers.extend(number);
                values.misfits += usize::from(is_misfit || number.is_none() || drawn.record.tally.visits(days) > 0);
            };
            let is_paged = parts.parameters().any(|parameter| known_kind(parameter) == Some(FamilyKind::Pagination));
            let is_crowded = parts.parameters().count() > 2;
            for parameter in parts.parameters() {
                let name = url::parameter_name(parameter);
                if names::of_parameter(name).is_none() {
                    let number = text::number(url::parameter_value(parameter));
                    note(Counter::Parameter(name), number, is_paged || (is_crowded && number.is_none_or(|n| n < 2)));
                }
            }
            if let Some((counter, number)) = numbered_segment(&parts) {
                note(counter, Some(number), is_paged);
            }
        }
        let numbered = all.into_iter().filter(|(_, values)| values.are_page_numbers());
        Self { own_tracking: own_tracking.to_vec(), numbered: numbered.map(|(counter, _)| counter.owned()).collect() }
    }

    /// What a parameter makes of a URL, if a companion.
    #[inline]
    pub(crate) fn kind_of_parameter(&self, parameter: &[u8]) -> Option<FamilyKind> {
        let name = url::parameter_name(parameter);
        if crawler::is_tracking(name, &self.own_tracking) {
            return Some(FamilyKind::Tracking);
        }
        let is_learnt = || !self.numbered.is_empty() && self.numbered.contains(&Counter::Parameter(name.to_vec()));
        known_kind(parameter).or_else(|| is_learnt().then_some(FamilyKind::Pagination))
    }

    /// What the end of its stem makes of a URL, if a companion, and the stem without that end.
    #[inline]
    fn kind_of_stem<'u>(&self, parts: &Parts<'u>) -> Option<(FamilyKind, &'u [u8])> {
        let last = parts.last_segment();
        let folder = &parts.stem[..parts.stem.len() - last.len() - usize::from(parts.stem.ends_with(b"/"))];
        let has_feed_extension = [&b".rss"[..], b".atom", b".xml"].iter().any(|end| last.ends_with(end));
        match names::of_folder(text::without_extension(last)) {
            Some(kind @ (FamilyKind::Feed | FamilyKind::Alternate)) => return Some((kind, folder)),
            _ if has_feed_extension => return Some((FamilyKind::Feed, folder)),
            _ => {}
        }
        if !text::without_extension(last).last()?.is_ascii_digit() {
            return None;
        }
        if let Some(list) = url::without_numbered_folder(parts.stem) {
            return Some((FamilyKind::Pagination, &parts.stem[..list.len()]));
        }
        let is_learnt = !self.numbered.is_empty() && self.numbered.contains(&numbered_segment(parts)?.0.owned());
        is_learnt.then_some((FamilyKind::Pagination, folder))
    }

    /// What sort of companion a URL is, if any. Tracking counts only where nothing else does.
    #[inline]
    pub(crate) fn kind(&self, parts: &Parts) -> Option<FamilyKind> {
        let of_parameters = parts.parameters().filter_map(|parameter| self.kind_of_parameter(parameter));
        of_parameters.chain(self.kind_of_stem(parts).map(|(kind, _)| kind)).min()
    }

    /// The URL that a companion goes with.
    pub(super) fn base(&self, parts: &Parts) -> Vec<u8> {
        let stem = self.kind_of_stem(parts).map_or(parts.stem, |(_, stem)| stem);
        let mut base = [parts.language, stem].concat();
        let mut separator = b'?';
        for parameter in parts.parameters().filter(|parameter| self.kind_of_parameter(parameter).is_none()) {
            base.push(std::mem::replace(&mut separator, b'&'));
            base.extend_from_slice(parameter);
        }
        base
    }
}

/// By its name, or by a value such as the `rss` of `format=rss`.
#[inline]
fn known_kind(parameter: &[u8]) -> Option<FamilyKind> {
    let value = url::parameter_value(parameter);
    match names::of_parameter(url::parameter_name(parameter)) {
        // `p=31415` is the id of a post, and `page=about` the name of a page.
        Some(FamilyKind::Pagination) => {
            let most = if parameter.starts_with(b"p=") { MOST_PAGES } else { u32::MAX };
            text::number(value).filter(|&number| number <= most).map(|_| FamilyKind::Pagination)
        }
        Some(kind @ (FamilyKind::Tracking | FamilyKind::Alternate | FamilyKind::Feed)) => Some(kind),
        Some(_) => None,
        None => names::of_folder(value).filter(|&kind| kind == FamilyKind::Feed),
    }
}

/// The last segment, if it is like `2` or `p2` and is not the end of a date.
fn numbered_segment<'u>(parts: &Parts<'u>) -> Option<(Counter<&'u [u8]>, u32)> {
    let last = text::without_extension(parts.last_segment());
    let (letters, digits) = last.split_at(last.iter().position(u8::is_ascii_digit).filter(|&at| at <= 2)?);
    let number = text::number(digits)?;
    let mut others = parts.segments().rev().skip(1);
    if others.any(|segment| matches!(Class::of(segment), Class::Year | Class::Date)) {
        return None;
    }
    let depth = parts.segments().count() - 1;
    Some((Counter::Segment { folder: url::folder(parts.stem), depth, letters }, number))
}

impl Counter<&[u8]> {
    fn owned(&self) -> Counter<Vec<u8>> {
        match *self {
            Self::Parameter(name) => Counter::Parameter(name.to_vec()),
            Self::Segment { folder, depth, letters } => {
                Counter::Segment { folder: folder.to_vec(), depth, letters: letters.to_vec() }
            }
        }
    }
}

impl Values {
    /// They start at the start, and go up in even steps: 2, 3, 4 or 15, 30, 45.
    fn are_page_numbers(&self) -> bool {
        let first: Vec<u32> = self.numbers.iter().copied().take(LEAST_PAGES as usize).collect();
        let (&[lowest, second, ..], Some(&highest)) = (first.as_slice(), self.numbers.last()) else { return false };
        let step = second - lowest;
        let is_even = first.len() == LEAST_PAGES as usize && first.windows(2).all(|pair| pair[1] - pair[0] == step);
        is_even && lowest <= 2 * step && highest / step <= MOST_PAGES && self.misfits * 5 <= self.urls
    }
}
