//! Checks that the library's public interface only grows. Run it from the project's root.
//!
//! `released.txt` has one line for each public item, with its whole signature. The check fails if a line is gone or if
//! one is missing from the file. `--add` writes the missing ones, and never takes one out.

use std::collections::BTreeSet;
use std::error::Error;
use std::process::Command;

const RELEASED: &str = ".ci/interface/released.txt";
/// A folder of its own, as some dependencies are built again whenever `RUSTC_BOOTSTRAP` changes.
const TARGET: &str = "target/interface";
/// The compiler's own items, which no program can name.
const UNNAMEABLE: [&str; 3] = ["core::marker::Freeze", "core::marker::UnsafeUnpin", "::assert_fields_are_eq("];

fn main() -> Result<(), Box<dyn Error>> {
    let released = std::fs::read_to_string(RELEASED)?;
    let released: BTreeSet<String> = released.lines().map(String::from).collect();
    let current = current_interface()?;

    let breaks = breaks(&released, &current);
    if !breaks.is_empty() {
        breaks.iter().for_each(|line| eprintln!("{line}"));
        return Err("a program written against the released interface would no longer compile".into());
    }
    let added: Vec<&String> = current.difference(&released).collect();
    if std::env::args().any(|argument| argument == "--add") {
        std::fs::write(RELEASED, current.iter().map(|line| format!("{line}\n")).collect::<String>())?;
    } else if !added.is_empty() {
        added.iter().for_each(|line| eprintln!("new: {line}"));
        return Err("if these are meant to be public for good, record them with --add".into());
    }
    println!("The public interface keeps its {} items, and adds {}", released.len(), added.len());
    Ok(())
}

/// Items that are hidden from the docs are included, as programs may use them.
fn current_interface() -> Result<BTreeSet<String>, Box<dyn Error>> {
    let status = Command::new("cargo")
        .args(["rustdoc", "--locked", "--lib", "--target-dir", TARGET, "--"])
        .args(["-Zunstable-options", "--output-format=json", "--document-hidden-items"])
        // rustdoc's JSON is not stable yet.
        .env("RUSTC_BOOTSTRAP", "robolog")
        .status()?;
    if !status.success() {
        return Err("rustdoc failed".into());
    }
    let interface = public_api::Builder::from_rustdoc_json(format!("{TARGET}/doc/robolog.json"))
        .omit_blanket_impls(true)
        .build()?;
    let lines = interface.items().map(ToString::to_string);
    Ok(lines.filter(|line| !UNNAMEABLE.iter().any(|name| line.contains(name))).collect())
}

fn breaks(released: &BTreeSet<String>, current: &BTreeSet<String>) -> Vec<String> {
    let mut breaks: Vec<String> = released.difference(current).map(|line| format!("gone or changed: {line}")).collect();
    // Programs can match on every variant of an enum that is not `#[non_exhaustive]`.
    for name in released.iter().filter_map(|line| line.strip_prefix("pub enum ")) {
        let variant = format!("pub {name}::");
        let added = current.difference(released).filter(|line| line.starts_with(&variant));
        breaks.extend(added.map(|line| format!("added to an exhaustive enum: {line}")));
    }
    breaks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn breaks_between(released: &[&str], current: &[&str]) -> usize {
        let set = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect();
        breaks(&set(released), &set(current)).len()
    }

    #[test]
    fn only_growth_is_no_break() {
        assert_eq!(breaks_between(&["pub fn a::f(u8)"], &["pub fn a::f(u8)", "pub fn a::g()"]), 0);
        assert_eq!(breaks_between(&["pub fn a::f(u8)"], &["pub fn a::f(u16)"]), 1);
    }

    #[test]
    fn a_variant_is_a_break_unless_its_enum_is_non_exhaustive() {
        assert_eq!(breaks_between(&["pub enum a::E"], &["pub enum a::E", "pub a::E::New"]), 1);
        let open = "#[non_exhaustive] pub enum a::E";
        assert_eq!(breaks_between(&[open], &[open, "pub a::E::New"]), 0);
    }
}
