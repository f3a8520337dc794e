//! Answers only the page itself. Other users of this machine can reach the port, and so can any site in the browser.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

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
}

impl Guard {
    pub fn new(socket: SocketAddr) -> Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|cause| anyhow!("the system gives no random number: {cause}"))?;
        Ok(Self {
            host: if socket.port() == 80 { socket.ip().to_string() } else { socket.to_string() },
            secret: format!("{:032x}", u128::from_be_bytes(random)),
        })
    }

    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.host, self.secret)
    }

    /// A site whose name resolves to this machine sends its own `Host`, and any other site sends its own `Origin`.
    fn admits(&self, request: &Request) -> bool {
        let headers = request.headers();
        let origin = format!("http://{}", self.host);
        let first_folder = request.uri().path().split('/').nth(1).unwrap_or_default();
        headers.get_all(header::HOST).iter().eq([&self.host])
            && headers.get_all(header::ORIGIN).iter().all(|value| *value == origin)
            && first_folder.as_bytes().ct_eq(self.secret.as_bytes()).into()
    }
}

pub async fn check(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = if guard.admits(&request) {
        next.run(request).await
    } else {
        let text =
            "This is not the workbench's address. Open the one that `robolog ui` printed, which is new each time.";
        (StatusCode::FORBIDDEN, text).into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
