//! Opens compression and archives, recognised by their first bytes, down to the streams inside.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use bzip2::bufread::BzDecoder;
use lzma_rust2::XzReader;

use super::damage::{self, NamedDecoder};
use super::frames::Frames;
use super::gzip::Gzip;
use super::member::{HowFound, Member, OnMember};
use super::{InputFile, Origin, Seekable, invalid, rotation, workbook};
use crate::base::spill;

const DEPTH_LIMIT: usize = 8;
/// An xz stream may ask for this much memory, in KiB. `xz -9` needs 65 MiB.
const XZ_MEMORY_LIMIT: u32 = 256 * 1024;
const READ_SIZE: usize = 128 * 1024;

/// A callback for each count of bytes that is read from an input. If it fails, so does that read.
pub(crate) type OnRead<'a> = &'a dyn Fn(u64) -> io::Result<()>;

/// Calls `visit` for each stream in a file, in order.
/// A zip that cannot be read out of order is copied to `temp_dir`, as its index is at its end.
pub(crate) fn unpack(input: &InputFile, temp_dir: &Path, on_read: OnRead, visit: &mut OnMember) -> io::Result<()> {
    let mut unpacker = Unpacker { input, temp_dir, on_read, visit };
    match &input.origin {
        Origin::File(path, as_found) => {
            let file = File::open(path)?;
            rotation::watch(&file, Some(as_found), || unpacker.seekable(&file))
        }
        Origin::Pipe(pipe) => unpacker.whole(File::open(pipe)?),
        Origin::StandardInput => {
            let mut read = || unpacker.whole(io::stdin().lock());
            match rotation::file_of_standard_input() {
                Some(file) => rotation::watch(&file, None, read),
                None => read(),
            }
        }
        Origin::Bytes(bytes) => unpacker.seekable(Cursor::new(bytes.as_slice())),
        Origin::Stored(open) => unpacker.seekable(open()),
        Origin::Reader(reader) => {
            let reader = reader.lock().expect("no holder panics").take();
            let read_before = || io::Error::other("a reader can be read only once; to read it again, give its bytes");
            unpacker.whole(reader.ok_or_else(read_before)?)
        }
        Origin::LeftOut(_) => Ok(()),
    }
}

struct Unpacker<'a, 'v> {
    input: &'a InputFile,
    temp_dir: &'a Path,
    on_read: OnRead<'a>,
    visit: &'a mut OnMember<'v>,
}

impl Unpacker<'_, '_> {
    fn seekable(&mut self, mut bytes: impl Read + Seek) -> io::Result<()> {
        let is_zip = peek(&mut bytes)?.starts_with(b"PK\x03\x04");
        bytes.rewind()?;
        if is_zip {
            self.zip(&self.input.name, &mut ProgressReader(bytes, self.on_read), self.input.found, 1)
        } else {
            self.whole(bytes)
        }
    }

    fn whole(&mut self, bytes: impl Read) -> io::Result<()> {
        self.stream(&self.input.name, &mut ProgressReader(bytes, self.on_read), self.input.found, 0)
    }

    fn stream(&mut self, name: &str, bytes: &mut dyn Read, found: HowFound, depth: usize) -> io::Result<()> {
        if depth > DEPTH_LIMIT {
            return Err(invalid(format!("it is packed more than {DEPTH_LIMIT} layers deep, which is the limit")));
        }
        let start = peek(bytes)?;
        let mut whole = start.as_slice().chain(bytes);
        let buffered = |bytes| BufReader::with_capacity(READ_SIZE, bytes);
        let mut inflate =
            |kind, decoder: &mut dyn Read| self.stream(name, &mut NamedDecoder(kind, decoder), found, depth + 1);
        match start.as_slice() {
            [0x1f, 0x8b, ..] => inflate("gzip", &mut Gzip::new(buffered(whole))),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                inflate("zstd", &mut zstd_frames(buffered(whole))?)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => {
                let open = |packed| Ok(BzDecoder::new(packed));
                inflate("bzip2", &mut Frames::new(buffered(whole), open, BzDecoder::into_inner)?)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                let open = |packed| Ok(XzReader::new_mem_limit(packed, false, XZ_MEMORY_LIMIT));
                inflate("xz", &mut Frames::new(buffered(whole), open, XzReader::into_inner)?)
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                self.zip(name, &mut spill::seekable_copy(whole, self.temp_dir)?, found, depth + 1)
            }
            _ if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar ")) => self.tar(name, &mut whole, depth + 1),
            _ => (self.visit)(Member { name, found, bytes: &mut whole }),
        }
    }

    fn zip(&mut self, name: &str, bytes: &mut dyn Seekable, found: HowFound, depth: usize) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(bytes)).map_err(damage::of_zip)?;
        if archive.index_for_name("xl/workbook.xml").is_some() {
            return workbook::sheets(name, archive, self.visit);
        }
        if archive.index_for_name("content.xml").is_some() && archive.index_for_name("mimetype").is_some() {
            // An OpenDocument file is no archive to its user, so it is passed on whole, as a file that cannot be read.
            let mut bytes = archive.into_inner();
            bytes.rewind()?;
            return (self.visit)(Member { name, found, bytes: &mut bytes });
        }
        for index in 0..archive.len() {
            let entry = archive.by_index(index).map_err(damage::of_zip)?;
            if entry.is_file() {
                damage::check_method(entry.compression())?;
                let inner = entry.name().map_or_else(|_| crate::url::text(entry.name_raw()), String::from);
                self.stream(&format!("{name}/{inner}"), &mut NamedDecoder("zip", entry), HowFound::InArchive, depth)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, name: &str, bytes: &mut dyn Read, depth: usize) -> io::Result<()> {
        let mut archive = tar::Archive::new(bytes);
        for entry in archive.entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() {
                let inner = format!("{name}/{}", crate::url::text(&entry.path_bytes()));
                self.stream(&inner, &mut entry, HowFound::InArchive, depth)?;
            }
        }
        // A tar ends with blocks of zeros, and reading to its end lets the layer around it verify its checksum.
        match io::copy(archive.into_inner(), &mut io::sink())? {
            0 => Err(invalid("the tar is cut short")),
            _ => Ok(()),
        }
    }
}

#[cfg(feature = "c-codecs")]
fn zstd_frames(packed: impl io::BufRead) -> io::Result<impl Read> {
    let open = |packed| {
        let mut decoder = zstd::Decoder::with_buffer(packed)?.single_frame();
        // A frame may look back 2 GiB, which is the most that the format's own tool writes. With 32-bit addresses, the
        // decoder allows half of that.
        decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
        Ok(decoder)
    };
    Frames::new(packed, open, zstd::Decoder::finish)
}

#[cfg(not(feature = "c-codecs"))]
fn zstd_frames(_: impl Read) -> io::Result<io::Empty> {
    Err(invalid("it is packed with zstd, which this build of robolog does not read; unpack it first"))
}

fn peek(bytes: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    bytes.take(512).read_to_end(&mut start).map(|_| start)
}

struct ProgressReader<'p, R>(R, OnRead<'p>);

impl<R: Read> Read for ProgressReader<'_, R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(out)?;
        self.1(count as u64)?;
        Ok(count)
    }
}

impl<R: Seek> Seek for ProgressReader<'_, R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
