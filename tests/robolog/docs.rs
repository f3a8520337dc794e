//! The documentation and the samples are true.

use robolog::{Catalogue, Code, Robots};

use crate::shop;
use crate::support::*;

const SAMPLE_EXPORTS: [&str; 3] =
    ["samples/exports/crawl.csv", "samples/exports/Pages.csv", "samples/exports/sitemap.xml"];

fn page(path: &str) -> String {
    String::from_utf8(project_file(path)).unwrap()
}

/// The code blocks in one language.
fn blocks<'t>(text: &'t str, language: &str) -> Vec<&'t str> {
    text.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// Returns the paths of the README, the changelog and each page of the manual.
fn all_pages() -> Vec<String> {
    let names = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let paths = names.map(|entry| format!("docs/{}", entry.unwrap().file_name().to_str().unwrap()));
    paths.filter(|path| path.ends_with(".md")).chain(["README.md".into(), "CHANGELOG.md".into()]).collect()
}

#[test]
fn each_example_on_the_samples_prints_what_its_page_shows() {
    let example = regex::Regex::new(r"```sh\n([^`]*samples/[^`]*)```\n\n```text\n((?s).*?)```").unwrap();
    let samples = ["samples/access.log.gz", "samples/deploy.log.gz", "samples/new.txt", "samples/live.txt"];
    let mut checked = 0;
    // The workbench's command does not end by itself.
    for path in all_pages().iter().filter(|path| *path != "docs/workbench.md") {
        for found in example.captures_iter(&page(path)) {
            let with_sample = |folder: Folder, name| folder.with(name, project_file(name));
            let folder = samples.into_iter().chain(SAMPLE_EXPORTS).fold(Folder::new(), with_sample);
            let script = found[1].replace("\\\n", "").replace("cargo run --release --", "robolog");
            let runs = script.lines().filter_map(|line| line.strip_prefix("robolog ")).map(|line| folder.run(line));
            let printed = runs.fold(String::new(), |_, run| run.out);
            // A line of dots stands for lines that are left out.
            let parts: Vec<String> = found[2].split("⋮\n").map(regex::escape).collect();
            let pattern = regex::Regex::new(&format!("^{}$", parts.join("(?:.*\n)+"))).unwrap();
            assert!(pattern.is_match(&printed), "{path}: {printed}");
            checked += 1;
        }
    }
    assert!(checked >= 12, "{checked}");
}

#[test]
fn each_link_between_pages_leads_to_a_heading() {
    let link = regex::Regex::new(r"\]\(([\w./-]*\.md)?(?:#([\w-]+))?\)").unwrap();
    let anchor_of = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|sign: char| !sign.is_alphanumeric() && sign != '-', "")
    };
    for path in all_pages() {
        for found in link.captures_iter(&page(&path)) {
            let beside = |name: regex::Match| std::path::Path::new(&path).with_file_name(name.as_str());
            let target = page(found.get(1).map_or(path.clone().into(), beside).to_str().unwrap());
            let mut anchors = target.lines().filter(|line| line.starts_with('#')).map(anchor_of);
            let is_there = found.get(2).is_none_or(|wanted| anchors.any(|own| own == wanted.as_str()));
            assert!(is_there, "{path}: {}", &found[0]);
        }
    }
}

#[test]
fn the_samples_are_what_the_generator_makes() {
    let unpacked = |name: &str| unzipped(&project_file(name));
    assert!(unpacked("samples/access.log.gz") == shop_log(12_000));
    assert!(unpacked("samples/deploy.log.gz") == shop::formats::FORMATS[0].log(shop::deploy::requests(40_000, 1)));
    let generated = [shop::exports::crawl, shop::exports::clicks, shop::exports::sitemap].map(|make| make(3000));
    assert!(SAMPLE_EXPORTS.map(page) == generated);
}

#[test]
fn every_finding_is_documented_and_each_example_and_fix_works() {
    let (text, catalogue) = (page("docs/findings.md"), Catalogue::builtin());
    let sections: Vec<_> = text.split("\n### ").skip(1).map(|section| section.split_once('\n').unwrap()).collect();
    assert_eq!(sections.len(), Code::ALL.len());
    for code in Code::ALL {
        let section = sections
            .iter()
            .find(|section| section.0 == code.as_str())
            .unwrap_or_else(|| panic!("{} is missing", code.as_str()))
            .1;
        assert!(section.trim_start().to_lowercase().starts_with(code.usual_severity().as_str()), "{}", code.as_str());
        // A diff shows the fault and its fix in one block.
        let Some(diff) = blocks(section, "diff").pop() else {
            assert!(section.contains("Example:") && section.contains("Fix:"), "{}", code.as_str());
            continue;
        };
        let is_raised = |left_out: char| {
            let file: String = diff
                .lines()
                .filter(|line| !line.starts_with(left_out))
                .map(|line| format!("{}\n", line.get(1..).unwrap_or_default()))
                .collect();
            robolog::lint(&[Robots::parse("example", file.as_bytes())], &catalogue, &[])
                .iter()
                .any(|finding| finding.code == *code)
        };
        assert!(is_raised('+') && !is_raised('-'), "{}", code.as_str());
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let folder = Folder::new();
    for command in COMMANDS.into_iter().chain([""]) {
        assert!(
            folder.run(&format!("{command} --help")).out.contains(&format!("Examples:\n  robolog {command}")),
            "{command}"
        );
    }
    assert!(folder.run("completions powershell").out.contains("--max-newly-blocked"));
}

#[test]
fn a_folder_uses_only_those_before_it_in_the_table_of_the_architecture() {
    let text = page("docs/architecture.md");
    let table = text.split("| Folder |").nth(1).unwrap().split("\n\n").next().unwrap();
    let first_cells = table.lines().filter_map(|row| row.split('|').nth(1));
    let mut order: Vec<&str> = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    // The command uses the library from outside.
    assert_eq!(order.pop(), Some("cli"));

    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = regex::Regex::new(r"(?m)^[^/\n]*\bcrate::(\w+|\{[^}]*\})").unwrap();
    let files = walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path());
    let mut backwards = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let top = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        let module = top.trim_end_matches(".rs");
        let is_test = file.ends_with("tests.rs") || file.parent().unwrap().ends_with("tests");
        if is_test || ["cli", "lib", "main"].contains(&module) {
            continue;
        }
        let place = order.iter().position(|known| *known == module).unwrap_or_else(|| panic!("{module} is missing"));
        let code = std::fs::read_to_string(&file).unwrap();
        for found in import.captures_iter(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let used = found[1].split(['{', '}', ',', ' ']).filter(|name| !name.is_empty());
            backwards
                .extend(used.filter(|name| !order[..=place].contains(name)).map(|name| format!("{module}: {name}")));
        }
    }
    assert!(backwards.is_empty(), "{backwards:?}");
}

#[test]
fn the_files_that_the_guides_to_the_code_name_exist() {
    let path = regex::Regex::new(r"`([a-z_]+/[a-z_/]*(?:\.rs|\.toml)?)`").unwrap();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    for found in path.captures_iter(&(page("docs/architecture.md") + &page("docs/contributing.md"))) {
        assert!(root.join(&found[1]).exists() || root.join("src").join(&found[1]).exists(), "{}", &found[1]);
    }
}
