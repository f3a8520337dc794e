//! Makes the variants of a rule: small changes, one of which may be what its author meant.

use crate::base::id::{TiVec, id};
use crate::rules::matcher::{Search, Shape, ShapeId, ShapeSet};
use crate::rules::robots::{Rule, RuleId};
use crate::url;

id! {
    /// The index of one of a pattern's [`variants`].
    pub(super) struct VariantForm;
}

impl VariantForm {
    /// The pattern itself, which as a variant differs only in letter case.
    pub(super) const SAME: Self = Self(0);
}

/// A rule with one small change, in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Variant {
    pub rule: RuleId,
    pub form: VariantForm,
    /// Whether the pattern is matched with what follows a language folder.
    pub follows_a_language: bool,
}

/// Returns the pattern itself, then the pattern with another ending, and then with its parameter in another place.
fn variants(pattern: &str) -> TiVec<VariantForm, String> {
    let mut all = TiVec::from(vec![pattern.to_string()]);
    all.extend(with_other_ending(pattern));
    all.extend(with_parameter_moved(pattern));
    all
}

/// Turns `/tag/` into `/tag$` and `/tag?`, and `/tag$` into `/tag/$`.
fn with_other_ending(pattern: &str) -> Vec<String> {
    let folder = pattern.strip_suffix("/$").or_else(|| pattern.trim_end_matches('*').strip_suffix('/'));
    if let Some(folder) = folder
        && !folder.is_empty()
        && !folder.ends_with('*')
    {
        let mut all = vec![format!("{folder}$")];
        if !pattern.ends_with('$') {
            all.push(format!("{folder}?"));
        }
        return all;
    }
    match pattern.strip_suffix('$') {
        Some(page) if !page.ends_with(['*', '/']) => vec![format!("{page}/$")],
        _ => Vec::new(),
    }
}

/// Turns `/*?p=` into `/*&p=`, and the reverse.
fn with_parameter_moved(pattern: &str) -> Option<String> {
    let Some((before, name)) = pattern.split_once('?') else {
        let (before, name) = pattern.split_once("*&")?;
        return Some(format!("{before}*?{name}"));
    };
    if name.is_empty() || name.starts_with(['*', '$']) {
        return None;
    }
    Some(if before.ends_with('*') { format!("{before}&{name}") } else { format!("{before}?*&{name}") })
}

/// The variants of some rules, compiled for paths in lower case.
pub(super) struct VariantSet {
    variants: TiVec<ShapeId, Variant>,
    shapes: ShapeSet,
}

impl VariantSet {
    /// Compiles the variants of some rules, which must be in order. Returns `None` if no variant can ever match.
    pub(super) fn new<'r>(rules: impl Iterator<Item = (RuleId, &'r Rule)>) -> Option<Self> {
        let mut all = TiVec::new();
        let mut shapes = Vec::new();
        for (id, rule) in rules {
            for (form, pattern) in variants(&rule.pattern.to_ascii_lowercase()).iter_enumerated() {
                for shape in Shape::all(pattern) {
                    shapes.push(shape);
                    all.push(Variant { rule: id, form, follows_a_language: false });
                }
            }
        }
        (!all.is_empty()).then(|| Self { variants: all, shapes: ShapeSet::new(&shapes) })
    }

    /// Returns, for each rule, the first of its variants that matches a path in lower case.
    #[inline]
    pub(super) fn matches<'s>(&'s self, lower: &[u8], search: &'s mut Search) -> impl Iterator<Item = Variant> + 's {
        let by_rule =
            self.shapes.matches(lower, search).chunk_by(|&a, &b| self.variants[a].rule == self.variants[b].rule);
        by_rule.map(|shapes| self.variants[shapes[0]])
    }
}

/// Returns what follows a path's first folder, if that is a language's, such as `/basket` for `/en/basket`.
#[inline]
pub(super) fn after_language(path: &[u8]) -> Option<&[u8]> {
    if !may_have_a_language(path) {
        return None;
    }
    let folder = url::folder(path).strip_prefix(b"/")?.strip_suffix(b"/")?;
    url::is_locale(folder).then(|| &path[folder.len() + 1..])
}

#[inline]
pub(super) fn may_have_a_language(path: &[u8]) -> bool {
    matches!(path.get(3), Some(b'/' | b'-' | b'_'))
}

/// Returns whether a pattern names the start of a path, which a language folder would move.
pub(super) fn can_lack_a_language(pattern: &str) -> bool {
    matches!(pattern.as_bytes(), [b'/', next, ..] if !matches!(next, b'*' | b'$'))
}

/// Returns the pattern that would have matched `example`: the variant, with its literals in the example's letter case.
pub(super) fn respelled(pattern: &str, form: VariantForm, example: &str) -> String {
    let lower = example.to_ascii_lowercase();
    let mut at = 0;
    let mut pieces = Vec::new();
    for piece in variants(pattern)[form].split('*') {
        let literal = piece.strip_suffix('$').unwrap_or(piece);
        let Some(offset) = lower[at..].find(&literal.to_ascii_lowercase()) else {
            pieces.push(piece.to_string());
            continue;
        };
        let start = at + offset;
        at = start + literal.len();
        pieces.push(format!("{}{}", &example[start..at], &piece[literal.len()..]));
    }
    pieces.join("*")
}
