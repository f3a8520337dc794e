//! Every request in the order of the input, kept on disk for `--verdicts`.
//!
//! Whose a request is can depend on the whole run (whether its log has any user agents, whether all addresses are a
//! proxy's), so requests are noted as they pass and judged afterwards.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use super::spill::no_room;
use crate::error::Result;
use crate::scan::SourceId;

pub(super) struct JournalWriter(io::Result<BufWriter<File>>);

pub(crate) struct Journal(Mutex<File>);

pub(crate) struct Request<'a> {
    pub source: SourceId,
    pub line: u64,
    pub client: u32,
    pub host: u32,
    pub path: &'a [u8],
}

impl JournalWriter {
    pub(super) fn new(temp_dir: &Path) -> Self {
        Self(tempfile::tempfile_in(temp_dir).map(|file| BufWriter::with_capacity(1 << 16, file)))
    }

    pub(super) fn add(&mut self, source: SourceId, line: u64, client: u32, host: u32, path: &[u8]) {
        let Ok(file) = &mut self.0 else { return };
        let numbers = [source.0, source.1, (line >> 32) as u32, line as u32, client, host].map(u32::to_le_bytes);
        if let Err(failure) = [numbers.as_flattened(), path, b"\n"].iter().try_for_each(|part| file.write_all(part)) {
            self.0 = Err(failure);
        }
    }

    pub(super) fn finish(self, temp_dir: &Path) -> Result<Journal> {
        let file = self.0.and_then(|file| file.into_inner().map_err(io::IntoInnerError::into_error));
        file.map(|file| Journal(Mutex::new(file))).map_err(|cause| no_room(temp_dir, &cause))
    }
}

impl Journal {
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Request) -> io::Result<()>) -> io::Result<()> {
        let mut file = self.0.lock().expect("no holder panics");
        file.rewind()?;
        let (mut file, mut numbers, mut path) = (BufReader::with_capacity(1 << 16, &*file), [[0; 4]; 6], Vec::new());
        while !file.fill_buf()?.is_empty() {
            file.read_exact(numbers.as_flattened_mut())?;
            path.clear();
            file.read_until(b'\n', &mut path)?;
            let [input, member, high, low, client, host] = numbers.map(u32::from_le_bytes);
            let line = u64::from(high) << 32 | u64::from(low);
            visit(Request { source: (input, member), line, client, host, path: path.trim_ascii_end() })?;
        }
        Ok(())
    }
}
