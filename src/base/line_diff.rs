//! Finds the lines that two texts share. Where the shortest diff is costly to find, it gives a longer one.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, patience};

/// Returns the runs of kept and of changed lines, in order.
///
/// It is not generic, and names one algorithm: each copy of the crate's algorithms adds seconds to the build.
pub(crate) fn between(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let mut runs = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = patience::diff(&mut runs, old, 0..old.len(), new, 0..new.len());
    runs.into_inner().into_inner().into_ops()
}
