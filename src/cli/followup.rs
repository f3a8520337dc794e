//! `robolog followup`

use std::path::PathBuf;

use anyhow::Result;
use robolog::render::{self, FollowupFile};
use robolog::report::{Check, Followup};
use robolog::{Accepted, Day, FollowupOptions, Job, OwnOutput, Severity};

use super::gate::{self, FailOn};
use super::output::Outputs;
use super::reading::Reading;
use super::request::{NamedFiles, Setup};
use super::{ExitStatus, ReportFormat, terminal};

/// After a deploy: did the file arrive, who obeyed it, and what did it cost?
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog followup logs/ --robots new.txt --baseline old.txt --out followup
  robolog followup logs/ --robots https://shop.example --baseline old.txt --shipped 2026-11-15 --verify
  robolog followup before.tsv.gz logs/ --robots new.txt --baseline old.txt --shipped 2026-11-15 --fail-on error
  robolog followup cdn/ --robots shop.example=com.txt --robots de.shop.example=de.txt --baseline old.txt

Give it the logs of both sides of the deploy: two weeks before it and at least one after are best.")]
pub struct FollowupArguments {
    /// The file that was shipped: a file or an http(s) address. HOST=FILE, repeated, gives each host its own
    #[arg(long, value_name = "FILE", required = true)]
    robots: Vec<PathBuf>,
    /// The file that it replaced, in the same forms. If there was none, an empty file
    #[arg(long, value_name = "FILE", required = true)]
    baseline: Vec<PathBuf>,
    /// The UTC day of the deploy [default: the day on which the size of the served /robots.txt changed]
    #[arg(long, value_name = "DATE")]
    shipped: Option<Day>,
    /// Report only this crawler. A log with no user agents is taken to be its
    #[arg(long, value_name = "NAME")]
    agent: Vec<String>,

    /// What to print; csv is the table of crawlers
    #[arg(long, default_value = "text", help_heading = "Output")]
    format: ReportFormat,
    /// Write the full report to this folder: CSV files, report.json, report.html and summary.md. A folder that holds
    /// the report of a replay is refused
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,

    /// Exit 1 if there is a finding at least this grave
    #[arg(long, value_name = "SEVERITY", help_heading = "Gate")]
    fail_on: Option<FailOn>,
    /// Exit 2 if the input does not allow this check
    #[arg(
        long,
        value_name = "CHECK",
        value_parser = gate::check_among(FollowupOptions::CHECKS),
        value_delimiter = ',',
        ignore_case = true,
        help_heading = "Gate"
    )]
    require: Vec<Check>,
    /// Accept a finding, or accept it for the rules that a pattern matches
    #[arg(long, value_name = "CODE[:PATTERN]", help_heading = "Gate")]
    ignore: Vec<Accepted>,

    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &FollowupArguments) -> Result<ExitStatus> {
    let FollowupArguments { reading, out, .. } = arguments;
    let named = NamedFiles { drafts: &arguments.robots, baselines: &arguments.baseline, protect: &[] };
    let mut setup = Setup::new(reading, &named)?;
    setup.request.agents.clone_from(&arguments.agent);
    setup.request.accepted.clone_from(&arguments.ignore);
    setup.request.required.clone_from(&arguments.require);
    setup.request.fail_on = arguments.fail_on.map(Severity::from);
    let mut options = FollowupOptions::default();
    options.shipped = arguments.shipped;
    options.check(&setup.request)?;

    let mut outputs = Outputs::new(setup.read_files.clone());
    let mut targets = Vec::new();
    if let Some(folder) = out {
        for file in FollowupFile::ALL {
            targets.push((file, outputs.create_in_report(&folder.join(file.name()), OwnOutput::Followup)?));
        }
    }

    let traffic = setup.read_for(&options)?;
    let followup = options.run(&setup.request, &traffic)?;
    for (file, target) in targets {
        target.write(|out| file.write(&followup, out))?;
    }
    outputs.finish()?;

    print(&followup, arguments.format)?;
    if let Some(folder) = out {
        terminal::remark(&format!("The full report is in {}", folder.join(FollowupFile::Html.name()).display()));
    }
    Ok(gate::answer(&followup.header, Some(&followup.input)))
}

fn print(followup: &Followup, format: ReportFormat) -> Result<()> {
    terminal::print(|out, style| match format {
        ReportFormat::Text => render::write_followup(followup, style, out),
        ReportFormat::Json => FollowupFile::Json.write(followup, out),
        ReportFormat::Csv => render::write_csv(&followup.crawlers, out),
        ReportFormat::Html => FollowupFile::Html.write(followup, out),
        ReportFormat::Markdown => FollowupFile::Markdown.write(followup, out),
        ReportFormat::Github => render::write_report_annotations(&followup.header, &followup.input, out),
    })
}
