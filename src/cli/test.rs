//! `robolog test` gives the verdict for single URLs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use robolog::{Catalogue, Expectation, Explanation, Robots, Severity, Verdict, render};

use super::files::{self, CatalogueFile, Network, Refusal};
use super::{ExitStatus, TableFormat, terminal};

/// Give the verdict, the rule, its line and the reason for each URL; exit 1 if one is blocked
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog test --robots robots.txt /cart https://shop.example/search?q=boots
  robolog test --robots https://shop.example --agent GPTBot --agent bingbot < urls.txt
  robolog test --robots robots.txt --format csv < urls.txt > expected.csv
  robolog test --robots robots.txt --expect expected.csv")]
pub struct TestArguments {
    /// URLs or paths. With none, or with -, they are read from standard input
    #[arg(value_name = "URL")]
    urls: Vec<String>,
    /// A file or an http(s) address
    #[arg(long, value_name = "FILE")]
    robots: PathBuf,
    /// A catalogue name, a whole User-Agent header, or any other crawler name
    #[arg(long, value_name = "NAME", default_value = "Googlebot")]
    agent: Vec<String>,
    /// Check the rows of a CSV with url, agent and verdict, and exit 1 only if a verdict differs
    #[arg(long, value_name = "FILE", conflicts_with = "urls")]
    expect: Option<PathBuf>,
    /// What to print
    #[arg(long, default_value = "text")]
    format: TableFormat,
    #[command(flatten)]
    catalogue: CatalogueFile,
    #[command(flatten)]
    network: Network,
}

pub fn run(arguments: &TestArguments) -> Result<ExitStatus> {
    let catalogue = arguments.catalogue.load()?;
    let robots = arguments.network.robots(&arguments.robots, Refusal::NoRestrictions)?;
    let cases = arguments.explain(&robots, &catalogue)?;
    let is_failure = |case: &&Explanation| case.verdict != case.expected.unwrap_or(Verdict::Allowed);
    let failures: Vec<_> = cases.iter().filter(is_failure).cloned().collect();
    terminal::print(|mut out, style| match arguments.format {
        TableFormat::Json => render::write_json(&cases, out),
        TableFormat::Csv => render::write_csv(&cases, out),
        TableFormat::Text if arguments.expect.is_some() => {
            render::write_explanations(&failures, style, &mut out)?;
            writeln!(out, "{} of {} verdicts are as expected", cases.len() - failures.len(), cases.len())
        }
        TableFormat::Text => render::write_explanations(&cases, style, out),
    })?;
    for case in failures.iter().filter(|case| case.expected.is_some() && arguments.format != TableFormat::Text) {
        let Explanation { url, verdict, agent, .. } = case;
        terminal::warn(&format!("{url} is {} for {agent}, which is not as expected", verdict.as_str()));
    }
    let is_bare_host = |case: &&Explanation| case.path == "/" && !case.url.contains('/');
    if let Some(Explanation { url, .. }) = cases.iter().find(is_bare_host) {
        terminal::warn(&format!("`{url}` was read as a host, so its home page was tested; for a path, write /{url}"));
    }
    let findings = robolog::lint(&[robots], &catalogue, &[]);
    findings.iter().filter(|finding| finding.severity > Severity::Note).for_each(terminal::warn_of);
    Ok(ExitStatus::no_if(!failures.is_empty()))
}

impl TestArguments {
    fn explain(&self, robots: &Robots, catalogue: &Catalogue) -> Result<Vec<Explanation>> {
        let mut cases = Vec::new();
        let mut add = |url: String, agent: Option<String>, expected| {
            let agents = agent.map_or_else(|| self.agent.clone(), |agent| vec![agent]);
            cases.extend(agents.into_iter().map(|agent| (url.clone(), agent, expected)));
        };
        match &self.expect {
            Some(path) => {
                Expectation::read(path)?.into_iter().for_each(|row| add(row.url, row.agent, Some(row.verdict)))
            }
            None => self.urls()?.into_iter().for_each(|url| add(url, None, None)),
        }
        let mut crawlers = std::collections::BTreeMap::new();
        for (_, agent, _) in &cases {
            crawlers.entry(agent).or_insert_with(|| catalogue.resolve(agent));
        }
        let mut explained =
            robolog::explain(robots, cases.iter().map(|(url, agent, _)| (url.as_str(), &crawlers[agent])));
        explained.iter_mut().zip(&cases).for_each(|(case, (.., expected))| case.expected = *expected);
        Ok(explained)
    }

    fn urls(&self) -> Result<Vec<String>> {
        let given = if self.urls.is_empty() { &["-".to_string()][..] } else { &self.urls };
        files::check_standard_input(given.iter().map(Path::new).chain([self.robots.as_path()]))?;
        let mut urls = Vec::new();
        for url in given {
            match url.as_str() {
                "-" => urls.extend(robolog::read_urls("standard input", std::io::stdin())?),
                _ => urls.push(url.clone()),
            }
        }
        if urls.is_empty() {
            bail!("there is no URL to test; give some as arguments, or one a line on standard input");
        }
        Ok(urls)
    }
}
