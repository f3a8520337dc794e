//! `robolog diff` lists the changes of meaning between two files.

use std::path::PathBuf;

use anyhow::Result;
use robolog::{Diff, Finding, render};

use super::files::{self, CatalogueFile, Network, Refusal};
use super::{ExitStatus, TableFormat, terminal};

/// Prove every change of meaning between two files, each with an example URL; exit 1 if there is one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog diff live.txt new.txt
  robolog diff https://shop.example new.txt --format json")]
pub struct DiffArguments {
    /// The file before: a path or an http(s) address
    old: PathBuf,
    /// The file after
    new: PathBuf,
    /// What to print
    #[arg(long, default_value = "text")]
    format: TableFormat,
    #[command(flatten)]
    catalogue: CatalogueFile,
    #[command(flatten)]
    network: Network,
}

#[derive(serde::Serialize)]
struct DiffJson<'a> {
    #[serde(flatten)]
    diff: &'a Diff,
    findings: &'a [Finding],
}

pub fn run(arguments: &DiffArguments) -> Result<ExitStatus> {
    files::check_standard_input([arguments.old.as_path(), &arguments.new])?;
    let old = arguments.network.robots(&arguments.old, Refusal::Error)?;
    let new = arguments.network.robots(&arguments.new, Refusal::Error)?;
    let catalogue = arguments.catalogue.load()?;
    let diff = robolog::diff(&old, &new, &catalogue);
    let mut findings: Vec<Finding> = [&old, &new].into_iter().filter_map(robolog::check_compared).collect();
    findings.extend(robolog::check_served(&old, &new, &catalogue));
    findings.iter().for_each(terminal::warn_of);
    terminal::print(|out, style| match arguments.format {
        TableFormat::Text => render::write_diff(&diff, old.name(), new.name(), style, out),
        TableFormat::Json => render::write_json(&DiffJson { diff: &diff, findings: &findings }, out),
        TableFormat::Csv => render::write_csv(&diff.changes, out),
    })?;
    if arguments.format == TableFormat::Csv {
        diff.directive_changes.iter().for_each(|change| terminal::warn(&change.to_string()));
    }
    if arguments.format != TableFormat::Text && !(diff.complete && diff.undecided.is_empty()) {
        terminal::warn(
            "the search reached its bound, so some pairs of rules are undecided and there may be more changes",
        );
    }
    Ok(diff.equivalent.map_or(ExitStatus::Unknown, |equivalent| ExitStatus::no_if(!equivalent)))
}
