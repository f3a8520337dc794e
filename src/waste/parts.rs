//! Takes a path apart into its language, its segments and its parameters.

use super::text;
use crate::base::simd::Stops;
use crate::url;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parts<'u> {
    /// The language folder, such as `/de`, or nothing. All languages of a site are studied as one.
    pub language: &'u [u8],
    /// The text between the language and the query. It starts with `/`.
    pub stem: &'u [u8],
    pub query: Option<&'u [u8]>,
}

impl<'u> Parts<'u> {
    #[inline]
    pub(crate) fn of(path: &'u [u8]) -> Self {
        let (stem, query) = url::stem_and_query(path);
        Self::of_split(stem, query)
    }

    /// Takes apart a path that has been split at its first `?`.
    #[inline]
    pub(crate) fn of_split(stem: &'u [u8], query: Option<&'u [u8]>) -> Self {
        let first_folder_end = stem.get(1..).and_then(|rest| Stops::at([b'/']).first_in(rest)).map(|length| length + 1);
        let (language, stem) =
            stem.split_at(first_folder_end.filter(|&end| url::is_locale(&stem[1..end])).unwrap_or(0));
        Self { language, stem, query }
    }

    /// Returns what stands between the slashes. A final slash starts no segment.
    pub(crate) fn segments(&self) -> impl DoubleEndedIterator<Item = &'u [u8]> + use<'u> {
        let inner = self.stem.get(1..).unwrap_or_default();
        let inner = inner.strip_suffix(b"/").unwrap_or(inner);
        inner.split(|&byte| byte == b'/').filter(move |_| !inner.is_empty())
    }

    pub(crate) fn last_segment(&self) -> &'u [u8] {
        self.segments().next_back().unwrap_or_default()
    }

    /// Returns the stem without its extension or its final slash.
    pub(super) fn bare_stem(&self) -> &'u [u8] {
        text::without_extension(self.stem.strip_suffix(b"/").unwrap_or(self.stem))
    }

    /// Returns the `name=value` parts of the query.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = &'u [u8]> + use<'u> {
        self.query.into_iter().flat_map(url::parameters)
    }
}
