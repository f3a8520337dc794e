//! `robolog crawlers` lists the catalogue.

use anyhow::Result;
use robolog::render;

use super::files::CatalogueFile;
use super::{ExitStatus, TableFormat, terminal};

/// List the crawlers that robolog knows, and the groups that each looks for
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog crawlers
  robolog crawlers --crawlers ours.toml --format csv")]
pub struct CrawlersArguments {
    /// What to print; json and csv include each entry's sources
    #[arg(long, default_value = "text")]
    format: TableFormat,
    #[command(flatten)]
    catalogue: CatalogueFile,
}

pub fn run(arguments: &CrawlersArguments) -> Result<ExitStatus> {
    let catalogue = arguments.catalogue.load()?;
    terminal::print(|out, style| match arguments.format {
        TableFormat::Text => render::write_crawlers(catalogue.crawlers(), style, out),
        TableFormat::Json => render::write_json(&catalogue.crawlers(), out),
        TableFormat::Csv => render::write_csv(catalogue.crawlers(), out),
    })?;
    Ok(ExitStatus::Yes)
}
