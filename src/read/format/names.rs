//! The names that fields go by: in headers, as JSON keys, as labels and as nginx's variables.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::field::{Field, RankedField};

/// Names in [`normal`] form, the most trusted first.
const NAMES: [(Field, &str); 26] = [
    (
        Field::Url,
        "originalrequesturiwithargs clientrequesturi xenvoyoriginpath xenvoyoriginalpath requesturi requesturl \
         urloriginal csuri address url currenturl fullurl urlfull pageurl toppages page landingpagequerystring \
         pagepathquerystring pagepathandscreenclass landingpage pagelocation loc",
    ),
    (Field::Request, "request requestline"),
    (Field::Path, "csuristem requestpath urlpath pagepath path uri documenturi clientrequestpath"),
    (
        Field::Query,
        "csuriquery querystring urlquery queryparams requestquery requestquerystring clientrequestquery args qstr",
    ),
    (
        Field::Host,
        "xhostheader hostheader originalhost clientrequesthost clientrequesthttphost requesthost httphost authority \
         vhost host cshost hostname urldomain servername",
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
        "timestamp timestampms timestampinms timeiso8601 timelocal edgestarttimestamp starttime datetime eventtime \
         time ts msec",
    ),
    (Field::Date, "date day"),
    (Field::Zone, "timezone tz utcoffset"),
    (
        Field::Status,
        "edgeresponsestatus statuscode scstatus responsestatus responsecode httpstatus httpstatuscode \
         httpresponsestatuscode responsestatuscode elbstatuscode status",
    ),
    (
        Field::Bytes,
        "edgeresponsebytes bodybytessent bytessent sentbytes scbytes responsebytes responsesize responsebodysize \
         httpresponsebodybytes edgeresponsebodybytes bytes size sumedgeresponsebytes sumbytes totalbytes",
    ),
    (
        Field::Method,
        "clientrequestmethod clientrequesthttpmethodname requestmethod httpmethod csmethod httprequestmethod \
         requestverb method verb",
    ),
    (
        Field::Referrer,
        "clientrequestreferer httpreferer httpreferrer requestreferer csreferer csreferrer httprequestreferrer \
         referer referrer",
    ),
    (Field::ReferrerScheme, "referrerscheme"),
    (Field::ReferrerHost, "referrerhost"),
    (Field::ReferrerPath, "referrerpath"),
    (Field::ReferrerQuery, "referrerquery"),
    (Field::SampleInterval, "sampleinterval samplinginterval sampleweight avgsampleinterval"),
    (Field::Seconds, "requesttime"),
    (Field::Millis, "timetaken timetakenms responsetimems requesttimems durationms"),
    (Field::Micros, "timetakenus responsetimeus durationus"),
    (Field::Nanos, "durationns"),
    (Field::Source, "clientrequestsource"),
    (Field::IsFromClient, "isreceivedfromclient isreceivedfromclientb fastlyisedge"),
];

/// Objects whose keys describe the request itself, and not an upstream or a container.
const ABOUT_THE_REQUEST: &str = "request req http httprequest headers requestheaders response res client fields data \
    attributes properties jsonpayload source nginx access log message dimensions";
/// Words of a name that say that its column is about something other than the visitor's request and the answer to it.
const ABOUT_OTHERS: &str = "upstream backend originip originresponse originstatus redirect location canonical cookie \
    image hreflang relnext relprev amphtml serveraddr serverip localaddr edgeserver port substatus win32 \
    responseheader respheader senthttp kubernetes container resourcelabels filepath logfile";
/// What a name inside such an object adds to its rank.
const NESTED: usize = 100;
/// The rank of a name that only holds a field's word.
pub(crate) const LOOSE: usize = 1000;

/// How the name of a field ends, whatever stands before that. `referer` is spelt `referrer` here. The first that fits
/// wins, so the query of a referrer is not taken for the request's.
const ENDINGS: [(Field, &str); 7] = [
    (Field::ReferrerScheme, "referrerscheme referrerprotocol"),
    (Field::ReferrerHost, "referrerhost referrerhostname referrerdomain"),
    (Field::ReferrerPath, "referrerpath"),
    (Field::ReferrerQuery, "referrerquery referrerquerystring"),
    (Field::Referrer, "referrer referrerurl referreruri"),
    (
        Field::Query,
        "querystring querystr requestquery reqquery uriquery urlquery httpquery rawquery queryparams queryparameters \
         queryargs requestargs searchparams",
    ),
    (Field::Agent, "useragent"),
];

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

/// Returns the field that the end of a name says, for a name that has no usual meaning.
pub(crate) fn meaning_of_ending(name: &str) -> Option<RankedField> {
    let spelt = normal(name).replace("referer", "referrer");
    let (field, _) = ENDINGS.iter().find(|(_, endings)| endings.split(' ').any(|ending| spelt.ends_with(ending)))?;
    (!is_about_others(name)).then(|| field.ranked(LOOSE))
}

/// Returns whether a name says that its column is not about the visitor's request or the answer to it.
pub(crate) fn is_about_others(name: &str) -> bool {
    let name = normal(name);
    !name.is_empty() && (name == "sip" || ABOUT_OTHERS.split(' ').any(|word| name.contains(word)))
}
