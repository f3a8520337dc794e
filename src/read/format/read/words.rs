//! Reads the fields of a batch that are text: undoes their escapes, and puts the URL together and encodes it.

use super::batch::{Batch, ChunkText, RowId, RowSet, Span, span_of};
use crate::base::simd::{Level, Simd, Stops, dispatch, first_in_blocks};
use crate::read::format::field::{Field, is_blank, is_blank_or_null};
use crate::read::format::target::{appended_text, is_url, push_decoded, split_request};
use crate::read::format::{Dialect, Escape, Format, Skip, Syntax, trim};
use crate::url;

/// The fields in which `-` is nothing, beside the referrer.
const OPTIONAL: [Field; 5] = [Field::Query, Field::Host, Field::Agent, Field::Forwarded, Field::Method];
const ESCAPED: [Field; 8] =
    [Field::Url, Field::Request, Field::Path, Field::Query, Field::Agent, Field::Referrer, Field::Time, Field::Date];

pub(super) struct TextFields<'a, 't> {
    pub text: &'a mut ChunkText<'t>,
    pub batch: &'a mut Batch,
    pub buffer: &'a mut Vec<u8>,
    pub dialect: Dialect,
}

impl TextFields<'_, '_> {
    /// Leaves the encoded path of each live row in [`Field::Url`], and returns the rows that are not a GET.
    pub(super) fn assemble(&mut self, level: Level, format: &Format) -> RowSet {
        if matches!(format.syntax, Syntax::Table(_) | Syntax::List) || self.dialect.pads_values {
            self.trim_cells();
        }
        self.skip_internal();
        dispatch!(level, simd => {
            if self.dialect.escape == Escape::Hash || self.batch.has_backslash {
                self.undo(simd, self.dialect.escape, &ESCAPED);
            }
            if self.dialect.percent_layer {
                self.undo(simd, Escape::Percent, &[Field::Url, Field::Path, Field::Query, Field::Referrer]);
            }
            self.clear_dashes(simd);
            self.batch.with(Field::ReferrerHost).iter().for_each(|row| self.join_referrer(row));
            let others = self.choose_targets(simd, format).or(self.other_methods());
            self.join_queries();
            self.encode_paths(simd);
            others
        })
    }

    fn trim_cells(&mut self) {
        for (values, given) in self.batch.values.0.iter_mut().zip(self.batch.given.0) {
            for row in given.and(self.batch.live).iter() {
                let cell = &self.text[values[row]];
                if !matches!(cell, [] | [b'#'..=b'~', .., b'!'..=b'~']) {
                    values[row] = span_of(self.text.bytes(), trim(cell));
                }
            }
        }
    }

    fn skip_internal(&mut self) {
        for field in [Field::Source, Field::IsFromClient, Field::Category] {
            for row in self.batch.with(field).iter() {
                let value = &self.text[self.batch.values[field][row]];
                let skip = match field {
                    _ if is_blank(value) => continue,
                    Field::Source if !value.eq_ignore_ascii_case(b"eyeball") => Skip::Internal,
                    Field::IsFromClient if value.eq_ignore_ascii_case(b"false") || value == b"0" => Skip::Internal,
                    Field::Category if value.ends_with(b"FirewallLog") || value.ends_with(b"ProbeLog") => {
                        Skip::Internal
                    }
                    // Caddy's error log repeats the requests of its access log.
                    Field::Category if value.starts_with(b"http.") && !value.starts_with(b"http.log.access") => {
                        Skip::NoRequest
                    }
                    _ => continue,
                };
                self.batch.skip(row, skip);
            }
        }
    }

    #[inline(always)]
    fn undo<S: Simd>(&mut self, simd: S, escape: Escape, fields: &[Field]) {
        let Some(mark) = escape.mark() else { return };
        for &field in fields {
            let bytes = self.text.bytes();
            let values = &self.batch.values[field];
            let finished = if field == Field::Url { self.batch.encoded } else { RowSet::default() };
            let rows = self.batch.with(field).without(finished);
            let escaped = if field == Field::Agent {
                rows.filter(
                    #[inline(always)]
                    |row| may_hold::<S, 4, 1>(simd, bytes, values[row], Stops::at([mark])),
                )
            } else {
                rows.filter(
                    #[inline(always)]
                    |row| may_hold::<S, 2, 1>(simd, bytes, values[row], Stops::at([mark])),
                )
            };
            for row in escaped.iter() {
                self.batch.values[field][row] = self.undone(simd, escape, self.batch.values[field][row]);
            }
        }
    }

    #[inline(always)]
    fn undone<S: Simd>(&mut self, simd: S, escape: Escape, value: Span) -> Span {
        escape.undo_padded(simd, &self.text.bytes()[value.start as usize..], value.length as usize, self.buffer);
        if self.buffer.len() < value.length as usize { self.text.append(self.buffer) } else { value }
    }

    /// Empties each value that is `-`. The same look finds the referrers that a server logged as `https%3A%2F%2F…`.
    #[inline(always)]
    fn clear_dashes<S: Simd>(&mut self, simd: S) {
        let bytes = self.text.bytes();
        let clear = |value: &mut Span| {
            let start = u64::from_le_bytes(*value.first(bytes));
            // One comparison tests the length and the first byte.
            value.length -= u32::from(u64::from(value.length) << 8 | start & 0xff == 1 << 8 | u64::from(b'-'));
            start
        };
        for field in OPTIONAL {
            let rows = self.batch.with(field);
            if rows.is_empty() {
                continue;
            }
            for row in rows.and(RowSet::of_all(|row| self.batch.values[field][row].length == 1)).iter() {
                clear(&mut self.batch.values[field][row]);
            }
        }
        let mut encoded = RowSet::default();
        for row in self.batch.with(Field::Referrer).iter() {
            let start = clear(&mut self.batch.values[Field::Referrer][row]).to_le_bytes();
            if start[4] == b'%' || start[5] == b'%' {
                std::hint::cold_path();
                encoded.add(row);
            }
        }
        for row in encoded.iter() {
            let value = self.batch.values[Field::Referrer][row];
            if let [_, _, _, _, b'%', b'3', ..] | [_, _, _, _, _, b'%', b'3', ..] = self.text[value] {
                self.batch.values[Field::Referrer][row] = self.undone(simd, Escape::Percent, value);
            }
        }
    }

    /// Puts a referrer together from its parts, unless the row has a whole one. With no host, there was no referrer.
    #[inline(never)]
    fn join_referrer(&mut self, row: RowId) {
        self.batch.given[Field::Referrer].add(row);
        let part = |field| Some(&self.text[self.batch.values[field][row]]).filter(|value| !is_blank_or_null(value));
        let Some(host) = part(Field::ReferrerHost).filter(|_| part(Field::Referrer).is_none()) else { return };
        // Cloudflare writes `unknown` for a scheme that it does not know.
        let scheme = part(Field::ReferrerScheme).filter(|scheme| *scheme != b"unknown").unwrap_or(b"https");
        let path = part(Field::ReferrerPath).unwrap_or(b"/");
        let mut whole = [scheme.strip_suffix(b":").unwrap_or(scheme), b"://", host, path].concat();
        if let Some(query) = part(Field::ReferrerQuery) {
            whole.push(b'?');
            whole.extend(query.strip_prefix(b"?").unwrap_or(query));
        }
        self.batch.values[Field::Referrer][row] = self.text.append(self.dialect.escape.undo(&whole, self.buffer));
    }

    #[inline(always)]
    fn other_methods(&self) -> RowSet {
        let bytes = self.text.bytes();
        self.batch.with(Field::Method).filter(|row| !is_get(&bytes[self.batch.values[Field::Method][row].range()]))
    }

    /// Fills [`Field::Url`] from the request or the path, where it is blank. It returns the requests that are not a GET.
    #[inline(always)]
    fn choose_targets<S: Simd>(&mut self, simd: S, format: &Format) -> RowSet {
        let batch = &mut *self.batch;
        let bytes = self.text.bytes();
        let is_filled = |row| !matches!(bytes[batch.values[Field::Url][row].range()], [] | [b'-' | b'*']);
        let mut open = batch.live.without(batch.encoded);
        open = open.without(open.and(batch.given[Field::Url]).filter(is_filled));
        let mut others = RowSet::default();
        let has_target = Field::TARGETS.iter().fold(RowSet::default(), |rows, &field| rows.or(batch.given[field]));
        batch.given[Field::Url] = batch.given[Field::Url].or(open);
        for row in open.and(batch.given[Field::Request]).iter() {
            let request = batch.values[Field::Request][row];
            batch.values[Field::Url][row] = match &bytes[request.range()] {
                [b'G', b'E', b'T', b' ', b'/', .., b'!'..=0xff, b' ', b'H', b'T', b'T', b'P', b'/', _, b'.', _] => {
                    Span::new(request.start as usize + 4, request.length as usize - 13)
                }
                line => {
                    let Some((method, target)) = split_request(line) else { continue };
                    if !is_get(method) {
                        others.add(row);
                    }
                    span_of(bytes, target)
                }
            };
            open.remove(row);
        }
        let paths = &batch.values[Field::Path];
        let mut plain = open.filter(|row| bytes[paths[row].range()].starts_with(b"/"));
        if self.dialect.decoded_path {
            plain = plain.filter(
                #[inline(always)]
                |row| !may_hold::<S, 2, 3>(simd, bytes, paths[row], Stops::at(*b"?#%")),
            );
        }
        plain.iter().for_each(|row| batch.values[Field::Url][row] = batch.values[Field::Path][row]);
        for row in open.without(plain).iter() {
            self.take_unusual_path(row, has_target.has(row) || !matches!(format.syntax, Syntax::Json(_)));
        }
        others
    }

    #[inline(never)]
    fn take_unusual_path(&mut self, row: RowId, has_target: bool) {
        let value = |field| &self.text[self.batch.values[field][row]];
        // A server asks itself `OPTIONS *` to wake its idle processes.
        if value(Field::Request).starts_with(b"OPTIONS * ") || [Field::Url, Field::Path].map(value).contains(&&b"*"[..])
        {
            return self.batch.skip(row, Skip::Internal);
        }
        let path = value(Field::Path);
        let is_root = self.dialect.bare_path && path.is_empty() && self.batch.given[Field::Path].has(row);
        if is_blank(path) && !is_root {
            let skip = match (has_target, self.dialect.shares_stream) {
                (true, _) => Skip::NoUrl,
                (false, true) => Skip::NoRequest,
                (false, false) => Skip::Malformed("it has no key with a URL"),
            };
            return self.batch.skip(row, skip);
        }
        self.buffer.clear();
        if self.dialect.bare_path && !path.starts_with(b"/") {
            self.buffer.push(b'/');
        }
        let own_query = memchr::memchr(b'?', path).filter(|_| !self.batch.given[Field::Query].has(row));
        let decoded = if self.dialect.decoded_path { own_query.unwrap_or(path.len()) } else { 0 };
        push_decoded(&path[..decoded], self.buffer);
        self.buffer.extend(&path[decoded..]);
        self.batch.values[Field::Url][row] = self.text.append(self.buffer);
    }

    #[inline(always)]
    fn join_queries(&mut self) {
        if self.dialect.appends_to_query {
            for field in [Field::Url, Field::Query] {
                for row in self.batch.with(field).iter() {
                    let value = &mut self.batch.values[field][row];
                    value.length = appended_text(&self.text[*value]).map_or(value.length, |at| at as u32);
                }
            }
        }
        let queried =
            self.batch.with(Field::Query).and(RowSet::of_all(|row| self.batch.values[Field::Query][row].length > 0));
        self.batch.encoded = self.batch.encoded.without(queried);
        for row in queried.iter() {
            let query = self.batch.values[Field::Query][row];
            let target = &mut self.batch.values[Field::Url][row];
            if !url::has_query(&self.text[*target]) && !is_blank_or_null(&self.text[query]) {
                let mark = usize::from(self.text[query][0] == b'?');
                *target = self.text.join(*target, b'?', query.part(mark..query.length as usize));
            }
        }
    }

    #[inline(always)]
    fn encode_paths<S: Simd>(&mut self, simd: S) {
        let bytes = self.text.bytes();
        let batch = &mut *self.batch;
        let open = batch.live.without(batch.encoded);
        let mut odd = RowSet::default();
        for row in open.filter(|row| batch.values[Field::Url][row].first(bytes) != b"/").iter() {
            let target = batch.values[Field::Url][row];
            let whole = &bytes[target.range()];
            if !is_url(whole) {
                batch.skip(row, Skip::of_no_url(whole));
                continue;
            }
            let (authority, rest) = url::split(whole);
            batch.values[Field::Url][row] = target.part(whole.len() - rest.len()..whole.len());
            if !authority.is_empty() {
                batch.set(row, Field::Host, span_of(bytes, authority));
            }
            if !rest.starts_with(b"/") {
                odd.add(row);
            }
        }
        let paths = &batch.values[Field::Url];
        odd = odd.or(open.and(batch.live).filter(
            #[inline(always)]
            |row| may_hold::<S, 2, 2>(simd, bytes, paths[row], url::NOT_ENCODED),
        ));
        odd.iter().for_each(|row| self.encode(row));
    }

    #[inline(never)]
    fn encode(&mut self, row: RowId) {
        let rest = self.batch.values[Field::Url][row];
        if url::is_encoded(&self.text[rest]) {
            return;
        }
        if self.dialect.must_be_utf8 && std::str::from_utf8(&self.text[rest]).is_err() {
            return self.batch.skip(row, Skip::NotUtf8);
        }
        self.buffer.clear();
        url::encode(&self.text[rest], self.buffer);
        self.batch.values[Field::Url][row] = self.text.append(self.buffer);
    }
}

/// Returns false only if a value has none of the stops. A value of over `BLOCKS` blocks of 64 bytes always gives true.
#[inline(always)]
fn may_hold<S: Simd, const BLOCKS: usize, const N: usize>(simd: S, text: &[u8], value: Span, stops: Stops<N>) -> bool {
    first_in_blocks::<S, BLOCKS, N>(simd, &text[value.start as usize..][..64 * BLOCKS], stops) < value.length as usize
}

/// Returns whether the method is GET, or is not logged.
#[inline(always)]
fn is_get(method: &[u8]) -> bool {
    matches!(method, b"GET" | b"" | b"get")
}
