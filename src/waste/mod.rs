//! Learns which URLs are waste, and the rules that block them and nothing of value. It reads no traffic.
//!
//! 1. A [`Study`] takes two samples apart into places and marks. Each place, alone or with a mark, is a candidate,
//!    which is spelled as rules.
//! 2. [`price`] tries those rules on every URL of value. So what a rule saves is estimated, and what it costs is exact.
//! 3. [`choose`] picks candidates for a draft, and [`narrow`] those that replace one harmful rule.

mod candidates;
mod choose;
mod companions;
mod cover;
mod images;
mod marks;
mod narrow;
mod nesting;
mod page_numbers;
mod parts;
mod patterns;
mod places;
mod price;
mod record;
mod sample;
mod signs;
mod spelling;
mod stems;
mod study;
mod text;

pub(crate) use candidates::Candidate;
pub(crate) use choose::{Basis, Choice, Doubt, SiteEarnings, choose};
pub(crate) use companions::Companions;
pub(crate) use images::looks_like_an_image;
pub(crate) use marks::Mark;
pub(crate) use narrow::{Narrowed, narrow};
pub(crate) use parts::Parts;
pub(crate) use patterns::PatternSet;
pub(crate) use places::{PlaceId, Places};
pub(crate) use price::{MOST_EXCEPTIONS, exception_for, is_exception, price};
pub(crate) use record::{DaySpan, Tally, UrlRecord, UrlRole, role_by_traffic, role_of};
pub(crate) use sample::{SampledUrl, UrlSample};
pub(crate) use study::{StudiedUrl, Study, StudyInput};
pub(crate) use text::Class;
