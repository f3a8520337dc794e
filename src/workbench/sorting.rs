//! Tells the robots.txt files of a drop from its other files by their content, and guesses what each of them is for.

use std::io::Read;

use super::editor::{DRAFT_LIMIT, why_not_text};
use super::upload::Upload;
use crate::base::error::{Error, Result};
use crate::base::sort::StableSort;
use crate::base::text_file;
use crate::base::wording::file_name;
use crate::rules::robots::{Directive, Line, Robots};

/// This many bytes are enough to tell a robots.txt from a log or an export.
const HEAD_SIZE: u64 = 64 << 10;

/// What the name of a robots.txt says that it is. Files get their roles in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameHint {
    Live,
    None,
    Old,
    Draft,
}

impl NameHint {
    /// Reads the hint from the last telling word of the name. Earlier words may be the name of the site.
    pub(super) fn of(name: &str) -> Self {
        let name = file_name(name).to_lowercase();
        let mut words = name.split(|letter: char| !letter.is_alphabetic());
        match words.rfind(|word| !["", "robots", "txt", "v", "copy"].contains(word)).unwrap_or_default() {
            "new" | "draft" | "proposed" | "next" | "updated" => Self::Draft,
            "old" | "previous" | "before" | "backup" | "bak" => Self::Old,
            "live" | "current" | "prod" | "production" => Self::Live,
            _ => Self::None,
        }
    }
}

/// Returns the robots.txt files, the most likely live one first, and the other files. Hidden folders are left out.
pub(super) fn sort_out_robots_files(uploads: Vec<Upload>) -> Result<(Vec<Robots>, Vec<Upload>)> {
    let mut robots_files = Vec::new();
    let mut others = Vec::new();
    for upload in uploads.into_iter().filter(|upload| !upload.is_hidden()) {
        if is_robots_txt(&upload)? { robots_files.push(read_robots_txt(&upload)?) } else { others.push(upload) }
    }
    robots_files.stable_sort_by_cached_key(|file| (NameHint::of(file.name()), file_name(file.name()) != "robots.txt"));
    Ok((robots_files, others))
}

/// Reads the text that the user has pasted as the live file. It is empty for a site that has no robots.txt.
pub(super) fn read_pasted_live_file(uploads: &[Upload]) -> Result<Robots> {
    let refusal = || {
        Error::options(
            "That text is no robots.txt. Open the site's /robots.txt in another tab, and copy all that the tab shows",
        )
    };
    let [pasted] = uploads else { return Err(refusal()) };
    let file = read_robots_txt(pasted)?;
    if has_only_comments(&file) || is_robots_txt(pasted)? { Ok(file) } else { Err(refusal()) }
}

fn has_only_comments(file: &Robots) -> bool {
    file.lines.iter().all(|line| line.is_blank() || line.raw.starts_with(b"#"))
}

pub(super) fn read_robots_txt(upload: &Upload) -> Result<Robots> {
    if upload.length > DRAFT_LIMIT as u64 {
        return Err(Error::input(&upload.name, "it is over 2 MiB, and crawlers read only 500 KiB of a robots.txt"));
    }
    Robots::read_from(&upload.name, upload.open())
}

fn is_robots_txt(upload: &Upload) -> Result<bool> {
    let name = file_name(&upload.name).to_lowercase();
    // A folder can hold any number of logs, which are not opened twice.
    if upload.name.contains('/') && !name.ends_with(".txt") {
        return Ok(false);
    }
    let head = Robots::read_from(&upload.name, text_file::decode(upload.open(), None).take(HEAD_SIZE))?;
    let lines = head.lines.iter().filter(|line| line.directive != Directive::Nothing);
    let directives = lines.clone().filter(|line| line.is_exact_directive()).count();
    // A log may have a line with a `User-Agent` header, but it has no rule beside that.
    let is_a_rule = |line: &Line| line.is_rule() && (line.has_exact_key() || line.value().starts_with(b"/"));
    let has_a_group = head.agents().next().is_some() && head.lines.iter().any(is_a_rule);
    if has_a_group || (directives > 0 && 2 * directives >= lines.count()) {
        return Ok(true);
    }
    // A file with no directive shows nothing by its content. It may be empty, or be the page that a site sent instead.
    Ok(name.starts_with("robots")
        && name.ends_with(".txt")
        && (has_only_comments(&head) || why_not_text(&head).is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_in_the_name_of_a_site_is_no_hint() {
        assert!(NameHint::of("new-balance-robots.txt") == NameHint::None);
        assert!(NameHint::of("old-navy/Robots_NEW_v2 (1).txt") == NameHint::Draft);
    }

    #[test]
    fn a_robots_txt_is_known_by_its_content_whatever_its_name() {
        let wide: Vec<u8> = "\u{feff}User-agent: *\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (name, content, expected) in [
            ("notes", &b"user-agent: *\nDear Jo,\nsee below,\nthanks\ndisallow: /a\n"[..], true),
            ("a.csv", b"Sitemap: https://a.example/s.xml\n", true),
            ("typed.txt", b"User-agent *\nDisallow /a\n", true),
            ("saved.txt", wide.leak(), true),
            ("site/robots.txt", b"", true),
            ("robots.txt", b"<!doctype html><title>Not found</title>", true),
            ("robots.txt", b"Page,Clicks\nhttps://a.example/,5\n", false),
            ("waf.txt", b"action,time,url\nallow,2026-03-02T10:00:00Z,/a\nallow,2026-03-02T10:00:01Z,/b\n", false),
            ("empty.log", b"", false),
        ] {
            assert_eq!(is_robots_txt(&Upload::built_in(name, content)).unwrap(), expected, "{name}");
        }
    }
}
