//! Tells a secret from an ordinary name, by its looks alone.
//!
//! Every function but [`holds_a_secret`] takes one part of an encoded path, with no `/` in it. docs/privacy.md gives the
//! error rates.

use std::ops::Range;

use super::names::FamilyKind;
use super::{MASK, names, parameter_name, parameter_value, stem_and_query};

/// Text of fewer bytes than this is never taken for a random token.
const SHORTEST_TOKEN: usize = 12;
/// A number is a secret from this many digits on. Dates, phone numbers, ISBNs and bar codes have fewer.
const SHORTEST_SECRET_NUMBER: usize = 16;
/// A stretch of text whose [`randomness`] reaches this is a token. `iphone15promax256gb` has 13.
const TOKEN_SCORE: u32 = 14;
/// Few names have a word of this many characters in one letter case, so half of the score is enough for such a word.
const LONG_WORD: usize = 20;
/// The shortest code that a site sends to one person, as in `/verify/483920`.
const SHORTEST_CODE: usize = 6;

/// For each letter from `a` to `z`, the letters that rarely follow it. Each pair is under one in 2,000 of the pairs in
/// word lists of English, German, French, Spanish, Italian, Dutch, Swedish and Polish, and is not usual in pinyin.
#[rustfmt::skip]
const RARELY_NEXT: [&[u8]; 26] = [
    b"eo", b"cdfhjkmnpqvwxz", b"bdfgmnpqvwx", b"bcfhjmqtvx", b"q", b"bchjkmnpqvwxyz", b"bcfjkmpqvwxyz",
    b"bcdfghjkpqvxz", b"hy", b"bghjpqtvwxyz", b"bcdfgjmpqxz", b"hqwxz", b"cfghjkqvwxz", b"jmqx", b"",
    b"bcdgjkmqvwxz", b"abcdefghjklmnopqrstvwxyz", b"jqx", b"x", b"dfqx", b"qy", b"bcdfhjkmpqtuwxyz",
    b"bdfgjlmpqrtvwxz", b"bcdfghjklmnopqrstuvwyz", b"fhqvxy", b"fjqrsvx",
];

/// The words by which a folder says that a one-time code follows it.
const BEFORE_A_CODE: [&[u8]; 14] = [
    b"activate",
    b"activation",
    b"auth",
    b"confirm",
    b"confirmation",
    b"invitation",
    b"invite",
    b"login",
    b"magic",
    b"otp",
    b"reset",
    b"unsubscribe",
    b"verification",
    b"verify",
];

/// The names of parameters that hold a credential or say who a visitor is, as letters alone.
const PERSONAL_NAMES: &str = "auth code hash key login name otp pass pin pw pwd sig tel user";
/// The endings of more such names, as in `access_token` and `billingPhone`.
const PERSONAL_ENDINGS: &str =
    "address apikey firstname lastname mail passwd password phone secret signature token username";

/// Returns whether a path and query show a sign of a secret, or of one that has been masked. A query such as
/// `?colour=red` shows none.
pub(crate) fn holds_a_secret(path: &[u8]) -> bool {
    let (stem, query) = stem_and_query(path);
    let mut folders: [&[u8]; 2] = [b""; 2];
    let mut is_secret = |part| {
        let is_secret = is_secret_part(&folders, part);
        folders = [folders[1], part];
        is_secret
    };
    path.contains(&MASK)
        || stem.split(|byte| b"/;&".contains(byte)).any(&mut is_secret)
        || query
            .is_some_and(|query| query.split(|byte| b"/;&?".contains(byte)).any(|part| is_secret_part(&folders, part)))
}

/// Returns whether a segment or a parameter is a secret, by its looks, by its name or by the `folders` above it.
fn is_secret_part(folders: &[&[u8]], part: &[u8]) -> bool {
    let name = parameter_name(part);
    let value = parameter_value(part);
    let is_secret = |text| has_email_address(text) || has_token(text) || is_announced_code(folders, text);
    is_secret(name) || is_secret(value) || (!value.is_empty() && is_personal_name(name))
}

fn is_personal_name(name: &[u8]) -> bool {
    let letters = name.iter().filter(|byte| byte.is_ascii_alphabetic());
    let letters: Vec<u8> = letters.map(u8::to_ascii_lowercase).collect();
    names::of_parameter(name) == Some(FamilyKind::Session)
        || PERSONAL_NAMES.split(' ').any(|known| letters == known.as_bytes())
        || PERSONAL_ENDINGS.split(' ').any(|ending| letters.ends_with(ending.as_bytes()))
}

/// Returns whether the text holds an e-mail address. `logo@2x.png`, `@handle` and `chart@4.2.0` do not.
pub(super) fn has_email_address(text: &[u8]) -> bool {
    let after_sign = |at: usize| [&b"@"[..], b"%40", b"%2540"].iter().find_map(|sign| text[at..].strip_prefix(*sign));
    let is_domain = |rest: &[u8]| {
        let is_pixel_density = matches!(rest, [b'1'..=b'9', b'x', b'.' | b'-', ..]);
        let starts_ending = |at: usize| {
            let label = rest[at..].strip_prefix(b".").or_else(|| rest[at..].strip_prefix(b"%2E"));
            // An ending such as `.рф` is encoded.
            matches!(label, Some([b'%', b'C'..=b'E', ..]))
                || matches!(label, Some([first, second, ..]) if first.is_ascii_alphabetic() && second.is_ascii_alphabetic())
        };
        // No domain is longer, and the bound keeps a text of many signs from taking quadratic time.
        !is_pixel_density && (1..rest.len().min(255)).any(starts_ending)
    };
    memchr::memchr2_iter(b'@', b'%', text).filter(|&at| at > 0).filter_map(after_sign).any(is_domain)
}

/// Returns whether the text holds a long run of letters and digits that a machine chose.
pub(crate) fn has_token(text: &[u8]) -> bool {
    if text.len() < SHORTEST_TOKEN {
        return false;
    }
    let is_long_and_odd =
        |word: &[u8]| word.len() >= LONG_WORD && has_one_case(word) && 2 * randomness([word]) >= TOKEN_SCORE;
    let words = || words(text).map(|word| &text[word]);
    words().any(|word| has_hexadecimal_run(word) || is_long_and_odd(word))
        || find_uuid(text).is_some()
        || randomness(words()) >= TOKEN_SCORE
}

/// Returns the place of the first token whose ends are plain to see: a UUID, or one word in one letter case.
pub(super) fn find_distinct_token(text: &[u8]) -> Option<Range<usize>> {
    let is_token = |word: &Range<usize>| has_one_case(&text[word.clone()]) && has_token(&text[word.clone()]);
    find_uuid(text).or_else(|| words(text).find(is_token))
}

/// Returns whether `text` is a short code, such as `483920` or `ZQ3-4F7K`, that one of the `folders` above announces.
pub(super) fn is_announced_code(folders: &[&[u8]], text: &[u8]) -> bool {
    let is_code = text.len() >= SHORTEST_CODE
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        && (text.iter().any(u8::is_ascii_digit) || text[1..].iter().any(u8::is_ascii_uppercase))
        && !words(text).all(|word| is_plain_word(&text[word]));
    let announces = |word: &[u8]| {
        BEFORE_A_CODE.iter().any(|known| known.eq_ignore_ascii_case(word))
            || names::of_parameter(word) == Some(FamilyKind::Session)
    };
    is_code && folders.iter().any(|folder| announces(folder) || words(folder).any(|word| announces(&folder[word])))
}

/// Returns whether a word is so plainly one of a language, or a small number, that it can stay beside a token.
pub(super) fn is_plain_word(word: &[u8]) -> bool {
    let is_small_number = word.len() <= 4 && word.iter().all(u8::is_ascii_digit);
    let has_rare_pairs = || word.windows(2).filter(|pair| is_rare_pair(pair[0], pair[1])).count() > 1;
    let is_of_letters = word[0].is_ascii_alphabetic() && word[1..].iter().all(u8::is_ascii_lowercase);
    is_small_number || (is_of_letters && word.len() < LONG_WORD && !has_rare_pairs())
}

fn has_one_case(word: &[u8]) -> bool {
    !word.iter().any(u8::is_ascii_uppercase) || !word.iter().any(u8::is_ascii_lowercase)
}

/// Returns the place of each run of letters and digits. An escape such as `%2B` parts two runs, and is in neither.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while !text.get(at)?.is_ascii_alphanumeric() {
            let is_escape =
                matches!(text[at..], [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
            at += if is_escape { 3 } else { 1 };
        }
        let start = at;
        at += text[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        Some(start..at)
    })
}

fn has_hexadecimal_run(word: &[u8]) -> bool {
    let is_long = |run: &[u8]| {
        run.len() >= SHORTEST_SECRET_NUMBER
            || (run.len() >= SHORTEST_TOKEN && run[1..run.len() - 1].iter().any(u8::is_ascii_alphabetic))
    };
    word.len() >= SHORTEST_TOKEN && word.split(|byte| !byte.is_ascii_hexdigit()).any(is_long)
}

fn find_uuid(text: &[u8]) -> Option<Range<usize>> {
    let fits = |(at, byte): (usize, &u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { *byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.windows(36).position(|window| window.iter().enumerate().all(fits)).map(|start| start..start + 36)
}

/// Scores the oddest stretch of some words. A character gains points where it would be unusual in a name, and loses
/// them where it would be usual, so that the score of a name stays low however long the name is.
fn randomness<'w>(words: impl IntoIterator<Item = &'w [u8]>) -> u32 {
    const GAP: u32 = 3;
    let mut score: u32 = 0;
    let mut highest = 0;
    for word in words {
        score = score.saturating_sub(GAP);
        for at in 1..word.len() {
            score = score.saturating_add_signed(points(at.checked_sub(2).map(|at| word[at]), word[at - 1], word[at]));
            highest = highest.max(score);
        }
    }
    highest
}

/// Returns the points for the character `next`, given the two before it.
#[inline]
fn points(earlier: Option<u8>, last: u8, next: u8) -> i32 {
    let is_consonant = |letter: u8| !b"aeiouyh".contains(&letter.to_ascii_lowercase());
    if last.is_ascii_digit() || next.is_ascii_digit() {
        if last.is_ascii_digit() == next.is_ascii_digit() { 0 } else { 3 }
    } else if last.is_ascii_lowercase() && next.is_ascii_uppercase() {
        3
    } else if is_rare_pair(last, next) {
        4
    } else if earlier.is_some_and(|earlier| earlier.is_ascii_uppercase())
        && last.is_ascii_uppercase()
        && next.is_ascii_lowercase()
    {
        3
    } else if earlier.is_some_and(is_consonant) && is_consonant(last) && is_consonant(next) {
        1
    } else {
        -1
    }
}

/// Returns whether `second` rarely follows `first`. Both must be letters.
#[inline]
fn is_rare_pair(first: u8, second: u8) -> bool {
    /// [`RARELY_NEXT`] as bit sets.
    const BITS: [u32; 26] = {
        let mut bits = [0; 26];
        let mut letter = 0;
        while letter < 26 {
            let mut rest = RARELY_NEXT[letter];
            while let [next, others @ ..] = rest {
                bits[letter] |= 1 << (*next - b'a');
                rest = others;
            }
            letter += 1;
        }
        bits
    };
    BITS[usize::from(first.to_ascii_lowercase() - b'a')] >> (second.to_ascii_lowercase() - b'a') & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    /// docs/privacy.md states these limits.
    #[test]
    fn few_random_tokens_are_missed() {
        let lower = "abcdefghijklmnopqrstuvwxyz";
        let upper = lower.to_uppercase();
        let mut random = fastrand::Rng::with_seed(1);
        // Each alphabet has the most misses in 1,000 for tokens of 16, 20 and 32 characters.
        for (alphabet, limits) in [
            ("0123456789abcdef".into(), [0, 0, 0]),
            (format!("{lower}{upper}0123456789"), [10, 1, 0]),
            (format!("{lower}{upper}0123456789-_"), [40, 10, 1]),
            (format!("{lower}0123456789"), [50, 2, 0]),
            (lower.to_string(), [300, 50, 5]),
        ] {
            for (length, limit) in [16, 20, 32].into_iter().zip(limits) {
                let token = |_| (0..length).map(|_| random.choice(alphabet.bytes()).unwrap()).collect::<Vec<_>>();
                let missed = (0..10_000).map(token).filter(|token| !has_token(token)).count();
                assert!(missed <= 10 * limit, "{missed} of 10,000 with {length} of {alphabet}");
            }
        }
    }

    #[test]
    fn names_are_no_tokens() {
        for name in [
            "oak-table-2",
            "iphone15promax256gb",
            "samsung-galaxy-s21-5g-sm-g991b",
            "IMG_20240101_123456",
            "Donaudampfschifffahrtsgesellschaft",
            "ProductDetailsController",
            "BacklinksExtendedBot",
            "9783161484100",
            "szczebrzeszyn-wsp%C3%B3%C5%82praca",
            "%E0%B8%82%E0%B9%88%E0%B8%B2%E0%B8%A7%E0%B8%AA%E0%B8%B2%E0%B8%A3",
        ] {
            assert!(!has_token(name.as_bytes()), "{name}");
        }
    }
}
