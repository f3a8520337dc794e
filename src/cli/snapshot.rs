//! `robolog snapshot`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output::Outputs;
use super::reading::{self, Reading};
use super::{Answer, terminal};

/// Boil traffic down to one small file, to keep, to merge, and to replay in place of the logs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog snapshot logs/ --output november.tsv.gz
  robolog snapshot october.tsv.gz november.tsv.gz --output autumn.tsv.gz
  robolog snapshot access.log.gz --verify --drop-query-values --output traffic.tsv.gz")]
pub struct Arguments {
    /// The file to write, best named *.tsv.gz; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Mask the query values of URLs that only people requested, which can hold personal data. Rules that look at a
    /// value can then not be judged for those URLs
    #[arg(long)]
    drop_query_values: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &Arguments) -> Result<Answer> {
    let inputs = arguments.reading.start()?;
    let catalogue = arguments.reading.catalogue.load()?;
    let options = arguments.reading.options(&catalogue)?;
    let mut outputs = Outputs::new(arguments.reading.files(&inputs));
    let output = (arguments.output != Path::new("-")).then(|| outputs.create(&arguments.output)).transpose()?;
    if output.is_none() && std::io::stdout().is_terminal() {
        bail!("a snapshot is compressed, and standard output is a terminal; redirect it, or name a file");
    }
    let mut traffic = reading::read(&inputs, &catalogue, options)?;
    for source in traffic.sources() {
        source.skipped.iter().for_each(|why| terminal::warn(&format!("{} is skipped: {why}", source.name)));
    }
    if arguments.drop_query_values {
        traffic = traffic.mask_people_queries()?;
    }
    match output {
        Some(output) => output.write(|out| traffic.write_snapshot(&arguments.output.display().to_string(), out))?,
        None => terminal::print_named(|out| traffic.write_snapshot("standard output", out))?,
    }
    outputs.finish()?;
    // The process is about to end, which frees the table sooner than dropping its parts.
    std::mem::forget(traffic);
    Ok(Answer::Yes)
}
