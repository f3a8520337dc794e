//! `robolog inspect` shows how each file is read.

use std::path::PathBuf;

use anyhow::Result;
use robolog::{Inputs, ReadOptions, render};

use super::hints::HintFlags;
use super::{ExitStatus, files, terminal};

/// Show how each file is read: its layout, as flags to paste and edit, and a few records
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog inspect access.log.gz
  robolog inspect logs/ --format json
  robolog inspect links.csv --field 'url=Target URL'")]
pub struct InspectArguments {
    /// Logs, URL exports or sitemaps: files, archives, folders, wildcards, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// What to print
    #[arg(long, default_value = "text")]
    format: InspectFormat,
    #[command(flatten)]
    hints: HintFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InspectFormat {
    Text,
    Json,
}

pub fn run(arguments: &InspectArguments) -> Result<ExitStatus> {
    let inputs = Inputs::find(files::expand(&arguments.inputs)?)?;
    let mut options = ReadOptions::default();
    options.hints = arguments.hints.hints()?;
    let inspections = robolog::inspect(&inputs, &options)?;
    terminal::print(|out, style| match arguments.format {
        InspectFormat::Text => render::write_inspections(&inspections, style, out),
        InspectFormat::Json => render::write_json(&inspections, out),
    })?;
    let is_read = inspections.iter().all(|inspection| inspection.error.is_none());
    Ok(if is_read { ExitStatus::Yes } else { ExitStatus::Unknown })
}
