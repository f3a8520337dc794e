//! Which files the page's editor takes.

use anyhow::{Result, bail, ensure};
use robolog::Robots;
use robolog::render::workbench::{text_of, why_not_text};

/// In bytes. It is four times what crawlers read, so that a file can be cut down to size.
pub const DRAFT_LIMIT: usize = 2 << 20;

/// A file's text, unless it is too large or is no text.
pub fn editable(file: &Robots) -> Result<String> {
    if let Some(why) = why_not_text(file) {
        bail!("{}: {why}", file.name());
    }
    check_size(file)?;
    Ok(text_of(file.bytes()))
}

pub fn check_size(draft: &Robots) -> Result<()> {
    let name = draft.name();
    ensure!(
        draft.bytes().len() <= DRAFT_LIMIT,
        "{name}: the editor takes 2 MiB, and crawlers read 500 KiB; shorten it"
    );
    Ok(())
}
