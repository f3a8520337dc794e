//! Tells which search engine or AI assistant sent a visit, and which token governs what it shows.

use crate::url;

/// The hosts of search results, each with the crawler that fills its index. `*.` is any subdomain or none, and `.*` any
/// country's ending. The other subdomains of Google, Yandex, Baidu and the portals are mail, documents and the like.
const ENGINES: &[(&str, &str)] = &[
    ("google.*", "Googlebot"),
    ("images.google.*", "Googlebot"),
    ("scholar.google.*", "Googlebot"),
    ("news.google.*", "Googlebot"),
    ("lens.google.com", "Googlebot"),
    ("cse.google.com", "Googlebot"),
    ("encrypted.google.com", "Googlebot"),
    ("com.google.android.googlequicksearchbox", "Googlebot"),
    ("*.startpage.com", "Googlebot"),
    ("*.search.yahoo.co.jp", "Googlebot"),
    ("*.bing.*", "bingbot"),
    ("*.ecosia.org", "bingbot"),
    ("search.aol.*", "bingbot"),
    ("yandex.*", "YandexBot"),
    ("images.yandex.*", "YandexBot"),
    ("ya.ru", "YandexBot"),
    ("baidu.com", "Baiduspider"),
    ("image.baidu.com", "Baiduspider"),
    ("wap.baidu.com", "Baiduspider"),
    ("*.duckduckgo.com", "DuckDuckBot"),
    ("*.search.yahoo.com", "Slurp"),
    ("search.seznam.cz", "SeznamBot"),
    ("*.search.naver.com", "Yeti"),
    ("*.search.daum.net", "Daum"),
    ("*.qwant.com", "Qwantbot"),
    ("sogou.com", "Sogou web spider"),
    ("wap.sogou.com", "Sogou web spider"),
    ("mojeek.com", "MojeekBot"),
    ("petalsearch.com", "PetalBot"),
    ("coccoc.com", "coccocbot-web"),
    ("*.sm.cn", "YisouSpider"),
    // These have no token that the catalogue knows.
    ("search.brave.com", "*"),
    ("kagi.com", "*"),
    ("so.com", "*"),
    ("swisscows.com", "*"),
];

/// The hosts of AI assistants, each with the token that governs its answers.
const ASSISTANTS: &[(&str, &str)] = &[
    ("chatgpt.com", "OAI-SearchBot"),
    ("chat.openai.com", "OAI-SearchBot"),
    ("com.openai.chatgpt", "OAI-SearchBot"),
    ("claude.ai", "Claude-SearchBot"),
    ("perplexity.ai", "PerplexityBot"),
    ("ai.perplexity.app.android", "PerplexityBot"),
    ("gemini.google.com", "Google-Extended"),
    ("bard.google.com", "Google-Extended"),
    ("copilot.microsoft.com", "bingbot"),
    ("copilot.com", "bingbot"),
    ("meta.ai", "meta-webindexer"),
    ("chat.mistral.ai", "MistralAI-User"),
    ("duck.ai", "DuckAssistBot"),
    ("you.com", "YouBot"),
    ("kimi.com", "Kimi-SearchBot"),
    // These have no token that the catalogue knows.
    ("chat.deepseek.com", "*"),
    ("grok.com", "*"),
];

/// Values of `utm_source` that are not an assistant's host, each with that host.
const SHORT_SOURCES: [(&str, &str); 3] =
    [("perplexity", "perplexity.ai"), ("chatgpt", "chatgpt.com"), ("openai", "chatgpt.com")];

/// A sender of visits, with the token that its visits are judged for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Referrer {
    Engine(&'static str),
    Assistant(&'static str),
}

impl Referrer {
    /// Returns the engine or assistant at a host, which must be in normal form.
    pub(crate) fn at(host: &str) -> Option<Self> {
        let host = host.strip_prefix("www.").or(host.strip_prefix("m.")).unwrap_or(host);
        let token_in = |table: &[(&str, &'static str)]| {
            table.iter().find(|(pattern, _)| fits(pattern, host)).map(|(_, token)| *token)
        };
        token_in(ASSISTANTS).map(Self::Assistant).or_else(|| token_in(ENGINES).map(Self::Engine))
    }

    /// Returns the assistant that a value of `utm_source` names. Their apps send that, and no referrer.
    pub(crate) fn named_as_source(value: &[u8]) -> Option<Self> {
        let value = url::text(value).to_ascii_lowercase();
        let host = SHORT_SOURCES.iter().find(|(short, _)| *short == value).map_or(value.as_str(), |(_, host)| host);
        Self::at(host).filter(|referrer| matches!(referrer, Self::Assistant(_)))
    }
}

fn fits(pattern: &str, host: &str) -> bool {
    if let Some(domain) = pattern.strip_prefix("*.") {
        let is_label = |label: &str| label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let is_below = |(label, parent)| is_label(label) && fits(pattern, parent);
        return fits(domain, host) || host.split_once('.').is_some_and(is_below);
    }
    let Some(name) = pattern.strip_suffix('*') else { return pattern == host };
    let Some(ending) = host.strip_prefix(name) else { return false };
    let country = ending.strip_prefix("com.").or(ending.strip_prefix("co.")).unwrap_or(ending);
    country.len() == 2 || matches!(ending, "com" | "cat")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_search_pages_are_engines() {
        for (host, token) in [
            ("www.google.co.uk", Some("Googlebot")),
            ("images.google.com.br", Some("Googlebot")),
            ("www4.bing.com", Some("bingbot")),
            ("m.search.naver.com", Some("Yeti")),
            ("search.brave.com", Some("*")),
            ("mail.google.com", None),
            ("mail.yandex.ru", None),
            ("blog.naver.com", None),
            ("google.example", None),
            ("notgoogle.com", None),
            ("www.bing.com.evil.example", None),
        ] {
            assert_eq!(Referrer::at(host), token.map(Referrer::Engine), "{host}");
        }
    }

    #[test]
    fn a_source_names_an_assistant_and_never_an_engine() {
        let named =
            ["ChatGPT.com", "perplexity", "google.com", "news"].map(str::as_bytes).map(Referrer::named_as_source);
        let expected = [Some("OAI-SearchBot"), Some("PerplexityBot"), None, None];
        assert_eq!(named, expected.map(|token| token.map(Referrer::Assistant)));
    }

    #[test]
    fn every_token_is_the_catalogues_or_the_star() {
        let catalogue = crate::Catalogue::builtin();
        assert!(ENGINES.iter().chain(ASSISTANTS).all(|(_, token)| *token == "*" || catalogue.get(token).is_some()));
    }
}
