//! The server of `robolog ui`. Its page is tested in a browser, in `tests/outside/`.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::*;

struct Server {
    process: Child,
    host: String,
    secret: String,
}

struct Reply {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Reply {
    fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Server {
    fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(&mut folder.command(&format!("ui {arguments} --no-open")))
    }

    fn of(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let parts: Vec<&str> = address.split('/').collect();
        Self { process, host: parts[2].into(), secret: parts[3].into() }
    }

    /// `head` is the request line and the headers.
    fn send(&self, head: &str, body: &[u8]) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let head = format!("{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply).unwrap();
        let start = reply.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        let head = String::from_utf8_lossy(&reply[..start]).into_owned();
        Reply { status: head[9..12].parse().unwrap(), head, body: reply.split_off(start) }
    }

    fn head(&self, method: &str, path: &str) -> String {
        format!("{method} /{}/{path} HTTP/1.1\r\nHost: {}", self.secret, self.host)
    }

    fn get(&self, path: &str) -> Value {
        self.send(&self.head("GET", path), b"").json()
    }

    fn post(&self, path: &str, body: Value) -> Reply {
        self.send(&(self.head("POST", path) + "\r\nContent-Type: application/json"), body.to_string().as_bytes())
    }

    fn upload(&self, path: &str, name: &str, content: &[u8]) -> Reply {
        let start = format!("--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n");
        let head = self.head("POST", path) + "\r\nContent-Type: multipart/form-data; boundary=cut";
        self.send(&head, &[start.as_bytes(), content, b"\r\n--cut--\r\n"].concat())
    }

    fn choose_role(&self, name: &str, role: &str) {
        let state = self.get("inputs");
        let entry = state["entries"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap();
        self.post("role", json!({ "id": entry["id"], "role": role })).json();
    }

    fn when_read(&self) -> Value {
        loop {
            let state = self.get("inputs");
            if state["is_reading"] == false {
                return state;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn a_request_needs_the_secret_the_host_and_the_origin_of_the_page() {
    let folder = Folder::new();
    let server = Server::start(&folder, BOTH);
    assert!(server.host.starts_with("127.0.0.1:") && server.secret != Server::start(&folder, "").secret);
    for (method, path) in [("GET", ""), ("GET", "main.js"), ("GET", "opening"), ("GET", "inputs")] {
        let own = server.head(method, path);
        assert_eq!(server.send(&format!("{own}\r\nOrigin: http://{}", server.host), b"").status, 200, "{path}");
        for head in [
            own.replace(&format!("/{}", server.secret), ""),
            own.replace(&server.secret, &server.secret[1..]),
            own.replace(&server.host, "shop.example"),
            own.replace("127.0.0.1", "localhost"),
            format!("{own}\r\nHost: shop.example"),
            format!("{own}\r\nOrigin: http://127.0.0.1:1"),
            format!("{own}\r\nOrigin: null"),
        ] {
            let reply = server.send(&head, b"");
            assert!(reply.status == 403 && !reply.text().contains(&server.secret), "{head}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_started_with_an_address_that_leads_to_the_page_once() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::new().with("bin/xdg-open", "#!/bin/sh\necho \"$1\" > opened\n").with("opened", "");
    std::fs::set_permissions(folder.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let server = Server::of(folder.command("ui").env("PATH", folder.path("bin")));
    let mut attempts = (0..3000).map(|_| {
        std::thread::sleep(Duration::from_millis(10));
        folder.text("opened")
    });
    let opened = attempts.find(|text| text.ends_with('\n')).unwrap();
    assert!(!opened.contains(&server.secret));

    let path = opened.trim().strip_prefix(&format!("http://{}", server.host)).unwrap();
    let open = |host: &str| server.send(&format!("GET {path} HTTP/1.1\r\nHost: {host}"), b"");
    assert_eq!(open("shop.example").status, 403);
    let first = open(&server.host);
    assert!(first.status == 303 && first.head.contains(&format!("http://{}/{}/", server.host, server.secret)));
    let second = open(&server.host);
    assert!(second.status == 403 && !(second.text() + &second.head).contains(&server.secret));
    server.get("opening");
}

#[test]
fn the_page_names_no_path_and_its_uploads_are_bounded_and_leave_nothing() {
    let folder = Folder::new().with("temp/.keep", "");
    let server = Server::start(&folder, "--temp-dir temp --max-upload 1MiB");
    let path = folder.path("live.txt").display().to_string();
    for address in [path.clone(), format!("file://{path}")] {
        assert_eq!(server.post("fetch", json!(address)).status, 422);
    }
    assert!(server.post("save", json!({ "text": "", "path": "other.txt" })).text().contains("no file to save to"));

    let urls = "/a\n".repeat(250_000);
    assert_eq!(server.upload("upload/anywhere", "../out.txt", urls.as_bytes()).status, 200);
    assert!(
        server.upload("upload/anywhere", "more.txt", urls.as_bytes()).text().contains("may take 1.00 MiB together")
    );
    let state = server.when_read();
    assert_eq!(state["entries"].as_array().unwrap().len(), 1);
    assert_eq!(folder.list(""), ["live.txt", "new.txt", "temp"]);

    server.post("remove", json!(null));
    assert_eq!(server.upload("upload/anywhere", "more.txt", urls.as_bytes()).status, 200);
    drop(server);
    assert_eq!(folder.list("temp"), [".keep"]);
}

#[test]
fn the_full_report_of_uploaded_files_is_that_of_a_replay() {
    let (log, protected) = (zip(&[("a.log", shop_log(3000).as_bytes())]), b"Page,Clicks\n/sale/x,5\n");
    let folder = Folder::new().with("a.zip", &log).with("pages.csv", protected);
    folder.run(&format!("replay a.zip {BOTH} --protect pages.csv --out out"));
    let server = Server::start(&folder, BOTH);
    server.upload("upload/anywhere", "a.zip", &log);
    server.upload("upload/anywhere", "pages.csv", protected);
    server.choose_role("pages.csv", "protect");
    server.when_read();

    let reply = server.post("download/report.zip", json!({ "text": folder.text("new.txt") }));
    let mut archive = zip::ZipArchive::new(Cursor::new(reply.body)).unwrap();
    for name in folder.list("out") {
        let text = std::io::read_to_string(archive.by_name(&name).unwrap()).unwrap();
        assert!(text == folder.text(&format!("out/{name}")), "{name}");
    }
}

#[test]
fn there_is_no_decision_while_the_pages_to_protect_cannot_be_read() {
    let folder = Folder::new().with("a.log", shop_log(500));
    let server = Server::start(&folder, "a.log");
    server.upload("upload/anywhere", "letter.txt", b"Dear reader,\n");
    server.choose_role("letter.txt", "protect");
    assert!(server.when_read()["failures"][0].as_str().unwrap().contains("letter.txt"));
    assert_eq!(server.post("figures", json!({ "text": "" })).json()["verdict"], "");
    assert_eq!(server.post("download/report.html", json!({ "text": "" })).status, 422);
}

#[test]
fn the_samples_draft_reaches_neither_the_users_file_nor_a_later_tab() {
    let folder = Folder::new();
    let server = Server::start(&folder, "--robots mine.txt");
    server.post("sample", json!("drafted")).json();
    let opening = server.get("opening");
    let draft =
        json!({ "text": "Disallow: /sample", "version": opening["version"], "workspace": opening["workspace"] });
    assert!(server.post("save", draft.clone()).text().contains("sample's draft"));

    server.upload("upload/anywhere", "a.log", shop_log(5).as_bytes());
    assert_eq!([server.post("figures", draft.clone()).status, server.post("save", draft).status], [422, 422]);
    assert_eq!(server.get("opening")["text"], Value::Null);
    assert_eq!(server.post("sample", json!("start")).status, 422);
}

#[test]
fn a_drop_that_is_refused_leaves_the_sample_open() {
    let server = Server::start(&Folder::new(), "");
    server.post("sample", json!("start")).json();
    let workspace = server.get("opening")["workspace"].take();
    assert_eq!(server.upload("upload/editor", "robots.txt", b"<!doctype html><title>Not found</title>").status, 422);
    assert_eq!(server.get("opening")["workspace"], workspace);
}

#[test]
fn a_rule_counts_as_dropped_only_if_it_blocked_something_and_the_draft_has_it_in_no_spelling() {
    let live = "User-agent: *\nDisallow: /a\nDisallow: /b # old\nDisallow: /c\n\nUser-agent: GPTBot\nDisallow:\n";
    let folder = Folder::new().with("live.txt", live).with("a.log", shop_log(50));
    let server = Server::start(&folder, "a.log --baseline live.txt");
    server.when_read();
    let figures = server.post("figures", json!({ "text": "User-agent: *\nDisallow: /b\ndisallow:/a\n" })).json();
    assert!(figures["brief"].to_string().contains("The draft lacks 1 Disallow rule "), "{}", figures["brief"]);
}

#[test]
fn saving_keeps_the_bytes_that_were_not_edited_and_never_a_change_that_the_page_has_not_seen() {
    let folder = Folder::new().with("new.txt", b"User-agent: *\r\nDisallow: /caf\xe9\r\n");
    let server = Server::start(&folder, "--robots new.txt");
    let file = &server.get("opening")["file"];
    let edited = json!({ "text": file["text"].as_str().unwrap().to_string() + "#\n", "version": file["version"] });
    assert_eq!(server.post("save", edited).json()["is_saved"], true);
    let second_tab = server.post("save", json!({ "text": "", "version": file["version"] }));
    assert_eq!(second_tab.json()["is_saved"], false);
    assert_eq!(std::fs::read(folder.path("new.txt")).unwrap(), b"User-agent: *\r\nDisallow: /caf\xe9\r\n#\r\n");
}

#[test]
fn a_new_tab_never_gets_an_old_text_with_the_version_of_a_newer_one() {
    let folder = Folder::new().with("new.txt", "# first\n");
    let server = Server::start(&folder, "--robots new.txt");
    let first = server.get("opening")["version"].clone();
    let second = server.post("save", json!({ "text": "# second\n", "version": first })).json()["version"].clone();
    let opened_after = |text: &str| {
        server.post("figures", json!({ "text": text, "version": first }));
        let opening = server.get("opening");
        (opening["text"].clone(), opening["version"].clone())
    };
    assert_eq!(opened_after("# first\n"), (json!("# second\n"), second));
    assert_eq!(opened_after("# first, edited\n"), (json!("# first, edited\n"), first.clone()));
}

#[test]
fn the_draft_is_not_saved_over_the_live_file_or_an_input() {
    let folder = Folder::new().with("logs/a.log", shop_log(5)).with("pages.txt", "/sale\n");
    for (file, inputs) in
        [("live.txt", "--baseline ./live.txt"), ("pages.txt", "--protect pages.txt"), ("logs/a.log", "logs")]
    {
        let before = folder.text(file);
        let server = Server::start(&folder, &format!("--robots {file} {inputs}"));
        let reply = server.post("save", json!({ "text": "#\n", "version": server.get("opening")["version"] }));
        assert!(reply.text().contains("cannot be saved over it") && folder.text(file) == before, "{file}");
    }
}

#[test]
fn a_draft_that_does_not_exist_yet_starts_as_the_live_file_and_is_made_by_saving() {
    let folder = Folder::new();
    let server = Server::start(&folder, "--robots drafts/live.txt --baseline live.txt");
    let text = &server.get("inputs")["live_text"];
    assert_eq!(*text, folder.text("live.txt"));
    server.post("save", json!({ "text": text, "version": server.get("opening")["file"]["version"] }));
    assert_eq!(*text, folder.text("drafts/live.txt"));
}

#[test]
fn what_the_workbench_cannot_start_with_is_refused_with_its_cause() {
    let folder = Folder::new().with("wide.txt", utf16("User-agent: *\n"));
    folder.refuses("ui missing.log --no-open", &["missing.log"]);
    folder.refuses("ui - --no-open", &["takes no pipe"]);
    folder.refuses("ui --robots wide.txt --no-open", &["wide.txt", "UTF-16"]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    folder.refuses(&format!("ui --port {} --no-open", taken.local_addr().unwrap().port()), &["leave out --port"]);
}

#[test]
fn the_editor_holds_the_owners_part_and_the_figures_are_those_of_the_served_file() {
    let own = "User-agent: *\nDisallow: /basket\n";
    let folder =
        Folder::new().with("a.log", shop_log(3000)).with("live.txt", [crate::served::CLOUDFLARE, own].concat());
    let server = Server::start(&folder, "a.log --baseline live.txt");
    assert_eq!(server.when_read()["live_text"], own);
    let figures = server.post("figures", json!({ "text": own })).json();
    assert!(
        figures["verdict"].as_str().unwrap().contains("no change to judge") && figures["removed"] == "",
        "{figures}"
    );
    let cancelled = server.post("figures", json!({ "text": "User-agent: *\nDisallow: /\n" })).json();
    assert!(cancelled["draft-findings"].as_str().unwrap().contains("Cloudflare adds Allow: /"));
    assert!(!server.post("suggestions", json!({ "text": own })).text().contains("Cloudflare"));
    assert!(server.post("test", json!({ "text": own, "url": "basket" })).text().contains("Disallow: /basket"));
}
