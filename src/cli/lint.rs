//! `robolog lint` reports and mends the faults of a file.

use std::path::PathBuf;

use anyhow::{Result, bail};
use robolog::{Accepted, Finding, Fixed, Severity, render};

use super::files::{self, CatalogueFile, Network, Refusal, split_host};
use super::output::Outputs;
use super::read_files::ReadFiles;
use super::{ExitStatus, terminal};

/// Say what is wrong with a robots.txt itself; exit 1 on an error
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog lint robots.txt
  robolog lint robots.txt --fix
  robolog lint https://shop.example https://de.shop.example
  robolog lint robots.txt --format github --ignore crawl-delay")]
pub struct LintArguments {
    /// Files or http(s) addresses. Several are also compared with the first
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to print; github is annotations for a pull request
    #[arg(long, default_value = "text")]
    format: LintFormat,
    /// Silence a finding, or silence it for the rules that a pattern matches. --fix leaves those lines alone
    #[arg(long, value_name = "CODE[:PATTERN]")]
    ignore: Vec<Accepted>,
    /// Rewrite each file so that it provably means the same: mend keys, merge identical groups, delete redundant rules
    #[arg(long)]
    fix: bool,
    /// Show what --fix would change, and change nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    catalogue: CatalogueFile,
    #[command(flatten)]
    network: Network,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LintFormat {
    Text,
    Json,
    Csv,
    Github,
}

#[derive(serde::Serialize)]
struct LintJson<'a> {
    findings: &'a [Finding],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fixes: &'a [Fixed],
}

pub fn run(arguments: &LintArguments) -> Result<ExitStatus> {
    let places = files::expand(arguments.files.iter().map(|argument| split_host(argument).1))?;
    files::check_standard_input(places.iter().map(PathBuf::as_path))?;
    let files = places.iter().map(|place| arguments.network.robots(place, Refusal::NoRestrictions));
    let files = files.collect::<Result<Vec<_>>>()?;
    let catalogue = arguments.catalogue.load()?;
    let mut fixes = Vec::new();
    if arguments.fix || arguments.diff {
        fixes = files.iter().map(|file| robolog::fix_except(file, &catalogue, &arguments.ignore)).collect();
    }
    let findings = if arguments.fix && !arguments.diff {
        save(&places, &fixes)?;
        robolog::lint_fixed(&fixes, &catalogue, &arguments.ignore)
    } else {
        robolog::lint(&files, &catalogue, &arguments.ignore)
    };
    terminal::print(|out, style| match arguments.format {
        LintFormat::Text if arguments.diff => {
            fixes.iter().try_for_each(|fixed| render::write_fix_diff(fixed, style, &mut *out))?;
            fixes.iter().try_for_each(|fixed| render::write_fix_summary(fixed, false, style, &mut *out))
        }
        LintFormat::Text => {
            render::write_findings(&findings, style, &mut *out)?;
            fixes.iter().try_for_each(|fixed| render::write_fix_summary(fixed, true, style, &mut *out))
        }
        LintFormat::Json => render::write_json(&LintJson { findings: &findings, fixes: &fixes }, out),
        LintFormat::Csv => render::write_csv(&findings, out),
        LintFormat::Github => render::write_annotations(&findings, out),
    })?;
    Ok(ExitStatus::no_if(findings.iter().any(|finding| finding.severity == Severity::Error)))
}

/// Replaces all the files, or none.
fn save(places: &[PathBuf], fixes: &[Fixed]) -> Result<()> {
    // These inputs are meant to be replaced.
    let mut outputs = Outputs::new(ReadFiles::default());
    for (place, fixed) in places.iter().zip(fixes) {
        if !place.is_file() {
            bail!("{}: --fix rewrites a file on disk; save it as one first, or look with --diff", fixed.file);
        }
        if fixed.is_changed() {
            outputs.replace(place)?.write(|out| out.write_all(fixed.robots.bytes()))?;
        }
    }
    outputs.finish()
}
