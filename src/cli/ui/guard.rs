//! Answers only the page itself. Other users of this machine can reach the port, and so can any site in the browser.
//!
//! Those users can also read the browser's arguments in the list of processes. So the browser is not given the secret,
//! but a ticket that leads to it once. A private file would not do, as a sandboxed browser cannot open it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

use crate::cli::terminal;

/// A ticket lapses after this time, in case no browser opened.
const TICKET_LIFE: Duration = Duration::from_secs(120);

/// Widths of bars are styles of single elements, so styles may be inline. Scripts may not.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    /// The `Host` header that a browser sends for this server.
    host: String,
    /// The random first folder of every path.
    pub secret: String,
    /// The random path that redirects to the page, once.
    ticket: String,
    ticket_expiry: Instant,
    is_ticket_used: AtomicBool,
}

impl Guard {
    pub fn new(socket: SocketAddr) -> Result<Self> {
        Ok(Self {
            host: if socket.port() == 80 { socket.ip().to_string() } else { socket.to_string() },
            secret: random_key()?,
            ticket: random_key()?,
            ticket_expiry: Instant::now() + TICKET_LIFE,
            is_ticket_used: AtomicBool::new(false),
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.secret)
    }

    /// Returns the address to give to another program.
    pub fn ticket_address(&self) -> String {
        format!("http://{}/{}", self.host, self.ticket)
    }

    /// Returns whether a request is for this server, and has a key as its first folder. A site whose name resolves to
    /// this machine sends its own `Host`, and any other site sends its own `Origin`.
    fn admits(&self, request: &Request, key: &str) -> bool {
        let headers = request.headers();
        let origin = format!("http://{}", self.host);
        let first_folder = request.uri().path().split('/').nth(1).unwrap_or_default();
        headers.get_all(header::HOST).iter().eq([&self.host])
            && headers.get_all(header::ORIGIN).iter().all(|value| *value == origin)
            && first_folder.as_bytes().ct_eq(key.as_bytes()).into()
    }

    fn redeem_ticket(&self) -> Response {
        if Instant::now() > self.ticket_expiry {
            refusal("This address has lapsed. Open the one that `robolog ui` printed.")
        } else if self.is_ticket_used.swap(true, Relaxed) {
            terminal::warn(
                "the browser's one-time address was opened again; if the page did not open for you, restart with --no-open",
            );
            refusal(
                "This address works only once, and has been used. If that was you, open the one that `robolog ui` \
                 printed. If not, another user of this computer may have the page: start robolog again with --no-open.",
            )
        } else {
            Redirect::to(&self.address()).into_response()
        }
    }
}

fn random_key() -> Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|cause| anyhow!("the system gives no random number: {cause}"))?;
    Ok(format!("{:032x}", u128::from_be_bytes(random)))
}

fn refusal(text: &'static str) -> Response {
    (StatusCode::FORBIDDEN, text).into_response()
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = if guard.admits(&request, &guard.secret) {
        next.run(request).await
    } else if guard.admits(&request, &guard.ticket) {
        guard.redeem_ticket()
    } else {
        refusal("This is not the workbench's address. Open the one that `robolog ui` printed, which is new each time.")
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
