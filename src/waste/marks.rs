//! What sets some URLs of a place apart from the others, and can be said in a rule.

use super::Parts;
use super::text::{self, Class};
use crate::url;
use crate::url::names;
use crate::url::names::FamilyKind;

/// What joins the values of a filter, or the words of a search.
pub(super) const JOINERS: [&[u8]; 9] = [b",", b"%2C", b"+", b"|", b"%7C", b"~", b"--", b"-vs-", b";"];
/// Paths are told apart by their depth up to this many slashes.
const MOST_SLASHES: usize = 12;
/// Only so many segments and parameters of a URL are looked at.
const MOST_PARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mark<'s> {
    /// A parameter starts with this: `sort=`, or `filter_` for all whose names start so.
    Parameter(&'s [u8]),
    /// `action=edit`
    Setting(&'s [u8]),
    /// It has at least so many parameters.
    Parameters(usize),
    /// A segment is this.
    Segment(&'s [u8]),
    /// A segment starts with this: `colour-`, `Special:`.
    Lead(&'s [u8]),
    /// A later word of a segment, with what stands on each side: `-colour-`, `_print.`.
    Word(&'s [u8]),
    /// A segment starts with a year.
    Year,
    /// `;jsessionid=`
    PathParameter(&'s [u8]),
    /// It has one of the [`JOINERS`] at least so many times.
    Joined(&'s [u8], usize),
    /// This segment comes twice.
    Repeat(&'s [u8]),
    /// It has at least so many slashes.
    Depth(usize),
}

/// A mark on one URL.
#[derive(Clone, Copy, Debug)]
pub(super) struct MarkOnUrl<'s> {
    pub mark: Mark<'s>,
    /// The segment or the parameter that has it, counted from 0. For a mark that is in neither, it is past all.
    pub at: usize,
}

impl<'s> Mark<'s> {
    pub(crate) fn is_in_query(self) -> bool {
        matches!(self, Self::Parameter(_) | Self::Setting(_) | Self::Parameters(_))
    }

    /// Whether it goes by a URL's shape and names nothing, so that its rule says less and risks more.
    pub(super) fn is_vague(self) -> bool {
        matches!(self, Self::Parameters(_) | Self::Joined(..) | Self::Depth(_))
    }

    /// The name in a mark of a parameter, in a lead or in a word.
    pub(crate) fn name(self) -> Option<&'s [u8]> {
        match self {
            Self::Parameter(start) | Self::Lead(start) => {
                let name = start.strip_suffix(b"%5B").unwrap_or(start);
                Some(&name[..name.iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |last| last + 1)])
            }
            Self::Word(word) => Some(&word[1..word.len() - 1]),
            Self::Setting(parameter) => Some(url::parameter_name(parameter)),
            Self::PathParameter(parameter) => Some(url::parameter_name(&parameter[1..])),
            _ => None,
        }
    }

    /// What its name means.
    pub(super) fn kind(self) -> Option<FamilyKind> {
        let of_name = self.name().and_then(names::of_parameter);
        match self {
            Self::Setting(parameter) => of_name.or_else(|| names::of_folder(url::parameter_value(parameter))),
            Self::Segment(name) => names::of_folder(text::without_extension(name)),
            // ASP.NET writes a session as `/(S(…))/`.
            Self::Lead(b"(S(" | b"(X(") => Some(FamilyKind::Session),
            // `size-guide` and `order-of-play` are titles, so only their looks can make such URLs waste.
            Self::Lead(_) | Self::Word(_) => of_name.filter(|&kind| kind == FamilyKind::Pagination),
            _ => of_name,
        }
    }
}

/// Shows each mark of a URL to `found`. A mark may come more than once.
pub(super) fn find<'s>(parts: &Parts<'s>, mut found: impl FnMut(MarkOnUrl<'s>)) {
    let mut note = |mark, at| found(MarkOnUrl { mark, at });
    for (at, parameter) in parts.parameters().take(MOST_PARTS).enumerate() {
        of_parameter(parameter, |mark| note(mark, at));
        if at < 3 {
            note(Mark::Parameters(at + 1), usize::MAX);
        }
    }
    for (at, segment) in parts.segments().take(MOST_PARTS).enumerate() {
        of_segment(segment, |mark| note(mark, at));
        let earlier = parts.segments().take(at).position(|earlier| earlier == segment);
        if let Some(first) = earlier.filter(|_| text::is_literal(segment) && Class::of(segment).is_name()) {
            note(Mark::Repeat(segment), first);
        }
    }
    let slashes = parts.stem.iter().filter(|&&byte| byte == b'/').count();
    (3..=slashes.min(MOST_SLASHES)).for_each(|slashes| note(Mark::Depth(slashes), usize::MAX));
    for joiner in JOINERS {
        let times = times_in(parts.stem, joiner) + times_in(parts.query.unwrap_or_default(), joiner);
        (1..=times.min(2)).for_each(|times| note(Mark::Joined(joiner, times), usize::MAX));
    }
}

/// The places of what parts the words of a segment.
pub(super) fn word_gaps(segment: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr3_iter(b'-', b'_', b'.', segment)
}

pub(super) fn times_in(text: &[u8], part: &[u8]) -> usize {
    memchr::memchr_iter(part[0], text).filter(|&at| text[at..].starts_with(part)).count()
}

fn of_parameter<'s>(parameter: &'s [u8], mut note: impl FnMut(Mark<'s>)) {
    let name = url::parameter_name(parameter);
    if !text::is_literal(name) || !Class::of(name).is_name() {
        return;
    }
    let is_bracket = |at: &usize| name[*at..].starts_with(b"%5B");
    let lead_end = name.iter().position(|byte| b"_[.".contains(byte)).map(|at| at + 1);
    let lead_end = lead_end.or_else(|| (0..name.len()).find(is_bracket).map(|at| at + 3));
    if let Some(end) = lead_end.filter(|&end| end > 1 && end < name.len()) {
        note(Mark::Parameter(&name[..end]));
    }
    // One rule serves all of a campaign's parameters.
    if !name.starts_with(b"utm_") {
        note(Mark::Parameter(&parameter[..parameter.len().min(name.len() + 1)]));
    }
    if text::is_literal(parameter) && Class::of(url::parameter_value(parameter)) == Class::Words {
        note(Mark::Setting(parameter));
    }
}

fn of_segment<'s>(segment: &'s [u8], mut note: impl FnMut(Mark<'s>)) {
    if let Some(start) = segment.iter().position(|&byte| byte == b';')
        && let Some(length) = segment[start..].iter().position(|&byte| byte == b'=')
        && text::is_literal(&segment[start..=start + length])
    {
        note(Mark::PathParameter(&segment[start..=start + length]));
    }
    let class = Class::of(segment);
    if matches!(class, Class::Year | Class::Date) && segment.get(..4).is_some_and(text::is_year) {
        note(Mark::Year);
    }
    let is_one_page = text::is_title(segment) && names::of_folder(segment).is_none();
    if class.is_name() && text::is_literal(segment) && !is_one_page {
        note(Mark::Segment(segment));
    }
    let name_end = segment.iter().position(|byte| !byte.is_ascii_alphabetic()).unwrap_or(0);
    let lead_end = match segment[name_end..] {
        [b'(', _, b'(', ..] => name_end + 3,
        [b'-' | b'_' | b':' | b'=' | b'~', _, ..] => name_end + 1,
        [b'%', b'3', b'A' | b'D', _, ..] => name_end + 3,
        _ => 0,
    };
    if (name_end > 0 || segment.starts_with(b"(")) && text::is_literal(&segment[..lead_end]) {
        note(Mark::Lead(&segment[..lead_end]));
    }
    let mut gaps = word_gaps(segment).take(MOST_PARTS).peekable();
    while let (Some(start), Some(&end)) = (gaps.next(), gaps.peek()) {
        let word = &segment[start..=end];
        if word.len() > 2 && text::is_literal(word) && word[1..word.len() - 1].iter().all(u8::is_ascii_alphabetic) {
            note(Mark::Word(word));
        }
    }
}
