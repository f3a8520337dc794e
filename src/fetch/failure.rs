//! Why a request got no answer, and on whose side the fault may lie.

use std::io::ErrorKind;

use rustls::CertificateError;

const NOT_THE_SITE: &str = "This says nothing about what crawlers get";

#[derive(Debug, thiserror::Error)]
pub(super) enum FetchError {
    #[error("it redirects too often")]
    TooManyRedirects,
    #[error("it is not a valid address ({0})")]
    BadAddress(ureq::Error),
    #[error("it cannot be reached through the proxy in {variable} ({cause}). {NOT_THE_SITE}")]
    Proxy { variable: &'static str, cause: ureq::Error },
    #[error(
        "{0} is not the address of a proxy that robolog can use; write it as http://HOST:PORT or socks5://HOST:PORT, \
         or unset it"
    )]
    BadProxy(&'static str),
    #[error("a proxy asks for a login (407); put it in the proxy's address, as http://USER:PASSWORD@HOST:PORT")]
    ProxyLogin,
    #[error(
        "its certificate is from an authority that this computer does not trust{0}. If the site is private, or your \
         network inspects HTTPS, set SSL_CERT_FILE to a PEM file with that authority's certificate"
    )]
    UnknownAuthority(String),
    #[error("its certificate is not valid here ({0}); check the address, and this computer's date")]
    BadCertificate(CertificateError),
    #[error("this computer cannot reach it ({0}). {NOT_THE_SITE}; check the address, and your connection")]
    Unreachable(ureq::Error),
    #[error("no answer ({0}). The site may be down, or only out of this computer's reach")]
    NoAnswer(ureq::Error),
}

impl FetchError {
    /// Classifies an error. `proxy_variable` names the proxy that the request went through.
    pub(super) fn of(
        cause: ureq::Error,
        proxy_variable: Option<&'static str>,
        authority_problem: Option<&str>,
    ) -> Self {
        match certificate_error(&cause) {
            Some(CertificateError::UnknownIssuer) => {
                let aside = authority_problem.map(|problem| format!(" (not all could be loaded: {problem})"));
                return Self::UnknownAuthority(aside.unwrap_or_default());
            }
            Some(other) => return Self::BadCertificate(other.clone()),
            None => {}
        }
        match cause {
            ureq::Error::Http(_) | ureq::Error::BadUri(_) => Self::BadAddress(cause),
            _ if let Some(variable) = proxy_variable => Self::Proxy { variable, cause },
            _ if never_left_this_computer(&cause) => Self::Unreachable(cause),
            _ => Self::NoAnswer(cause),
        }
    }
}

fn certificate_error(cause: &ureq::Error) -> Option<&CertificateError> {
    let tls = match cause {
        ureq::Error::Rustls(tls) => tls,
        ureq::Error::Io(cause) => cause.get_ref()?.downcast_ref()?,
        _ => return None,
    };
    if let rustls::Error::InvalidCertificate(error) = tls { Some(error) } else { None }
}

/// A name that cannot be looked up has no kind of its own, so the kinds listed are those that the other end causes.
fn never_left_this_computer(cause: &ureq::Error) -> bool {
    match cause {
        ureq::Error::HostNotFound | ureq::Error::Timeout(ureq::Timeout::Resolve) => true,
        ureq::Error::Io(cause) => !matches!(
            cause.kind(),
            ErrorKind::ConnectionRefused
                | ErrorKind::ConnectionReset
                | ErrorKind::ConnectionAborted
                | ErrorKind::BrokenPipe
                | ErrorKind::TimedOut
                | ErrorKind::UnexpectedEof
                | ErrorKind::InvalidData
        ),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_network_or_name_is_not_the_sites_silence() {
        let failure = |cause: std::io::Error| FetchError::of(cause.into(), None, None);
        assert!(matches!(failure(ErrorKind::NetworkUnreachable.into()), FetchError::Unreachable(_)));
        assert!(matches!(failure(std::io::Error::other("failed to lookup address")), FetchError::Unreachable(_)));
        assert!(matches!(failure(ErrorKind::ConnectionRefused.into()), FetchError::NoAnswer(_)));
    }
}
