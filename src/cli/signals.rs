//! Ends a run tidily when it is told to stop, unless it was started with that signal ignored.

use std::sync::Once;

/// Has `stop` called on Ctrl-C, a hang-up or a request to terminate. Only the first call counts.
pub fn on_stop(stop: fn()) {
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        #[cfg(unix)]
        unix::install(stop);
        #[cfg(not(unix))]
        let _ = ctrlc::set_handler(stop);
    });
}

#[cfg(unix)]
mod unix {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use signal_hook::consts::{SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    pub fn install(stop: fn()) {
        // Once this signal is caught, passing a limit on file size is an error like a full disk, and does not kill.
        let _ = signal_hook::flag::register(SIGXFSZ, Arc::new(AtomicBool::new(false)));

        // This declines if any of the three is ignored: `nohup` ignores a hang-up, and a script's `&` Ctrl-C.
        // It does not say which, so both are then left as they are.
        if ctrlc::try_set_handler(stop).is_err()
            && let Ok(mut signals) = Signals::new([SIGTERM])
        {
            std::thread::spawn(move || signals.forever().for_each(|_| stop()));
        }
    }
}
