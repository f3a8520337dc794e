//! Writes to standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use robolog::render::{TextStyle, printable};
use robolog::{Finding, Warning};

use super::flags;

const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Whether the reader of standard output has stopped, after which the run ends in silence.
static PIPE_CLOSED: AtomicBool = AtomicBool::new(false);

/// Calls `write` with standard output and the style for it. A closed pipe is no error, so the exit status still carries
/// the answer.
pub fn print(write: impl FnOnce(&mut dyn Write, TextStyle) -> io::Result<()>) -> Result<()> {
    let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let stream: Box<dyn Write> =
        if color { Box::new(anstream::stdout().lock()) } else { Box::new(io::stdout().lock()) };
    let mut out = BufWriter::with_capacity(1 << 16, stream);
    match write(&mut out, TextStyle { color, setting_name: Some(flags::name) }).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
            PIPE_CLOSED.store(true, Relaxed);
            Ok(())
        }
        result => result.context("standard output"),
    }
}

/// Prints through a library call that puts its own name on a failure. A closed pipe is no error.
pub fn print_named(write: impl FnOnce(&mut dyn Write) -> robolog::Result<()>) -> Result<()> {
    print(|out, _| match write(out) {
        Err(robolog::Error::Io { cause, .. }) => Err(cause),
        other => other.map_err(io::Error::other),
    })
}

/// Prints a file byte for byte or, on a terminal, with its control characters spelled out.
pub fn print_file(bytes: &[u8]) -> Result<()> {
    if !io::stdout().is_terminal() {
        return match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.context("standard output"),
        };
    }
    print(|out, _| String::from_utf8_lossy(bytes).lines().try_for_each(|line| writeln!(out, "{}", printable(line))))
}

/// Returns a message with its line breaks kept, and any other control character spelled out.
fn printable_lines(message: &str) -> String {
    message.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Writes a line to standard error. `text` must be printable.
fn tell(label: &str, style: Style, text: &str) {
    // There is nobody to tell if standard error fails.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{text}");
}

pub fn error(text: &str) {
    tell("error: ", ERROR, &printable(text));
}

/// Tells why the run ends. Only the library's account of an input keeps its lines, so no file's name starts one.
pub fn failure(error: &anyhow::Error) {
    let word = |cause: &(dyn std::error::Error + 'static)| match cause.downcast_ref() {
        Some(robolog::Error::Input { name, cause, settings }) => {
            flags::after(format!("{}: {}", printable(name), printable_lines(cause)), settings)
        }
        Some(error) => flags::after(printable(&error.to_string()), error.settings()),
        None => printable(&cause.to_string()),
    };
    tell("error: ", ERROR, &error.chain().map(word).collect::<Vec<_>>().join(": "));
}

pub fn warn(text: &str) {
    if !PIPE_CLOSED.load(Relaxed) {
        tell("warning: ", AnsiColor::Yellow.on_default().bold(), &printable(text));
    }
}

pub fn warn_all(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| warn(&flags::after(warning, warning.settings())));
}

pub fn warn_of(finding: &Finding) {
    let file = finding.file.as_deref().unwrap_or_default();
    let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
    warn(&format!("{file}{line}: {} [{}]", finding.message, finding.code.as_str()));
}

/// Writes a remark to standard error, but only if that is a terminal.
pub fn remark(text: &str) {
    if io::stderr().is_terminal() && !PIPE_CLOSED.load(Relaxed) {
        tell("", Style::new(), &printable(text));
    }
}

/// Returns a bar of bytes, rate and time left. It is drawn only on a terminal, and leaves nothing behind.
pub fn progress(total: Option<u64>) -> ProgressBar {
    let template = match total {
        Some(_) => "{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left",
        None => "{spinner} {decimal_bytes}, {decimal_bytes_per_sec}",
    };
    let style = ProgressStyle::with_template(template).expect("a constant template");
    total
        .map_or_else(ProgressBar::new_spinner, ProgressBar::new)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}
