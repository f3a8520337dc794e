//! Makes HTTP requests, with the proxy and the certificate authorities of this computer.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::http::{Response, StatusCode, Uri, header};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::failure::FetchError;
use super::proxy::ProxyVariable;
use super::redirect;
use crate::rules::robots::READ_LIMIT;

const USER_AGENT: &str = concat!("robolog/", env!("CARGO_PKG_VERSION"), " (checks a robots.txt; not a crawler)");
pub(super) const REDIRECT_LIMIT: u32 = 5;

pub(super) struct HttpClient {
    agent: Agent,
    /// The time for one address, with all of its redirects.
    timeout: Duration,
    authority_problem: Option<String>,
}

pub(super) struct HttpAnswer {
    pub status: u16,
    /// The first bytes of a successful answer, after gzip transfer is undone.
    pub body: Vec<u8>,
    /// The variable of a proxy that may have answered in the site's place, as it can over plain HTTP.
    pub proxy_variable: Option<&'static str>,
}

impl HttpClient {
    pub(super) fn new(timeout: Duration) -> Self {
        let system = rustls_native_certs::load_native_certs();
        // Mozilla's list serves a computer that has none, such as a slim container.
        let authorities = system.certs.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
        // ring lacks post-quantum key exchange. rustls's other provider has that, and takes a fifth of the whole build.
        #[allow(deprecated)]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::from(authorities.map(|authority| Certificate::from_der(authority).to_owned())))
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(0)
            .user_agent(USER_AGENT);
        Self {
            agent: config.build().new_agent(),
            timeout,
            authority_problem: system.errors.first().map(ToString::to_string),
        }
    }

    /// Requests an address, and follows its redirects. ureq would keep the first request's proxy for all of them.
    pub(super) fn get(&self, address: &str) -> Result<HttpAnswer, FetchError> {
        let start = Instant::now();
        let mut address: Uri =
            address.parse().map_err(|cause| FetchError::BadAddress(ureq::http::Error::from(cause).into()))?;
        for _ in 0..=REDIRECT_LIMIT {
            let variable = ProxyVariable::for_address(&address);
            let proxy = variable.as_ref().map(|set| set.proxy().ok_or(FetchError::BadProxy(set.name))).transpose()?;
            let proxy_variable = variable.map(|set| set.name);
            let time_left = self.timeout.saturating_sub(start.elapsed());
            let request = self.agent.get(&address).config().proxy(proxy).timeout_global(Some(time_left)).build();
            let response = request.call().map_err(|cause| self.failure(cause, proxy_variable))?;
            if !response.status().is_redirection() || response.status() == StatusCode::NOT_MODIFIED {
                return self.answer(response, &address, proxy_variable);
            }
            let location = response.headers().get(header::LOCATION);
            let target = location.and_then(|location| redirect::target(&address, location.as_bytes()));
            address = target.ok_or(FetchError::NoAnswer(ureq::Error::RedirectFailed))?;
        }
        Err(FetchError::TooManyRedirects)
    }

    fn answer(
        &self,
        response: Response<Body>,
        address: &Uri,
        proxy_variable: Option<&'static str>,
    ) -> Result<HttpAnswer, FetchError> {
        let status = response.status();
        if status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
            return Err(FetchError::ProxyLogin);
        }
        let mut body = Vec::new();
        if status.is_success() {
            let mut reader = response.into_body().into_reader().take(READ_LIMIT);
            reader.read_to_end(&mut body).map_err(|cause| self.failure(cause.into(), proxy_variable))?;
        }
        let is_plain = address.scheme_str() == Some("http");
        Ok(HttpAnswer { status: status.as_u16(), body, proxy_variable: proxy_variable.filter(|_| is_plain) })
    }

    fn failure(&self, cause: ureq::Error, proxy_variable: Option<&'static str>) -> FetchError {
        FetchError::of(cause, proxy_variable, self.authority_problem.as_deref())
    }
}
