//! A list of URLs that an analysis reads again after the walk, without losing which of them are public.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{LoggedPath, Publicity, Traffic};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::spill::PackedRows;

#[derive(Clone)]
pub(crate) struct PathList<V>(PackedRows<(V, Publicity)>);

impl<V: Serialize + DeserializeOwned + Sync> PathList<V> {
    /// Creates a list that keeps up to `memory` bytes in memory, and spills the rest.
    pub(crate) fn new(traffic: &Traffic, memory: usize) -> Self {
        Self(PackedRows::new(memory, traffic.new_spill()))
    }

    #[inline]
    pub(crate) fn push(&mut self, value: V, path: LoggedPath) {
        self.0.push(&(value, path.publicity()), path.for_matching());
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    /// Shows each path to one of several states that `new` makes, and returns those. There is at least one.
    pub(crate) fn fold<S: Send>(
        &self,
        cancel: &CancelToken,
        new: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, V, LoggedPath) + Sync,
    ) -> Result<Vec<S>> {
        self.0
            .fold(cancel, new, |state, (value, publicity), path| visit(state, value, LoggedPath::new(path, publicity)))
    }
}
