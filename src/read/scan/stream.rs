//! Reads one stream, from its first bytes to its last chunk.

use std::cell::OnceCell;
use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use crossbeam_channel::Sender;

use super::repeats::one_row_a_request;
use super::{Chunk, Sink, Source, SourceId, Stream, Worker};
use crate::base::error::Error;
use crate::base::simd::count_lines;
use crate::read::format::{Format, Hints, ListKind, RecordKind, Skip, Syntax};
use crate::read::input;
use crate::read::input::{Buffer, Chunker, HowFound, Member, UntilError, XmlKind};
use crate::read::recognise::{
    FormatTracker, NO_FORMAT, Unrecognised, other_file, recognise, side_table, why_skipped_in_folders,
};

pub(super) const SITEMAP: &str = "sitemap";

type TextChunker<'a> = Chunker<Box<dyn Read + 'a>>;

impl<S: Sink> Worker<'_, S> {
    /// Reads one member of a file. An error is damage to the file: what came before it has been read.
    pub(super) fn read(&mut self, id: SourceId, member: Member, queue: &Sender<Chunk>) -> io::Result<()> {
        let Member { name, found, bytes } = member;
        let hints = self.shared.scan.hints;
        if found != HowFound::ByName && input::is_system_file(name) {
            self.shared.gathered().skipped.push(Source::skipped(id, name, "it is a system file"));
            return Ok(());
        }
        let damage = OnceCell::new();
        // The stream's size is what reading takes off this limit.
        let mut bytes = bytes.take(u64::MAX);
        let decoded =
            crate::base::text_file::decode(&mut bytes, hints.encoding.filter(|_| found != HowFound::InWorkbook));
        let is_one_of_several =
            matches!(found, HowFound::InArchive | HowFound::InWorkbook) || self.shared.files.len() > 1;
        let read = match open(UntilError(decoded, &damage), &damage, hints, found, is_one_of_several)? {
            Ok((format, text)) => {
                let counts = Mutex::new(Source::new(id, name, &format, found));
                let stream = Arc::new(Stream {
                    id,
                    name: name.into(),
                    format,
                    is_one_of_several,
                    counts,
                    later_formats: Mutex::default(),
                });
                self.shared.gathered().streams.push(Arc::clone(&stream));
                self.cut(&stream, text, &damage, queue)?;
                Ok(stream)
            }
            Err(why) => Err(why),
        };
        match read {
            Ok(stream) => stream.counts().notes.size = u64::MAX - bytes.limit(),
            // Damage explains whatever else is wrong.
            Err(_) if damage.get().is_some() => {}
            Err(Unrecognised::Unknown(..)) if matches!(found, HowFound::InFolder | HowFound::InArchive) => {
                io::copy(&mut bytes, &mut io::sink())?;
                self.shared.gathered().skipped.push(Source::not_read(id, name, NO_FORMAT, u64::MAX - bytes.limit()));
            }
            Err(why) => self.leave_out(id, name, found, why),
        }
        damage.into_inner().map_or(Ok(()), Err)
    }

    /// Skips a stream that holds no traffic, or fails if the user asked for it. What is skipped is never quoted.
    fn leave_out(&mut self, id: SourceId, name: &str, found: HowFound, why: Unrecognised) {
        let is_sitemap_index = matches!(why, Unrecognised::SitemapIndex);
        let side_table = if let Unrecognised::SideTable(says) = why { says } else { None };
        let is_side_table = matches!(why, Unrecognised::SideTable(_));
        let reason = match why {
            Unrecognised::SideTable(_) => "it only describes the table of pages that Search Console exports with it",
            Unrecognised::NoTraffic(why) => why,
            Unrecognised::SitemapIndex => {
                "it is a sitemap index, which lists sitemaps and no pages; give those sitemaps"
            }
            Unrecognised::NoUrls { what, .. } if found != HowFound::ByName => what,
            Unrecognised::Unknown(..) if found != HowFound::ByName => NO_FORMAT,
            Unrecognised::NoUrls { what, advice } => {
                return self.fail(id, Error::input(name, format!("{what}; {advice}")));
            }
            Unrecognised::Mismatch(why, settings) => return self.fail(id, Error::input(name, why).see(settings)),
            Unrecognised::Unknown(why, settings) => return self.fail(id, Error::input(name, why).see(settings)),
        };
        let mut source = Source::skipped(id, name, reason);
        source.notes.found = found;
        source.notes.is_sitemap_index = is_sitemap_index;
        source.notes.is_side_table = is_side_table;
        source.notes.side_table = side_table;
        self.shared.gathered().skipped.push(source);
    }

    fn cut(
        &mut self,
        stream: &Arc<Stream>,
        mut text: TextChunker,
        damage: &OnceCell<io::Error>,
        queue: &Sender<Chunk>,
    ) -> io::Result<()> {
        let shared = self.shared;
        let format = &stream.format;
        let mut lines = 0;
        let mut follower = FormatTracker::new(format, shared.scan.hints);
        let mut chunk = |buffer: Buffer, first_line| {
            let sections = follower.sections(buffer.bytes());
            sections[1..].iter().for_each(|section| stream.note_format(&section.format));
            Chunk { stream: Arc::clone(stream), buffer, first_line, sections }
        };
        while !shared.must_stop() {
            let mut buffer = shared.spare.lock().expect("no holder panics").pop().unwrap_or_default();
            let more = text.next(&mut buffer, shared.scan.chunk_size, |bytes| format.whole_records(bytes));
            if !more.map_err(|cause| io::Error::other(format!("line {}: {cause}", lines + 1)))? {
                shared.spare.lock().expect("no holder panics").push(buffer);
                break;
            }
            let count = count_lines(buffer.bytes());
            if let Err(refused) = queue.try_send(chunk(buffer, lines + 1)) {
                self.parse(refused.into_inner());
            }
            lines += count;
            stream.counts().lines += count;
        }
        if text.head().is_empty() || shared.must_stop() {
            return Ok(());
        }
        let last = [text.head(), b"\n"].concat();
        let last_lines = count_lines(last.strip_suffix(b"\n\n").unwrap_or(text.head())) + 1;
        let mut counts = Source { lines: last_lines, ..Source::default() };
        if damage.get().is_some() {
            counts.skip_line(lines + 1, Skip::Malformed("the file breaks off in this line"));
        } else if format.whole_records(&last) < last.len() {
            let place = format!("{}:{}", stream.name, lines + 1);
            self.fail(stream.id, Error::input(place, "a quote opens in this row and never closes"));
        } else {
            self.parse(chunk(text.head().into(), lines + 1));
        }
        stream.counts().add(counts);
        Ok(())
    }
}

/// Recognises a stream, and puts in front of it whatever turns it into one record a line.
fn open<'a>(
    text: impl Read + 'a,
    damage: &'a OnceCell<io::Error>,
    hints: &Hints,
    found: HowFound,
    is_one_of_several: bool,
) -> io::Result<Result<(Format, TextChunker<'a>), Unrecognised>> {
    let chunker = |text: Box<dyn Read + 'a>| Chunker::new(Box::new(UntilError(text, damage)) as Box<dyn Read>);
    let mut text: TextChunker = Chunker::new(Box::new(text) as Box<dyn Read>)?;
    let may_be_skipped = is_one_of_several || found != HowFound::ByName;
    let why_skipped = if may_be_skipped { why_skipped_in_folders(text.head()) } else { None };
    if let Some(why) = why_skipped.filter(|_| found != HowFound::ByName) {
        return Ok(Err(Unrecognised::NoTraffic(why)));
    }
    if let Some(why) = other_file(text.head()) {
        return Ok(Err(why));
    }
    if let Some(says) = side_table(text.head()) {
        return Ok(Err(Unrecognised::SideTable(says)));
    }
    match XmlKind::of(text.head()) {
        Some(XmlKind::Index) => return Ok(Err(Unrecognised::SitemapIndex)),
        Some(kind) => {
            let name = if kind == XmlKind::Sitemap { SITEMAP } else { "feed" };
            let mut format = Format::new(name, RecordKind::Urls, Syntax::Sitemap);
            format.export.list = ListKind::Sitemap;
            return Ok(Ok((format, chunker(Box::new(input::sitemap_rows(text.into_reader(), kind)))?)));
        }
        None => {}
    }
    let graphql_depth = input::graphql_depth(text.head());
    if let Some(depth) = graphql_depth {
        text = chunker(Box::new(input::graphql_rows(text.into_reader(), depth)))?;
    } else if let Some(depth) = input::record_depth(text.head()) {
        text = chunker(Box::new(input::one_record_a_line(text.into_reader(), depth)))?;
    }
    Ok(match recognise(text.first_lines()?, hints) {
        // `logs/*` also names what an earlier run wrote there. A list of URLs may be meant, and counts as no requests.
        Ok(Format { content: RecordKind::Requests, .. }) | Err(_) if let Some(why) = why_skipped => {
            Err(Unrecognised::NoTraffic(why))
        }
        Ok(format) if format.dialect.repeats_requests => {
            Ok((format.clone(), chunker(Box::new(one_row_a_request(text, format)))?))
        }
        Ok(format) if graphql_depth.is_some() => Ok((Format { name: "Cloudflare GraphQL".into(), ..format }, text)),
        recognised => recognised.map(|format| (format, text)),
    })
}
