//! Sorts the URLs that no rule is suggested for into sections: by kind, by place and by their main parameter.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::base::id::{TiVec, id};
use crate::url;
use crate::url::names::FamilyKind;
use crate::waste::{DaySpan, Parts, PlaceId, Study, Tally, UrlRecord, UrlRole};

/// A section with a smaller share of the requests, and of the landings, is folded into a wider one.
const LEAST_SHARE: f64 = 0.01;
/// The least share is raised until there are no more sections than this.
const MOST_SECTIONS: usize = 24;
const MOST_PARAMETERS: usize = 32;

id! {
    /// The name of a parameter. The busiest come first.
    pub(super) struct ParameterId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct SiteSection {
    pub kind: FamilyKind,
    pub place: PlaceId,
    pub parameter: Option<ParameterId>,
}

type Tallies = HashMap<SiteSection, Tally>;
/// For each of the narrowest sections, the section that it is shown in.
type ShownIn = BTreeMap<SiteSection, SiteSection>;

pub(super) struct Sections<'a, 's> {
    study: &'a Study<'s>,
    pub parameters: TiVec<ParameterId, &'s [u8]>,
    ids: HashMap<&'s [u8], ParameterId>,
}

impl<'a, 's> Sections<'a, 's> {
    pub(super) fn new(study: &'a Study<'s>) -> Self {
        let mut shares: HashMap<&[u8], f64> = HashMap::default();
        for specimen in &study.specimens {
            for parameter in specimen.parts.parameters().filter(|parameter| url::is_plain_name(parameter)) {
                *shares.entry(url::parameter_name(parameter)).or_default() += specimen.share;
            }
        }
        let mut busiest: Vec<_> = shares.into_iter().collect();
        busiest.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        let parameters: TiVec<ParameterId, _> =
            busiest.into_iter().take(MOST_PARAMETERS).map(|(name, _)| name).collect();
        Self { study, ids: parameters.iter_enumerated().map(|(id, name)| (*name, id)).collect(), parameters }
    }

    /// Returns the narrowest section that a URL is in.
    #[inline]
    pub(super) fn of(&self, record: &UrlRecord, path: &[u8]) -> SiteSection {
        let parts = Parts::of(path);
        let place = self.study.places.of(&parts);
        let companions = &self.study.companions;
        let of_page = || {
            let of_place = self.study.places.all()[place].kind.filter(|&kind| kind == FamilyKind::Asset);
            of_place.or_else(|| companions.kind(&parts).filter(|kind| kind.is_useful())).unwrap_or(FamilyKind::Pages)
        };
        let kind = match record.role {
            UrlRole::Blocked => FamilyKind::Blocked,
            UrlRole::Asset => FamilyKind::Asset,
            UrlRole::Image => FamilyKind::Image,
            UrlRole::Sitemap => FamilyKind::Sitemap,
            UrlRole::Page | UrlRole::Protected => record.tally.dead_end(DaySpan::All).unwrap_or_else(of_page),
        };
        let is_telling = |parameter: &&[u8]| match kind {
            FamilyKind::Pagination | FamilyKind::Feed | FamilyKind::Alternate => {
                companions.kind_of_parameter(parameter) == Some(kind)
            }
            _ => kind == FamilyKind::Pages,
        };
        let ids = parts.parameters().filter(is_telling).filter_map(|one| self.ids.get(url::parameter_name(one)));
        SiteSection { kind, place, parameter: ids.min().copied() }
    }

    pub(super) fn fold(&self, tallies: &Tallies, all: &Tally) -> ShownIn {
        let mut least = LEAST_SHARE;
        loop {
            let is_large = |tally: &Tally| {
                let is_share = |part: u64, whole: u64| part > 0 && part as f64 >= least * whole as f64;
                is_share(tally.requests.on(DaySpan::All), all.requests.on(DaySpan::All))
                    || is_share(tally.landings.on(DaySpan::All), all.landings.on(DaySpan::All).saturating_mul(2))
            };
            let mut shown_in: ShownIn = tallies.keys().map(|&own| (own, own)).collect();
            // A parameter may be rare in each place and usual on the site. If it is not, its URLs go with their place.
            self.climb(tallies, &mut shown_in, &is_large, |section| section.parameter.is_some());
            let sums = sum_by(tallies, &shown_in);
            for (own, shown) in shown_in.iter_mut().filter(|(_, shown)| !is_large(&sums[*shown])) {
                *shown = SiteSection { parameter: None, ..*own };
            }
            self.climb(tallies, &mut shown_in, &is_large, |section| section.parameter.is_none());
            if sum_by(tallies, &shown_in).len() <= MOST_SECTIONS {
                return shown_in;
            }
            least *= 1.5;
        }
    }

    /// Moves small sections up to the places above them, the deepest first.
    fn climb(
        &self,
        tallies: &Tallies,
        shown_in: &mut ShownIn,
        is_large: &dyn Fn(&Tally) -> bool,
        moves: fn(&SiteSection) -> bool,
    ) {
        let places = self.study.places.all();
        for depth in (1..=places.iter().map(|place| place.depth).max().unwrap_or(0)).rev() {
            let sums = sum_by(tallies, shown_in);
            for shown in shown_in.values_mut().filter(|shown| moves(shown) && places[shown.place].depth == depth) {
                if !is_large(&sums[shown]) {
                    shown.place = places[shown.place].parent.unwrap_or(PlaceId::ROOT);
                }
            }
        }
    }
}

pub(super) fn sum_by(tallies: &Tallies, shown_in: &ShownIn) -> BTreeMap<SiteSection, Tally> {
    let mut sums: BTreeMap<SiteSection, Tally> = BTreeMap::new();
    tallies.iter().for_each(|(own, tally)| *sums.entry(shown_in[own]).or_default() += *tally);
    sums
}
