//! Typed ids. A `TiVec` that is indexed by one kind of id takes no other.

pub(crate) use typed_index_collections::{TiSlice, TiVec};

/// Declares one kind of id. It converts from and to `usize` for `TiVec`'s sake, and has no arithmetic.
macro_rules! id {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(u32);

        impl From<usize> for $name {
            #[inline(always)]
            fn from(index: usize) -> Self {
                debug_assert!(u32::try_from(index).is_ok());
                Self(index as u32)
            }
        }

        impl From<$name> for usize {
            #[inline(always)]
            fn from(id: $name) -> Self {
                id.0 as Self
            }
        }
    };
}

pub(crate) use id;
