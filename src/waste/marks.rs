//! Finds the marks of a URL. A mark is a part of its form that sets some URLs of a place apart from the others.

use super::text::{self, Class};
use super::{Parts, spam};
use crate::url;
use crate::url::names::{self, FamilyKind};

/// The texts that join the values of a filter in a path, or the words of a search.
pub(super) const JOINERS: [&[u8]; 7] = [b",", b"%2C", b"+", b"%7C", b"~", b"--", b"-vs-"];
/// Only so many segments and parameters of a URL propose marks.
const MOST_PARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Mark<'s> {
    /// A parameter starts with this text, such as `sort=`, or `filter_` for all whose names start so.
    Parameter(&'s [u8]),
    /// A parameter has one value, as in `action=edit`.
    Setting(&'s [u8]),
    /// The query has no `=`, as in `/?x7kq2`.
    BareQuery,
    /// A segment is this text.
    Segment(&'s [u8]),
    /// A segment starts with this text, such as `colour-` or `Special:`.
    Lead(&'s [u8]),
    /// A segment holds this word, which comes with the byte on each side of it, as in `-colour-`.
    Word(&'s [u8]),
    /// A segment is a date, or a year, of the century with these two digits.
    Century(&'s [u8]),
    /// The path has a parameter, such as `;jsessionid=`.
    PathParameter(&'s [u8]),
    /// The path has one of the [`JOINERS`].
    Joined(&'s [u8]),
    /// The path has this folder twice.
    Repeat(&'s [u8]),
    /// The URL has the words of spam. No rule can say that.
    SpamWords,
}

impl<'s> Mark<'s> {
    /// Returns the depth of the deepest folder that the mark stands below, if the URL has the mark. A segment that lies
    /// right in a folder is a place of its own, and no mark of that folder.
    #[inline]
    pub(super) fn deepest_folder(self, parts: &Parts) -> Option<usize> {
        self.position(parts)?.checked_sub(usize::from(matches!(self, Self::Segment(_))))
    }

    /// Returns the index of the last segment that has the mark, if the URL has it. A query comes after all segments.
    #[inline]
    pub(super) fn position(self, parts: &Parts) -> Option<usize> {
        let last_with = |has: &dyn Fn(&[u8]) -> bool| {
            parts.segments().enumerate().filter(|(_, segment)| has(segment)).map(|(index, _)| index).last()
        };
        match self {
            Self::Parameter(_) | Self::Setting(_) => parts.parameters().any(|one| self.fits(one)).then_some(usize::MAX),
            Self::BareQuery => parts.query.filter(|query| !query.contains(&b'=')).map(|_| usize::MAX),
            Self::Segment(name) => last_with(&|segment| segment == name),
            Self::Lead(start) => last_with(&|segment| segment.starts_with(start)),
            Self::Century(digits) => last_with(&|segment| century_of(segment) == Some(digits)),
            Self::Word(part) | Self::PathParameter(part) | Self::Joined(part) => {
                last_with(&|segment| text::contains(segment, part))
            }
            Self::Repeat(name) => {
                let folders = parts.segments().count().saturating_sub(usize::from(!parts.stem.ends_with(b"/")));
                let all = parts.segments().take(folders).enumerate().filter(|(_, segment)| *segment == name);
                all.map(|(index, _)| index).collect::<Vec<_>>().iter().rev().nth(1).copied()
            }
            Self::SpamWords => spam::has_planted_words(parts).then_some(usize::MAX),
        }
    }

    /// Returns whether one `name=value` of a query has the mark.
    #[inline]
    pub(super) fn fits(self, parameter: &[u8]) -> bool {
        match self {
            Self::Parameter(start) => parameter.starts_with(start),
            Self::Setting(setting) => parameter == setting,
            _ => false,
        }
    }

    /// Returns the name in a mark of a parameter, or in a lead.
    pub(super) fn name(self) -> Option<&'s [u8]> {
        match self {
            Self::Parameter(start) | Self::Lead(start) => {
                let name = start.strip_suffix(b"%5B").or(start.strip_suffix(b"%3A")).unwrap_or(start);
                Some(&name[..name.iter().rposition(u8::is_ascii_alphanumeric).map_or(0, |last| last + 1)])
            }
            Self::Setting(parameter) => Some(url::parameter_name(parameter)),
            Self::PathParameter(parameter) => Some(url::parameter_name(&parameter[1..])),
            _ => None,
        }
    }

    /// Returns what the mark's name is known to mean.
    pub(super) fn kind(self) -> Option<FamilyKind> {
        match self {
            Self::Setting(parameter) => names::of_folder(url::parameter_value(parameter)),
            Self::Segment(name) => names::of_folder(text::without_extension(name)),
            // ASP.NET writes a session as `/(S(…))/`.
            Self::Lead(b"(S(" | b"(X(") => Some(FamilyKind::Session),
            // The start of several names says little, unless it is that of filters.
            Self::Parameter(start) if !start.ends_with(b"=") => {
                names::of_parameter(self.name()?).filter(|&kind| kind == FamilyKind::Facet)
            }
            _ => names::of_parameter(self.name()?),
        }
    }
}

/// Calls `found` with each mark of a URL that a rule can name. A mark may come more than once.
pub(super) fn find<'s>(parts: &Parts<'s>, mut found: impl FnMut(Mark<'s>)) {
    if Mark::BareQuery.position(parts).is_some() {
        found(Mark::BareQuery);
    }
    parts.parameters().take(MOST_PARTS).for_each(|parameter| of_parameter(parameter, &mut found));
    for (index, segment) in parts.segments().take(MOST_PARTS).enumerate() {
        of_segment(segment, &mut found);
        let is_repeat = parts.segments().take(index).any(|earlier| earlier == segment);
        if is_repeat && text::is_literal(segment) && Class::of(segment).is_name() {
            found(Mark::Repeat(segment));
        }
    }
    JOINERS.into_iter().filter(|joiner| text::contains(parts.stem, joiner)).map(Mark::Joined).for_each(found);
}

fn century_of(segment: &[u8]) -> Option<&[u8]> {
    let is_dated =
        segment.get(..4).is_some_and(text::is_year) && matches!(Class::of(segment), Class::Year | Class::Date);
    is_dated.then(|| &segment[..2])
}

fn of_parameter<'s>(parameter: &'s [u8], found: &mut impl FnMut(Mark<'s>)) {
    let name = url::parameter_name(parameter);
    if name == parameter || !text::is_literal(name) || !Class::of(name).is_name() {
        return;
    }
    let is_bracket = |at: &usize| name[*at..].starts_with(b"%5B");
    let lead_end = name.iter().position(|byte| b"_[.".contains(byte)).map(|at| at + 1);
    let lead_end = lead_end.or_else(|| (0..name.len()).find(is_bracket).map(|at| at + 3));
    if let Some(end) = lead_end.filter(|&end| end > 1 && end < name.len()) {
        found(Mark::Parameter(&name[..end]));
    }
    // One rule serves all of a campaign's parameters.
    if !name.starts_with(b"utm_") {
        found(Mark::Parameter(&parameter[..=name.len()]));
        if text::is_literal(parameter) && Class::of(url::parameter_value(parameter)) == Class::Words {
            found(Mark::Setting(parameter));
        }
    }
}

fn of_segment<'s>(segment: &'s [u8], found: &mut impl FnMut(Mark<'s>)) {
    if let Some(start) = segment.iter().position(|&byte| byte == b';')
        && let Some(length) = segment[start..].iter().position(|&byte| byte == b'=')
        && text::is_literal(&segment[start..=start + length])
    {
        found(Mark::PathParameter(&segment[start..=start + length]));
    }
    if let Some(digits) = century_of(segment) {
        found(Mark::Century(digits));
    }
    let is_one_page = text::is_title(segment) && names::of_folder(segment).is_none();
    if Class::of(segment).is_name() && text::is_literal(segment) && !is_one_page {
        found(Mark::Segment(segment));
    }
    let name_end = segment.iter().position(|byte| !byte.is_ascii_alphabetic()).unwrap_or(0);
    let lead_end = match segment[name_end..] {
        [b'(', _, b'(', ..] => name_end + 3,
        [b'-' | b'_' | b':' | b'=' | b'~', _, ..] => name_end + 1,
        [b'%', b'3', b'A' | b'D', _, ..] => name_end + 3,
        _ => 0,
    };
    if (name_end > 0 || segment.starts_with(b"(")) && text::is_literal(&segment[..lead_end]) {
        found(Mark::Lead(&segment[..lead_end]));
    }
    text::inner_words(segment).take(MOST_PARTS).map(|word| Mark::Word(&segment[word])).for_each(found);
}
