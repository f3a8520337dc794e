//! The fuzzer. `TARGET` in the environment picks what it feeds; docs/contributing.md has the command.

#![no_main]

#[path = "../../tests/robolog/targets.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    std::env::var("TARGET").expect("TARGET names a target")
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| targets::feed(&TARGET, data));
