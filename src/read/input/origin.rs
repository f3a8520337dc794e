//! Where an input's bytes come from.

use std::fmt;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::WhyUnread;
use super::rotation::FileAsFound;

#[derive(Clone)]
pub(super) enum Origin {
    File(PathBuf, FileAsFound),
    Pipe(PathBuf),
    StandardInput,
    Bytes(Arc<Vec<u8>>),
    Reader(OnceReader),
    LeftOut(WhyUnread),
}

impl fmt::Debug for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path, _) | Self::Pipe(path) => path.fmt(out),
            Self::StandardInput => out.write_str("StandardInput"),
            Self::Bytes(_) => out.write_str("Bytes"),
            Self::Reader(_) => out.write_str("Reader"),
            Self::LeftOut(why) => why.fmt(out),
        }
    }
}

/// A reader that its clones share. The first to take it has it, so that no later one mistakes it for an empty file.
#[derive(Clone)]
pub(super) struct OnceReader(Arc<Mutex<Option<Box<dyn Read + Send>>>>);

impl OnceReader {
    pub(super) fn new(reader: impl Read + Send + 'static) -> Self {
        Self(Arc::new(Mutex::new(Some(Box::new(reader)))))
    }

    pub(super) fn take(&self) -> io::Result<Box<dyn Read + Send>> {
        let reader = self.0.lock().expect("no holder panics").take();
        reader.ok_or_else(|| io::Error::other("a reader can be read only once; to read it again, give its bytes"))
    }
}
