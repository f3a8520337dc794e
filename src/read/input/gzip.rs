//! Reads gzip of any number of members. flate2 reads the headers and inflates.
//!
//! The checksum is left to crc32fast, which picks the widest instructions at run time. With `MultiGzDecoder` and its
//! own checksum, a replay takes 3% more time on a processor with AVX-512. That decoder also fails on padding.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;
use flate2::{Decompress, FlushDecompress, Status};

use super::frames::skip_padding;
use super::invalid;

pub(super) struct Gzip<R> {
    packed: R,
    inflater: Decompress,
    /// The checksum of the member that is being read, if one is.
    checksum: Option<crc32fast::Hasher>,
    /// Whether that member's data is out, and its trailer is next.
    at_trailer: bool,
}

impl<R: BufRead> Gzip<R> {
    pub(super) fn new(packed: R) -> Self {
        Self { packed, inflater: Decompress::new(false), checksum: None, at_trailer: false }
    }

    fn start_member(&mut self) -> io::Result<()> {
        if !self.packed.fill_buf()?.starts_with(b"\x1f") {
            return Err(invalid("other data follows its end"));
        }
        let mut decoder = GzDecoder::new(&mut self.packed);
        if decoder.header().is_none() {
            return Err(decoder.read(&mut [0]).err().unwrap_or_else(|| invalid("a header cannot be read")));
        }
        self.inflater.reset(false);
        self.checksum = Some(crc32fast::Hasher::new());
        Ok(())
    }

    fn end_member(&mut self) -> io::Result<()> {
        let mut trailer = [[0; 4]; 2];
        self.packed.read_exact(trailer.as_flattened_mut())?;
        let found = [self.checksum.take().unwrap_or_default().finalize(), self.inflater.total_out() as u32];
        self.at_trailer = false;
        if trailer.map(u32::from_le_bytes) == found { Ok(()) } else { Err(invalid("its checksum does not match")) }
    }
}

impl<R: BufRead> Read for Gzip<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !out.is_empty() {
            if self.at_trailer {
                self.end_member()?;
            }
            let Some(checksum) = &mut self.checksum else {
                if !skip_padding(&mut self.packed)? {
                    break;
                }
                self.start_member()?;
                continue;
            };
            let packed = self.packed.fill_buf()?;
            let read_before = self.inflater.total_in();
            let written_before = self.inflater.total_out();
            let status = self.inflater.decompress(packed, out, FlushDecompress::None).map_err(invalid)?;
            let read = (self.inflater.total_in() - read_before) as usize;
            let written = (self.inflater.total_out() - written_before) as usize;
            self.packed.consume(read);
            checksum.update(&out[..written]);
            self.at_trailer = status == Status::StreamEnd;
            match (read, written) {
                (0, 0) if !self.at_trailer => return Err(io::ErrorKind::UnexpectedEof.into()),
                (_, 0) => {}
                _ => return Ok(written),
            }
        }
        Ok(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn member(text: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        flate2::GzBuilder::new()
            .filename("a.log")
            .read(text, flate2::Compression::fast())
            .read_to_end(&mut packed)
            .unwrap();
        packed
    }

    fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        Gzip::new(io::BufReader::with_capacity(3, packed)).read_to_end(&mut text).map(|_| text)
    }

    #[test]
    fn it_gives_what_flate2s_own_reader_gives_and_fails_where_that_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut packed = Vec::new();
            for _ in 0..random.usize(1..4) {
                packed.extend(member(&(0..random.usize(..400)).map(|_| random.u8(b'a'..b'e')).collect::<Vec<_>>()));
            }
            let at = random.usize(1..packed.len());
            match random.u8(..3) {
                0 => packed[at] ^= 1 << random.u8(..8),
                1 => packed.truncate(at),
                _ => {}
            }
            let mut text = Vec::new();
            let plain = flate2::bufread::MultiGzDecoder::new(&packed[..]).read_to_end(&mut text).map(|_| text);
            assert_eq!(unpack(&packed).ok(), plain.ok());
        }
    }

    #[test]
    fn members_are_joined_and_every_cut_or_wrong_trailer_is_noticed() {
        let first = member(b"one one one\n");
        let rest = [member(b""), vec![0; 5], member(b"two\n")].concat();
        assert_eq!(unpack(&[&first[..], &rest].concat()).unwrap(), b"one one one\ntwo\n");
        assert!((1..first.len()).all(|length| unpack(&first[..length]).is_err()));
        for at in first.len() - 8..first.len() {
            let mut damaged = first.clone();
            damaged[at] ^= 1;
            assert!(unpack(&damaged).is_err());
        }
        assert!(unpack(&[&first[..], b"not another member"].concat()).is_err());
    }
}
