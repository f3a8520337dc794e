//! Checks the address of each request whose crawler has lists.

use foldhash::HashMap;

use super::Collector;
use super::context::AddressCheck;
use crate::base::day::Day;
use crate::crawler::{self, AddressMatch, CheckObstacle};
use crate::traffic::{Client, ClientId, Verification};

/// What a worker keeps between its address checks.
#[derive(Default)]
pub(in crate::traffic) struct CheckedAddresses {
    /// Whether any of the addresses was surely not anonymised.
    pub has_whole: bool,
    /// The clients for the rarer results, by the crawler's verified client and the result.
    clients: HashMap<(ClientId, Verification), ClientId>,
}

impl Collector<'_> {
    /// Returns the client that a crawler's requests from this logged address count for.
    #[inline(never)]
    pub(super) fn check_address(
        &mut self,
        check: AddressCheck,
        logged: &[u8],
        day: Option<Day>,
        requests: u64,
    ) -> ClientId {
        let client = match self.verification(check, logged, day) {
            Verification::Verified => check.verified,
            Verification::Failed => check.failed,
            rare => *self.addresses.clients.entry((check.verified, rare)).or_insert_with(|| {
                let Client::Bot(name, _) = self.context.clients.value(check.verified) else {
                    unreachable!("only a crawler has an address check")
                };
                self.context.clients.id_of(Client::Bot(name, rare))
            }),
        };
        self.metadata.add_checked(client, requests);
        client
    }

    fn verification(&mut self, check: AddressCheck, logged: &[u8], day: Option<Day>) -> Verification {
        if let Some(obstacle) = check.ranges.obstacle_on(day) {
            return Verification::Uncheckable(obstacle);
        }
        let Some(address) = crawler::parse_address(logged) else {
            return Verification::Uncheckable(CheckObstacle::NoAddress);
        };
        self.addresses.has_whole |= crawler::anonymised_network(address).is_none();
        match check.ranges.locate(address) {
            AddressMatch::Inside => Verification::Verified,
            AddressMatch::Outside => Verification::Failed,
            AddressMatch::InsideIfWhole => Verification::VerifiedIfWhole,
            // Whole addresses elsewhere prove nothing about this one, as only some of the logs may be anonymised.
            AddressMatch::OutsideIfWhole => Verification::Uncheckable(CheckObstacle::Anonymised),
        }
    }
}
