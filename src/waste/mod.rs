//! Learns which families of URLs may be waste, and the rules that would block them. It reads no traffic.
//!
//! 1. A [`Study`] takes two samples of URLs apart: those that crawlers request, and those that are of value.
//! 2. [`Suspects::learn`] finds the families whose form shows a sign of waste, and spells rules for each. Visits never
//!    make a family. They only split one, where its parts differ by more than [`chance`] explains.
//! 3. A [`Pricer`] tries those rules on every URL, so what a rule saves and costs is counted and not estimated.
//!
//! `suggest` judges the families by those counts, and [`narrow`] picks the ones that can replace a harmful rule.

pub(crate) mod chance;
mod companions;
mod copies;
mod images;
mod marks;
mod narrow;
mod page_numbers;
mod parts;
mod patterns;
mod places;
mod price;
mod record;
mod sample;
mod search;
mod selector;
mod signs;
mod spam;
mod spelling;
mod study;
mod suspects;
mod text;

pub(crate) use companions::Companions;
pub(crate) use images::looks_like_an_image;
pub(crate) use marks::Mark;
pub(crate) use narrow::narrow;
pub(crate) use parts::Parts;
pub(crate) use places::{PlaceId, Places};
pub(crate) use price::{MOST_EXCEPTIONS, Price, Pricer, Prices, SparedUrls, exception_for};
pub(crate) use record::{Statuses, UrlRecord, UrlRole, role_by_traffic};
pub(crate) use sample::{SampledUrl, UrlSample};
pub(crate) use selector::Selector;
pub(crate) use signs::{SELDOM_VIEWED, WasteSign};
pub(crate) use spam::{has_foreign_words, has_planted_words};
pub(crate) use spelling::Spelling;
pub(crate) use study::{StudiedUrl, Study, StudyInput};
pub(crate) use suspects::{Suspect, SuspectId, Suspects};
pub(crate) use text::{Class, script_folder};
