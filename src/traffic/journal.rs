//! Keeps every request on disk, so that each can be given its own verdict in the order of the input.
//!
//! A request's client can depend on the whole run (whether its log has any user agents, whether all addresses are a
//! proxy's), so requests are noted as they pass and judged afterwards. Each chunk of input becomes one part, and
//! sorting the parts gives back the order of the input.

use super::{ClientId, HostId};
use crate::base::error::Result;
use crate::base::spill::{Spill, SpillRange};
use crate::read::scan::SourceId;

pub(crate) struct JournalEntry<'a> {
    pub line: u64,
    pub client: ClientId,
    pub host: HostId,
    pub path: &'a [u8],
}

impl<'a> JournalEntry<'a> {
    /// Appends four numbers and the path. 32 bits are enough for any chunk's lines and any path's length.
    #[inline]
    fn write(&self, first_line: u64, out: &mut Vec<u8>) {
        let numbers = [(self.line - first_line) as usize, self.client.into(), self.host.into(), self.path.len()];
        out.extend_from_slice(numbers.map(|number| (number as u32).to_le_bytes()).as_flattened());
        out.extend_from_slice(self.path);
    }

    #[inline]
    fn read(first_line: u64, rest: &mut &'a [u8]) -> Option<Self> {
        let numbers: &[[u8; 4]; 4] = rest.split_off(..16)?.as_chunks().0.first_chunk()?;
        let [line, client, host, length] = numbers.map(|bytes| u32::from_le_bytes(bytes) as usize);
        let path = rest.split_off(..length)?;
        Some(Self { line: first_line + line as u64, client: client.into(), host: host.into(), path })
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct InputPosition {
    pub source: SourceId,
    line: u64,
}

/// Some requests that follow each other in one source.
pub(crate) struct JournalPart {
    pub start: InputPosition,
    extent: SpillRange,
}

pub(super) struct JournalWriter<'s> {
    spill: &'s Spill,
    pub parts: Vec<JournalPart>,
    /// The packed requests of the current chunk.
    open: Vec<u8>,
    start: InputPosition,
}

impl<'s> JournalWriter<'s> {
    pub(super) fn new(spill: &'s Spill) -> Self {
        Self { spill, parts: Vec::new(), open: Vec::new(), start: InputPosition::default() }
    }

    #[inline]
    pub(super) fn add(&mut self, source: SourceId, request: &JournalEntry) {
        if self.open.is_empty() {
            self.start = InputPosition { source, line: request.line };
        }
        request.write(self.start.line, &mut self.open);
    }

    pub(super) fn end_chunk(&mut self) -> Result<()> {
        if !self.open.is_empty() {
            self.parts.push(JournalPart { start: self.start, extent: self.spill.write(&self.open)? });
            self.open.clear();
        }
        Ok(())
    }
}

pub(crate) struct Journal {
    spill: Spill,
    pub parts: Vec<JournalPart>,
}

impl Journal {
    pub(super) fn new(spill: Spill, mut parts: Vec<JournalPart>) -> Self {
        parts.sort_unstable_by_key(|part| part.start);
        Self { spill, parts }
    }

    pub(crate) fn for_each(&self, part: &JournalPart, mut visit: impl FnMut(JournalEntry)) -> Result<()> {
        let mut bytes = Vec::new();
        self.spill.read(part.extent, &mut bytes)?;
        let mut rest = bytes.as_slice();
        while let Some(request) = JournalEntry::read(part.start.line, &mut rest) {
            visit(request);
        }
        Ok(())
    }
}
