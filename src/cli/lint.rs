//! `robolog lint`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use robolog::{Accepted, Severity, render};

use super::files::{self, CatalogueFile, Network, Refusal, split_host};
use super::{Answer, terminal};

/// Say what is wrong with a robots.txt itself; exit 1 on an error
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog lint robots.txt
  robolog lint https://shop.example https://de.shop.example
  robolog lint robots.txt --format github --ignore crawl-delay")]
pub struct Arguments {
    /// Files or http(s) addresses. Several are also compared with the first
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to print; github is annotations for a pull request
    #[arg(long, default_value = "text")]
    format: Format,
    /// Silence a finding, or silence it for the rules that a pattern matches
    #[arg(long, value_name = "CODE[:PATTERN]")]
    ignore: Vec<Accepted>,
    #[command(flatten)]
    catalogue: CatalogueFile,
    #[command(flatten)]
    network: Network,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Github,
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let places = files::expand(arguments.files.iter().map(|argument| split_host(argument).1))?;
    files::check_standard_input(places.iter().map(PathBuf::as_path))?;
    let files = places.iter().map(|place| arguments.network.robots(place, Refusal::NoRestrictions));
    let files = files.collect::<Result<Vec<_>>>()?;
    let findings = robolog::lint(&files, &arguments.catalogue.load()?, &arguments.ignore);
    terminal::print(|out, color| match arguments.format {
        Format::Text => render::write_findings(&findings, color, out),
        Format::Json => render::write_json(&BTreeMap::from([("findings", &findings)]), out),
        Format::Csv => render::write_csv(&findings, out),
        Format::Github => render::write_annotations(&findings, out),
    })?;
    Ok(Answer::no_if(findings.iter().any(|finding| finding.severity == Severity::Error)))
}
