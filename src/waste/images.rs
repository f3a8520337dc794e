//! Tells an image that a script serves, and that no extension gives away.

use super::{Parts, text};
use crate::url::names::FamilyKind;
use crate::url::{self, Resource, names};

/// Returns whether a path is like `/image/7`, `/p/7/200x200` or `/get?name=7.jpg`. A search among images is not.
#[inline]
pub(crate) fn looks_like_an_image(path: &[u8]) -> bool {
    let parts = Parts::of(path);
    let is_in_folder = parts.segments().next().and_then(names::of_folder) == Some(FamilyKind::Image);
    let names_one = |parameter| {
        let value = url::parameter_value(parameter);
        url::resource(value) == Resource::Image
    };
    let is_search = |parameter| names::of_parameter(url::parameter_name(parameter)) == Some(FamilyKind::Search);
    (is_in_folder || is_a_size(parts.last_segment()) || parts.parameters().any(names_one))
        && !parts.parameters().any(is_search)
}

fn is_a_size(segment: &[u8]) -> bool {
    let is_pixels = |side: &[u8]| (2..=4).contains(&side.len()) && text::number(side).is_some();
    segment
        .iter()
        .take(5)
        .position(|&byte| byte == b'x')
        .is_some_and(|at| is_pixels(&segment[..at]) && is_pixels(&segment[at + 1..]))
}
