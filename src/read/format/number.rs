//! Parses numbers as logs and spreadsheets write them.

/// Parses digits and nothing else. Fifteen are allowed, which leaves room to sum them.
#[inline]
pub(crate) fn digits(text: &[u8]) -> Option<u64> {
    if text.is_empty() || text.len() > 15 {
        return None;
    }
    text.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0')))
}

/// Parses a whole number, with or without separators between thousands (`1.234`, `1,234`, `1 234`, `1,23,456`) and
/// decimals that are all zero. A true fraction is no count, so `1.234` has one reading.
#[inline]
pub(crate) fn count(text: &[u8]) -> Option<u64> {
    digits(text).or_else(|| written_count(text))
}

/// Parses the visits of a page as dashboards write them. Nothing is 0, and an estimate such as `0.4`, `1.2K` or `<10` is
/// rounded up.
pub(crate) fn visits(text: &[u8]) -> Option<u64> {
    let (number, scale) = match text {
        b"" | b"-" => return Some(0),
        [number @ .., b'k' | b'K'] => (number, 1e3),
        [number @ .., b'M'] => (number, 1e6),
        [b'<', number @ ..] => (number, 1.0),
        _ if let Some(whole) = count(text) => return Some(whole),
        _ => (text, 1.0),
    };
    let number = std::str::from_utf8(number).ok()?.trim();
    let (whole, decimals) = number.rsplit_once(['.', ',']).unwrap_or((number, "0"));
    let fraction: f64 = format!("0.{decimals}").parse().ok()?;
    // A thousandth is more than the error of the product, and less than any fraction that a dashboard shows.
    let value = (count(whole.as_bytes())? as f64 + fraction) * scale - 0.001;
    (value < 1e15).then_some(value.ceil() as u64)
}

/// Parses how many requests a sampled one stands for. An interval is a round number or an average, so `1.000` is a
/// thousand, and `1.072` is rounded to one.
pub(super) fn interval(text: &[u8]) -> Option<u64> {
    let average = || {
        let value = std::str::from_utf8(text).ok()?.parse::<f64>().ok()?;
        ((1.0..1e15).contains(&value) && value.fract() > 0.0).then(|| value.round() as u64)
    };
    Some(digits(text).or_else(average).or_else(|| written_count(text))?.max(1))
}

/// Parses an HTTP status, with or without the words after it.
#[inline]
pub(super) fn status(text: &[u8]) -> Option<u16> {
    let code = if text.get(3) == Some(&b' ') { &text[..3] } else { text };
    if code.is_empty() {
        return None;
    }
    count(code).filter(|&code| code < 1000).map(|code| code as u16)
}

#[cold]
fn written_count(text: &[u8]) -> Option<u64> {
    let text = std::str::from_utf8(text).ok()?.trim().trim_start_matches(['+', '\'']);
    if text.contains(['e', 'E']) {
        let value = text.replace(',', ".").parse::<f64>().ok()?;
        return (value.fract() == 0.0 && (0.0..1e15).contains(&value)).then_some(value as u64);
    }
    grouped(text).or_else(|| {
        let (whole, decimals) = text.rsplit_once(['.', ','])?;
        grouped(whole).filter(|_| !decimals.is_empty() && decimals.bytes().all(|digit| digit == b'0'))
    })
}

fn grouped(text: &str) -> Option<u64> {
    let Some(separator) = text.chars().find(|letter| !letter.is_ascii_digit()) else { return digits(text.as_bytes()) };
    let groups: Vec<_> = text.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return None };
    let fits = ".,'’ \u{a0}\u{202f}\u{2009}".contains(separator)
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && middle.iter().all(|group| (2..=3).contains(&group.len()))
        && last.len() == 3;
    digits(groups.concat().as_bytes()).filter(|_| fits)
}

/// Returns the value and the count of the digits that eight bytes start with, without a branch.
#[inline(always)]
pub(super) fn leading_digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * 0x30);
    // A byte is a digit if its value is now under 10. A carry out of one that is not can only spoil later bytes.
    let count = ((values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80)).trailing_zeros() / 8;
    let digits = values.checked_shl(64 - 8 * count).unwrap_or(0);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

/// Parses a duration to microseconds. `unit` is in nanoseconds, and a unit after the number wins over it.
#[inline]
pub(super) fn micros(text: &[u8], unit: u64) -> Option<u64> {
    let (number, unit) = match text {
        [number @ .., b'n', b's'] => (number, 1),
        [number @ .., 0xc2, 0xb5, b's'] => (number, 1_000),
        [number @ .., b'm', b's'] => (number, 1_000_000),
        [number @ .., b's'] => (number, 1_000_000_000),
        number => (number, unit),
    };
    let point = number.iter().position(|&byte| byte == b'.').unwrap_or(number.len());
    let decimals = number.get(point + 1..).unwrap_or_default();
    let nanos = match (digits(&number[..point]), digits(decimals)) {
        (Some(whole), None) if decimals.is_empty() => whole.checked_mul(unit)?,
        (Some(whole), Some(fraction)) if decimals.len() <= 9 => {
            let billionths = fraction * 10_u64.pow(9 - decimals.len() as u32);
            whole.checked_mul(unit)?.checked_add(billionths * unit / 1_000_000_000)?
        }
        _ => {
            (std::str::from_utf8(number).ok()?.parse::<f64>().ok().filter(|value| *value >= 0.0)? * unit as f64) as u64
        }
    };
    (nanos < 1_000_000_000_000_000_000).then(|| (nanos + 500) / 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thousand_is_read_however_it_is_written() {
        for text in [
            "1234",
            "1.234",
            "1,234",
            "1\u{202f}234",
            "1'234",
            "1234.0",
            "1.234,00",
            "1,234.000",
            " +1234",
            "1.234E+03",
        ] {
            assert_eq!(count(text.as_bytes()), Some(1234), "{text}");
        }
    }

    #[test]
    fn estimated_visits_are_rounded_up() {
        let texts = ["", "1.234", "0,4", "1,234.5", "1.1K", "<10", "n/a", "3%", "-3"];
        let expected = [Some(0), Some(1234), Some(1), Some(1235), Some(1100), Some(10), None, None, None];
        assert_eq!(texts.map(|text| visits(text.as_bytes())), expected);
    }

    #[test]
    fn a_sample_interval_is_a_round_number_or_an_average() {
        for (text, requests) in [("0", 1), ("10.0", 10), ("1.000", 1000), ("1,000", 1000), ("1.072", 1), ("9.6", 10)] {
            assert_eq!(interval(text.as_bytes()), Some(requests), "{text}");
        }
        assert_eq!(interval(b"0.1"), None);
    }

    #[test]
    fn a_fraction_is_no_count() {
        for text in ["12.5", "0.234", "1,234.5", "1.234000", "-3", "3%", "1.2K", "", "9999999999999999"] {
            assert_eq!(count(text.as_bytes()), None, "{text}");
        }
    }
}
