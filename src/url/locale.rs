//! Recognises the folder of a language, such as `fr` or `en-GB`.

/// Languages that sites have folders for. Codes that are more often words (`id`, `my`, `hr`, `is`) need a region.
const LANGUAGES: &[&[u8; 2]] = &[
    b"ar", b"bg", b"ca", b"cs", b"da", b"de", b"el", b"en", b"es", b"et", b"fa", b"fi", b"fr", b"he", b"hi", b"hu",
    b"it", b"ja", b"ko", b"lt", b"lv", b"nb", b"nl", b"no", b"pl", b"pt", b"ro", b"ru", b"sk", b"sl", b"sr", b"sv",
    b"th", b"tr", b"uk", b"vi", b"zh",
];
const LANGUAGES_WITH_REGION: &[&[u8; 2]] = &[b"id", b"ms", b"hr", b"is"];

#[inline]
pub(crate) fn is_locale(folder: &[u8]) -> bool {
    let is_listed = |list: &[&[u8; 2]]| list.contains(&&[folder[0], folder[1]].map(|byte| byte.to_ascii_lowercase()));
    match folder {
        [_, _] => is_listed(LANGUAGES),
        [_, _, b'-' | b'_', _, _] => is_listed(LANGUAGES) || is_listed(LANGUAGES_WITH_REGION),
        _ => false,
    }
}
