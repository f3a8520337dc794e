//! Names the parsers by which crawlers read a robots.txt. `rules` holds what each of them does.

use serde::{Deserialize, Serialize};

/// Whose parser a crawler reads a robots.txt with. docs/matching.md lists how they differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Parser {
    /// Google's open-source parser. It also stands in for every parser that is not known.
    #[default]
    Google,
    /// Bing's parser, as far as others have worked it out from Bing's tester.
    Bing,
    /// Yandex's open-source parser.
    Yandex,
}

impl Parser {
    pub(crate) const ALL: [Self; 3] = [Self::Google, Self::Bing, Self::Yandex];

    pub(crate) fn owner(self) -> &'static str {
        match self {
            Self::Google => "Google",
            Self::Bing => "Bing",
            Self::Yandex => "Yandex",
        }
    }
}
