//! Input past the limits, and runs that go wrong.

use std::process::Stdio;

use crate::support::*;

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let nested = (0..12).fold(log(&[crawl("/")]).into_bytes(), |inner, _| gzip(inner));
    for (content, words) in [
        (gzip(vec![b'a'; 1 << 20]).repeat(20), "16 MiB"),
        (nested, "8 layers"),
        (format!("[{}", "{\"a\":".repeat(1000)).into_bytes(), "nested more than 128"),
        (format!("url,user_agent,n\n{}", "/,x,999999999999999\n".repeat(100)).into_bytes(), "2^56"),
    ] {
        let weight = if content.starts_with(b"url") { "--weight n" } else { "" };
        Folder::new().with("input", content).refuses(&format!("replay input --robots new.txt {weight}"), &[words]);
    }
}

#[test]
fn no_fuzz_target_panics_on_the_inputs_kept_for_it() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/fuzz");
    for file in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let (target, _cause) = name.split_once('-').expect("a file is named for its target");
        let data = std::fs::read(file.path()).unwrap();
        assert!(std::panic::catch_unwind(|| crate::targets::feed(target, &data)).is_ok(), "{name}");
    }
}

#[test]
fn nothing_to_read_is_no_answer() {
    let folder = Folder::new()
        .with("empty.log", "")
        .with("letter.log", "Dear all,\nthe tea has arrived.\n")
        .with("a.log", log(&[crawl("/")]));
    for input in ["missing.log", "empty.log", "letter.log"] {
        folder.refuses(&format!("replay {input} --robots new.txt"), &[input]);
    }
    folder.refuses("replay a.log --robots new.txt --since 2030-01-01", &["--since"]);
    assert_eq!(folder.run("replay empty.log a.log --robots new.txt").status, 0);
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = Folder::new().with("out/urls.csv", "/a\n");
    for command in [
        "replay out/urls.csv --robots new.txt --out out",
        "replay out --robots new.txt --verdicts ./new.txt",
        "snapshot out -o out/urls.csv",
    ] {
        folder.refuses(command, &["also an input"]);
    }
    assert_eq!((folder.text("out/urls.csv"), folder.list("out").len()), ("/a\n".into(), 1));
}

#[test]
fn a_failed_run_leaves_the_last_report_and_no_stray_file() {
    let folder = Folder::new().with("a.log", shop_log(100)).with("bad.log", "no log\n");
    folder.run("replay a.log --robots new.txt --out out");
    let (names, rules) = (folder.list("out"), folder.text("out/rules.csv"));
    folder.refuses("replay bad.log --robots live.txt --out out", &["bad.log"]);
    folder.refuses("replay bad.log --robots live.txt --out fresh/deep", &["bad.log"]);
    folder.refuses("replay a.log --robots live.txt --out a.log/inside", &["cannot be written"]);
    if cfg!(target_os = "linux") {
        folder.refuses("replay a.log --robots live.txt --out out --verdicts /dev/full", &["No space left"]);
    }
    assert_eq!(
        (folder.list("out"), folder.text("out/rules.csv"), folder.path("fresh").exists()),
        (names, rules, false)
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_nothing_behind_and_reports_have_the_usual_permissions() {
    let folder = Folder::new().with("a.log", shop_log(10));
    let mut child = folder.command("replay - --robots new.txt --out out").stdin(Stdio::piped()).spawn().unwrap();
    let _open_input = child.stdin.take();
    while !folder.path("out").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), folder.path("out").exists()), (Some(130), false));

    folder.run("replay a.log --robots new.txt --out out");
    let permissions = |name| folder.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("out/rules.csv"), permissions("a.log"));
}

#[test]
fn a_closed_pipe_ends_the_run_in_silence_and_keeps_the_answer() {
    let folder = Folder::new().with("a.log", shop_log(5000));
    let mut child = folder
        .command("replay a.log --robots new.txt --verdicts - --fail-on error")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(1), Vec::new()));
}
