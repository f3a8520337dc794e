//! A path taken apart.

use crate::url;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parts<'u> {
    /// `/de`, or nothing. All languages of a site are studied as one.
    pub language: &'u [u8],
    /// From the language up to the query. It starts with `/`.
    pub stem: &'u [u8],
    pub query: Option<&'u [u8]>,
}

impl<'u> Parts<'u> {
    #[inline]
    pub(crate) fn of(path: &'u [u8]) -> Self {
        let (stem, query) = url::stem_and_query(path);
        let is_language = |end: &usize| stem.get(*end) == Some(&b'/') && url::is_locale(&stem[1..*end]);
        let (language, stem) = stem.split_at([3, 6].into_iter().find(is_language).unwrap_or(0));
        Self { language, stem, query }
    }

    /// What stands between the slashes. A final slash starts no segment.
    pub(crate) fn segments(&self) -> impl DoubleEndedIterator<Item = &'u [u8]> + use<'u> {
        let inner = self.stem.get(1..).unwrap_or_default();
        let inner = inner.strip_suffix(b"/").unwrap_or(inner);
        inner.split(|&byte| byte == b'/').filter(move |_| !inner.is_empty())
    }

    pub(crate) fn last_segment(&self) -> &'u [u8] {
        self.segments().next_back().unwrap_or_default()
    }

    /// The `name=value` parts of the query.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = &'u [u8]> + use<'u> {
        self.query.into_iter().flat_map(url::parameters)
    }
}
