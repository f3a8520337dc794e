//! Where vendors' JSON logs keep each field, and how vendors write URLs.

use super::assignment::Assignment;
use super::column::LogColumn;
use crate::read::format::Field::*;
use crate::read::format::{Dialect, Field, appended_text, normal};

pub(super) struct Vendor {
    pub name: &'static str,
    /// Keys, with `.` for nesting. The first marks the format; where two give one field, the earlier wins.
    pub keys: &'static [(&'static str, Field)],
    /// Whether other messages share the stream, so that a line with no URL is no fault.
    pub shared_stream: bool,
}

pub(super) const AKAMAI: &str = "Akamai";
pub(super) const VERCEL: &str = "Vercel";
pub(super) const VERCEL_DOWNLOAD: &str = "Vercel download";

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
        ("request.method", Method), ("request.headers.Referer", Referrer), ("duration", Seconds), ("logger", Category),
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
    Vendor { name: AKAMAI, shared_stream: false, keys: &[
        ("reqPath", Path), ("queryStr", Query), ("UA", Agent), ("reqHost", Host), ("cliIP", Client),
        ("xForwardedFor", Forwarded), ("statusCode", Status), ("bytes", Bytes), ("reqTimeSec", Time),
        ("reqMethod", Method), ("referer", Referrer), ("turnAroundTimeMSec", Millis),
    ] },
    Vendor { name: "Azure Application Gateway", shared_stream: false, keys: &[
        ("properties.originalRequestUriWithArgs", Url), ("properties.userAgent", Agent),
        ("properties.originalHost", Host), ("properties.clientIP", Client), ("properties.httpStatus", Status),
        ("properties.sentBytes", Bytes), ("time", Time), ("timeStamp", Time), ("properties.httpMethod", Method),
        ("properties.timeTaken", Seconds),
        ("category", Category),
    ] },
    Vendor { name: "Azure Front Door", shared_stream: false, keys: &[
        ("properties.requestUri", Url), ("properties.userAgent", Agent), ("properties.clientIp", Client),
        ("properties.httpStatusCode", Status), ("properties.responseBytes", Bytes), ("time", Time),
        ("properties.httpMethod", Method), ("properties.referer", Referrer), ("properties.timeTaken", Seconds),
        ("category", Category),
    ] },
    Vendor { name: VERCEL, shared_stream: true, keys: &[
        ("proxy.path", Url), ("proxy.userAgent", Agent), ("proxy.host", Host), ("proxy.clientIp", Client),
        ("proxy.statusCode", Status), ("proxy.responseByteSize", Bytes), ("proxy.timestamp", Time),
        ("timestamp", Time), ("proxy.method", Method), ("proxy.referer", Referrer), ("requestId", RequestId),
    ] },
    Vendor { name: "Envoy JSON", shared_stream: true, keys: &[
        ("authority", Host), ("path", Url), ("user_agent", Agent), ("downstream_remote_address", Client),
        ("x_forwarded_for", Forwarded), ("response_code", Status), ("bytes_sent", Bytes), ("start_time", Time),
        ("method", Method), ("duration", Millis),
    ] },
];

/// Returns whether these are the columns of a log that was downloaded from Vercel's dashboard, as CSV or JSON.
pub(super) fn is_vercel_download(columns: &[LogColumn]) -> bool {
    let has = |name: &&str| columns.iter().any(|column| normal(&column.name) == *name);
    let others = ["requestid", "responsestatuscode", "timestampinms", "timeutc", "vercelcache"];
    has(&"requestpath") && others.into_iter().filter(has).count() >= 2
}

/// Returns the field of a column of Vercel's download whose values cannot tell. A status is -1 on a console line.
pub(super) fn field_in_vercel_download(column: &LogColumn, all: &[LogColumn]) -> Option<Field> {
    let field = match normal(&column.name).as_str() {
        "requestid" => RequestId,
        "responsestatuscode" => Status,
        _ => return None,
    };
    is_vercel_download(all).then_some(field)
}

/// Works out how URLs are written, from the columns' names and values. Only IIS puts spaces between columns.
pub(super) fn dialect(assignment: &Assignment, may_be_cloudfront: bool) -> Dialect {
    let columns = assignment.columns;
    let has_name = |start: &str| columns.iter().any(|column| normal(&column.name).starts_with(start));
    let holds = |column: &LogColumn, text: &str| column.values.iter().any(|value| value.contains(text));
    // Users choose CloudFront's fields, so none of those that only it has need be there.
    let shows_cloudfront = assignment.column(Agent).is_some_and(|agent| holds(agent, "%20") || holds(agent, "%2520"))
        || assignment.column(Host).is_some_and(|host| holds(host, ".cloudfront.net"))
        || assignment.column(Path).is_some_and(|stem| holds(stem, "%25"));
    let percent_layer = has_name("xedge")
        || has_name("xhostheader")
        || (has_name("csuristem") && may_be_cloudfront && shows_cloudfront);
    // Servers other than IIS leave the query in the stem, and then do not decode it.
    let is_whole = assignment.column(Path).is_some_and(LogColumn::has_queries)
        && assignment.column(Query).is_none_or(|query| query.filled() == 0);
    let decoded_path = has_name("csuristem") && !percent_layer && !is_whole;
    Dialect {
        percent_layer,
        decoded_path,
        space_is_plus: decoded_path,
        appends_to_query: appends_to_query(assignment),
        ..Dialect::default()
    }
}

pub(super) fn appends_to_query(assignment: &Assignment) -> bool {
    let columns = [Url, Request, Path, Query].into_iter().filter_map(|field| assignment.column(field));
    columns.flat_map(|column| &column.values).any(|value| appended_text(value.as_bytes()).is_some())
}
