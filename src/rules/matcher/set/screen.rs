//! Tells at a glance that no shape matches a path, which is the answer for most paths under most files.
//!
//! Nearly every rule starts with a fixed folder, ends in an extension or is about a query. The shapes are dealt into
//! buckets, and a path gets past if some bucket has no objection to any of its first bytes or to its last.
//!
//! Without the screen, a replay takes 3% more instructions.

use crate::rules::matcher::Shape;
use crate::rules::matcher::shape::{ANY, END};
use crate::url;

/// This many bytes after a path's first slash are looked at.
const FIRST_BYTES: usize = 4;

/// A set of buckets, as one bit for each.
type Buckets = u16;

#[derive(Debug)]
pub(super) struct Screen {
    /// For each of the first bytes and then for the last, the buckets that may match a path with each value there.
    by_byte: Box<[[Buckets; 256]; FIRST_BYTES + 1]>,
    /// The buckets that have a shape which can match a path with no query.
    without_query: Buckets,
}

impl Screen {
    pub(super) fn new(shapes: &[&Shape]) -> Self {
        let mut screen = Self { by_byte: Box::new([[0; _]; _]), without_query: 0 };
        let mut open_to_all: [Buckets; FIRST_BYTES + 1] = [0; _];
        for shape in shapes {
            let prefix = shape.prefix();
            let needs_query = shape.bytes().contains(&b'?');
            // Shapes that start with a wildcard get buckets of their own, as they would open any other to all paths.
            let bucket: Buckets = match prefix.get(1) {
                Some(&second) => 4 << (u32::from(second) % (Buckets::BITS - 2)),
                None => 1 << u8::from(needs_query),
            };
            let last = shape.bytes().strip_suffix(&[END]).and_then(<[u8]>::last).filter(|&&last| last != ANY);
            let required = (1..=FIRST_BYTES).map(|at| prefix.get(at)).chain([last]);
            for (place, byte) in required.enumerate() {
                match byte {
                    Some(&byte) => screen.by_byte[place][usize::from(byte)] |= bucket,
                    None => open_to_all[place] |= bucket,
                }
            }
            screen.without_query |= if needs_query { 0 } else { bucket };
        }
        for (by_byte, open) in screen.by_byte.iter_mut().zip(open_to_all) {
            by_byte.iter_mut().for_each(|buckets| *buckets |= open);
        }
        screen
    }

    #[inline(always)]
    pub(super) fn may_match(&self, path: &[u8]) -> bool {
        let Some((start, last)) = path.first_chunk::<{ FIRST_BYTES + 1 }>().zip(path.last()) else { return true };
        let mut buckets = self.by_byte[FIRST_BYTES][usize::from(*last)];
        for place in 0..FIRST_BYTES {
            buckets &= self.by_byte[place][usize::from(start[place + 1])];
        }
        buckets & self.without_query != 0 || (buckets != 0 && url::has_query(path))
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Search, ShapeSet};
    use super::*;

    #[test]
    fn a_set_finds_the_same_shapes_with_its_screen_and_without() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |letters: &[u8], most: usize| -> String {
            let tail = (0..random.usize(..most)).map(|_| char::from(letters[random.usize(..letters.len())]));
            ['/'].into_iter().chain(tail).collect()
        };
        for _ in 0..2_000 {
            let patterns = [text(b"ab/?*$", 8), text(b"ab/?*$", 5).replacen("/*", "*", 1)];
            let [screened, mut plain] = [(); 2].map(|()| ShapeSet::of_patterns(patterns.iter().map(String::as_str)));
            plain.screen = Screen::new(&[&Shape::everything()]);
            for path in [2, 4, 6, 6, 8, 8, 30].map(|most| text(b"aab/?", most)) {
                let found = |set: &ShapeSet| set.matches(path.as_bytes(), &mut Search::default()).to_vec();
                assert_eq!(found(&screened), found(&plain), "{patterns:?} {path}");
            }
        }
    }
}
