//! Tells what a set of URLs is from its names and its form, and so whether it may be waste.

use foldhash::{HashMap, HashSet};

use super::copies::Original;
use super::marks::JOINERS;
use super::study::UrlForm;
use super::text::{self, Class};
use super::{Mark, Parts, Selector, StudiedUrl, Study, spam};
use crate::read::format::Indexing;
use crate::url::names::{self, FamilyKind};
use crate::{crawler, url};

/// Fewer URLs than this show no pattern in their sizes or their words.
const LEAST_URLS: usize = 20;
/// A calendar has no end if this share of its URLs are for dates more than a year after that of the log. An archive has
/// none, and a list of events few.
const FAR_FUTURE: f64 = 0.1;
/// Answers have one size if two of them are equal to the byte this often. Compression and edits give even one page a
/// few sizes: on a real site whose junk paths all returned the home page, the chance was 0.18 over two years.
const SAME_SIZE: f64 = 0.08;
/// One size means something only if the site's other pages have this many. A site that renders in the browser has one.
const LEAST_OTHER_SIZES: usize = 10;
/// URLs with one mark are duplicates if a crawl says so of this share of them.
const NEARLY_ALL_DUPLICATES: f64 = 0.9;
/// People seldom view URLs that get this share of the views which their crawl would give them elsewhere on the site.
pub(crate) const SELDOM_VIEWED: f64 = 0.2;

/// What the form of some URLs says about them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WasteSign {
    pub kind: FamilyKind,
    /// Whether the form alone, or a crawl, shows that the URLs hold nothing of their own. Only then can a rule be put in
    /// force.
    pub is_firm: bool,
    /// Whether a known name gives the kind.
    pub is_named: bool,
    /// Whether a known name gives the kind and the URLs have a query, so that they are waste however much people use
    /// them.
    pub is_a_known_query: bool,
    /// Whether many of the URLs have the words of spam, as searches that are planted by links from other sites do.
    pub has_spam_words: bool,
    /// Whether the answers have one size, unlike those of the rest of the site.
    pub has_one_size: bool,
    pub original: Option<Original>,
}

/// Returns the sign of some crawled pages, which is of the kind `Other` if they show none. It returns `None` for URLs
/// that are known to be useful, and for a mark that says nothing about what they are.
pub(super) fn of(
    study: &Study,
    selector: Selector,
    members: &[&StudiedUrl],
    original: Option<Original>,
) -> Option<WasteSign> {
    let looks = Looks { study, selector, members, original };
    let named = looks.named();
    // An intruder adds a folder or a parameter. Any other mark would only pick some of the spam by its wording.
    let may_hold_spam = matches!(selector.mark, None | Some(Mark::Parameter(_) | Mark::BareQuery | Mark::SpamWords));
    let (kind, is_firm) = match named {
        _ if may_hold_spam && spam::looks_injected(study, selector, members) => (FamilyKind::Spam, false),
        Some(kind) if kind.is_useful() || kind == FamilyKind::Pages => return None,
        Some(kind) => (kind, looks.bears_out(kind) || (kind != FamilyKind::Tracking && looks.are_duplicates())),
        None if looks.most(|url| url.sampled.record.dead_end().is_some()) => return None,
        // Such URLs may be spam too, and no rule must be offered that would hide their removal.
        None if spam::has_foreign_words(study, members) => return None,
        None if looks.are_duplicates() => match looks.unnamed()?.0 {
            FamilyKind::Other | FamilyKind::Generated | FamilyKind::Junk => (FamilyKind::Copy, true),
            kind => (kind, true),
        },
        None => looks.unnamed()?,
    };
    let has_one_size = has_one_size(study, members);
    let shows_little = !is_firm && matches!(kind, FamilyKind::Other | FamilyKind::Generated);
    let kind = if has_one_size && shows_little { FamilyKind::Junk } else { kind };
    let is_named = named == Some(kind);
    let with_words = || members.iter().filter(|url| spam::has_words(&url.parts)).count();
    Some(WasteSign {
        kind,
        is_firm,
        is_named,
        is_a_known_query: is_named && looks.most(|url| url.parts.query.is_some()),
        has_spam_words: kind == FamilyKind::Search && spam::are_many(with_words(), members.len()),
        has_one_size,
        original,
    })
}

struct Looks<'a, 's> {
    study: &'a Study<'s>,
    selector: Selector<'a>,
    members: &'a [&'a StudiedUrl<'s>],
    original: Option<Original>,
}

impl Looks<'_, '_> {
    fn most(&self, has: impl Fn(&StudiedUrl) -> bool) -> bool {
        2 * self.members.iter().filter(|url| has(url)).count() > self.members.len()
    }

    /// Returns whether a crawl shows the URLs to be duplicates. A folder that also holds a page of its own is none, as
    /// a rule for it would block that page's new neighbours too.
    fn are_duplicates(&self) -> bool {
        let working = || self.members.iter().map(|url| url.sampled.record).filter(|record| record.dead_end().is_none());
        let duplicates = working().filter(|record| record.indexing == Indexing::Duplicate).count();
        let least_share = if self.selector.mark.is_some() { NEARLY_ALL_DUPLICATES } else { 1.0 };
        duplicates > 0 && duplicates as f64 >= least_share * working().count() as f64
    }

    /// Returns the kind that the name of the mark, or else of the place, is known to stand for.
    fn named(&self) -> Option<FamilyKind> {
        let place = &self.study.places.all()[self.selector.place];
        match self.selector.mark {
            _ if place.kind == Some(FamilyKind::Asset) => place.kind,
            Some(Mark::Parameter(start))
                if crawler::is_tracking(url::parameter_name(start), self.study.input.tracking_parameters) =>
            {
                Some(FamilyKind::Tracking)
            }
            // Some shops put their filters into a `q=` that is added to each list.
            Some(mark @ Mark::Parameter(_)) if mark.kind() == Some(FamilyKind::Search) && self.has_many_stems() => {
                Some(if self.adds_to_other_pages() { FamilyKind::Facet } else { FamilyKind::Search })
            }
            Some(mark) => mark.kind(),
            None => place.kind.filter(|_| place.is_named),
        }
    }

    /// Returns whether the URLs look as their name says. `/filter/` may hold a shop's oil filters, and `?brand=` may
    /// choose the page of a brand.
    fn bears_out(&self, kind: FamilyKind) -> bool {
        let is_article = |url: &StudiedUrl| {
            let name = url.parts.last_segment();
            url.parts.query.is_none()
                && Class::of(name) == Class::Words
                && names::of_folder(text::without_extension(name)).is_none()
                && !JOINERS.iter().any(|joiner| text::contains(url.parts.stem, joiner))
        };
        match (kind, self.selector.mark) {
            (FamilyKind::Tags | FamilyKind::Tracking, _) => false,
            (FamilyKind::Calendar, _) => self.has_endless_dates() || self.adds_to_other_pages(),
            (FamilyKind::Facet | FamilyKind::Copy, Some(Mark::Parameter(_))) => self.adds_to_other_pages(),
            (FamilyKind::Session, _) => true,
            (FamilyKind::Copy, None) => self.original.is_some() || !self.most(is_article),
            (_, None | Some(Mark::Segment(_))) => !self.most(is_article),
            (_, Some(Mark::Lead(_))) => !self.most(|url| text::is_title(url.parts.last_segment())),
            (_, Some(_)) => true,
        }
    }

    /// Returns the kind of URLs whose name is not known, and whether that is firm.
    fn unnamed(&self) -> Option<(FamilyKind, bool)> {
        let Some(mark) = self.selector.mark else { return Some(self.of_a_place()) };
        Some(match mark {
            Mark::Parameter(start) if !start.ends_with(b"=") && self.has_one_name(mark) => return None,
            Mark::Parameter(_) => self.of_a_parameter(mark),
            Mark::BareQuery => (FamilyKind::Junk, false),
            Mark::PathParameter(_) => (FamilyKind::Session, true),
            // `/shoes/shoes` can be a page, but relative links go on making the path longer.
            Mark::Repeat(_) if self.most(|url| url.parts.segments().count() > 3) => (FamilyKind::Loop, true),
            Mark::Century(_) if self.most(|url| ends_in_a_date(&url.parts)) => {
                (FamilyKind::Calendar, self.has_endless_dates())
            }
            Mark::Joined(b"-vs-") => (FamilyKind::Comparison, false),
            Mark::Joined(_) => (FamilyKind::Facet, !self.most(|url| text::is_title(url.parts.last_segment()))),
            Mark::Word(word) if self.most(|url| self.extends_a_page(&url.parts, word)) => (FamilyKind::Facet, true),
            Mark::Segment(_) if self.original.is_some() => (FamilyKind::Copy, false),
            Mark::Lead([.., b':'] | [.., b'%', b'3', b'A']) | Mark::Setting(_) | Mark::Segment(_) => {
                (FamilyKind::Other, false)
            }
            Mark::Repeat(_) | Mark::Century(_) | Mark::Word(_) | Mark::Lead(_) | Mark::SpamWords => return None,
        })
    }

    fn of_a_parameter(&self, mark: Mark) -> (FamilyKind, bool) {
        let has_value = |url: &StudiedUrl, classes: &[Class]| {
            url.parts.parameters().any(|one| mark.fits(one) && classes.contains(&Class::of(url::parameter_value(one))))
        };
        let adds = self.adds_to_other_pages();
        // A number under a name such as `img_id` picks a page of its own, even beside the id of its album.
        let ends_in_id = mark.name().is_some_and(|name| name.to_ascii_lowercase().ends_with(b"id"));
        let is_an_id = ends_in_id && self.most(|url| has_value(url, &[Class::Number, Class::Year]));
        if !is_an_id && self.most(|url| has_value(url, &[Class::Date, Class::Year])) {
            (FamilyKind::Calendar, adds || self.has_endless_dates())
        } else if self.most(|url| has_value(url, &[Class::Token])) {
            (if adds { FamilyKind::Session } else { FamilyKind::Generated }, adds)
        } else if !adds || is_an_id {
            (FamilyKind::Other, false)
        } else if self.most(|url| self.study.companions.own_parameters(&url.parts).count() > 1) && self.forms() > 2 {
            (FamilyKind::Facet, true)
        } else {
            (FamilyKind::Variant, true)
        }
    }

    fn of_a_place(&self) -> (FamilyKind, bool) {
        let is_joined =
            |url: &StudiedUrl, joiners: &[&[u8]]| joiners.iter().any(|one| text::contains(url.parts.stem, one));
        let kind = if self.original.is_some() {
            FamilyKind::Copy
        } else if self.members.iter().all(|url| ends_in_a_date(&url.parts)) {
            return (FamilyKind::Calendar, self.has_endless_dates());
        } else if self.most(|url| is_joined(url, &[b"-vs-"])) {
            FamilyKind::Comparison
        } else if self.are_combinations() {
            FamilyKind::Combination
        } else if self.most(|url| is_joined(url, &JOINERS) && !text::is_title(url.parts.last_segment())) {
            FamilyKind::Facet
        } else if self.most(|url| Class::of(url.parts.last_segment()) == Class::Token) {
            FamilyKind::Generated
        } else {
            FamilyKind::Other
        };
        (kind, false)
    }

    /// Returns whether the URLs are those of several pages, not counting their later pages.
    fn has_many_stems(&self) -> bool {
        let first_pages = self.members.iter().filter(|url| url::without_numbered_folder(url.parts.stem).is_none());
        first_pages.map(|url| url.parts.stem).collect::<HashSet<_>>().len() > 2
    }

    /// Returns whether the start of some names stands for only one, which then is a mark by itself.
    fn has_one_name(&self, mark: Mark) -> bool {
        let marked = self.members.iter().flat_map(|url| url.parts.parameters()).filter(|one| mark.fits(one));
        marked.map(url::parameter_name).collect::<HashSet<_>>().len() == 1
    }

    fn forms(&self) -> usize {
        self.members.iter().map(|url| self.study.form_of(url, |_| true)).collect::<HashSet<_>>().len()
    }

    /// Returns whether a parameter is added to many pages that exist without it, as `?sort=` is. The `id=` of
    /// `/item.php?id=7` is not: it says which page is meant.
    fn adds_to_other_pages(&self) -> bool {
        let Some(mark @ Mark::Parameter(_)) = self.selector.mark else { return false };
        let has_many_stems = self.has_many_stems();
        // Filters combine in more ways than a sample holds, so a URL without one of them need not be in it.
        let is_freely_combined = self.forms() > 4;
        self.most(|url| {
            let is_seen = |form: &UrlForm| self.study.forms.contains(form);
            let bare = self.study.form_of(url, |_| false);
            let base = self.study.form_of(url, |parameter| !mark.fits(parameter));
            let others = base.parameters.len();
            (has_many_stems && !text::is_script(url.parts.last_segment()) && is_seen(&bare))
                || (others > 0 && is_seen(&base))
                || (others > 1 && is_freely_combined)
        })
    }

    /// Returns whether a URL is another page's with words added, as `/teas-colour-green` is for `/teas`.
    fn extends_a_page(&self, parts: &Parts, word: &[u8]) -> bool {
        memchr::memmem::find(parts.stem, word).is_some_and(|end| self.study.bare_stems.contains(&parts.stem[..end]))
    }

    fn has_endless_dates(&self) -> bool {
        let Some(last_year) = self.study.input.last_year else { return false };
        let is_far_ahead = |text: &[u8]| {
            matches!(Class::of(text), Class::Year | Class::Date)
                && text.get(..4).and_then(text::number).is_some_and(|year| i64::from(year) > i64::from(last_year) + 1)
        };
        let has_such_a_date = |url: &&&StudiedUrl| {
            url.parts.segments().chain(url.parts.parameters().map(url::parameter_value)).any(is_far_ahead)
        };
        self.members.iter().filter(has_such_a_date).count() as f64 >= FAR_FUTURE * self.members.len() as f64
    }

    /// Returns whether the names pair the items of two lists, as `hotels-in-{town}-with-{amenity}` does. Nearly all
    /// have one word that joins the two, few different endings follow it, and the same start comes with several of
    /// them.
    fn are_combinations(&self) -> bool {
        let names: HashSet<&[u8]> = self.members.iter().map(|url| url.parts.last_segment()).collect();
        type Halves<'n> = (&'n [u8], &'n [u8]);
        let mut halves_by_word: HashMap<&[u8], Vec<Halves>> = HashMap::default();
        for name in &names {
            for word in text::inner_words(name) {
                halves_by_word.entry(&name[word.clone()]).or_default().push((&name[..word.start], &name[word.end..]));
            }
        }
        let joins_two_lists = |halves: &Vec<Halves>| {
            let starts = halves.iter().map(|(start, _)| start).collect::<HashSet<_>>().len();
            let endings = halves.iter().map(|(_, ending)| ending).collect::<HashSet<_>>().len();
            starts.min(endings) > 2
                && 5 * starts.min(endings) <= halves.len()
                && 20 * starts.max(endings) <= 19 * halves.len()
        };
        names.len() >= LEAST_URLS
            && halves_by_word.values().any(|halves| 5 * halves.len() >= 4 * names.len() && joins_two_lists(halves))
    }
}

/// Returns whether a path ends in a date, in one segment or in several. An article under a date does not.
fn ends_in_a_date(parts: &Parts) -> bool {
    let mut from_the_end = parts
        .segments()
        .rev()
        .skip_while(|segment| *segment == b"-" || text::number(segment).is_some_and(|day| day <= 31));
    from_the_end.next().is_some_and(|segment| matches!(Class::of(segment), Class::Date | Class::Year))
}

/// Returns whether some URLs are answered with the same bytes, going by their sizes, while the site's other pages
/// differ.
fn has_one_size(study: &Study, members: &[&StudiedUrl]) -> bool {
    let sized = || members.iter().map(|url| url.sampled).filter(|url| url.record.size > 0);
    // Each sampled URL stands for some number of URLs, and makes a pair with all that the earlier ones stand for.
    let mut urls_by_size: HashMap<u32, f64> = HashMap::default();
    let mut urls = 0.0;
    let mut pairs = 0.0;
    let mut equal_pairs = 0.0;
    for url in sized() {
        let own = url.scaled(1);
        let of_its_size = urls_by_size.entry(url.record.size).or_default();
        pairs += own * urls;
        equal_pairs += own * *of_its_size;
        urls += own;
        *of_its_size += own;
    }
    let other_sizes = || {
        let all = study.crawled_pages().map(|url| url.sampled.record.size);
        all.filter(|size| !urls_by_size.contains_key(size)).collect::<HashSet<_>>().len()
    };
    sized().count() >= LEAST_URLS && equal_pairs >= SAME_SIZE * pairs && other_sizes() >= LEAST_OTHER_SIZES
}
