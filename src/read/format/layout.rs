//! Describes a line as fixed text, then values with fixed text after each.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::{memchr, memchr2, memrchr2};

use super::field::{Field, RankedField};
use super::plan::SplitPlan;

/// What may stand between values, the most telling first.
const SEPARATORS: &[u8] = b"\t|,; ";
/// How the header of every browser starts, and that of most crawlers.
pub(super) const BROWSER: &[u8] = b"Mozilla/";
/// The end of a user agent with no quotes is looked for within this many bytes, so that a long line takes no long time.
pub(crate) const LONGEST_AGENT: usize = 1024;

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// The layout as a log format that a user can paste, if it has one.
    pub template: Option<String>,
    pub(super) start: Vec<u8>,
    pub(super) parts: Vec<LayoutPart>,
    /// Whether `\"` is part of a quoted value.
    pub escapes_quotes: bool,
    /// Whether anything may follow the last fixed text.
    pub allows_rest: bool,
    /// Whether robolog chose the layout, so that a line must also be plausible.
    pub is_guessed: bool,
    /// Whether a line does not fit if a browser's header stands in another place than the user agent's.
    pub guards_agent: bool,
    /// Whether no line of the sample needed the layout.
    pub is_spare: bool,
    /// The reader makes these when it first needs them.
    pub(super) general_plan: OnceLock<SplitPlan>,
    pub(super) usual_plan: OnceLock<SplitPlan>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ValueSpec {
    pub meaning: Option<RankedField>,
    pub quoting: Quoting,
    /// Whether a line fits only with a number here, or a status with its words, or nothing.
    pub is_number: bool,
    /// Whether the value may be a list with `, ` between its items.
    pub is_list: bool,
    /// How many spaces the value always holds.
    pub spaces: usize,
    /// Whether the value may hold the text that follows it. That is tried only on a line that fits in no other way.
    pub may_stretch: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Quoting {
    #[default]
    Never,
    /// The quotes are part of the fixed text.
    Always,
    /// The value may have quotes of its own.
    Optional,
}

/// A value, and the fixed text after it.
#[derive(Clone, Debug)]
pub(super) struct LayoutPart {
    pub slot: ValueSpec,
    pub then: Vec<u8>,
    /// The value ends where this byte of `then` first comes up. With no `then`, it is the separator of the line.
    pub mark: u8,
    pub mark_at: usize,
    /// The name or number of the column, if it was blank throughout the sample and may yet hold a vital field.
    pub watched: Option<String>,
}

pub(super) struct FoundValue {
    pub value: Range<usize>,
    pub next: usize,
}

impl Layout {
    pub(crate) fn separated(meanings: &[Option<RankedField>], quoting: Quoting, separator: &[u8]) -> Self {
        let mut layout = Self::default();
        for &meaning in meanings {
            if !layout.parts.is_empty() {
                layout.push_text(separator);
            }
            layout.push_value(ValueSpec { meaning, quoting, ..ValueSpec::default() });
        }
        layout
    }

    pub(crate) fn spare(self) -> Self {
        Self { is_spare: true, ..self }
    }

    pub(crate) fn push_text(&mut self, text: &[u8]) {
        let Some(part) = self.parts.last_mut() else { return self.start.extend(text) };
        part.then.extend(text);
        let Some(&first) = part.then.first() else { return };
        // Spaces are everywhere, so what follows one tells more.
        let is_phrase = part.field() == Some(Field::Agent) && part.slot.quoting != Quoting::Always;
        part.mark_at = usize::from(first == b' ' && part.then.get(1).is_some_and(|&next| next == b'|' || is_phrase));
        part.mark = part.then[part.mark_at];
        if part.mark != b' ' {
            part.slot.spaces = 0;
            part.slot.is_list = false;
        }
    }

    pub(crate) fn push_value(&mut self, slot: ValueSpec) {
        let before = self.parts.last().map_or(&[][..], |part| &part.then);
        let mark = SEPARATORS.iter().copied().find(|separator| before.contains(separator)).unwrap_or(b'\n');
        let is_phrase =
            mark == b' ' && slot.may_stretch && slot.meaning.is_some_and(|meaning| meaning.field == Field::Agent);
        let mark = if is_phrase { b'\n' } else { mark };
        self.parts.push(LayoutPart { slot, then: Vec::new(), mark, mark_at: 0, watched: None });
    }

    /// Has the reader watch each column that `labels` gives a label for. It does nothing unless each column is a part.
    pub(crate) fn watch(&mut self, labels: &[Option<String>]) {
        if labels.len() == self.parts.len() {
            self.parts.iter_mut().zip(labels).for_each(|(part, label)| part.watched.clone_from(label));
        }
    }

    pub(crate) fn has(&self, field: Field) -> bool {
        self.parts.iter().any(|part| part.field() == Some(field))
    }

    pub(super) fn fits(&self, line: &[u8]) -> bool {
        self.split(line, &mut Vec::with_capacity(self.parts.len()))
    }

    /// Returns the field that each part gives.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Option<Field>> {
        self.parts.iter().map(LayoutPart::field)
    }

    /// Returns whether a line fits. If so, `values` then has the place of each part's value.
    pub(crate) fn split(&self, line: &[u8], values: &mut Vec<Range<usize>>) -> bool {
        values.clear();
        let end = self.parts.iter().try_fold(self.start.len(), |at, part| {
            let found = self.find(part, line, at)?;
            values.push(found.value);
            Some(found.next)
        });
        line.starts_with(&self.start)
            && end.is_some_and(|end| self.allows_rest || end == line.len())
            && !self.misplaces_agent(|part| &line[values[part].clone()])
    }

    /// Returns the part whose value [`Self::misplaces_agent`] looks at first.
    pub(super) fn guarded_agent(&self) -> Option<usize> {
        self.parts.iter().position(|part| part.field() == Some(Field::Agent)).filter(|_| self.guards_agent)
    }

    /// Returns whether a line with these values only looks as if it were in this layout.
    pub(super) fn misplaces_agent<'a>(&self, value: impl Fn(usize) -> &'a [u8]) -> bool {
        let is_browser = |part: usize| value(part).starts_with(BROWSER);
        let mut others = (0..self.parts.len()).filter(|&part| self.parts[part].may_hold_agent());
        self.guarded_agent().is_some_and(|agent| !is_browser(agent) && others.any(is_browser))
    }

    /// Finds the value of `part` that starts at `at`, unless the line does not fit.
    pub(super) fn find(&self, part: &LayoutPart, line: &[u8], at: usize) -> Option<FoundValue> {
        let has_own_quotes = part.slot.quoting == Quoting::Optional && line.get(at) == Some(&b'"');
        let start = at + usize::from(has_own_quotes);
        let rest = line.get(start..)?;
        let length = if has_own_quotes || part.slot.quoting == Quoting::Always {
            self.closing_quote(rest)?
        } else {
            part.bare_length(rest)?
        };
        let after = start + length + usize::from(has_own_quotes);
        // An empty `then` is kept from `memcmp`, which with AVX-512 stalls on the dangling pointer of an empty `Vec`.
        let is_followed = part.then.is_empty() || line[after..].starts_with(&part.then);
        let fits = is_followed && (!part.slot.is_number || is_number(&rest[..length]));
        fits.then(|| FoundValue { value: start..start + length, next: after + part.then.len() })
    }

    fn closing_quote(&self, text: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            at += memchr2(b'"', b'\\', text.get(at..)?)?;
            if text[at] == b'"' {
                return Some(at);
            }
            at += 1 + usize::from(self.escapes_quotes);
        }
    }
}

impl LayoutPart {
    pub(super) fn field(&self) -> Option<Field> {
        self.slot.meaning.map(|meaning| meaning.field)
    }

    /// Returns whether a change of layout could put the user agent here, with its spaces, and leave the line fitting.
    pub(super) fn may_hold_agent(&self) -> bool {
        matches!(self.field(), None | Some(Field::Referrer | Field::Forwarded | Field::Host | Field::Client))
            && (self.slot.quoting == Quoting::Always || self.mark != b' ')
    }

    pub(super) fn is_wanted(&self) -> bool {
        self.field().is_some() || self.may_hold_agent() || self.watched.is_some()
    }

    fn bare_length(&self, text: &[u8]) -> Option<usize> {
        let mut spaces = if self.mark == b' ' { self.slot.spaces } else { 0 };
        let mut from = self.mark_at;
        while let Some(distance) = memchr(self.mark, text.get(from..)?) {
            let at = from + distance;
            if spaces > 0 {
                spaces -= 1;
            } else if !(self.slot.is_list && self.mark == b' ' && text[..at].ends_with(b",")) {
                return Some(at - self.mark_at);
            }
            from = at + 1;
        }
        self.then.is_empty().then_some(text.len())
    }
}

/// Returns whether a user agent ends inside round brackets that the rest of its line closes.
pub(crate) fn is_cut_in_comment(agent: &[u8], rest: &[u8]) -> bool {
    let near = &rest[..rest.len().min(LONGEST_AGENT)];
    memrchr2(b'(', b')', agent).is_some_and(|at| agent[at] == b'(') && memchr(b')', near).is_some()
}

/// Returns whether a value is digits with their signs and points, or a status such as `200 OK`.
pub(super) fn is_number(value: &[u8]) -> bool {
    let value = value.trim_ascii();
    let is_numeric = |byte: &u8| matches!(byte, b'+' | b'-'..=b'9');
    value.iter().all(is_numeric) || matches!(value, [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9', b' ', b'A'..=b'Z', ..])
}
