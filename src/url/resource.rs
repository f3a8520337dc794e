//! Tells from a path's text whether it is a page, code, an image, a video or another file.

use super::{has_query, parameter_name, parameter_value, parameters, stem_and_query};
use crate::base::simd::Stops;

/// The parameters in which a script that resizes images takes their address, as in `/_next/image?url=/a.jpg`.
const IMAGE_PARAMETERS: [&[u8]; 6] = [b"url", b"src", b"file", b"image", b"img", b"href"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resource {
    /// Something that a search result can lead to, documents included.
    Page,
    /// CSS, JavaScript or data, which a crawler needs to render a page.
    Code,
    Image,
    /// A video or a sound recording.
    Video,
    /// A font or a source map.
    Accessory,
}

/// Returns whether a path lies where sites keep the data that their pages load. It has no extension to show that.
#[inline(always)]
pub(crate) fn is_data_endpoint(path: &[u8]) -> bool {
    const STARTS: [&[u8]; 5] = [b"/api/", b"/ajax/", b"/graphql", b"/wp-json/", b"/wp-admin/admin-ajax.php"];
    STARTS.iter().any(|start| path.starts_with(start))
}

#[inline(always)]
pub(crate) fn resource(path: &[u8]) -> Resource {
    if has_query(path) { with_query(path) } else { by_extension(path) }
}

fn with_query(path: &[u8]) -> Resource {
    let (stem, query) = stem_and_query(path);
    resource_of_parts(stem, query)
}

/// Returns the [`resource`] of a path that has been split into its [stem and its query](stem_and_query).
#[inline(always)]
pub(crate) fn resource_of_parts(stem: &[u8], query: Option<&[u8]>) -> Resource {
    match (by_extension(stem), query) {
        (Resource::Page, Some(query)) if names_an_image(query) => Resource::Image,
        (resource, _) => resource,
    }
}

fn names_an_image(query: &[u8]) -> bool {
    let is_image = |parameter| {
        by_extension(parameter_value(parameter)) == Resource::Image
            && IMAGE_PARAMETERS.contains(&parameter_name(parameter))
    };
    // Drupal ends the URL of each resized image with `itok=` and eight letters.
    let is_signed = query.last_chunk::<13>().is_some_and(|end| end.starts_with(b"itok="));
    is_signed || (Stops::at([b'.']).any_in(query) && parameters(query).any(is_image))
}

/// Classifies a name by its extension. All extensions are tried at once on the last eight bytes.
#[inline(always)]
fn by_extension(name: &[u8]) -> Resource {
    const CODE: [Extension; 5] = extensions([".css", ".js", ".mjs", ".json", ".wasm"]);
    const IMAGES: [Extension; 9] =
        extensions([".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".bmp"]);
    const VIDEOS: [Extension; 8] = extensions([".mp4", ".webm", ".mov", ".m4v", ".m3u8", ".mp3", ".m4a", ".ogg"]);
    const ACCESSORIES: [Extension; 6] = extensions([".woff", ".woff2", ".ttf", ".otf", ".eot", ".map"]);
    let end = match name.last_chunk() {
        Some(end) => u64::from_be_bytes(*end),
        None => name.iter().fold(0, |end, &byte| end << 8 | u64::from(byte)),
    };
    // Most pages have no dot near their end, and leaving here saves 1% of a replay's instructions. The sum has its high
    // bit clear in each byte that is a dot.
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    if (((end ^ u64::from_le_bytes([b'.'; 8])) & LOW_BITS) + LOW_BITS) | LOW_BITS == u64::MAX {
        return Resource::Page;
    }
    let is_one_of = |all: &[Extension]| all.iter().fold(false, |found, one| found | (end & one.mask == one.bits));
    if is_one_of(&IMAGES) {
        Resource::Image
    } else if is_one_of(&CODE) {
        Resource::Code
    } else if is_one_of(&VIDEOS) {
        Resource::Video
    } else if is_one_of(&ACCESSORIES) {
        Resource::Accessory
    } else {
        Resource::Page
    }
}

/// Returns the end of a name from its last `.` on, if that is the extension of a usual kind of file, and else nothing.
pub(crate) fn known_extension(name: &[u8]) -> &[u8] {
    const OF_PAGES: [&str; 18] = [
        ".asp", ".aspx", ".csv", ".doc", ".docx", ".gz", ".htm", ".html", ".ics", ".jsp", ".pdf", ".php", ".pptx",
        ".txt", ".xls", ".xlsx", ".xml", ".zip",
    ];
    let extension = &name[memchr::memrchr(b'.', name).unwrap_or(name.len())..];
    let is_of_a_page = || OF_PAGES.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(extension));
    if extension.is_empty() || by_extension(extension) != Resource::Page || is_of_a_page() { extension } else { b"" }
}

/// A text has this extension, in any letter case, if its last eight bytes under `mask` are `bits`.
#[derive(Clone, Copy)]
struct Extension {
    mask: u64,
    bits: u64,
}

const fn extensions<const N: usize>(texts: [&str; N]) -> [Extension; N] {
    let mut all = [Extension { mask: 0, bits: 0 }; N];
    let mut index = 0;
    while index < N {
        let mut text = texts[index].as_bytes();
        while let [byte, rest @ ..] = text {
            // One bit tells a letter's two cases apart.
            let mask = if byte.is_ascii_alphabetic() { !0x20 } else { 0xff };
            all[index].mask = all[index].mask << 8 | mask as u64;
            all[index].bits = all[index].bits << 8 | (*byte & mask) as u64;
            text = rest;
        }
        index += 1;
    }
    all
}

/// Returns whether a path is named as sitemaps are. A page for people that is called "sitemap" does not count.
pub(crate) fn is_sitemap(path: &[u8]) -> bool {
    let (stem, query) = stem_and_query(path);
    names_a_sitemap(stem, query)
}

/// Returns [`is_sitemap`] for a path that has been split into its [stem and its query](stem_and_query).
#[inline(always)]
pub(crate) fn names_a_sitemap(stem: &[u8], query: Option<&[u8]>) -> bool {
    let ends_in = |endings: &[&[u8]]| {
        endings.iter().any(|ending| stem[stem.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending))
    };
    let starts_as =
        |text: &[u8], start: &[u8]| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let name = || &stem[memchr::memrchr(b'/', stem).map_or(0, |slash| slash + 1)..];
    // Without this first test, a replay takes 2% more instructions.
    let has_extension = stem.last_chunk::<5>().is_none_or(|end| end[..3].contains(&b'.'));
    (has_extension
        && ends_in(&[b".xml", b".gz", b".txt"])
        && stem.windows(7).any(|word| word.eq_ignore_ascii_case(b"sitemap")))
        || (has_extension && ends_in(&[b".php", b".ashx"]) && starts_as(name(), b"sitemap"))
        || query.is_some_and(|query| starts_as(query, b"sitemap="))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extension_is_all_that_follows_the_last_dot_in_any_case() {
        let parts = ["/", "a-long-name", ".", ".js", ".Js", "on", "m", "JS", ".PNG", ".woff", "2", "\x12", "\x0e"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let name: String = (0..random.usize(..5)).map(|_| parts[random.usize(..parts.len())]).collect();
            let expected = match name.to_lowercase().rsplit_once('.').map(|(_, extension)| extension) {
                Some("js" | "mjs" | "json") => Resource::Code,
                Some("png") => Resource::Image,
                Some("woff" | "woff2") => Resource::Accessory,
                _ => Resource::Page,
            };
            assert_eq!(by_extension(name.as_bytes()), expected, "{name}");
        }
    }

    #[test]
    fn an_image_is_known_behind_a_script_that_resizes_it() {
        let paths = ["/_next/image?url=%2Fa.JPG&w=640", "/thumb.php?src=a.png", "/search?q=a.png", "/go?url=/a.pdf"];
        let images = paths.map(|path| resource(path.as_bytes()) == Resource::Image);
        assert_eq!(images, [true, true, false, false]);
        assert_eq!(resource(b"/files/styles/wide/7?h=1&itok=aB3_x-9Q"), Resource::Image);
    }

    #[test]
    fn a_page_about_sitemaps_is_no_sitemap() {
        let paths =
            ["/Sitemaps/3.xml.gz", "/post-sitemap.xml?p=2", "/?sitemap=posts", "/sitemap.html", "/sitemap-tips"];
        assert_eq!(paths.map(|path| is_sitemap(path.as_bytes())), [true, true, true, false, false]);
    }
}
