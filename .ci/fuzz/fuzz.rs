//! The fuzzer. `TARGET` in the environment picks what it feeds; docs/architecture.md has the commands.

#![no_main]

#[path = "../../tests/robolog/targets.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let name = std::env::var("TARGET").expect("TARGET names a target");
    targets::ALL.iter().find(|target| target.0 == name).expect("a known target").1
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| TARGET(data));
