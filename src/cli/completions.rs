//! `robolog completions`

use anyhow::Result;

use super::{ExitStatus, terminal};

/// Print the script that completes robolog's commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  robolog completions bash > ~/.local/share/bash-completion/completions/robolog
  robolog completions powershell | Out-String | Invoke-Expression")]
pub struct CompletionsArguments {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(arguments: &CompletionsArguments, mut command: clap::Command) -> Result<ExitStatus> {
    // The generator panics if its writer fails, so it gets one that cannot.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "robolog", &mut script);
    terminal::print(|out, _| out.write_all(&script))?;
    Ok(ExitStatus::Yes)
}
