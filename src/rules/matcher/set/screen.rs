//! Tells at a glance that no shape matches a path, which is the answer for most paths under most files.
//!
//! Nearly every rule either starts with a fixed folder or is about a query. Without the screen, a replay takes 2%
//! more instructions.

use crate::rules::matcher::Shape;
use crate::rules::matcher::shape::END;
use crate::url;

#[derive(Debug)]
pub(super) struct Screen {
    /// For each byte, whether a path that has it after its first slash may match.
    by_second_byte: [bool; 256],
    /// Whether a path with a query may match, however it starts.
    admits_queries: bool,
}

impl Screen {
    pub(super) const CLOSED: Self = Self { by_second_byte: [false; 256], admits_queries: false };

    pub(super) fn admit(&mut self, shape: &Shape) {
        match shape.prefix().get(1) {
            Some(&second) => self.by_second_byte[usize::from(second)] = true,
            None if shape.bytes().contains(&b'?') => self.admits_queries = true,
            None => self.by_second_byte.fill(true),
        }
    }

    #[inline(always)]
    pub(super) fn may_match(&self, path: &[u8]) -> bool {
        self.by_second_byte[usize::from(*path.get(1).unwrap_or(&END))] || (self.admits_queries && url::has_query(path))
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
            let patterns = [text(b"ab/?*$", 5), text(b"ab/?*$", 5).replacen("/*", "*", 1)];
            let [screened, mut plain] = [(); 2].map(|()| ShapeSet::of_patterns(patterns.iter().map(String::as_str)));
            plain.screen.admit(&Shape::everything());
            for path in [2, 4, 6, 30].map(|most| text(b"aab/?", most)) {
                let found = |set: &ShapeSet| set.matches(path.as_bytes(), &mut Search::default()).to_vec();
                assert_eq!(found(&screened), found(&plain), "{patterns:?} {path}");
            }
        }
    }
}
