//! The fast lane for the line that most logs consist of: a plain, combined-format request with nothing escaped.
//!
//! It gives exactly the record that the general parser would, and leaves every other line to that parser.

use super::record::Record;
use super::time::Clock;
use crate::simd::{Block, find};
use crate::url;

/// What the lane keeps from line to line.
#[derive(Default)]
pub(super) struct Lane {
    clock: Clock,
    /// The last timestamp without its minutes and seconds, and the Unix time of that hour.
    hour: ([u8; 15], [u8; 6], Option<i64>),
    path: Vec<u8>,
}

impl Lane {
    /// The record and the length of the first line of `text`, if it is a plain one. It needs to look past the line's
    /// end, so it declines the last line of a chunk.
    #[inline(always)]
    pub(super) fn parse<'a>(&'a mut self, text: &'a [u8]) -> Option<(Record<'a>, usize)> {
        let closing = |block: Block| block.any_of([b'"', b'\\', b'\n']);

        let client_end = find::<1>(text, 0, |block| block.unprintable_or([b'"', b'#'])).filter(|&end| end > 0)?;
        let head: &[u8; 40] = text[client_end..].first_chunk()?;
        if head[..6] != *b" - - [" || head[32..35] != *b"] \"" {
            return None;
        }
        let time = self.seconds(head[6..].first_chunk()?)?;
        let (is_get, start) = match &head[35..] {
            b"GET /" => (true, client_end + 39),
            b"POST " | b"HEAD " if text.get(client_end + 40) == Some(&b'/') => (false, client_end + 40),
            _ => return None,
        };

        let mut end = find::<3>(text, start, |block| block.unprintable_or([b'"', b'\\', b'%', b'#']))?;
        let is_encoded = text[end] != b'%';
        if !is_encoded {
            end = find::<3>(text, end, |block| block.unprintable_or([b'"', b'\\']))?;
        }
        let middle: &[u8; 24] = text[end..].first_chunk()?;
        let version_fits =
            middle[..6] == *b" HTTP/" && middle[6].is_ascii_digit() && middle[7] == b'.' && middle[8].is_ascii_digit();
        if !version_fits || middle[9..11] != *b"\" " || middle[14] != b' ' {
            return None;
        }
        let (status, 3) = leading_number(middle[11..].first_chunk()?) else { return None };
        let (bytes, digits) = leading_number(middle[15..].first_chunk()?);
        let referrer_start = end + 15 + digits.max(usize::from(middle[15] == b'-')) + 2;
        if text.get(referrer_start - 2..referrer_start)? != b" \"" || middle[15] == b' ' {
            return None;
        }

        let referrer_end = find::<4>(text, referrer_start, closing)?;
        if text.get(referrer_end..referrer_end + 3)? != b"\" \"" {
            return None;
        }
        let agent_end = find::<4>(text, referrer_end + 3, closing)?;
        let (forwarded, length) = match *text[agent_end..].first_chunk()? {
            [b'"', b'\n', _] => (&b""[..], agent_end + 2),
            [b'"', b'\r' | b' ', b'\n'] => (&b""[..], agent_end + 3),
            [b'"', b' ', b'"'] => {
                let end = find::<2>(text, agent_end + 3, closing)?;
                (&text[agent_end + 3..end], Some(end + 2).filter(|_| text[end..].starts_with(b"\"\n"))?)
            }
            _ => return None,
        };

        let referrer = &text[referrer_start..referrer_end];
        if matches!(referrer, [] | [_, _, _, _, b'%', ..] | [_, _, _, _, _, b'%', ..]) {
            return None;
        }
        let path = if is_encoded {
            &text[start..end]
        } else {
            self.path.clear();
            url::encode(&text[start..end], &mut self.path);
            &self.path
        };
        let without_dash = |field: &'a [u8]| &field[usize::from(field == b"-")..];
        let record = Record {
            path,
            agent: without_dash(&text[referrer_end + 3..agent_end]),
            client: without_dash(&text[..client_end]),
            forwarded: without_dash(forwarded),
            referrer: without_dash(referrer),
            logs_agent: true,
            logs_referrer: true,
            is_get,
            status: Some(status as u16),
            bytes: Some(bytes),
            time: Some(time),
            weight: 1,
            ..Record::default()
        };
        Some((record, length))
    }

    /// Reads `01/Nov/2026:10:00:00 +0000`.
    #[inline(always)]
    fn seconds(&mut self, stamp: &[u8; 26]) -> Option<i64> {
        let (start, zone) = (stamp.first_chunk()?, stamp.last_chunk()?);
        if *start != self.hour.0 || *zone != self.hour.1 {
            self.learn_hour(start, zone);
        }
        let [m, n, s, t] = [15, 16, 18, 19].map(|at| stamp[at].wrapping_sub(b'0'));
        let fits = (m < 6) & (n < 10) & (s < 6) & (t < 10) & (stamp[17] == b':');
        self.hour
            .2
            .filter(|_| fits)
            .map(|hour| hour + i64::from(m) * 600 + i64::from(n) * 60 + i64::from(s) * 10 + i64::from(t))
    }

    #[cold]
    fn learn_hour(&mut self, start: &[u8; 15], zone: &[u8; 6]) {
        let is_usual = matches!((start, zone), ([_, _, b'/', _, _, _, b'/', _, _, _, _, b':', _, _, b':'], [b' ', b'+' | b'-', rest @ ..]) if rest.iter().all(u8::is_ascii_digit));
        let mut at = |minutes: &[u8]| self.clock.seconds(b"", &[start, minutes, zone].concat());
        self.hour = (*start, *zone, at(b"59:59").and(at(b"00:00")).filter(|_| is_usual));
    }
}

/// The value and the count of the digits that eight bytes start with, without a branch.
#[inline(always)]
fn leading_number(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * 0x30);
    // A byte is a digit if its value is now under 10. A carry out of one that is not can only spoil later bytes.
    let count = ((values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80)).trailing_zeros() / 8;
    let digits = values.checked_shl(64 - 8 * count).unwrap_or(0);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

#[cfg(test)]
mod tests {
    use super::super::combined::{self, Flavour};
    use super::super::escape::Escape;
    use super::super::record::{Assembler, Dialect};
    use super::*;

    const LINES: [&str; 3] = [
        r#"203.0.113.7 - - [01/Nov/2026:23:59:07 -0130] "GET /c/hats?size=9 HTTP/1.1" 200 5120 "https://shop.example/" "Mozilla/5.0 (X11)""#,
        r#"2001:db8::1 - - [28/Feb/2026:00:00:00 +0000] "HEAD /gr%c3%b6sse HTTP/2.0" 304 - "-" "-" "198.51.100.1, 10.0.0.2""#,
        r#"crawl.example - - [01/Nov/2026:10:00:00 +0100] "POST / HTTP/1.0" 404 12345678 "-" "Googlebot/2.1" "#,
    ];

    #[test]
    fn the_lane_gives_what_the_general_parser_gives_or_declines() {
        let (mut random, mut lane, mut taken) = (fastrand::Rng::with_seed(1), Lane::default(), 0);
        for round in 0..60_000 {
            let mut line = LINES[round % 3].as_bytes().to_vec();
            for _ in 0..round / 3 % 3 {
                let at = random.usize(..line.len());
                line.splice(
                    at..at + random.usize(..2),
                    random.choice(b" \"\\%#-[]:/09aZ\t\r\0\xff~~~").copied().filter(|&byte| byte != b'~'),
                );
            }
            let text = [&line[..], &[b'\n'; 80]].concat();
            let Some((fast, length)) = lane.parse(&text) else {
                assert!(round / 3 % 3 > 0, "an undamaged line was declined");
                continue;
            };
            let (mut fields, mut assembler) = Default::default();
            let escaped =
                combined::parse(line.trim_ascii(), Flavour::Plain, &mut fields).expect("the general parser reads it");
            let dialect =
                Dialect { escape: if escaped { Escape::Backslash } else { Escape::None }, ..Dialect::default() };
            assert_eq!(
                (Ok(fast), length),
                (Assembler::assemble(&mut assembler, &fields, dialect), line.len() + 1),
                "{}",
                line.escape_ascii()
            );
            taken += 1;
        }
        assert!(taken > 25_000);
    }
}
