//! Reads a line in which some value holds the text that should end it: a `|` in a user agent, or a quote that the
//! server did not escape. Such a line has several readings, so every value must look like its field.

use std::ops::Range;

use memchr::memmem;

use crate::crawler::parse_address;
use crate::read::format::field::{Field, is_blank};
use crate::read::format::layout::{BROWSER, FoundValue, Layout, LayoutPart, Quoting, is_number};
use crate::read::format::{is_cut_in_comment, is_url};
use crate::url;

/// How many values are tried in one line.
const PATIENCE: usize = 2000;
/// A line with more parts than this is not worth the depth of the search.
const PART_LIMIT: usize = 200;

/// The place of each part's value, and whether one holds what a value of its kind seldom does.
pub(super) struct StretchedLine {
    pub values: Vec<Range<usize>>,
    pub is_doubtful: bool,
}

struct Backtracker<'a> {
    layout: &'a Layout,
    line: &'a [u8],
    reading: StretchedLine,
    patience: usize,
}

pub(super) fn read(layout: &Layout, line: &[u8]) -> Option<StretchedLine> {
    if !line.starts_with(&layout.start) || layout.parts.len() > PART_LIMIT {
        return None;
    }
    let reading = StretchedLine { values: Vec::new(), is_doubtful: false };
    let mut search = Backtracker { layout, line, reading, patience: PATIENCE };
    search.reads_from(layout.start.len()).then_some(search.reading)
}

impl Backtracker<'_> {
    /// Returns whether the parts that have no value yet can be read from this place on.
    fn reads_from(&mut self, at: usize) -> bool {
        let Some(part) = self.layout.parts.get(self.reading.values.len()) else { return self.may_end_at(at) };
        let usual = self.layout.find(part, self.line, at);
        let usual_end = usual.as_ref().map(|found| found.value.end);
        let mut others: Vec<FoundValue> =
            self.other_ends(part, at).filter(|found| Some(found.value.end) != usual_end).collect();
        // Of two values that could hold a separator, the first takes it, as an agent may start with anything.
        let is_greedy =
            self.layout.is_guessed && !matches!(part.mark, b' ' | b'"') && part.field() != Some(Field::Agent);
        if is_greedy {
            others.retain(|found| !self.line[found.value.clone()].contains(&b' '));
            others.reverse();
            return others.into_iter().any(|found| self.try_stretched(part, found))
                || usual.is_some_and(|found| self.try_value(part, found));
        }
        usual.is_some_and(|found| self.try_value(part, found))
            || others.into_iter().any(|found| self.try_stretched(part, found))
    }

    /// Returns each place where the text after a part stands, or would if the line had kept its last spaces.
    fn other_ends(&self, part: &LayoutPart, at: usize) -> impl Iterator<Item = FoundValue> {
        let rest = &self.line[at..];
        let is_searched = part.slot.may_stretch && !part.then.is_empty();
        let inside = memmem::find_iter(if is_searched { rest } else { b"" }, &part.then).take(64);
        let inside = inside.filter(move |_| is_searched);
        let at_the_end = rest.strip_suffix(part.then.trim_ascii_end()).map(<[u8]>::len);
        let at_the_end = at_the_end.filter(|&length| part.slot.may_stretch || !rest[..length].contains(&part.mark));
        let next = move |length: usize| (at + length + part.then.len()).min(self.line.len());
        inside.chain(at_the_end).map(move |length| FoundValue { value: at..at + length, next: next(length) })
    }

    fn try_stretched(&mut self, part: &LayoutPart, found: FoundValue) -> bool {
        let value = &self.line[found.value.clone()];
        let holds = |text: &[u8]| memmem::find(value, text).is_some();
        let is_quoted = part.slot.quoting == Quoting::Always;
        let may_hold_it = match part.field() {
            _ if part.slot.is_number => is_number(value),
            _ if !self.layout.is_guessed => true,
            // With these inside it, the value would be two.
            _ if is_quoted => !holds(b"\" \"") && !holds(b"\"\t") && !holds(b"\",\""),
            _ if part.mark != b' ' => true,
            Some(Field::Agent | Field::Request) => true,
            Some(_) => !holds(b" "),
            None => !value.split(|&byte| byte == b' ').any(is_blank),
        };
        let is_read = may_hold_it && self.try_value(part, found);
        // Nearly every browser's header has commas and semicolons.
        let is_header = part.field() == Some(Field::Agent) && matches!(part.mark, b',' | b';') && holds(b"(");
        let is_phrase = part.mark == b' ' || part.mark_at > 0 || is_header;
        self.reading.is_doubtful |= is_read && self.layout.is_guessed && !is_phrase;
        is_read
    }

    fn try_value(&mut self, part: &LayoutPart, found: FoundValue) -> bool {
        self.patience = self.patience.saturating_sub(1);
        if self.patience == 0 || !self.is_plausible(part, self.line[found.value.clone()].trim_ascii()) {
            return false;
        }
        let is_bare_agent = part.field() == Some(Field::Agent) && part.slot.quoting != Quoting::Always;
        if is_bare_agent && is_cut_in_comment(&self.line[found.value.clone()], &self.line[found.value.end..]) {
            return false;
        }
        self.reading.values.push(found.value);
        let is_read = self.reads_from(found.next);
        if !is_read {
            self.reading.values.pop();
        }
        is_read
    }

    fn is_plausible(&self, part: &LayoutPart, value: &[u8]) -> bool {
        let Some(field) = part.field().filter(|_| !is_blank(value)) else { return true };
        let is_quoted = part.slot.quoting == Quoting::Always;
        match field {
            Field::Url | Field::Path => is_url(value),
            Field::Request => is_quoted || part.mark != b' ' || memmem::find(value, b" HTTP/").is_some(),
            Field::Status => value.len() <= 3 || value[3] == b' ',
            Field::Time | Field::Date => value.iter().any(u8::is_ascii_digit),
            _ if !self.layout.is_guessed => true,
            Field::Referrer => is_quoted || url::without_scheme(value).is_some(),
            Field::Agent => parse_address(value).is_none() && !is_number(value) && !is_url(value),
            Field::Client | Field::Forwarded => is_quoted || parse_address(value).is_some() || url::is_domain(value),
            Field::Host => !value.contains(&b' ') && !value.contains(&b'/'),
            Field::Method => value.iter().all(u8::is_ascii_alphabetic),
            _ => true,
        }
    }

    /// Returns whether the layout may end here. Servers append fields, but a user agent among those shows another layout.
    fn may_end_at(&self, at: usize) -> bool {
        let rest = &self.line[at..];
        if self.layout.misplaces_agent(|part| &self.line[self.reading.values[part].clone()]) {
            return false;
        }
        if self.layout.allows_rest || rest.trim_ascii().is_empty() {
            return true;
        }
        let mut values = self.layout.parts.iter().zip(&self.reading.values);
        let agent =
            values.find(|(part, _)| part.field() == Some(Field::Agent)).map(|(_, agent)| &self.line[agent.clone()]);
        let hides_agent = |agent: &[u8]| !agent.starts_with(BROWSER) && memmem::find(rest, BROWSER).is_some();
        let is_open_ended =
            |part: &LayoutPart| part.field() == Some(Field::Agent) && part.slot.quoting != Quoting::Always;
        // Where spaces end the agent, only the count of the words after it says which space.
        let ends_plainly = !self.layout.parts.iter().any(|part| is_open_ended(part) && part.mark == b' ')
            && self.layout.parts.last().is_some_and(|last| last.slot.quoting == Quoting::Always || last.mark == b' ');
        self.layout.is_guessed
            && ends_plainly
            && matches!(rest[0], b' ' | b'\t')
            && agent.map_or(!rest.contains(&b'"'), |agent| !hides_agent(agent))
    }
}
