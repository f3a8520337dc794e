//! `robolog snapshot`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output::Outputs;
use super::reading::{self, Reading};
use super::request::{NamedFiles, Setup};
use super::{ExitStatus, terminal};

/// Boil traffic down to one small file, to keep, to merge, and to replay in place of the logs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog snapshot logs/ --output november.tsv.gz
  robolog snapshot october.tsv.gz november.tsv.gz --output autumn.tsv.gz
  robolog snapshot access.log.gz --verify --output traffic.tsv.gz

A URL that no crawler found by following links may be a visitor's secret, so its query values, and any e-mail address or \
token in its path, are written as *.")]
pub struct SnapshotArguments {
    /// The file to write, best named *.tsv.gz; - is standard output
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Keep every URL whole. The file then holds visitors' secrets, so guard it as you do the logs
    #[arg(long)]
    unmasked: bool,
    /// Mask the URLs that may be private, which is the default. A script can give this to rule out --unmasked
    #[arg(long, conflicts_with = "unmasked")]
    drop_query_values: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(arguments: &SnapshotArguments) -> Result<ExitStatus> {
    let Setup { request, inputs, read_files, .. } = Setup::new(&arguments.reading, &NamedFiles::default())?;
    let mut outputs = Outputs::new(read_files);
    let output = (arguments.output != Path::new("-")).then(|| outputs.create(&arguments.output)).transpose()?;
    if output.is_none() && std::io::stdout().is_terminal() {
        bail!("a snapshot is compressed, and standard output is a terminal; redirect it, or name a file");
    }
    let traffic = reading::read(&inputs, &request.catalogue, request.reading)?;
    for source in traffic.sources() {
        source.skipped.iter().for_each(|why| terminal::warn(&format!("{} is skipped: {why}", source.name)));
    }
    let write = |name: &str, out: &mut dyn Write| {
        if arguments.unmasked { traffic.write_unmasked_snapshot(name, out) } else { traffic.write_snapshot(name, out) }
    };
    match output {
        Some(output) => output.write(|out| write(&arguments.output.display().to_string(), out))?,
        None => terminal::print_named(|out| write("standard output", out))?,
    }
    outputs.finish()?;
    // The process is about to end, which frees the table sooner than dropping its parts.
    std::mem::forget(traffic);
    Ok(ExitStatus::Yes)
}
