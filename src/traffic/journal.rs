//! Every request in the order of the input, kept on disk for `--verdicts`.
//!
//! Whose a request is can depend on the whole run (whether its log has any user agents, whether all addresses are a
//! proxy's), so requests are noted as they pass and judged afterwards.
//!
//! Each is written as five numbers, its path, and a line feed, which no path holds.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use super::{ClientId, HostId};
use crate::error::Result;
use crate::scan::SourceId;
use crate::spill::no_room;

const BUFFER_SIZE: usize = 1 << 16;

pub(crate) struct Request<'a> {
    pub source: SourceId,
    pub line: u64,
    pub client: ClientId,
    pub host: HostId,
    pub path: &'a [u8],
}

impl Request<'_> {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(&self.line.to_le_bytes())?;
        out.write_all(&self.source.file.to_le_bytes())?;
        out.write_all(&self.source.member.to_le_bytes())?;
        out.write_all(&(usize::from(self.client) as u32).to_le_bytes())?;
        out.write_all(&(usize::from(self.host) as u32).to_le_bytes())?;
        out.write_all(self.path)?;
        out.write_all(b"\n")
    }

    fn read<'p>(file: &mut impl BufRead, path: &'p mut Vec<u8>) -> io::Result<Request<'p>> {
        let line = u64::from_le_bytes(read_bytes(file)?);
        let mut number = || read_bytes(file).map(u32::from_le_bytes);
        let source = SourceId { file: number()?, member: number()? };
        let client = ClientId::from(number()? as usize);
        let host = HostId::from(number()? as usize);
        path.clear();
        file.read_until(b'\n', path)?;
        Ok(Request { source, line, client, host, path: path.trim_ascii_end() })
    }
}

fn read_bytes<const N: usize>(file: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Keeps its first failure until it is finished.
pub(super) struct JournalWriter(io::Result<BufWriter<File>>);

impl JournalWriter {
    pub(super) fn new(temp_dir: &Path) -> Self {
        Self(tempfile::tempfile_in(temp_dir).map(|file| BufWriter::with_capacity(BUFFER_SIZE, file)))
    }

    #[inline(never)]
    pub(super) fn add(&mut self, request: &Request) {
        if let Ok(file) = &mut self.0
            && let Err(failure) = request.write(file)
        {
            self.0 = Err(failure);
        }
    }

    pub(super) fn finish(self, temp_dir: &Path) -> Result<Journal> {
        let file = self.0.and_then(|file| file.into_inner().map_err(io::IntoInnerError::into_error));
        let file = file.map_err(|cause| no_room(temp_dir, &cause))?;
        Ok(Journal { file: Mutex::new(file), temp_dir: temp_dir.into() })
    }
}

pub(crate) struct Journal {
    file: Mutex<File>,
    temp_dir: Box<Path>,
}

impl Journal {
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Request) -> Result<()>) -> Result<()> {
        let failed = |cause| no_room(&self.temp_dir, &cause);
        let mut file = self.file.lock().expect("no holder panics");
        file.rewind().map_err(failed)?;
        let mut file = BufReader::with_capacity(BUFFER_SIZE, &*file);
        let mut path = Vec::new();
        while !file.fill_buf().map_err(failed)?.is_empty() {
            visit(Request::read(&mut file, &mut path).map_err(failed)?)?;
        }
        Ok(())
    }
}
