//! The text logs of load balancers, proxies and S3. Each function fills in a line's fields, or finds it out of shape.

use memchr::memchr;

use super::field::{Field, Fields};
use super::number::digits;
use super::words::{Words, is_status};
use crate::crawler::parse_address;
use crate::url;

/// `[type] time balancer client target t t t status status received sent "request" "agent" …`
pub(super) fn alb<'a>(line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
    let mut words = Words::new(line);
    if line.first()?.is_ascii_alphabetic() {
        words.word();
    }
    fields[Field::Time] = words.word().filter(|time| time.ends_with(b"Z"))?;
    words.skip(1)?;
    fields[Field::Client] = words.word()?;
    words.skip(2)?;
    fields[Field::Seconds] = words.word()?;
    words.skip(1)?;
    fields[Field::Status] = words.word().filter(|word| is_status(word))?;
    words.skip(2)?;
    fields[Field::Bytes] = words.word()?;
    fields[Field::Request] = words.quoted()?;
    fields[Field::Agent] = if words.rest.is_empty() { b"" } else { words.quoted()? };
    Some(())
}

/// `owner bucket [time] client requester id operation key "request" status error sent size ms ms "referrer" "agent" …`
pub(super) fn s3<'a>(line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
    let mut words = Words::new(line);
    words.skip(2)?;
    fields[Field::Time] = words.enclosed(b'[', b']')?;
    fields[Field::Client] = words.word()?;
    words.skip(4)?;
    fields[Field::Request] = words.item()?;
    fields[Field::Status] = words.word().filter(|word| is_status(word))?;
    words.skip(1)?;
    fields[Field::Bytes] = words.word()?;
    words.skip(1)?;
    fields[Field::Millis] = words.word()?;
    words.skip(1)?;
    fields[Field::Referrer] = words.item()?;
    fields[Field::Agent] = words.item()?;
    fields[Field::Host] = words.skip(5).and_then(|()| words.word()).unwrap_or_default();
    Some(())
}

/// `[time] "request" status flags … received sent ms ms "forwarded" "agent" "id" "authority" …`
pub(super) fn envoy<'a>(line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
    let mut words = Words::new(line);
    fields[Field::Time] = words.enclosed(b'[', b']')?;
    fields[Field::Request] = words.quoted()?;
    fields[Field::Status] = words.word().filter(|word| is_status(word))?;
    // Istio puts fields of its own after the flags, so look for four numbers before a quote.
    let mut last = [&b""[..]; 4];
    while !(words.rest.starts_with(b"\"") && last[..3].iter().all(|word| digits(word).is_some())) {
        last.rotate_left(1);
        last[3] = words.item()?;
    }
    (fields[Field::Bytes], fields[Field::Millis]) = (last[1], last[2]);
    fields[Field::Forwarded] = words.quoted()?;
    fields[Field::Client] = fields[Field::Forwarded];
    fields[Field::Agent] = words.quoted()?;
    words.skip(1)?;
    fields[Field::Host] = words.quoted()?;
    Some(())
}

/// `client [time] frontend backend timers status sent … {request captures} {response captures} "request"`
pub(super) fn haproxy<'a>(line: &'a [u8], fields: &mut Fields<'a>) -> Option<()> {
    let mut words = Words::new(line);
    fields[Field::Client] = words.word()?;
    fields[Field::Time] = words.enclosed(b'[', b']')?;
    words.skip(2)?;
    let timers = words.word().filter(|timers| timers.iter().filter(|&&byte| byte == b'/').count() == 4)?;
    fields[Field::Millis] = timers.rsplit(|&byte| byte == b'/').next()?;
    fields[Field::Status] = words.word().filter(|word| is_status(word))?;
    fields[Field::Bytes] = words.word()?;
    words.skip(5)?;
    // Captures are not labelled, so each is known by what it looks like.
    for capture in words.enclosed(b'{', b'}').unwrap_or_default().split(|&byte| byte == b'|') {
        let field = match capture {
            _ if capture.starts_with(b"http") && url::without_scheme(capture).is_some() => Field::Referrer,
            _ if url::is_domain(capture) => Field::Host,
            [b'0'..=b'9' | b':', ..] if parse_address(capture).is_some() => Field::Forwarded,
            _ if is_user_agent(capture) => Field::Agent,
            _ => continue,
        };
        if fields[field].is_empty() {
            fields[field] = capture;
        }
    }
    words.rest = &words.rest[memchr(b'"', words.rest)?..];
    fields[Field::Request] = words.quoted()?;
    Some(())
}

/// Whether a captured header has a product and a version or a comment, unlike a media type or a list of languages.
fn is_user_agent(capture: &[u8]) -> bool {
    capture.windows(2).any(|pair| matches!(pair, [b'/', b'0'..=b'9'] | b" ("))
}
