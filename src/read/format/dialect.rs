//! How a format writes its fields.

use super::escape::Escape;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    pub escape: Escape,
    /// URLs have a further layer of percent-encoding, as in CloudFront.
    pub percent_layer: bool,
    /// The path is logged decoded, so a `#` in it stands for an escape, as does a `?` if the query is logged apart.
    pub decoded_path: bool,
    /// A space in the path is logged as `+`, as in IIS.
    pub space_is_plus: bool,
    /// The path may lack its leading `/`.
    pub bare_path: bool,
    pub appends_to_query: bool,
    /// Other messages share the stream, so a line of JSON with no URL is no fault.
    pub shares_stream: bool,
    /// A status of -1 marks a request that the server made itself, as in Vercel.
    pub negative_is_internal: bool,
    /// One request may have several rows, which share a request id, as in Vercel.
    pub repeats_requests: bool,
    /// The log says by itself how many requests each row stands for, in a column that no user named.
    pub counts_own_requests: bool,
    /// Spaces may stand around a value, as where columns are lined up.
    pub pads_values: bool,
    /// Lines that hold no quote are status messages, as in HAProxy.
    pub has_status_messages: bool,
    /// The text was typed or exported, and not sent by a client.
    pub must_be_utf8: bool,
}
