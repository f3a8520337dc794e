//! Masks the URLs of a snapshot that are not public, and the referring pages that are not.
//!
//! Many URLs can become one, so those that masking changes are summed again in a table of their own. All others are
//! written straight from the traffic's table.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::traffic::loads::{self, LoadWriter};
use crate::traffic::writer::Writer;
use crate::traffic::{Accumulator, Coverage, Page, PublicPaths, Store, Traffic, UrlTraffic};
use crate::url::{self, MASK};

/// The result of masking, apart from the URLs that stay as they are.
pub(super) struct MaskedUrls {
    /// The masked URLs, and the URLs that look masked and so may equal one of them.
    pub store: Store,
    /// The referring pages that stay whole, although they look as if they held a secret.
    pub public_pages: PublicPaths,
    /// Whether masking changes any referring page.
    pub changes_pages: bool,
    /// Whether any URL or referring page has lost anything.
    pub has_lost_text: bool,
}

/// Shows each URL that stays as it is to one of the accumulators that `new` makes, and masks the others.
pub(super) fn walk<A: Accumulator>(traffic: &Traffic, new: impl Fn() -> A + Sync) -> Result<(A, MaskedUrls)> {
    let never = CancelToken::default();
    let store = traffic.store.sibling();
    let pairs = store.sibling();
    let new_masker = || Masker {
        traffic,
        unchanged: new(),
        writer: Writer::new(&store),
        loads: LoadWriter::new(&pairs),
        maskable_pages: HashSet::default(),
        has_masked_a_url: false,
        has_a_login: false,
    };
    let Masker { unchanged, maskable_pages, has_masked_a_url, has_a_login, .. } =
        traffic.walk(Coverage::All, &never, new_masker)?;
    loads::fold(pairs, &store, &never)?;

    let mut public_pages = PublicPaths::default();
    if !maskable_pages.is_empty() {
        public_pages = traffic.public_paths(&never, |url| maskable_pages.contains(url.path))?;
    }
    let masks_a_page = maskable_pages.iter().any(|path| public_pages.referrer(path).if_public().is_none());
    let changes_pages = masks_a_page || has_a_login;
    Ok((unchanged, MaskedUrls { store, public_pages, changes_pages, has_lost_text: has_masked_a_url || masks_a_page }))
}

/// Returns the referring pages as a snapshot may have them, each with its loads. Pages that become one add up.
pub(super) fn masked_pages<'p>(pages: &[Page<'p>], public: &PublicPaths) -> Vec<(Cow<'p, [u8]>, u64)> {
    let mut all: Vec<(Cow<[u8]>, u64)> = Vec::with_capacity(pages.len());
    for page in pages {
        let (authority, path) = page.authority_and_path();
        // A referrer can hold a user's name and password before its host.
        let host = authority.rsplit(|&byte| byte == b'@').next().unwrap_or_default();
        let shown = public.referrer(path).shown();
        let is_whole = host == authority && *shown == *path;
        let text: Cow<[u8]> = if is_whole { page.host_and_path.into() } else { [host, &shown].concat().into() };
        match all.iter_mut().find(|(known, _)| *known == text) {
            Some((_, loads)) => *loads = loads.saturating_add(page.loads),
            None => all.push((text, page.loads)),
        }
    }
    all
}

struct Masker<'a, A> {
    traffic: &'a Traffic,
    unchanged: A,
    writer: Writer<'a>,
    loads: LoadWriter<'a>,
    /// The paths of the referring pages that are masked unless they turn out to be public.
    maskable_pages: HashSet<Box<[u8]>>,
    has_masked_a_url: bool,
    /// Whether any referring page has a user's name before its host.
    has_a_login: bool,
}

impl<A: Accumulator> Accumulator for Masker<'_, A> {
    #[inline]
    fn observe(&mut self, url: &UrlTraffic) {
        for (authority, path) in url.pages.iter().map(Page::authority_and_path) {
            self.has_a_login |= authority.contains(&b'@');
            if *url::mask(path) != *path && !self.maskable_pages.contains(path) {
                self.maskable_pages.insert(path.into());
            }
        }
        let path = self.traffic.logged_path(url).shown();
        if memchr::memchr(MASK, &path).is_none() {
            return self.unchanged.observe(url);
        }
        self.has_masked_a_url |= *path != *url.path;
        self.writer.add(url.host, &path, url.cells, &[]);
        for &page in url.pages {
            self.loads.add_page(url.host, &path, page, &mut self.writer);
        }
    }

    fn end_batch(&mut self) -> Result<()> {
        self.writer.flush()?;
        self.loads.writer.flush()?;
        self.unchanged.end_batch()
    }

    fn merge(&mut self, other: Self) {
        self.unchanged.merge(other.unchanged);
        self.maskable_pages.extend(other.maskable_pages);
        self.has_masked_a_url |= other.has_masked_a_url;
        self.has_a_login |= other.has_a_login;
    }
}
