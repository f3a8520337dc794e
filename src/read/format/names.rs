//! The names that fields go by: in headers, as JSON keys, as labels and as nginx's variables.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::field::{Field, RankedField};

/// Names in [`normal`] form, the most trusted first.
const NAMES: [(Field, &str); 21] = [
    (
        Field::Url,
        "originalrequesturiwithargs clientrequesturi xenvoyoriginpath xenvoyoriginalpath requesturi requesturl \
         urloriginal csuri address url currenturl fullurl urlfull pageurl toppages page landingpagequerystring \
         pagepathquerystring pagepathandscreenclass landingpage pagelocation loc",
    ),
    (Field::Request, "request requestline"),
    (Field::Path, "csuristem requestpath urlpath pagepath path uri documenturi clientrequestpath"),
    (Field::Query, "csuriquery querystring urlquery queryparams requestquery args qstr"),
    (
        Field::Host,
        "xhostheader hostheader originalhost clientrequesthost requesthost httphost authority vhost host cshost \
         hostname urldomain servername",
    ),
    (
        Field::Agent,
        "clientrequestuseragent httpuseragent requestuseragent csuseragent useragentoriginal useragent \
         useragentstring requestheadersuseragent requestclientapplication ua agent",
    ),
    (Field::Client, "clientip remoteaddr remoteip requestip cip sourceip clientaddress ipaddress ip remotehost"),
    (
        Field::Forwarded,
        "httpcfconnectingip httptrueclientip httpxrealip httpxforwardedfor proxyaddxforwardedfor xforwardedfor \
         csxforwardedfor forwardedfor",
    ),
    (
        Field::Time,
        "timestamp timestampms timeiso8601 timelocal edgestarttimestamp starttime datetime eventtime time ts msec",
    ),
    (Field::Date, "date day"),
    (Field::Zone, "timezone tz utcoffset"),
    (
        Field::Status,
        "edgeresponsestatus statuscode scstatus responsestatus responsecode httpstatus httpstatuscode \
         httpresponsestatuscode elbstatuscode status",
    ),
    (
        Field::Bytes,
        "edgeresponsebytes bodybytessent bytessent sentbytes scbytes responsebytes responsesize responsebodysize \
         httpresponsebodybytes bytes size",
    ),
    (Field::Method, "clientrequestmethod requestmethod httpmethod csmethod httprequestmethod requestverb method verb"),
    (
        Field::Referrer,
        "clientrequestreferer httpreferer httpreferrer requestreferer csreferer csreferrer httprequestreferrer \
         referer referrer",
    ),
    (Field::Seconds, "requesttime"),
    (Field::Millis, "timetaken timetakenms responsetimems requesttimems durationms"),
    (Field::Micros, "timetakenus responsetimeus durationus"),
    (Field::Nanos, "durationns"),
    (Field::Source, "clientrequestsource"),
    (Field::IsFromClient, "isreceivedfromclient isreceivedfromclientb fastlyisedge"),
];

/// Objects whose keys describe the request itself, and not an upstream or a container.
const ABOUT_THE_REQUEST: &str = "request req http httprequest headers requestheaders response res client fields data \
    attributes properties jsonpayload source nginx access log message";
/// What a name inside such an object adds to its rank.
const NESTED: usize = 100;

/// Lowers a name's letter case, and drops its spaces and punctuation.
pub(crate) fn normal(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns the field that a name usually means. `a.b` is the key `b` inside `a`.
pub(crate) fn usual_meaning(name: &str) -> Option<RankedField> {
    static MEANINGS: LazyLock<HashMap<&str, RankedField>> = LazyLock::new(|| {
        let ranked = |(field, names): (Field, &'static str)| {
            names.split(' ').zip(1..).map(move |(name, rank)| (name, field.ranked(rank)))
        };
        NAMES.into_iter().flat_map(ranked).collect()
    });
    if let Some(meaning) = MEANINGS.get(normal(name).as_str()) {
        return Some(*meaning);
    }
    let (parents, own) = name.rsplit_once('.')?;
    let meaning = MEANINGS.get(normal(own).as_str())?;
    let is_about_the_request = |parent: String| ABOUT_THE_REQUEST.split(' ').any(|known| known == parent);
    parents.split('.').map(normal).all(is_about_the_request).then(|| meaning.field.ranked(meaning.rank + NESTED))
}
