//! What log shippers put in front of a line. Each function returns the line inside, or `None` if it is not wrapped so.

use super::words::Words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prefix {
    Syslog,
    Kubernetes,
    Compose,
    /// The bare time of `docker logs -t` and `kubectl logs --timestamps`.
    Timestamp,
}

impl Prefix {
    pub(super) const ALL: [Self; 4] = [Self::Kubernetes, Self::Syslog, Self::Compose, Self::Timestamp];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Syslog => "syslog",
            Self::Kubernetes => "Kubernetes",
            Self::Compose => "Docker Compose",
            Self::Timestamp => "timestamps",
        }
    }

    pub(super) fn strip(self, line: &[u8]) -> Option<&[u8]> {
        let mut words = Words::new(line);
        match self {
            Self::Syslog => return syslog(line),
            Self::Kubernetes => {
                words.word().filter(|word| is_timestamp(word))?;
                words.word().filter(|stream| matches!(*stream, b"stdout" | b"stderr"))?;
                words.word().filter(|flag| matches!(*flag, b"F" | b"P"))?;
            }
            Self::Compose => {
                words.word()?;
                words.rest = words.rest.trim_ascii_start().strip_prefix(b"|")?;
            }
            Self::Timestamp => drop(words.word().filter(|word| is_timestamp(word))?),
        }
        Some(words.rest.trim_ascii_start())
    }
}

fn is_timestamp(word: &[u8]) -> bool {
    matches!(word, [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', ..])
}

/// RFC 3164 with a classic or a precise time, or RFC 5424; the priority is optional.
fn syslog(line: &[u8]) -> Option<&[u8]> {
    let mut words = Words::new(line);
    let has_priority = words.enclosed(b'<', b'>').is_some();
    if has_priority && words.rest.starts_with(b"1 ") {
        (0..6).try_for_each(|_| words.word().map(drop))?;
        if words.rest.starts_with(b"[") {
            while words.enclosed(b'[', b']').is_some() && words.rest.get(1).is_some_and(u8::is_ascii_alphabetic) {}
        } else {
            words.word();
        }
        return Some(words.rest);
    }
    match words.rest {
        [b'A'..=b'Z', _, _, b' ', _, _, b' ', _, _, b':', _, _, b':', _, _, b' ', rest @ ..] => words.rest = rest,
        _ => drop(words.word().filter(|word| is_timestamp(word))?),
    }
    // The host is optional, and the tag ends in a colon.
    (0..2).find(|_| words.word().is_some_and(|word| word.ends_with(b":")))?;
    Some(words.rest.trim_ascii_start())
}

/// The still escaped text of `log` in a line of Docker's `json-file` driver.
pub(super) fn docker(line: &[u8]) -> Option<&[u8]> {
    const KEY: &[u8] = b"\"log\":";
    // Docker writes the key first, and shippers that pass the object on may not.
    let object = line.strip_prefix(b"{")?;
    let key = if object.starts_with(KEY) { 0 } else { memchr::memmem::find(object, KEY)? };
    let text = object[key + KEY.len()..].trim_ascii_start().strip_prefix(b"\"")?;
    let mut at = 0;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        match text[at] {
            b'"' => return Some(&text[..at]),
            _ => at += 2,
        }
    }
}
