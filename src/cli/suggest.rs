//! `robolog suggest`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use robolog::render::{self, SuggestionFile};
use robolog::report::Suggestions;
use robolog::{Job, OwnOutput, Purpose, Robots, SuggestOptions};

use super::hints::WeightFlag;
use super::output::Outputs;
use super::reading::Reading;
use super::request::{NamedFiles, Setup};
use super::{ExitStatus, gate, percent, terminal};

/// Find where the crawl goes and what is wrong with it, and write a draft that blocks the waste
#[derive(clap::Args)]
#[command(
    mut_arg("inputs", |inputs| inputs.required(false).required_unless_present("block")),
    after_help = "\
Examples:
  robolog suggest access.log.gz --baseline live.txt --output new.txt
  robolog suggest logs/ --baseline https://shop.example --protect sitemap.xml --out report
  robolog suggest crawl.csv Pages.csv sitemap.xml --baseline live.txt --output new.txt
  robolog suggest logs/ --baseline live.txt --max-landings-lost 2 --output new.txt
  robolog suggest --baseline live.txt --block ai-training --output new.txt"
)]
pub struct SuggestArguments {
    /// The file that is live today, which the draft adds to: a file or an http(s) address. For several hosts,
    /// repeat it as HOST=FILE
    #[arg(long, value_name = "[HOST=]FILE")]
    baseline: Vec<PathBuf>,
    /// An export or a sitemap of URLs that must stay crawlable
    #[arg(long, value_name = "FILE")]
    protect: Vec<PathBuf>,
    /// Study only this crawler, and write the rules for it [default: the search crawlers]
    #[arg(long, value_name = "NAME")]
    agent: Vec<String>,
    /// Take every request, whoever sent it, as one from --agent
    #[arg(long)]
    all_traffic: bool,
    /// Also block what earns a little, where that saves most and can cost at most this share of the search visits
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    max_landings_lost: f64,
    /// Shut out every known crawler that has this purpose. This needs no input
    #[arg(long, value_name = "PURPOSE", value_delimiter = ',', ignore_case = true)]
    block: Vec<Blockable>,
    /// The platform that generates the robots.txt: shopify, wordpress or nextjs [default: told from the input]
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,

    /// What to print; csv is a row for each set of URLs, and snippet is the new rules as code for the platform
    #[arg(long, default_value = "text", help_heading = "Output")]
    format: SuggestFormat,
    /// Write the draft to this file; - prints it in place of the summary. If the file has lines that
    /// the draft lacks, a copy is kept as FILE.bak. With several hosts, FILE is the busiest host's, and
    /// each host's draft is written beside it, as new.HOST.txt for new.txt
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Write the CSV files, suggestions.json, suggestions.html and draft.txt to this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,

    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    weight: WeightFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SuggestFormat {
    Text,
    Json,
    Csv,
    Html,
    Snippet,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Blockable {
    /// With CCBot, and the names that only a robots.txt knows, such as Google-Extended
    AiTraining,
    AiSearch,
    UserTriggered,
    Seo,
    Archive,
    Social,
    Ads,
}

impl From<Blockable> for Purpose {
    fn from(purpose: Blockable) -> Self {
        match purpose {
            Blockable::AiTraining => Self::AiTraining,
            Blockable::AiSearch => Self::AiSearch,
            Blockable::UserTriggered => Self::UserTriggered,
            Blockable::Seo => Self::Seo,
            Blockable::Archive => Self::Archive,
            Blockable::Social => Self::Social,
            Blockable::Ads => Self::Ads,
        }
    }
}

pub fn run(arguments: &SuggestArguments) -> Result<ExitStatus> {
    let SuggestArguments { reading, out, output, .. } = arguments;
    let named = NamedFiles { drafts: &[], baselines: &arguments.baseline, protect: &arguments.protect };
    let mut setup = Setup::new(reading, &named)?;
    setup.request.agents.clone_from(&arguments.agent);
    setup.request.all_traffic = arguments.all_traffic;
    setup.request.weight_kind = arguments.weight.weight_counts;
    let mut options = SuggestOptions::default();
    options.max_landings_lost = arguments.max_landings_lost;
    options.block = arguments.block.iter().copied().map(Purpose::from).collect();
    options.max_urls = out.is_some().then_some(SuggestOptions::SPREADSHEET_ROWS);
    options.platform.clone_from(&arguments.platform);
    options.check(&setup.request)?;

    let mut outputs = Outputs::new(setup.read_files.clone());
    let prints_draft = output.as_deref() == Some(Path::new("-"));
    let mut drafts: Vec<PathBuf> = output.iter().filter(|_| !prints_draft).cloned().collect();
    drafts.extend(out.iter().map(|folder| folder.join(SuggestionFile::Draft.name())));
    drafts.dedup();
    let mut targets = Vec::new();
    for path in &drafts {
        targets.push((SuggestionFile::Draft, outputs.create(path)?));
    }
    if let Some(folder) = out {
        for &file in SuggestionFile::ALL.iter().filter(|file| **file != SuggestionFile::Draft) {
            targets.push((file, outputs.create_in_report(&folder.join(file.name()), OwnOutput::Suggest)?));
        }
    }

    let suggestions = if reading.inputs.is_empty() {
        options.run_without_traffic(&setup.request)?
    } else {
        let traffic = setup.read_for(&options)?;
        options.run(&setup.request, &traffic)?
    };
    for (file, target) in targets {
        target.write(|out| file.write(&suggestions, out))?;
    }
    for path in &drafts {
        // A device, such as /dev/null, has no room beside it.
        for host in suggestions.host_drafts.iter().filter(|_| path.is_file() || !path.exists()) {
            let path = path_for_host(path, &host.host);
            outputs.create(&path)?.write(|out| out.write_all(host.draft.bytes()))?;
            back_up(&path, |earlier| host.keeps_all_of(earlier))?;
        }
        back_up(path, |earlier| suggestions.keeps_all_of(earlier))?;
    }
    outputs.finish()?;

    if let Some(busiest) = suggestions.host_drafts.first().filter(|_| prints_draft) {
        terminal::warn(&format!("this is the draft for {} alone; name a file to get one for each host", busiest.host));
    }
    if prints_draft {
        terminal::print_file(suggestions.draft.bytes())?;
    } else {
        print(&suggestions, arguments.format)?;
        arguments.say_what_is_next(&suggestions);
    }
    Ok(gate::answer(&suggestions.header, suggestions.input.as_ref()))
}

/// Returns the path of a host's draft, such as `new.shop.example.txt` for `new.txt`. A log can name any host, so only
/// the bytes of a domain name go into the path as they are.
fn path_for_host(path: &Path, host: &str) -> PathBuf {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-');
    let extension = path.extension().unwrap_or("txt".as_ref());
    path.with_extension(utf8_percent_encode(host, ESCAPED).to_string()).with_added_extension(extension)
}

/// Copies the file that a draft is about to replace, unless the draft keeps all of it.
fn back_up(path: &Path, keeps_all_of: impl Fn(&Robots) -> bool) -> Result<()> {
    if !path.is_file() || keeps_all_of(&Robots::read(path)?) {
        return Ok(());
    }
    let numbered =
        |number: u32| path.with_added_extension(if number == 1 { "bak".into() } else { format!("{number}.bak") });
    let backup = (1..).map(numbered).find(|name| name.symlink_metadata().is_err()).expect("some number is free");
    std::fs::copy(path, &backup).with_context(|| format!("{} cannot be written", backup.display()))?;
    terminal::warn(&format!(
        "{} had lines that the new draft lacks, so a copy is kept as {}",
        path.display(),
        backup.display()
    ));
    Ok(())
}

fn print(suggestions: &Suggestions, format: SuggestFormat) -> Result<()> {
    match format {
        SuggestFormat::Text => terminal::print(|out, style| render::write_suggestions(suggestions, style, out)),
        SuggestFormat::Json => terminal::print(|out, _| SuggestionFile::Json.write(suggestions, out)),
        SuggestFormat::Csv => terminal::print(|out, _| render::write_csv(&suggestions.families, out)),
        SuggestFormat::Html => terminal::print(|out, _| SuggestionFile::Html.write(suggestions, out)),
        SuggestFormat::Snippet => print_snippet(suggestions),
    }
}

fn print_snippet(suggestions: &Suggestions) -> Result<()> {
    match &suggestions.snippets[..] {
        [] => bail!("there is no code to print: the draft has no new rule in force, or the platform needs --platform"),
        [only] => {
            if only.is_whole_draft {
                terminal::remark(&only.instructions())
            } else {
                terminal::warn(&only.instructions())
            }
            terminal::print_file(only.code.as_bytes())
        }
        _ => bail!("each host has code of its own; choose one with --host, or see them all with --out"),
    }
}

impl SuggestArguments {
    fn say_what_is_next(&self, suggestions: &Suggestions) {
        if let Some(folder) = &self.out {
            terminal::remark(&format!("The page is {}", folder.join(SuggestionFile::Html.name()).display()));
        }
        match &self.output {
            Some(path) if !suggestions.host_drafts.is_empty() => {
                for host in &suggestions.host_drafts {
                    terminal::remark(&format!(
                        "The draft for {} is {}",
                        host.host,
                        path_for_host(path, &host.host).display()
                    ));
                }
                terminal::remark(&format!(
                    "{} is a copy of the first. Ship each draft on its own host only",
                    path.display()
                ));
            }
            Some(path) => {
                terminal::remark(&format!("The draft is {}. If you edit it, replay it before you ship", path.display()))
            }
            None if !suggestions.added_lines.is_empty() => terminal::remark("Add --output new.txt to write the draft"),
            None => {}
        }
    }
}
