//! Simulated servers, each with its own way of blurring the size.

use fastrand::Rng;

use super::*;

const DAYS: u16 = 16;

/// How a server and its log blur the size of a file.
#[derive(Clone, Copy, Debug)]
struct Blur {
    /// The share of fetches that get 304.
    unmodified: f64,
    /// The share of bots that always take the file compressed.
    compressing_bots: f64,
    /// The share of the others' fetches that are compressed.
    compressed: f64,
    /// The most bytes by which headers vary. With any, headers are counted.
    header_wobble: u64,
}

const PLAIN: Blur = Blur { unmodified: 0.0, compressing_bots: 0.0, compressed: 0.0, header_wobble: 0 };
const BLURS: [Blur; 6] = [
    PLAIN,
    Blur { compressing_bots: 0.6, ..PLAIN },
    Blur { unmodified: 0.3, compressing_bots: 0.5, ..PLAIN },
    Blur { unmodified: 0.25, compressed: 0.3, ..PLAIN },
    Blur { header_wobble: 8, compressing_bots: 0.5, ..PLAIN },
    Blur { header_wobble: 8, unmodified: 0.2, compressing_bots: 0.5, ..PLAIN },
];

/// `length_at` gives the file's length at a time in days, or 0 for no file.
fn simulate(random: &mut Rng, blur: Blur, bots: usize, length_at: impl Fn(f64) -> u64) -> Sizes {
    let mut by_bot = Vec::new();
    for bot in 0..bots {
        let usual_fetches = [4, 1, 2, 12, 3, 1][bot % 6];
        let always_compresses = random.f64() < blur.compressing_bots;
        let mut fetches = BotFetches::new();
        for number in 1..=DAYS {
            for _ in 0..random.u64(usual_fetches / 2..=usual_fetches + usual_fetches / 2) {
                let length = length_at(f64::from(number) + random.f64());
                let is_compressed = always_compresses || random.f64() < blur.compressed;
                let body = if is_compressed { 43 + length * 2 / 5 } else { length };
                let headers = if blur.header_wobble > 0 { 300 + random.u64(..=blur.header_wobble) } else { 0 };
                let size = headers + if random.f64() < blur.unmodified { 0 } else { body };
                *fetches.entry((Day::from_number(number).unwrap(), (length > 0).then_some(size))).or_default() += 1;
            }
        }
        by_bot.push(fetches);
    }
    Sizes::new(by_bot)
}

/// Without the help of the files' lengths.
fn days_of_steps(sizes: &Sizes) -> Vec<u16> {
    sizes.steps(1, 1).iter().map(|step| step.day.number()).collect()
}

#[test]
fn a_deploy_is_found_on_its_day_however_the_size_is_blurred() {
    let mut random = Rng::with_seed(1);
    for blur in BLURS {
        for (old, new, shipped) in [(610, 790, 2), (1200, 1240, 8), (900, 300, 3), (0, 140, DAYS - 1)] {
            let at = f64::from(shipped) + 0.4;
            let sizes = simulate(&mut random, blur, 6, |time| if time < at { old } else { new });
            assert_eq!(days_of_steps(&sizes), [shipped], "{blur:?}: {old} to {new}");
        }
    }
}

#[test]
fn blur_alone_is_no_deploy() {
    let mut random = Rng::with_seed(1);
    for blur in BLURS {
        for bots in [1, 3, 6] {
            assert_eq!(days_of_steps(&simulate(&mut random, blur, bots, |_| 610)), [0; 0], "{blur:?}: {bots} bots");
        }
    }
}

#[test]
fn each_of_two_deploys_is_found_and_a_day_with_another_size_is_none() {
    let length_at = |time: f64| match time {
        3.0..4.0 => 55,
        ..7.0 => 400,
        ..12.0 => 450,
        _ => 700,
    };
    assert_eq!(days_of_steps(&simulate(&mut Rng::with_seed(1), BLURS[2], 6, length_at)), [7, 12]);
}

#[test]
fn a_bot_that_takes_the_place_of_another_is_no_deploy() {
    let daily = |days: Range<u16>, size| days.map(|day| ((Day::from_number(day).unwrap(), Some(size)), 3)).collect();
    let sizes = Sizes::new(vec![daily(1..8, 5300), daily(8..15, 800), daily(1..15, 5805)]);
    assert_eq!(days_of_steps(&sizes), [0; 0]);
}

#[test]
fn two_fetches_are_enough_if_they_have_the_lengths_of_the_files() {
    let once = |day, size| BotFetches::from([((Day::from_number(day).unwrap(), Some(size)), 1)]);
    let sizes = Sizes::new(vec![once(1, 24), once(4, 51)]);
    assert_eq!(days_of_steps(&sizes), [0; 0]);
    assert_eq!(sizes.steps(24, 51), [Step { day: Day::from_number(4).unwrap(), sizes: vec![(24, 51)] }]);
}

#[test]
fn a_file_that_keeps_changing_gives_each_day_once_and_in_order() {
    let mut random = Rng::with_seed(1);
    let mut changes = 0;
    for round in 0..60 {
        let lengths: Vec<u64> = (0..=DAYS + 1).map(|_| [0, 300, 310, 800, 2000][random.usize(..5)]).collect();
        let days_each = 1.0 + 4.0 * random.f64();
        let sizes = simulate(&mut random, BLURS[round % 6], 1 + round % 4, |time| lengths[(time / days_each) as usize]);
        let days = days_of_steps(&sizes);
        assert!(days.is_sorted_by(|day, next| day < next) && !days.contains(&1), "{days:?}");
        changes += days.len();
    }
    assert!(changes > 60, "{changes}");
}
