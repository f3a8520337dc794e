//! Arguments, exit status, progress and output files. There is one file for each command.

pub mod completions;
pub mod crawlers;
pub mod diff;
mod flags;
pub mod followup;
mod gate;
mod hints;
pub mod inspect;
pub mod lint;
pub mod replay;
pub mod snapshot;
pub mod suggest;
pub mod test;
pub mod ui;

mod files;
mod folder_lock;
mod output;
mod read_files;
mod reading;
mod request;
mod signals;
pub mod terminal;

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExitStatus {
    Yes = 0,
    No = 1,
    Unknown = 2,
}

impl ExitStatus {
    fn no_if(condition: bool) -> Self {
        if condition { Self::No } else { Self::Yes }
    }
}

/// The formats that every command has.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TableFormat {
    Text,
    Json,
    Csv,
}

/// The formats of a command that makes a report.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ReportFormat {
    Text,
    Json,
    Csv,
    Html,
    Markdown,
    Github,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|value| (0.0..=100.0).contains(value))
        .ok_or("expected a percentage from 0 to 100")
}
