//! One URL as a walk shows it.

use super::page_sample::PageSample;
use super::{Cell, HostId};

/// All that is known of one URL.
pub(crate) struct UrlTraffic<'a> {
    pub host: HostId,
    pub path: &'a [u8],
    /// In no particular order.
    pub cells: &'a [Cell],
    pub(super) hash: u32,
    pub(super) page_sample: &'a PageSample,
}

impl<'a> UrlTraffic<'a> {
    /// For CSS and JavaScript, some pages that load it, each as host and path.
    pub(crate) fn pages(&self) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        self.page_sample.pages()
    }
}
