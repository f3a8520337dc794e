//! Gives each distinct value a small id.

use std::hash::Hash;
use std::sync::Mutex;

use foldhash::HashMap;

use crate::base::id::TiVec;

/// A set of values that workers share. They cache the ids, so the lock is taken once for each new value. Ids depend on
/// timing: whatever is shown must be sorted by value.
pub(super) struct Interner<Id, T>(Mutex<Interned<Id, T>>);

struct Interned<Id, T> {
    ids: HashMap<T, Id>,
    values: TiVec<Id, T>,
}

impl<Id: Copy + From<usize>, T: Clone + Eq + Hash> Interner<Id, T> {
    pub(super) fn new(first: T) -> Self {
        let interner = Self(Mutex::new(Interned { ids: HashMap::default(), values: TiVec::new() }));
        interner.id_of(first);
        interner
    }

    pub(super) fn id_of(&self, value: T) -> Id {
        let Interned { ids, values } = &mut *self.0.lock().expect("no holder panics");
        *ids.entry(value).or_insert_with_key(|value| values.push_and_get_key(value.clone()))
    }

    pub(super) fn value(&self, id: Id) -> T
    where
        usize: From<Id>,
    {
        self.0.lock().expect("no holder panics").values[id].clone()
    }

    pub(super) fn into_values(self) -> TiVec<Id, T> {
        self.0.into_inner().expect("no holder panics").values
    }
}
