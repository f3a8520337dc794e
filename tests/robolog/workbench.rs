//! The workbench as a transport sees it, and in particular one that leaves the reading to a second workbench.

use std::io::Read;
use std::sync::Arc;

use robolog::workbench::{DropPlace, ReadAt, Upload, Workbench};
use robolog::{CancelToken, Catalogue, Error, Request};
use serde_json::{Value, json};

use crate::support::*;

/// The files that a transport keeps. A file's index is its key.
#[derive(Default)]
struct KeptFiles(Vec<Arc<ReadAt>>);

impl KeptFiles {
    fn give(&mut self, to: &Workbench, place: DropPlace, name: &str, bytes: impl Into<Vec<u8>>) -> robolog::Result<()> {
        let bytes = bytes.into();
        let length = bytes.len() as u64;
        let read_at: Arc<ReadAt> = Arc::new(move |position, out: &mut [u8]| (&bytes[position as usize..]).read(out));
        let key = Some(self.0.len() as u32);
        self.0.push(Arc::clone(&read_at));
        to.add_uploads(place, vec![Upload { name: name.into(), length, key, read_at }])
    }

    fn copy(&self, from: &Workbench, to: &Workbench) {
        to.adopt_session(&from.copy_session(), |key| self.0.get(key as usize).cloned()).unwrap();
    }
}

fn workbench() -> Workbench {
    Workbench::new(Request::new(Catalogue::builtin()), false, &[]).unwrap()
}

fn call(workbench: &Workbench, name: &str, arguments: Value) -> Value {
    serde_json::from_slice(&workbench.call(name, arguments.to_string().as_bytes(), CancelToken::default()).unwrap())
        .unwrap()
}

fn state(workbench: &Workbench) -> Value {
    call(workbench, "inputs", Value::Null)
}

fn read(workbench: &Workbench) -> usize {
    workbench.take_readings().into_iter().map(|task| task.run()).count()
}

fn log_of_two_hosts() -> String {
    let log = shop_log(600);
    let hosts = ["a.example", "b.example"].into_iter().cycle();
    log.lines().zip(hosts).map(|(line, host)| format!("{host}:443 {line}\n")).collect()
}

#[test]
fn a_copy_answers_as_the_original_and_reads_again_only_when_that_would() {
    let mut files = KeptFiles::default();
    let (original, copy) = (workbench(), workbench());
    let is_the_same = |files: &KeptFiles| {
        files.copy(&original, &copy);
        assert_eq!(read(&copy), read(&original));
        assert_eq!(state(&copy), state(&original));
        let draft = json!({ "text": "User-agent: *\nDisallow: /s\n", "workspace": state(&copy)["workspace"] });
        assert_eq!(call(&copy, "figures", draft.clone()), call(&original, "figures", draft));
    };
    call(&original, "sample", json!("deployed"));
    is_the_same(&files);
    files.give(&original, DropPlace::Anywhere, "logs/a.log", log_of_two_hosts()).unwrap();
    is_the_same(&files);
    files.give(&original, DropPlace::Anywhere, "robots.txt", *b"User-agent: *\r\nDisallow: /caf\xe9\r\n").unwrap();
    is_the_same(&files);
    call(&original, "settings", json!({ "host": "b.example" }));
    is_the_same(&files);
    call(&original, "remove", Value::Null);
    is_the_same(&files);
}

#[test]
fn the_progress_and_the_hosts_of_a_reading_pass_on_to_the_next_copy() {
    let mut files = KeptFiles::default();
    let (keeper, reader, next_reader) = (workbench(), workbench(), workbench());
    let log = log_of_two_hosts();
    files.give(&keeper, DropPlace::Anywhere, "a.log", &*log).unwrap();
    files.copy(&keeper, &reader);
    read(&reader);
    keeper.note_reading_report(&reader.reading_report()).unwrap();
    assert!(state(&keeper)["progress"].as_str().unwrap().contains(&format!("value=\"{}\"", log.len())));

    call(&keeper, "settings", json!({ "host": "b.example" }));
    files.copy(&keeper, &next_reader);
    read(&next_reader);
    assert_eq!(state(&next_reader)["hosts"], state(&reader)["hosts"]);
    assert!(state(&reader)["hosts"].as_array().unwrap().contains(&json!("a.example")));
}

#[test]
fn files_that_a_copy_cannot_find_leave_no_figures_until_each_is_back_in_its_role() {
    let (original, reloaded, reloaded_again) = (workbench(), workbench(), workbench());
    let add_log = |to| KeptFiles::default().give(to, DropPlace::Anywhere, "a.log", shop_log(10)).unwrap();
    let add_list = |to| KeptFiles::default().give(to, DropPlace::Anywhere, "keep.txt", "/a\n/b\n").unwrap();
    add_log(&original);
    add_list(&original);
    call(&original, "role", json!({ "id": state(&original)["entries"][1]["id"], "role": "protect" }));
    KeptFiles::default().copy(&original, &reloaded);
    KeptFiles::default().copy(&reloaded, &reloaded_again);

    add_log(&reloaded_again);
    assert_eq!((read(&reloaded_again), &state(&reloaded_again)["has_lost_files"]), (0, &json!(true)));
    add_list(&reloaded_again);
    assert_eq!(read(&reloaded_again), 2);
    assert_eq!(state(&reloaded_again)["entries"][1]["role"], "protect");
    assert_eq!(state(&reloaded_again)["has_lost_files"], false);
}

#[test]
fn an_interrupted_reading_starts_again_only_when_asked_or_with_other_files() {
    let mut files = KeptFiles::default();
    let workbench = workbench();
    let interruption = || state(&workbench)["interruption"].as_str().map(String::from);
    files.give(&workbench, DropPlace::Anywhere, "a.log", shop_log(10)).unwrap();
    call(&workbench, "stop", Value::Null);
    read(&workbench);
    files.give(&workbench, DropPlace::Anywhere, "robots.txt", "User-agent: *\nDisallow: /a\n").unwrap();
    assert_eq!((read(&workbench), interruption().as_deref()), (0, Some("You stopped the reading.")));
    assert!(workbench.call("diagnosis", br#"{"text": ""}"#, CancelToken::default()).is_err());

    call(&workbench, "read-again", Value::Null);
    assert!(workbench.awaits_a_reading() && interruption().is_none());
    workbench.interrupt_reading(Error::OutOfMemory);
    assert!(!workbench.awaits_a_reading() && interruption().unwrap().contains("command-line tool"));

    files.give(&workbench, DropPlace::Anywhere, "b.log", shop_log(20)).unwrap();
    read(&workbench);
    call(&workbench, "stop", Value::Null);
    assert!(interruption().is_none() && state(&workbench)["sources"].as_str().unwrap().contains("a.log"));
}

#[test]
fn pasted_text_is_the_live_file_only_if_it_is_a_robots_txt_or_empty() {
    for (text, is_taken) in [
        ("user-agent: *\ndisallow: /a", true),
        (" \n", true),
        ("https://shop.example/robots.txt", false),
        ("<!doctype html><title>Not found</title>", false),
    ] {
        let workbench = workbench();
        let given = KeptFiles::default().give(&workbench, DropPlace::Live, "pasted robots.txt", text);
        assert_eq!((given.is_ok(), state(&workbench)["entries"][0]["role"] == "live"), (is_taken, is_taken), "{text}");
    }
}

#[test]
fn a_list_of_urls_to_test_has_a_limit_and_no_line_of_it_is_dropped_unsaid() {
    let test = |urls: &str| {
        let arguments = json!({ "text": "User-agent: *\nDisallow: /a\n", "url": urls }).to_string();
        workbench()
            .call("test", arguments.as_bytes(), CancelToken::default())
            .map(|html| String::from_utf8(html).unwrap())
    };
    let html = test("Address\nAmazon.com\t\"https://shop.example/a\"\t4.5\n/b\t/a,b\nshop.example/c\n# a/b\n").unwrap();
    assert!(test("https://shop.example/b https://shop.example/a").unwrap().contains("blocks 1 of 2 URLs"));
    assert!(html.contains("blocks 2 of 4 URLs") && html.contains("did not judge “Address” and “# a/b”"), "{html}");
    assert!(html.contains("were taken as part of the URL"), "{html}");
    assert!(test(&"/a\n".repeat(1_001)).unwrap_err().to_string().contains("1,000 URLs at a time"));
}

#[test]
fn a_test_says_when_it_does_not_know_the_crawler() {
    for (agent, is_known) in [("", true), ("googlebot", true), ("Googlebot Smartphone", true), ("Google", false)] {
        let html = call(&workbench(), "test", json!({ "text": "", "url": "/a", "agent": agent }));
        assert_eq!(html.as_str().unwrap().contains("knows no crawler"), !is_known, "{agent}");
    }
}

#[test]
fn a_file_that_is_added_again_counts_once_and_another_of_its_name_gets_a_number() {
    let log = shop_log(30);
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    for (name, first, second) in [("a.log", "a.log", "a.log (2)"), ("logs/a.log", "logs/", "logs (2)/")] {
        let workbench = workbench();
        for part in [0..10, 0..10, 20..25, 0..12, 20..30] {
            KeptFiles::default().give(&workbench, DropPlace::Anywhere, name, lines[part].concat()).unwrap();
        }
        read(&workbench);
        let state = state(&workbench);
        let entries = state["entries"].as_array().unwrap().iter();
        let listed: Vec<Value> = entries.map(|entry| json!([entry["name"], entry["about"]])).collect();
        assert_eq!(listed, [json!([first, "an access log, 12 lines"]), json!([second, "an access log, 10 lines"])]);
    }
}

#[test]
fn a_token_that_polls_stops_a_call() {
    let workbench = workbench();
    call(&workbench, "sample", json!("start"));
    read(&workbench);
    let ask = |token| workbench.call("diagnosis", br#"{"text": "", "workspace": 1}"#, token);
    assert!(matches!(ask(CancelToken::polling(|| true)), Err(Error::Cancelled)));
    assert!(ask(CancelToken::polling(|| false)).is_ok());
}
