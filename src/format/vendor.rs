//! Where each vendor's JSON log keeps its fields. To add a JSON format, add an entry here.

use super::field::Field::{self, *};

#[derive(Debug)]
pub(super) struct Vendor {
    pub name: &'static str,
    /// Keys, with `.` for nesting. The first marks the format; where two give one field, the earlier wins.
    pub keys: &'static [(&'static str, Field)],
    /// Whether other messages share the stream, so that a line with no URL is no fault.
    pub shared_stream: bool,
}

pub(super) const VERCEL: &str = "Vercel";

#[rustfmt::skip]
pub(super) const VENDORS: [Vendor; 9] = [
    Vendor { name: "Cloudflare", shared_stream: false, keys: &[
        ("ClientRequestURI", Url), ("ClientRequestUserAgent", Agent), ("ClientRequestHost", Host),
        ("ClientIP", Client), ("EdgeResponseStatus", Status), ("EdgeResponseBytes", Bytes),
        ("EdgeStartTimestamp", Time), ("EdgeEndTimestamp", Time), ("ClientRequestMethod", Method),
        ("ClientRequestReferer", Referrer), ("OriginResponseDurationMs", Millis),
    ] },
    Vendor { name: "Caddy", shared_stream: true, keys: &[
        ("request.uri", Url), ("request.headers.User-Agent", Agent), ("request.host", Host),
        ("request.client_ip", Client), ("request.remote_ip", Client), ("request.remote_addr", Client),
        ("request.headers.X-Forwarded-For", Forwarded), ("status", Status), ("size", Bytes), ("ts", Time),
        ("request.method", Method), ("request.headers.Referer", Referrer), ("duration", Seconds), ("logger", Logger),
    ] },
    Vendor { name: "Traefik JSON", shared_stream: true, keys: &[
        ("RequestPath", Url), ("request_User-Agent", Agent), ("RequestHost", Host), ("ClientHost", Client),
        ("request_X-Forwarded-For", Forwarded), ("DownstreamStatus", Status), ("DownstreamContentSize", Bytes),
        ("StartUTC", Time), ("RequestMethod", Method), ("request_Referer", Referrer), ("Duration", Nanos),
    ] },
    Vendor { name: "Google Cloud", shared_stream: true, keys: &[
        ("httpRequest.requestUrl", Url), ("httpRequest.userAgent", Agent), ("httpRequest.remoteIp", Client),
        ("httpRequest.status", Status), ("httpRequest.responseSize", Bytes), ("timestamp", Time),
        ("httpRequest.requestMethod", Method), ("httpRequest.referer", Referrer), ("httpRequest.latency", Seconds),
    ] },
    Vendor { name: "Akamai", shared_stream: false, keys: &[
        ("reqPath", Path), ("queryStr", Query), ("UA", Agent), ("reqHost", Host), ("cliIP", Client),
        ("xForwardedFor", Forwarded), ("statusCode", Status), ("bytes", Bytes), ("reqTimeSec", Time),
        ("reqMethod", Method), ("referer", Referrer), ("turnAroundTimeMSec", Millis),
    ] },
    Vendor { name: "Azure Application Gateway", shared_stream: false, keys: &[
        ("properties.originalRequestUriWithArgs", Url), ("properties.userAgent", Agent),
        ("properties.originalHost", Host), ("properties.clientIP", Client), ("properties.httpStatus", Status),
        ("properties.sentBytes", Bytes), ("time", Time), ("timeStamp", Time), ("properties.httpMethod", Method),
        ("properties.timeTaken", Seconds),
    ] },
    Vendor { name: "Azure Front Door", shared_stream: false, keys: &[
        ("properties.requestUri", Url), ("properties.userAgent", Agent), ("properties.clientIp", Client),
        ("properties.httpStatusCode", Status), ("properties.responseBytes", Bytes), ("time", Time),
        ("properties.httpMethod", Method), ("properties.referer", Referrer), ("properties.timeTaken", Seconds),
    ] },
    Vendor { name: VERCEL, shared_stream: true, keys: &[
        ("proxy.path", Url), ("proxy.userAgent", Agent), ("proxy.host", Host), ("proxy.clientIp", Client),
        ("proxy.statusCode", Status), ("proxy.responseByteSize", Bytes), ("proxy.timestamp", Time),
        ("timestamp", Time), ("proxy.method", Method), ("proxy.referer", Referrer),
    ] },
    Vendor { name: "Envoy JSON", shared_stream: true, keys: &[
        ("authority", Host), ("path", Url), ("user_agent", Agent), ("downstream_remote_address", Client),
        ("x_forwarded_for", Forwarded), ("response_code", Status), ("bytes_sent", Bytes), ("start_time", Time),
        ("method", Method), ("duration", Millis),
    ] },
];
