//! Tests input past the limits, and runs that go wrong.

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

/// Starts a replay of standard input through a shell, and returns once it has made its folder.
#[cfg(unix)]
fn waiting_replay(folder: &Folder, prelude: &str) -> std::process::Child {
    let script = format!("{prelude} exec \"$0\" replay - --robots new.txt --out out");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_robolog")]).current_dir(folder.path(""));
    let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    while !folder.path("out").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    child
}

#[cfg(unix)]
fn signal(child: &std::process::Child, name: &str) {
    std::process::Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
}

#[cfg(unix)]
#[test]
fn a_run_that_is_told_to_stop_leaves_nothing_behind() {
    // Tests that were started in the background, or under nohup, pass an ignored signal on to the command.
    let is_ignored = |name: &str| {
        std::process::Command::new("sh").args(["-c", &format!("kill -{name} $$")]).status().unwrap().success()
    };
    let mut cases = vec![("", "TERM"), ("trap '' HUP;", "TERM")];
    if !is_ignored("INT") && !is_ignored("HUP") {
        cases.extend([("", "INT"), ("", "HUP")]);
    }
    for (prelude, name) in cases {
        let folder = Folder::new();
        let mut child = waiting_replay(&folder, prelude);
        let _open_input = child.stdin.take();
        signal(&child, name);
        assert_eq!((child.wait().unwrap().code(), folder.path("out").exists()), (Some(130), false));
    }
}

#[cfg(unix)]
#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    use std::io::Write;

    for name in ["HUP", "INT"] {
        let folder = Folder::new();
        let mut child = waiting_replay(&folder, &format!("trap '' {name};"));
        signal(&child, name);
        child.stdin.take().unwrap().write_all(shop_log(10).as_bytes()).unwrap();
        assert!(child.wait().unwrap().success() && folder.path("out/rules.csv").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_new_file_has_the_usual_permissions_and_a_replaced_one_keeps_its_own() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new().with("a.log", shop_log(10)).with("out/urls.csv", "");
    std::fs::set_permissions(folder.path("out/urls.csv"), std::fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(folder.run("replay a.log --robots new.txt --out out").status, 0);
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("out/rules.csv"), mode("out/urls.csv")], [mode("a.log"), 0o640]);
}

#[test]
fn a_run_waits_while_another_puts_its_files_in_place() {
    let folder = Folder::new().with("a.log", shop_log(10)).with("out/.robolog-lock", "");
    let lock = std::fs::File::options().write(true).open(folder.path("out/.robolog-lock")).unwrap();
    lock.lock().unwrap();
    let mut child = folder.command("replay a.log --robots new.txt --out out").stdout(Stdio::null()).spawn().unwrap();
    let files = robolog::render::ReportFile::ALL.len();
    while folder.list("out").len() <= files {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    // This only gives a run that does not wait the time to show it.
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(folder.list("out").iter().all(|name| name.starts_with(".robolog-")));
    drop(lock);
    assert!(child.wait().unwrap().success());
    assert_eq!(folder.list("out").iter().filter(|name| !name.starts_with('.')).count(), files);
    assert_eq!(folder.list("out").len(), files);
}

#[cfg(unix)]
#[test]
fn neither_a_files_name_nor_its_text_starts_a_line() {
    let folder = Folder::new()
        .with("a.log", log(&[crawl("/")]))
        .with("junk\n::x", "::x Dear all,\nthe tea has arrived.\n")
        .with("only/empty\n::x", "")
        .with("logs/log\n::x", shop_log(50) + "no request\n")
        .with("logs/cut\n::x", &gzip(shop_log(500))[..3000])
        .with("draft\n::x", "Disallow: /a\n");
    for command in [
        "replay 'gone\n::x' --robots new.txt",
        "replay 'gone*\n::x' --robots new.txt",
        "replay 'junk\n::x' --robots new.txt",
        "replay only --robots new.txt",
        "replay logs --robots 'draft\n::x'",
        "replay a.log --robots new.txt --out 'a.log/\n::x'",
        "replay a.log --robots new.txt --since '\n::x'",
        "inspect logs 'junk\n::x'",
        "lint 'draft\n::x'",
        "diff new.txt live.txt 'third\n::x'",
    ] {
        let run = folder.run(command);
        let text = run.err + &run.out;
        assert!(text.contains("::x") && !text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
    }
}

#[test]
fn a_cell_with_a_semicolon_is_quoted_in_every_table() {
    let folder = site("", "Disallow: /a;=1\n", &[crawl("/a;=1;b/"), visit("/a;=1;b/", GOOGLE)]);
    assert_eq!(folder.run(&format!("replay a.log {BOTH} --out out --verdicts out/verdicts.csv")).status, 0);
    for name in ["urls", "at-risk", "rules", "patterns", "findings", "verdicts"] {
        let text = folder.text(&format!("out/{name}.csv"));
        assert!(text.contains("=1;b") || text.contains(";'=1"), "{text}");
        assert!(text.split('"').step_by(2).all(|unquoted| !unquoted.contains(';')), "{text}");
    }
}

#[test]
fn no_cell_is_a_formula_for_a_spreadsheet_that_splits_at_semicolons() {
    let urls = ["/a;=1+1;b", "/b;", "/c;@x;", "/d;\\x22=1;", "/e%3B=1;-1;"];
    let hits: Vec<Hit> = urls.iter().flat_map(|url| [crawl(url), visit(url, GOOGLE)]).collect();
    let folder = site("", "Disallow: /*;\n", &[]).with("a.log", log_on("a.example", &hits));
    for (out, command) in [
        ("one", format!("replay a.log {BOTH} --verdicts one/verdicts.csv")),
        ("hosts", "replay a.log --robots a.example=new.txt --robots b.example=new.txt".into()),
        ("draft", "suggest a.log".into()),
    ] {
        assert_eq!(folder.run(&format!("{command} --out {out}")).status, 0, "{command}");
        for name in folder.list(out).iter().filter(|name| name.ends_with(".csv")) {
            let text = folder.text(&format!("{out}/{name}"));
            let mut rows = csv::ReaderBuilder::new().delimiter(b';').flexible(true).from_reader(text.as_bytes());
            for row in rows.records().map(Result::unwrap) {
                assert!(row.iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{out}/{name}: {row:?}");
            }
        }
    }
    assert!(table(&folder.text("one/urls.csv")).iter().any(|row| row["url"] == urls[0]));
    assert_eq!(table(&folder.text("one/rules.csv"))[0]["rule"], "Disallow: /*;");
}

#[test]
fn each_of_many_dropped_groups_is_reported_with_its_own_line() {
    let name = |number: u8| format!("bad{}", char::from(b'a' + number));
    let groups: String =
        (0..20).map(|number| format!("User-agent: {}\nDisallow: /a\nDisallow: /\n", name(number))).collect();
    let report =
        site(&format!("Allow: /\n{groups}"), "Allow: /\n", &[crawl("/a"), crawl("/b"), crawl("/c")]).replay("a.log");
    let rows = columns(&report["opened"], "crawler baseline_line urls");
    for number in 0..20 {
        let first_line = 4 + 3 * u32::from(number);
        for row in
            [serde_json::json!([name(number), first_line, 1]), serde_json::json!([name(number), first_line + 1, 2])]
        {
            assert!(rows.as_array().unwrap().contains(&row), "{row} is not in {rows}");
        }
    }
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

#[test]
fn reads_stay_on_the_callers_pool_and_never_wait_for_each_other() {
    use rayon::prelude::*;

    /// A log that fails the test if a thread outside the pool reads it.
    struct OnPool(std::io::Cursor<String>);

    impl std::io::Read for OnPool {
        fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
            assert!(rayon::current_thread_index().is_some());
            self.0.read(out)
        }
    }

    let text = log(&[crawl("/s")]).repeat(4000);
    let read = |_| {
        let mut inputs = robolog::Inputs::default();
        ["a", "b"].into_iter().for_each(|name| inputs.add_reader(name, OnPool(std::io::Cursor::new(text.clone()))));
        let sources = robolog::parse_only(&inputs, &robolog::ReadOptions::default()).unwrap();
        assert!(sources.iter().map(|source| source.records).eq([4000, 4000]));
    };
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..6).into_par_iter().for_each(read));
    }
}

#[test]
fn a_large_zip_from_a_reader_says_so_if_no_temporary_file_can_be_made() {
    let mut inputs = robolog::Inputs::default();
    inputs.add_reader("a.zip", std::io::Cursor::new([&b"PK\x03\x04"[..], &vec![0; 9 << 20]].concat()));
    let mut options = robolog::ReadOptions::default();
    options.temp_dir = "no such folder".into();
    let error = robolog::parse_only(&inputs, &options).unwrap_err();
    assert!(error.to_string().starts_with("a.zip: no such folder: the work needs a temporary file"), "{error}");
    assert_eq!(error.settings(), [robolog::Setting::TempDir]);
}
