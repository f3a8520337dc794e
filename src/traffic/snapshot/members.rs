//! Compresses text as a series of gzip members, several at once.

use std::io::{self, Write};

use rayon::prelude::*;

/// Each member holds about this much text.
const MEMBER_SIZE: usize = 2 << 20;

pub(super) struct Members<W> {
    out: W,
    /// The text of the members that wait. All but the last are full.
    texts: Vec<Vec<u8>>,
}

impl<W: Write> Members<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, texts: Vec::new() }
    }

    pub(super) fn add(&mut self, row: &[u8]) -> io::Result<()> {
        if let Some(text) = self.texts.last_mut()
            && text.len() < MEMBER_SIZE
        {
            text.extend_from_slice(row);
            return Ok(());
        }
        if self.texts.len() >= 4 * rayon::current_num_threads() {
            self.flush()?;
        }
        self.texts.push(row.to_vec());
        Ok(())
    }

    pub(super) fn flush(&mut self) -> io::Result<()> {
        let members: Vec<_> = self.texts.par_drain(..).map(|text| compress(&text)).collect::<io::Result<_>>()?;
        for member in members {
            self.out.write_all(&member)?;
        }
        self.out.flush()
    }
}

fn compress(text: &[u8]) -> io::Result<Vec<u8>> {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(7));
    member.write_all(text)?;
    member.finish()
}
