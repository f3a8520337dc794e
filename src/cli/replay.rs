//! `robolog replay`

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use robolog::render::{self, ReportFile};
use robolog::report::{Check, Report};
use robolog::{Accepted, Day, Job, OwnOutput, ReplayOptions, Severity, Site};

use super::gate::{self, FailOn};
use super::hints::WeightFlag;
use super::output::Outputs;
use super::reading::Reading;
use super::request::{NamedFiles, Setup};
use super::{ExitStatus, ReportFormat, percent, terminal};

/// Replay logs or URL exports against a draft robots.txt: what does it block, and which line does it?
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog replay access.log.gz --robots new.txt --baseline live.txt --out report
  robolog replay logs/ --robots new.txt --baseline https://shop.example --protect sitemap.xml
  robolog replay crawl.csv Pages.csv sitemap.xml --robots new.txt --baseline live.txt
  robolog replay cdn/ --robots shop.example=com.txt --robots de.shop.example=de.txt
  robolog replay traffic.tsv.gz --robots new.txt --baseline live.txt --fail-on error --require landings")]
pub struct ReplayArguments {
    /// The draft: a file or an http(s) address. HOST=FILE, repeated, gives each host its own
    #[arg(long, value_name = "FILE", required = true)]
    robots: Vec<PathBuf>,
    /// The file that is live today, in the same forms
    #[arg(long, value_name = "FILE")]
    baseline: Vec<PathBuf>,
    /// For logs, report only this crawler. For input with no user agents, judge it as this [default: Googlebot]
    #[arg(long, value_name = "NAME")]
    agent: Vec<String>,
    /// Judge every request, whoever sent it, as --agent
    #[arg(long)]
    all_traffic: bool,
    /// An export or a sitemap of URLs that must stay crawlable for --agent
    #[arg(long, value_name = "FILE")]
    protect: Vec<PathBuf>,
    /// The day on which the live file was put in place, to count the requests that it forbade
    #[arg(long, value_name = "DATE")]
    live_since: Option<Day>,

    /// What to print; csv is the table of rules
    #[arg(long, default_value = "text", help_heading = "Output")]
    format: ReportFormat,
    /// Write the full report to this folder: CSV files, report.json, report.html and summary.md
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Write one CSV row for each replayed request, in the order of the input; - prints them in place of the summary
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    verdicts: Option<PathBuf>,
    /// Keep every URL of --verdicts whole, also those that may be a visitor's secret
    #[arg(long, requires = "verdicts", help_heading = "Output")]
    unmasked: bool,
    /// The most rows that urls.csv and at-risk.csv may each have; the busiest are kept
    #[arg(long, value_name = "N", default_value_t = 1_000_000, help_heading = "Output")]
    max_urls: usize,

    /// Exit 1 if the draft has a finding at least this grave
    #[arg(long, value_name = "SEVERITY", help_heading = "Gate")]
    fail_on: Option<FailOn>,
    /// Exit 1 if the draft newly blocks more than this share of crawler requests, in all or on one host
    #[arg(long, value_name = "PERCENT", value_parser = percent, help_heading = "Gate")]
    max_newly_blocked: Option<f64>,
    /// Exit 2 if the input does not allow this check
    #[arg(long, value_name = "CHECK", value_parser = gate::check_among(ReplayOptions::CHECKS), value_delimiter = ',', ignore_case = true, help_heading = "Gate")]
    require: Vec<Check>,
    /// Accept a finding, or accept it for the rules and URLs that a pattern matches
    #[arg(long, value_name = "CODE[:PATTERN]", help_heading = "Gate")]
    ignore: Vec<Accepted>,
    /// From this share of a host's search visits on, blocking them is an error and not a warning
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = percent, help_heading = "Gate")]
    landings_threshold: f64,

    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    weight: WeightFlag,
}

pub fn run(arguments: &ReplayArguments) -> Result<ExitStatus> {
    let ReplayArguments { reading, out, verdicts, .. } = arguments;
    let named = NamedFiles { drafts: &arguments.robots, baselines: &arguments.baseline, protect: &arguments.protect };
    let mut setup = Setup::new(reading, &named)?;
    setup.request.agents.clone_from(&arguments.agent);
    setup.request.all_traffic = arguments.all_traffic;
    setup.request.weight_kind = arguments.weight.weight_counts;
    setup.request.accepted.clone_from(&arguments.ignore);
    setup.request.required.clone_from(&arguments.require);
    setup.request.fail_on = arguments.fail_on.map(Severity::from);
    let options = arguments.options();
    options.check(&setup.request)?;

    let mut outputs = Outputs::new(setup.read_files.clone());
    let targets =
        out.iter().flat_map(|folder| ReportFile::ALL.iter().map(move |file| (*file, folder.join(file.name()))));
    let report_files = targets
        .map(|(file, path)| Ok((file, outputs.create_in_report(&path, OwnOutput::Replay)?)))
        .collect::<Result<Vec<_>>>()?;
    let prints_verdicts = verdicts.as_deref() == Some(Path::new("-"));
    let verdicts_file = verdicts.as_ref().filter(|_| !prints_verdicts).map(|path| outputs.create(path)).transpose()?;

    let traffic = setup.read_for(&options)?;
    let request = &setup.request;
    let report = options.run(request, &traffic)?;
    report_files.into_par_iter().try_for_each(|(file, output)| output.write(|out| file.write(&report, out)))?;
    if let Some(output) = verdicts_file {
        let name = output.name.clone();
        output.write(|out| options.write_verdicts(request, &traffic, &name, out))?;
    }
    outputs.finish()?;

    if prints_verdicts {
        let name = "standard output";
        terminal::print_named(|out| options.write_verdicts(request, &traffic, name, out))?;
    } else {
        print(&report, arguments.format)?;
    }
    for (file, cut) in [(ReportFile::Urls, report.totals.urls_cut), (ReportFile::AtRisk, report.totals.at_risk_cut)] {
        if cut > 0 && out.is_some() {
            let kept = arguments.max_urls;
            terminal::warn(&format!(
                "{} holds the busiest {kept} rows and leaves out {cut}; see --max-urls",
                file.name()
            ));
        }
    }
    out.iter().for_each(|folder| {
        terminal::remark(&format!("The full report is in {}", folder.join(ReportFile::Html.name()).display()))
    });
    if request.sites()?.iter().all(Site::is_unchanged) {
        terminal::remark(
            "If this file has shipped, `robolog followup` with the old one as --baseline shows what came of it",
        );
    }
    let answer = gate::answer(&report.header, Some(&report.input));
    // The process is about to end, which frees a million rows sooner than dropping each.
    std::mem::forget(report);
    Ok(answer)
}

fn print(report: &Report, format: ReportFormat) -> Result<()> {
    terminal::print(|out, style| match format {
        ReportFormat::Text => render::write_summary(report, style, out),
        ReportFormat::Json => ReportFile::Json.write(report, out),
        ReportFormat::Csv => render::write_csv(&report.rules, out),
        ReportFormat::Html => ReportFile::Html.write(report, out),
        ReportFormat::Markdown => ReportFile::Markdown.write(report, out),
        ReportFormat::Github => render::write_report_annotations(&report.header, &report.input, out),
    })
}

impl ReplayArguments {
    fn options(&self) -> ReplayOptions {
        let mut options = ReplayOptions::summary();
        options.live_since = self.live_since;
        options.landings_threshold = self.landings_threshold;
        options.max_newly_blocked = self.max_newly_blocked;
        options.verdicts = self.verdicts.is_some();
        options.unmasked_verdicts = self.unmasked;
        // Only what some output shows is gathered.
        options.listing = self.out.is_some() || self.format == ReportFormat::Html;
        options.max_urls = options.listing.then_some(self.max_urls);
        options.all_patterns = options.listing || self.format == ReportFormat::Json;
        options.days = options.all_patterns;
        options
    }
}
