//! Tests fetching, against a server of the test's own on 127.0.0.1.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use serde_json::json;

use crate::support::*;

const FILE: &[u8] = b"User-agent: *\nDisallow: /a\n";

/// Starts a server and returns its address. `answer` turns a path and a request's head into a status line with any
/// headers, and a body.
fn serve(answer: impl Fn(&str, &str) -> (String, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| reply(stream, &answer)));
    address
}

fn reply(mut stream: impl Read + Write, answer: impl Fn(&str, &str) -> (String, Vec<u8>)) {
    let lines = BufReader::new(&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n");
    let (status, body) = answer(head.split(' ').nth(1).unwrap_or_default(), &head.to_lowercase());
    let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    let _ = stream.write_all(&[head.as_bytes(), &body].concat()).and_then(|()| stream.flush());
}

/// Serves [`FILE`] over HTTPS, with a certificate for `name`. It returns the address, and the authority as PEM.
fn serve_securely(name: &str) -> (String, String) {
    let mut authority = rcgen::CertificateParams::default();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "A private authority");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let certificate = rcgen::CertificateParams::new([name.into()]).unwrap().signed_by(&key, &authority).unwrap();
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate.der().clone()], key.into()).unwrap());

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let connection = rustls::ServerConnection::new(Arc::clone(&config)).unwrap();
            reply(rustls::StreamOwned::new(connection, stream), |_, _| ("200 OK".into(), FILE.into()));
        }
    });
    (address, authority.pem())
}

/// Returns the exit status and standard error of a test of `/a`, with no setting for the network but `variables`.
fn test_with(folder: &Folder, address: &str, variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = folder.command(&format!("test --robots {address} /a --timeout 5"));
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    let done = command.envs(variables.iter().copied()).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stderr).unwrap())
}

fn after_redirects(hops: u32, status: u16) -> String {
    serve(move |path, _| match path[1..].parse().unwrap_or(0) {
        hop if hop < hops => (format!("302 Found\r\nLocation: /{}", hop + 1), Vec::new()),
        _ => (format!("{status} Whatever"), FILE.into()),
    })
}

#[test]
fn an_answer_is_read_as_google_reads_it() {
    for (hops, status, exit, words) in [
        (5, 200, 1, ""),
        (6, 200, 0, "no restrictions"),
        (0, 404, 0, "no restrictions"),
        (0, 403, 0, "no restrictions"),
        (0, 429, 2, "12 hours"),
        (1, 503, 2, "30 days"),
    ] {
        let run = Folder::new().run(&format!("test --robots {} /a", after_redirects(hops, status)));
        assert!(run.status == exit && run.err.contains(words), "{status}: {}", run.err);
    }
}

#[test]
fn a_firewall_does_not_pass_for_an_empty_baseline() {
    let folder = Folder::new().with("a.log", log(&[crawl("/")]));
    for status in [202, 401, 402, 403, 405, 406] {
        let address = after_redirects(0, status);
        folder.refuses(&format!("diff {address} new.txt"), &[&format!("answers {status}"), "firewall"]);
        folder.refuses(&format!("replay a.log --robots new.txt --baseline {address}"), &["firewall"]);
    }
}

#[test]
fn a_password_is_sent_and_never_shown() {
    let folder = Folder::new().with("a.log", log(&[crawl("/")]));
    let guarded = serve(|_, head| {
        let status = if head.contains("authorization: basic") { "200 OK" } else { "401 Who" };
        (status.into(), FILE.into())
    });
    let addresses = [guarded, after_redirects(0, 404), after_redirects(0, 403), after_redirects(0, 503)];
    for (address, exit) in addresses.iter().zip([0, 0, 2, 2]) {
        for (password, is_valid) in [("hunter2", true), ("a=hunter2", true), ("a/hunter2", false), ("a#hunter2", false)]
        {
            let address = address.replace("://", &format!("://ci:{password}@"));
            let run = folder.run(&format!("replay a.log --robots new.txt --baseline {address} --format json"));
            assert_eq!(run.status, if is_valid { exit } else { 2 }, "{address}: {}", run.err);
            assert!(!(run.out + &run.err).contains("hunter2"), "{address}");
        }
    }
}

#[test]
fn the_request_is_honest_takes_gzip_and_keeps_a_given_path() {
    let address = serve(|path, head| {
        match path == "/draft.txt" && head.contains("user-agent: robolog/") && head.contains("gzip") {
            true => ("200 OK\r\nContent-Encoding: gzip".into(), gzip(FILE)),
            false => ("500 Wrong".into(), Vec::new()),
        }
    });
    let run = Folder::new().run(&format!("test --robots {address}/draft.txt /a"));
    assert!(run.status == 1 && run.err.contains("crawlers read only /robots.txt"), "{}", run.err);
}

#[test]
fn a_site_that_never_answers_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    Folder::new().refuses(&format!("lint http://{} --timeout 0.2", silent.local_addr().unwrap()), &["no answer"]);
}

#[test]
fn https_is_trusted_only_with_its_authority_and_its_name() {
    let (address, authority) = serve_securely("127.0.0.1");
    let (misnamed, its_authority) = serve_securely("shop.example");
    let folder = Folder::new().with("own/a.pem", authority).with("other.pem", its_authority);
    for (address, variable, value, exit, words) in [
        (&address, "SSL_CERT_FILE", "own/a.pem", 1, ""),
        (&address, "SSL_CERT_DIR", "own", 1, ""),
        (&address, "NO_PROXY", "*", 2, "SSL_CERT_FILE"),
        (&address, "SSL_CERT_FILE", "missing.pem", 2, "missing.pem"),
        (&address, "SSL_CERT_FILE", "other.pem", 2, "certificate"),
        (&misnamed, "SSL_CERT_FILE", "other.pem", 2, "not valid"),
    ] {
        let (status, told) = test_with(&folder, address, &[(variable, value)]);
        assert!(status == exit && told.contains(words) && !told.contains("12 hours"), "{value}: {status}: {told}");
    }
}

#[test]
fn a_proxy_is_used_and_its_failure_is_neither_bypassed_nor_blamed_on_the_site() {
    // The site allows everything, so exit 0 would show that the proxy was passed over.
    let site = serve(|_, _| ("200 OK".into(), Vec::new()));
    let secure_site = serve_securely("127.0.0.1").0;
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let dead = hangs_up.local_addr().unwrap();
    std::thread::spawn(move || hangs_up.incoming().for_each(drop));
    for (address, proxy, exit, words) in [
        (&site, serve(|_, _| ("200 OK".into(), FILE.into())), 1, ""),
        (&site, serve(|_, _| ("407 Who".into(), Vec::new())), 2, "login"),
        (&site, serve(|_, _| ("502 Bad".into(), Vec::new())), 2, "the proxy in ALL_PROXY"),
        (&secure_site, serve(|_, _| ("403 No".into(), Vec::new())), 2, "the proxy in ALL_PROXY"),
        (&site, format!("http://{dead}"), 2, "the proxy in ALL_PROXY"),
        (&site, format!("socks5://{dead}"), 2, "the proxy in ALL_PROXY"),
        (&site, format!("ftp://ci:hunter2@{dead}"), 2, "ALL_PROXY is not"),
        (&site, "not a proxy".into(), 2, "ALL_PROXY is not"),
        (&site, String::new(), 0, ""),
    ] {
        let (status, told) = test_with(&Folder::new(), address, &[("ALL_PROXY", &proxy)]);
        assert!(status == exit && told.contains(words), "{proxy}: {status}: {told}");
        assert!(!told.contains("12 hours") && !told.contains("hunter2"), "{told}");
    }
}

/// Windows does not tell the names of variables apart by their case.
#[cfg(unix)]
#[test]
fn the_proxy_is_chosen_for_each_request_as_curl_chooses_it() {
    let site = serve(|_, _| ("200 OK".into(), FILE.into()));
    let (secure, authority) = serve_securely("127.0.0.1");
    let redirect_to = |to: String| serve(move |_, _| (format!("301 Moved\r\nLocation: {to}/robots.txt"), Vec::new()));
    let to_secure = redirect_to(secure.clone());
    let to_named = redirect_to(site.replace("127.0.0.1", "localhost"));
    // This proxy fails every request, and the error names the variable that was used.
    let proxy = &*serve(|_, _| ("502 Bad".into(), Vec::new())).replace("http://", "ci:hunter2@");
    let folder = Folder::new().with("own.pem", authority);
    let check = |address: &str, variables: &[(&str, &str)], used: Option<&str>| {
        let (status, told) = test_with(&folder, address, &[variables, &[("SSL_CERT_FILE", "own.pem")]].concat());
        let is_right = used.map_or(status == 1, |name| status == 2 && told.contains(&format!("the proxy in {name} ")));
        assert!(is_right && !told.contains("hunter2"), "{address} with {variables:?}: {status}: {told}");
    };
    check(&site, &[("HTTP_PROXY", proxy), ("https_proxy", "not a proxy")], None);
    check(&site, &[("http_proxy", proxy), ("all_proxy", proxy)], Some("http_proxy"));
    check(&site, &[("http_proxy", ""), ("all_proxy", proxy), ("ALL_PROXY", proxy)], Some("all_proxy"));
    check(&secure, &[("http_proxy", proxy)], None);
    check(&secure, &[("https_proxy", proxy), ("HTTPS_PROXY", proxy)], Some("https_proxy"));
    check(&secure, &[("HTTPS_PROXY", proxy), ("all_proxy", proxy)], Some("HTTPS_PROXY"));
    check(&to_secure, &[("https_proxy", proxy)], Some("https_proxy"));
    check(&site, &[("all_proxy", proxy), ("NO_PROXY", "shop.example, 127.0.0.0/8")], None);
    check(&site, &[("all_proxy", proxy), ("no_proxy", "shop.example"), ("NO_PROXY", "*")], Some("all_proxy"));
    check(&to_named, &[("http_proxy", proxy), ("no_proxy", "127.0.0.1")], Some("http_proxy"));
    check(&to_named, &[("http_proxy", proxy), ("no_proxy", "127.0.0.1,.localhost")], None);
}

#[test]
fn a_login_goes_only_to_the_site_or_the_proxy_that_it_is_for() {
    let elsewhere = serve(|_, head| {
        let status = if head.contains("authorization") { "500 Leaked" } else { "200 OK" };
        (status.into(), FILE.into())
    });
    let redirect_with = |login: &'static str| {
        let elsewhere = elsewhere.clone();
        let address = serve(move |path, head| match (head.contains(login), path.ends_with("/next")) {
            (true, false) => ("302 Found\r\nLocation: next".into(), Vec::new()),
            (true, true) => (format!("302 Found\r\nLocation: {elsewhere}"), Vec::new()),
            (false, _) => ("500 Who".into(), Vec::new()),
        });
        address.replace("://", "://ci:hunter2@")
    };
    let folder = Folder::new();
    assert_eq!(test_with(&folder, &redirect_with("\nauthorization: basic"), &[]), (1, String::new()));
    let proxy = redirect_with("\nproxy-authorization: basic");
    let named = elsewhere.replace("127.0.0.1", "localhost");
    assert_eq!(test_with(&folder, &named, &[("http_proxy", &proxy), ("no_proxy", "127.0.0.1")]), (1, String::new()));
}

#[test]
fn verify_downloads_the_lists_that_the_catalogue_names() {
    let address = serve(|path, _| match path {
        "/google.json" => ("200 OK".into(), br#"{"prefixes": [{"ipv4Prefix": "66.249.64.0/27"}]}"#.into()),
        _ => ("404 Not Found".into(), Vec::new()),
    });
    // Every built-in entry is replaced, so that nothing is asked of any other host.
    let entry = |name: &str| match name {
        "Googlebot" | "bingbot" => format!(
            "[[crawler]]\nname = {name:?}\nip_ranges = [\"{address}/{}.json\"]\n",
            name.trim_end_matches("bot").to_lowercase()
        ),
        _ => format!("[[crawler]]\nname = {name:?}\n"),
    };
    let catalogue: String =
        robolog::Catalogue::builtin().crawlers().iter().map(|crawler| entry(&crawler.name)).collect();
    let hits = [crawl("/"), Hit { client: "203.0.113.5", ..crawl("/") }, Hit { agent: "bingbot/2.0", ..crawl("/") }];
    let folder = Folder::new().with("local.toml", catalogue).with("a.log", log(&hits));
    let report = folder.replay("a.log --crawlers local.toml --verify");
    assert_eq!(
        columns(&report["crawlers"], "crawler requests spoofed"),
        json!([["Googlebot", 1, 1], ["bingbot", 1, null]])
    );
    assert!(
        folder
            .run("replay a.log --robots new.txt --crawlers local.toml --verify")
            .err
            .contains("bing.json: it answers 404")
    );
}
