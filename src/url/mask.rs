//! Takes what may be personal out of a query.

use std::borrow::Cow;

use super::{parameter_name, parameter_value, parameters, stem_and_query};

/// No site's parameter has a longer name.
const NAME_LIMIT: usize = 64;

/// The path with `*` for each value in its query. A part that has no plain name is masked whole.
pub(crate) fn mask_query(path: &[u8]) -> Vec<u8> {
    let (stem, Some(query)) = stem_and_query(path) else { return path.to_vec() };
    let mask = |parameter: &[u8]| {
        if parameter.is_empty() {
            Vec::new()
        } else if !is_plain_name(parameter) {
            b"*".to_vec()
        } else if parameter_value(parameter).is_empty() {
            parameter.to_vec()
        } else {
            [parameter_name(parameter), b"=*"].concat()
        }
    };
    [stem, b"?", &parameters(query).map(mask).collect::<Vec<_>>().join(&b'&')].concat()
}

/// A path as a report or a snapshot may have it. A private one is one that only people requested.
#[inline]
pub(crate) fn masked_if(is_private: bool, path: &[u8]) -> Cow<'_, [u8]> {
    if is_private { mask_query(path).into() } else { path.into() }
}

/// Whether a part of a query starts with a name and `=`, and is not a token or an address that happens to hold a `=`.
pub(crate) fn is_plain_name(parameter: &[u8]) -> bool {
    let name = parameter_name(parameter);
    let value = parameter_value(parameter);
    let has_address = name.contains(&b'@') || name.contains(&b'/') || name.windows(3).any(|three| three == b"%40");
    // Base64 ends in one or two `=`, which make its length a multiple of four.
    let is_base64 = value == b"="
        || (value.is_empty() && parameter.len().is_multiple_of(4) && name.iter().any(u8::is_ascii_uppercase));
    name.len() < parameter.len() && name.len() <= NAME_LIMIT && !has_address && !is_base64
}

/// What a path has lost to [`mask_query`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Masked {
    pub value: bool,
    pub whole_part: bool,
}

pub(crate) fn masked_parts(path: &[u8]) -> Masked {
    let (_, Some(query)) = stem_and_query(path) else { return Masked::default() };
    Masked {
        value: parameters(query).any(|parameter| parameter_value(parameter) == b"*"),
        whole_part: parameters(query).any(|parameter| parameter == b"*"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masking_keeps_the_names_in_a_query() {
        assert_eq!(mask_query(b"/reset?mail=a@b.example&empty=&s3cret"), b"/reset?mail=*&empty=&*");
    }

    #[test]
    fn what_only_looks_like_a_name_is_masked_whole() {
        for query in ["YWxpY2U=", "YWxpY2VzIQ==", "a@b.example=1", "a%40b.example=", "/account/a7f3=1"] {
            assert_eq!(mask_query(format!("/reset?{query}").as_bytes()), b"/reset?*", "{query}");
        }
    }
}
