//! The pipeline: files to chunks to records, on every core.
//!
//! All workers are alike. Each takes the next file, inflates it, and offers its chunks to a short queue; when the queue
//! is full it parses the chunk itself, and when no file is left it drains the queue. So one file keeps a core on
//! inflating and the rest on parsing, many files inflate at once, and nobody waits while there is work.
//!
//! The calling thread is one worker, and the others run on rayon's pool. A worker must not start parallel work of its
//! own: while it waited for that, its thread could take up another worker, which would then wait for the first.

mod repeats;
mod scanned;
mod side_tables;
mod source;
mod stream;

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard};

use crossbeam_channel::{Receiver, Sender};
pub(crate) use scanned::Scanned;
pub(crate) use side_tables::link_side_tables;
pub(crate) use source::SourceId;
pub use source::{Problem, Source};

use super::format::{Field, Format, Hints, Parsed, Record, RecordKind, Syntax};
use super::input;
use super::input::{Buffer, HowFound, InputFile, Inputs, WhyUnread};
use super::recognise::ChunkSection;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::simd::count_lines;

/// A chunk is small enough to stay in a core's cache, and large enough that handing it over costs nothing.
pub(crate) const CHUNK_SIZE: usize = 256 * 1024;

const NOTED_FORMATS: usize = 8;

/// Where one worker's records go.
pub(crate) trait Sink: Send {
    /// Is called before the records of each chunk.
    fn start_chunk(&mut self, _stream: &Stream) {}

    fn record(&mut self, stream: &Stream, line: u64, record: Record);

    /// Takes a row of a snapshot.
    fn stored(&mut self, _stream: &Stream, _line: u64, _row: &[u8]) {}

    /// Returns any failure that was met in the last chunk. It is called after each one.
    fn check(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Stream {
    pub id: SourceId,
    pub name: String,
    pub format: Format,
    /// Whether the input may have other streams.
    pub is_one_of_several: bool,
    counts: Mutex<Source>,
    /// The first few formats that the stream changes to.
    later_formats: Mutex<Vec<Arc<Format>>>,
}

impl Stream {
    pub(crate) fn source(&self) -> Source {
        let mut names: Vec<String> = Vec::new();
        let mut source = self.counts().clone();
        for format in self.formats() {
            source.note_own_weight(format.weight_column.as_deref().filter(|_| format.dialect.counts_own_requests));
            if !names.contains(&format.name) {
                names.push(format.name);
            }
        }
        let late_interval = source.late_value(Field::SampleInterval).map(|late| late.column.clone());
        source.note_own_weight(late_interval.as_deref());
        Source { format: Some(names.join(", then ")), ..source }
    }

    fn counts(&self) -> MutexGuard<'_, Source> {
        self.counts.lock().expect("no holder panics")
    }

    pub(crate) fn formats(&self) -> Vec<Format> {
        let later = self.later_formats.lock().expect("no holder panics");
        [&self.format].into_iter().chain(later.iter().map(Arc::as_ref)).cloned().collect()
    }

    fn note_format(&self, format: &Arc<Format>) {
        let mut later = self.later_formats.lock().expect("no holder panics");
        if later.len() < NOTED_FORMATS && !matches!(format.syntax, Syntax::W3c) {
            later.push(Arc::clone(format));
        }
    }
}

#[derive(Default)]
pub(crate) struct UncheckedScan {
    pub streams: Vec<Arc<Stream>>,
    pub skipped: Vec<Source>,
    /// The files that could not be read to their end, each with its place in the input.
    damage: Vec<(SourceId, Error)>,
    failures: Vec<(SourceId, Error)>,
}

impl UncheckedScan {
    pub(crate) fn settle(self, inputs: &Inputs) -> Result<Scanned> {
        if let Some((_, failure)) = self.failures.into_iter().min_by_key(|(source, _)| *source) {
            return Err(failure);
        }
        let sources = self.streams.iter().map(|stream| stream.source()).chain(self.skipped).collect();
        Scanned::new(inputs, sources, self.damage)
    }
}

pub(crate) struct InputScan<'a> {
    pub hints: &'a Hints,
    /// With one thread, records reach the sink in the order of the input.
    pub threads: usize,
    pub chunk_size: usize,
    pub temp_dir: &'a Path,
    pub progress: Option<&'a (dyn Fn(u64) + Send + Sync)>,
    pub cancel: &'a CancelToken,
}

struct Chunk {
    stream: Arc<Stream>,
    buffer: Buffer,
    first_line: u64,
    sections: Vec<ChunkSection>,
}

struct ScanState<'a> {
    scan: &'a InputScan<'a>,
    files: &'a [InputFile],
    next_file: AtomicUsize,
    has_failed: AtomicBool,
    queue: Receiver<Chunk>,
    spare: Mutex<Vec<Buffer>>,
    gathered: Mutex<UncheckedScan>,
}

struct Worker<'a, S> {
    shared: &'a ScanState<'a>,
    sink: S,
}

impl InputScan<'_> {
    /// Sends every record of the input to one of the sinks that `new_sink` makes, one for each thread.
    pub(crate) fn gather<S: Sink>(
        &self,
        inputs: &Inputs,
        new_sink: impl Fn() -> S + Sync,
    ) -> Result<(Vec<S>, UncheckedScan)> {
        // The queue is deep enough that a parser can stop to sum a shard without taking the inflating core off its work.
        let (sender, queue) = crossbeam_channel::bounded(if self.threads == 1 { 0 } else { 10 + 2 * self.threads });
        let shared = ScanState {
            scan: self,
            files: &inputs.files,
            next_file: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            queue,
            spare: Mutex::default(),
            gathered: Mutex::default(),
        };
        // A busy pool may start a worker late. Until it starts it holds no sender, so the others never wait for it.
        let sender = Arc::new(sender);
        let late_sender = Arc::downgrade(&sender);
        let sinks = Mutex::new(Vec::new());
        let work = |sender: Option<Arc<Sender<Chunk>>>| {
            let mut worker = Worker { shared: &shared, sink: new_sink() };
            if let Some(sender) = sender {
                worker.read_files(&sender);
            }
            shared.queue.iter().for_each(|chunk| worker.parse(chunk));
            sinks.lock().expect("no holder panics").push(worker.sink);
        };
        rayon::in_place_scope(|scope| {
            (1..self.threads).for_each(|_| scope.spawn(|_| work(late_sender.upgrade())));
            work(Some(sender));
        });
        // A cancelled read fails, and must not pass for a damaged file.
        self.cancel.check()?;
        Ok((sinks.into_inner().expect("no holder panics"), shared.gathered.into_inner().expect("no holder panics")))
    }

    fn on_read(&self, bytes: u64) -> io::Result<()> {
        if let Some(progress) = self.progress {
            progress(bytes);
        }
        self.cancel.check().map_err(io::Error::other)
    }
}

impl ScanState<'_> {
    fn gathered(&self) -> MutexGuard<'_, UncheckedScan> {
        self.gathered.lock().expect("no holder panics")
    }

    fn must_stop(&self) -> bool {
        self.has_failed.load(Relaxed) || self.scan.cancel.is_cancelled()
    }
}

impl<S: Sink> Worker<'_, S> {
    fn read_files(&mut self, sender: &Sender<Chunk>) {
        let shared = self.shared;
        while !shared.must_stop() {
            let index = shared.next_file.fetch_add(1, Relaxed);
            let Some(file) = shared.files.get(index) else { break };
            let mut id = SourceId { file: index as u32, member: 0 };
            let read = input::unpack(file, shared.scan.temp_dir, &|bytes| shared.scan.on_read(bytes), &mut |member| {
                id.member += 1;
                self.read(id, member, sender)
            });
            let left_out = match read {
                Ok(()) => file.left_out(),
                Err(cause) => {
                    let left_out = WhyUnread::of(&cause).filter(|_| file.found == HowFound::InFolder && id.member == 0);
                    if left_out.is_none() {
                        shared.gathered().damage.push((id, name_damage(&file.name, cause)));
                    }
                    left_out
                }
            };
            shared.gathered().skipped.extend(left_out.map(|why| Source::left_out(id, file, why)));
        }
    }

    fn fail(&mut self, id: SourceId, failure: Error) {
        self.shared.has_failed.store(true, Relaxed);
        self.shared.gathered().failures.push((id, failure));
    }

    fn parse(&mut self, chunk: Chunk) {
        let Chunk { stream, mut buffer, mut first_line, sections } = chunk;
        let length = buffer.bytes().len();
        self.sink.start_chunk(&stream);
        let mut counts = Source::default();
        counts.notes.has_bad_text =
            stream.format.content == RecordKind::Urls && std::str::from_utf8(buffer.bytes()).is_err();
        for (index, section) in sections.iter().enumerate() {
            let next = sections.get(index + 1);
            let part = section.start..next.map_or(length, |next| next.start);
            let tally = section.format.read(
                buffer.memory(),
                length,
                part.clone(),
                first_line,
                #[inline(always)]
                |line, parsed| match parsed {
                    Parsed::Record(record) => self.sink.record(&stream, line, record),
                    Parsed::Stored(row) => self.sink.stored(&stream, line, row),
                    Parsed::Skipped(why) => counts.skip_line(line, why),
                },
            );
            counts.records += tally.records;
            counts.notes.tally += tally;
            if next.is_some() {
                first_line += count_lines(&buffer.bytes()[part]);
            }
        }
        stream.counts().add(counts);
        if let Err(failure) = self.sink.check() {
            self.fail(stream.id, failure);
        }
        self.shared.spare.lock().expect("no holder panics").push(buffer);
    }
}

/// Names the file in an error from reading it, and keeps the settings that the error points to.
fn name_damage(name: &str, cause: io::Error) -> Error {
    match cause.downcast::<Error>() {
        Ok(cause) => Error::input(name, &cause).see(cause.settings()),
        Err(cause) => Error::io(name, cause),
    }
}
