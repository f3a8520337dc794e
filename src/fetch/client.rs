//! Makes HTTP requests, with the proxy and the certificate authorities of this computer.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ResponseExt};

use super::failure::FetchError;
use crate::base::error::{Error, Result};
use crate::rules::robots::READ_LIMIT;

const USER_AGENT: &str = concat!("robolog/", env!("CARGO_PKG_VERSION"), " (checks a robots.txt; not a crawler)");
pub(super) const REDIRECT_LIMIT: u32 = 5;
/// The variables that can name a proxy, in the order in which ureq reads them.
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

pub(super) struct HttpClient {
    agent: Agent,
    proxy_variable: Option<&'static str>,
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
    pub(super) fn new(timeout: Duration) -> Result<Self> {
        let proxy_variable = proxy_variable()?;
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
            .max_redirects(REDIRECT_LIMIT)
            .max_idle_connections(0)
            .timeout_global(Some(timeout))
            .user_agent(USER_AGENT);
        Ok(Self {
            agent: config.build().new_agent(),
            proxy_variable,
            authority_problem: system.errors.first().map(ToString::to_string),
        })
    }

    pub(super) fn get(&self, address: &str) -> Result<HttpAnswer, FetchError> {
        let failed = |cause| {
            let proxy_variable = address.parse().ok().and_then(|address| self.proxy_variable_for(&address));
            FetchError::of(cause, proxy_variable, self.authority_problem.as_deref())
        };
        let response = self.agent.get(address).call().map_err(failed)?;
        let status = response.status().as_u16();
        let is_plain = response.get_uri().scheme_str() == Some("http");
        let proxy_variable = self.proxy_variable_for(response.get_uri()).filter(|_| is_plain);
        if status == 407 {
            return Err(FetchError::ProxyLogin);
        }
        let mut body = Vec::new();
        if response.status().is_success() {
            let mut reader = response.into_body().into_reader().take(READ_LIMIT);
            reader.read_to_end(&mut body).map_err(|cause| failed(cause.into()))?;
        }
        Ok(HttpAnswer { status, body, proxy_variable })
    }

    fn proxy_variable_for(&self, address: &ureq::http::Uri) -> Option<&'static str> {
        if self.agent.config().proxy()?.is_no_proxy(address) { None } else { self.proxy_variable }
    }
}

/// Returns the first proxy variable that is set. ureq would ignore one that it cannot read, and go straight to the site.
fn proxy_variable() -> Result<Option<&'static str>> {
    let is_set = |variable: &&str| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    match PROXY_VARIABLES.into_iter().find(is_set) {
        // The error does not quote the value, which may hold a password.
        Some(variable) if !std::env::var(variable).is_ok_and(|value| Proxy::new(&value).is_ok()) => {
            Err(Error::options(format!(
                "{variable} is not the address of a proxy that robolog can use; write it as http://HOST:PORT or \
                 socks5://HOST:PORT, or unset it"
            )))
        }
        usable => Ok(usable),
    }
}
