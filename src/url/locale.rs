//! Tells the folder of a language, such as `fr` or `en-GB`, by its name.

/// Languages that sites have folders for. Codes that are more often words (`id`, `my`, `hr`, `is`) need a region.
const LANGUAGES: &str =
    "ar bg ca cs da de el en es et fa fi fr he hi hu it ja ko lt lv nb nl no pl pt ro ru sk sl sr sv th tr uk vi zh";
const LANGUAGES_WITH_REGION: &str = "id ms hr is";

#[inline]
pub(crate) fn is_locale(folder: &[u8]) -> bool {
    let is_listed = |list: &str| list.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(&folder[..2]));
    match folder {
        [_, _] => is_listed(LANGUAGES),
        [_, _, b'-' | b'_', _, _] => is_listed(LANGUAGES) || is_listed(LANGUAGES_WITH_REGION),
        _ => false,
    }
}
