//! The common and combined formats of Apache and nginx, and the formats that add to them.

use memchr::{memchr, memmem, memrchr};

use super::field::{Field, Fields};
use super::record::Skip;
use super::words::{Words, is_status};
use crate::crawler::parse_address;
use crate::url;

/// What follows the user agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flavour {
    /// Nothing that is known, but perhaps a quoted X-Forwarded-For.
    Plain,
    /// The request's length, then its time in seconds.
    Ingress,
    /// A count, the router, the server, and a time such as `3ms`. Nothing in the line is escaped.
    Traefik,
}

/// Fills in the fields of a line, and says whether they hold escapes.
#[inline]
pub(super) fn parse<'a>(line: &'a [u8], flavour: Flavour, fields: &mut Fields<'a>) -> Result<bool, Skip> {
    let mut words = head(line, fields).ok_or(Skip::Malformed("it has no [time] followed by a quoted request"))?;
    let starts_with_status = |after: &[u8]| matches!(after, [b'0'..=b'9' | b'-', ..]);
    fields[Field::Request] =
        words.quoted_until(starts_with_status).ok_or(Skip::Malformed("it ends inside the request"))?;
    fields[Field::Status] = words.word().filter(|word| is_status(word)).ok_or(Skip::Malformed("it has no status"))?;
    fields[Field::Bytes] = words.word().ok_or(Skip::Malformed("it ends after the status"))?;
    if let Some(after) = words.rest.strip_prefix(b"\"-\" ") {
        (fields[Field::Referrer], words.rest) = (b"-", after);
    } else if words.rest.starts_with(b"\"") {
        let referrer = words.quoted_until(|after| after.starts_with(b"\""));
        fields[Field::Referrer] = referrer.ok_or(Skip::Malformed("it has no quoted referrer and user agent"))?;
    } else {
        // Fields of someone's own before the user agent must not pass for a log that has none.
        return if words.rest.contains(&b'"') {
            Err(Skip::Malformed("its referrer is not quoted"))
        } else {
            Ok(words.escaped)
        };
    }
    let agent =
        words.quoted_until(|after| flavour != Flavour::Traefik || after.first().is_some_and(u8::is_ascii_digit));
    // An empty agent is still an agent field, which the dash records.
    fields[Field::Agent] = Some(agent.ok_or(Skip::Malformed("it ends inside the user agent"))?)
        .filter(|agent| !agent.is_empty())
        .unwrap_or(b"-");
    let escaped = words.escaped && flavour != Flavour::Traefik;
    match flavour {
        Flavour::Plain if words.rest.is_empty() => {}
        Flavour::Plain => fields[Field::Forwarded] = words.quoted().unwrap_or_default(),
        Flavour::Ingress => fields[Field::Seconds] = words.word().and(words.word()).unwrap_or_default(),
        Flavour::Traefik => fields[Field::Millis] = words.rest.rsplit(|&byte| byte == b' ').next().unwrap_or_default(),
    }
    Ok(escaped)
}

/// Reads client, host and time, and returns the line from the request's opening quote on.
#[inline]
fn head<'a>(line: &'a [u8], fields: &mut Fields<'a>) -> Option<Words<'a>> {
    let quote = memchr(b'"', line)?;
    // Apache logs an empty user name as two quotes.
    let close = if line[..quote].ends_with(b"] ") { quote - 2 } else { memmem::find(line, b"] \"")? };
    let open = close.checked_sub(27).filter(|&at| line[at] == b'[').or_else(|| memrchr(b'[', &line[..close]))?;
    fields[Field::Time] = &line[open + 1..close];
    match line[..open].strip_suffix(b" - - ") {
        Some(client) if !client.iter().fold(false, |found, &byte| found | (byte == b' ')) => {
            fields[Field::Client] = client
        }
        _ => client_and_host(line[..open].trim_ascii(), fields)?,
    }
    Some(Words::new(&line[close + 2..]))
}

/// Reads `[host] client ident user`, where the client may be a list and the ident may be the host.
fn client_and_host<'a>(text: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
    let mut words = Words::new(text);
    let (first, from_second) = (words.word()?, words.rest);
    let second = words.word().unwrap_or_default();
    let looks_like_client = || second.ends_with(b",") || parse_address(second).is_some() || url::is_domain(second);
    if !first.ends_with(b",") && words.rest.contains(&b' ') && looks_like_client() {
        (fields[Field::Host], fields[Field::Client]) = (first, from_second);
    } else {
        fields[Field::Client] = text;
        fields[Field::Host] = if !first.ends_with(b",") && url::is_domain(second) { second } else { b"" };
    }
    Some(())
}

/// Whether a browser's header stands in a later field than the agent's, as in a layout of someone's own.
pub(super) fn misplaces_agent(line: &[u8]) -> bool {
    let mut fields = Fields::default();
    let is_browser = |field: &[u8]| field.starts_with(b"Mozilla/");
    parse(line, Flavour::Plain, &mut fields).is_ok()
        && line.split(|&byte| byte == b'"').skip(7).any(is_browser)
        && !is_browser(fields[Field::Agent])
}

/// The flavour of a line, and what a report calls it.
pub(super) fn recognise(line: &[u8]) -> Option<(Flavour, &'static str)> {
    let mut fields = Fields::default();
    parse(line, Flavour::Plain, &mut fields).ok()?;
    let last = line.rsplit(|&byte| byte == b' ').next()?;
    let after_quotes = &line[memrchr(b'"', line)? + 1..];
    Some(match fields[Field::Agent] {
        b"" => (Flavour::Plain, "common"),
        _ if after_quotes.len() == last.len() + 1
            && last.strip_suffix(b"ms").and_then(super::digits).is_some()
            && line[..line.len() - after_quotes.len()].iter().filter(|&&byte| byte == b'"').count() >= 10 =>
        {
            (Flavour::Traefik, "Traefik")
        }
        _ if matches!(after_quotes.split(|&byte| byte == b' ').nth(3), Some([b'[', ..])) => {
            (Flavour::Ingress, "ingress-nginx")
        }
        _ if !fields[Field::Host].is_empty() => (Flavour::Plain, "combined, with hosts"),
        _ => (Flavour::Plain, "combined"),
    })
}
