//! What log shippers put around a line.

use super::escape::Escape;
use super::words::Words;

/// A line is looked at for this many prefixes, one inside the other.
const PREFIX_LIMIT: usize = 3;

/// The wrappers of a file's lines, outermost first.
#[derive(Clone, Debug, Default)]
pub(super) struct Wrapping {
    /// Whether each line is the `log` of Docker's JSON.
    in_docker: bool,
    prefixes: Vec<Prefix>,
}

impl Wrapping {
    /// The ways in which lines may be wrapped, from every wrapper that they show down to none.
    ///
    /// A wrapped line may still parse as a log, with the wrapper taken for client and host, so the order matters.
    pub(super) fn candidates(lines: &[&[u8]]) -> Vec<Self> {
        let mut wrapping = Self::default();
        let mut all = vec![wrapping.clone()];
        if lines.iter().any(|line| docker(without_debris(line)).is_some()) {
            wrapping.in_docker = true;
            all.push(wrapping.clone());
        }
        while wrapping.prefixes.len() < PREFIX_LIMIT {
            let shown = |prefix: &Prefix| {
                lines.iter().filter(|line| prefix.strip(wrapping.unwrap(line, &mut Vec::new())).is_some()).count()
            };
            let Some(prefix) = Prefix::ALL.into_iter().find(|prefix| shown(prefix) * 2 >= lines.len()) else { break };
            wrapping.prefixes.push(prefix);
            all.push(wrapping.clone());
        }
        all.reverse();
        all
    }

    pub(super) fn is_none(&self) -> bool {
        !self.in_docker && self.prefixes.is_empty()
    }

    /// What a report calls a format in these wrappers.
    pub(super) fn name(&self, format: &str) -> String {
        let wrappers = self.prefixes.iter().rev().map(|prefix| prefix.name()).chain(self.in_docker.then_some("Docker"));
        wrappers.fold(format.into(), |name, wrapper| format!("{name} in {wrapper}"))
    }

    /// The line inside. A wrapper that this line lacks is passed over.
    #[inline]
    pub(super) fn unwrap<'a>(&self, line: &'a [u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let mut line = without_debris(line);
        if self.in_docker {
            line = docker(line).map_or(line, |inner| Escape::Backslash.undo(inner, buffer).trim_ascii());
        }
        self.prefixes.iter().fold(line, |line, prefix| prefix.strip(line).unwrap_or(line))
    }
}

/// A line without what joining or rotating files leaves in front of it.
#[inline]
fn without_debris(mut line: &[u8]) -> &[u8] {
    while let [0 | 0x1a, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] = line {
        line = rest;
    }
    line
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Prefix {
    Syslog,
    Kubernetes,
    Compose,
    /// The bare time of `docker logs -t` and `kubectl logs --timestamps`.
    Timestamp,
}

impl Prefix {
    const ALL: [Self; 4] = [Self::Kubernetes, Self::Syslog, Self::Compose, Self::Timestamp];

    fn name(self) -> &'static str {
        match self {
            Self::Syslog => "syslog",
            Self::Kubernetes => "Kubernetes",
            Self::Compose => "Docker Compose",
            Self::Timestamp => "timestamps",
        }
    }

    /// The line behind the prefix, if it has one.
    fn strip(self, line: &[u8]) -> Option<&[u8]> {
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
fn docker(line: &[u8]) -> Option<&[u8]> {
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
