//! Compresses text as a series of gzip members, several at once.

use std::io::{self, Write};
use std::sync::Mutex;

use rayon::prelude::*;

use crate::base::gzip::GzipCompressor;

/// Each member but the last holds exactly this much text, so the file does not depend on how the text came.
const MEMBER_SIZE: usize = 512 * 1024;

/// On a snapshot's rows, this level of compression takes a seventh of zlib's time, and the file is a fifth larger.
pub(super) const QUICK: u8 = 1;
pub(super) const THOROUGH: u8 = 7;

pub(super) struct ParallelGzip<W> {
    out: W,
    level: u8,
    /// The text that does not fill a member yet.
    rest: Vec<u8>,
    /// Members that are written while the next ones are compressed.
    waiting: Vec<Vec<u8>>,
    idle: Mutex<Vec<Deflater>>,
}

impl<W: Write> ParallelGzip<W> {
    pub(super) fn new(out: W, level: u8) -> Self {
        Self { out, level, rest: Vec::new(), waiting: Vec::new(), idle: Mutex::default() }
    }

    pub(super) fn add(&mut self, texts: &[Vec<u8>]) -> io::Result<()> {
        // A member is kept as pieces, so that its text is copied by the thread that compresses it.
        let mut full: Vec<Vec<&[u8]>> = Vec::new();
        let mut open = vec![self.rest.as_slice()];
        let mut room = MEMBER_SIZE - self.rest.len();
        for mut text in texts.iter().map(Vec::as_slice) {
            while let Some(piece) = text.split_off(..room) {
                open.push(piece);
                full.push(std::mem::take(&mut open));
                room = MEMBER_SIZE;
            }
            open.push(text);
            room -= text.len();
        }
        let idle = &self.idle;
        let pack = |pieces: &Vec<&[u8]>| {
            let taken = idle.lock().expect("no holder panics").pop();
            let mut deflater = taken.unwrap_or_else(|| Deflater::new(self.level));
            let member = deflater.pack(pieces);
            idle.lock().expect("no holder panics").push(deflater);
            member
        };
        let mut packed = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| packed = full.par_iter().with_max_len(1).map(pack).collect());
            self.waiting.iter().try_for_each(|member| self.out.write_all(member))
        })?;
        self.waiting = packed;
        self.rest = open.concat();
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.waiting.push(Deflater::new(self.level).pack(&[&self.rest]));
        self.waiting.iter().try_for_each(|member| self.out.write_all(member))?;
        self.out.flush()
    }
}

/// A compressor with its buffers, which are reused so that the system does not have to clear new pages.
struct Deflater {
    compressor: GzipCompressor,
    text: Vec<u8>,
}

impl Deflater {
    fn new(level: u8) -> Self {
        Self { compressor: GzipCompressor::new(level), text: Vec::with_capacity(MEMBER_SIZE) }
    }

    fn pack(&mut self, pieces: &[&[u8]]) -> Vec<u8> {
        let text = if let [whole] = pieces {
            whole
        } else {
            self.text.clear();
            pieces.iter().for_each(|piece| self.text.extend_from_slice(piece));
            self.text.as_slice()
        };
        self.compressor.compress(text)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn the_file_holds_the_text_and_is_the_same_however_that_is_cut() {
        let mut random = fastrand::Rng::with_seed(1);
        let text: Vec<u8> = (0..MEMBER_SIZE * 3).map(|_| random.u8(b'a'..b'e')).collect();
        let file_from = |piece: usize, at_once: usize| {
            let mut file = Vec::new();
            let mut members = ParallelGzip::new(&mut file, QUICK);
            let pieces: Vec<Vec<u8>> = text.chunks(piece).map(Vec::from).collect();
            pieces.chunks(at_once).for_each(|pieces| members.add(pieces).unwrap());
            members.finish().unwrap();
            file
        };
        let file = file_from(text.len(), 1);
        assert!(file == file_from(70_001, 3) && file == file_from(MEMBER_SIZE, 1));
        let mut unpacked = Vec::new();
        flate2::read::MultiGzDecoder::new(&file[..]).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == text);
    }
}
