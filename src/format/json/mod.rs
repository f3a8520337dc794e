//! JSON logs. Formats differ only in what their keys mean, so one reader serves them all.

mod keys;
mod outline;
mod reader;
mod values;

pub(super) use reader::Reader;

use super::field::{self, Field, Meaning};
use super::hints::Hints;
use super::record::Dialect;
use super::vendor::{VENDORS, Vendor};

/// Objects whose keys describe the request itself, and not an upstream or a container.
const ABOUT_THE_REQUEST: &str = "request req http httprequest headers requestheaders response res client fields data \
    attributes properties jsonpayload source nginx access log message";

/// What the keys of one file mean.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    /// With no vendor, keys go by their usual names.
    pub vendor: Option<&'static Vendor>,
}

impl Layout {
    /// The layout of some lines, the keys that they hold, and the dialect of their values.
    pub(super) fn recognise(lines: &[&[u8]], hints: &Hints) -> (Self, Vec<String>, Dialect) {
        let keys = Reader::new(Self::default(), hints).keys_of(lines);
        let has = |key: &(&str, Field)| keys.iter().any(|known| known == key.0);
        // One key alone may be anyone's, so a vendor's format must show a fair part of its others too.
        let fits = |vendor: &&Vendor| has(&vendor.keys[0]) && vendor.keys.iter().filter(|key| has(key)).count() >= 3;
        let vendor = VENDORS.iter().find(fits);
        let bare_path = vendor.is_some_and(|vendor| vendor.keys[0].1 == Field::Path);
        let dialect = Dialect { bare_path, ..Dialect::of_names(&keys) };
        (Self { vendor }, keys, dialect)
    }

    pub(super) fn meaning(&self, path: &str, hints: &Hints) -> Option<Meaning> {
        let usual = match self.vendor {
            Some(vendor) => vendor.keys.iter().zip(1..).find(|(key, _)| key.0 == path).map(|(key, rank)| (key.1, rank)),
            None => field::usual_meaning(path).or_else(|| {
                let (parents, name) = path.rsplit_once('.')?;
                let fits = |parent| ABOUT_THE_REQUEST.split(' ').any(|known| known == field::normal(parent));
                field::usual_meaning(name)
                    .filter(|_| parents.split('.').all(fits))
                    .map(|(field, rank)| (field, rank + 100))
            }),
        };
        hints.meaning(path, usual)
    }
}
