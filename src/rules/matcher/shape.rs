//! A pattern in the one normal form that the automaton and the proofs both work on.

/// Stands for the end of a path. No path holds it, as control bytes are encoded.
pub(crate) const END: u8 = b'\n';
/// Any run of bytes.
pub(crate) const ANY: u8 = b'*';

/// A pattern that starts with `/`, has no two [`ANY`] in a row, and ends in either [`ANY`] or a literal and [`END`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape(Vec<u8>);

impl Shape {
    /// The shapes that together match the same paths as an encoded pattern: none if it can never match, and two for
    /// `*/a`, whose `/` may or may not be the one that starts the path.
    pub(crate) fn all(pattern: &str) -> Vec<Self> {
        let body = pattern.strip_suffix('$').unwrap_or(pattern);
        if !body.starts_with(['/', '*']) || !body.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Vec::new();
        }
        let mut text = body.as_bytes().to_vec();
        let is_tied_to_end = pattern.ends_with('$') && !body.ends_with('*');
        text.push(if is_tied_to_end { END } else { ANY });
        text.dedup_by(|next, previous| *next == ANY && *previous == ANY);
        match text.as_slice() {
            [ANY, rest @ ..] if rest.starts_with(b"/") => vec![Self(rest.to_vec()), Self([b"/", &text[..]].concat())],
            [ANY, ..] => vec![Self([b"/", &text[..]].concat())],
            _ => vec![Self(text)],
        }
    }

    /// Returns a pattern with stars added up to `length`. That makes it stronger for Google and Bing, and changes
    /// nothing that it matches. A pattern that ends in `$` and has no star cannot take one.
    pub(crate) fn padded(pattern: &str, length: usize) -> String {
        let at = if pattern.ends_with('$') { pattern.find('*') } else { Some(pattern.len()) };
        let Some((start, end)) = at.map(|at| pattern.split_at(at)) else { return pattern.into() };
        format!("{start}{}{end}", "*".repeat(length.saturating_sub(pattern.len())))
    }

    /// The shape that matches every path.
    pub(crate) fn everything() -> Self {
        Self(b"/*".to_vec())
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The literals between wildcards. The first is tied to the start of the path.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|&byte| byte == ANY).filter(|piece| !piece.is_empty())
    }

    /// The literal that every matching path starts with.
    pub(crate) fn prefix(&self) -> &[u8] {
        self.pieces().next().unwrap_or_default()
    }

    /// The shape read as a path, its wildcards as literal stars. No pattern can name a star, so another shape matches
    /// this path only if it matches every path that this shape does.
    pub(crate) fn generic_path(&self) -> &[u8] {
        self.0.strip_suffix(&[END]).unwrap_or(&self.0)
    }
}
