//! Tells which platform generates a site's robots.txt, and writes a draft's new rules as code for it.
//!
//! The code adds groups to the generated file, and crawlers merge those with the groups that it has.

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

use crate::base::built_in;
use crate::base::error::{Error, Result};
use crate::base::sort::in_key_order;
use crate::base::sorted::SortedMap;
use crate::base::wording;
use crate::crawler::Catalogue;
use crate::project::{JudgedUrl, Question};
use crate::report::{AddedLine, Snippet};
use crate::rules::diff::diff_as_given;
use crate::rules::matcher::Verdict;
use crate::rules::robots::{GroupId, LineEdit, Robots, Rule};
use crate::url;

/// Scanners ask every site for WordPress's folders, and some sites answer any URL. So it takes this many served URLs.
const LEAST_URLS: u64 = 10;

const END_OF_A_GROUP: [&str; 2] = ["# The next line allows nothing, and only ends the group above.", "Allow:"];

/// A platform that generates the file. The head of `platforms.toml` explains the fields.
#[derive(Deserialize)]
pub(super) struct Platform {
    pub name: String,
    language: SnippetLanguage,
    place: String,
    in_file: Vec<String>,
    folders: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum SnippetLanguage {
    Liquid,
    Php,
    Typescript,
}

static PLATFORMS: LazyLock<Vec<Platform>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct PlatformsToml {
        platform: Vec<Platform>,
    }
    built_in::parse::<PlatformsToml>(include_str!("platforms.toml")).platform
});

/// The number of URLs that a site serves from the folders of each platform, by the platform's name.
#[derive(Clone, Default)]
pub(super) struct PlatformUrls(SortedMap<&'static str, u64>);

impl Question for PlatformUrls {
    #[inline]
    fn observe(&mut self, url: &JudgedUrl) {
        if url.served.is_none() {
            return;
        }
        let is_in = |folder: &[u8]| url.path.get(1) == folder.get(1) && url.path.starts_with(folder);
        let is_its = |platform: &&Platform| platform.folders.iter().any(|folder| is_in(folder.as_bytes()));
        PLATFORMS.iter().filter(is_its).for_each(|platform| *self.0.entry(&platform.name).or_default() += 1);
    }

    fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(name, urls)| *self.0.entry(name).or_default() += urls);
    }
}

/// One group of new rules.
struct NewGroup<'r> {
    agents: Vec<String>,
    rules: Vec<&'r Rule>,
}

impl Platform {
    /// Returns the platform of this name, whatever its letter case and punctuation.
    pub(super) fn named(name: &str) -> Result<&'static Self> {
        let letters = |text: &str| text.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase();
        PLATFORMS.iter().find(|platform| letters(&platform.name) == letters(name)).ok_or_else(|| {
            let known = wording::list(PLATFORMS.iter().map(|platform| &platform.name), usize::MAX);
            Error::options(format!("{name} is not a platform that robolog writes code for; those are {known}"))
        })
    }

    /// Returns the platform that the live file shows, or else the one that the traffic does.
    pub(super) fn recognise(live: &Robots, urls: Option<&PlatformUrls>) -> Option<&'static Self> {
        let text = url::text(live.bytes()).to_lowercase();
        let by_file = |platform: &&Self| platform.in_file.iter().any(|sign| text.contains(&sign.to_lowercase()));
        let by_traffic =
            |platform: &&Self| urls.and_then(|urls| urls.0.get(&platform.name.as_str())) >= Some(&LEAST_URLS);
        PLATFORMS.iter().find(by_file).or_else(|| PLATFORMS.iter().find(by_traffic))
    }

    /// Returns the code for the rules among the `added` lines of a draft, unless there are none, or it would block more
    /// than the draft does.
    pub(super) fn snippet(
        &self,
        live: &Robots,
        draft: &Robots,
        added: &[AddedLine],
        catalogue: &Catalogue,
    ) -> Option<Snippet> {
        let mut by_group: HashMap<GroupId, Vec<&Rule>> = HashMap::default();
        for rule in added.iter().filter_map(|line| draft.rule(draft.rule_at(line.line))) {
            by_group.entry(rule.group).or_default().push(rule);
        }
        let new_group = |(group, rules): (GroupId, _)| NewGroup {
            agents: draft.groups[group].agents.iter().map(|agent| agent.name.clone()).collect(),
            rules,
        };
        let groups: Vec<NewGroup> = in_key_order(by_group).map(new_group).collect();
        let host = added.first().filter(|_| !groups.is_empty())?.host.clone();
        let lines: Vec<String> = groups.iter().flat_map(NewGroup::lines).collect();
        // The generated file may end in a group with no rule, as Shopify's does, which would take on the new rules. So
        // code that follows it first ends that group, and code that cannot do so goes in front.
        let after_a_group = || END_OF_A_GROUP.map(String::from).into_iter().chain(lines.clone()).collect::<Vec<_>>();
        let (code, edit) = match self.language {
            SnippetLanguage::Liquid => (liquid(&after_a_group()), LineEdit::append(after_a_group())),
            SnippetLanguage::Php => (php(&after_a_group()), LineEdit::append(after_a_group())),
            SnippetLanguage::Typescript => {
                (groups.iter().map(NewGroup::typescript).collect(), LineEdit::insert_after(0, lines))
            }
        };
        let shortfall = diff_as_given(draft, &live.edited(vec![edit]), catalogue);
        let blocks_more = shortfall.changes.iter().any(|change| change.verdict == Verdict::Blocked);
        (!blocks_more).then(|| Snippet {
            host,
            platform: self.name.clone(),
            place: self.place.clone(),
            code,
            is_whole_draft: shortfall.same_verdicts == Some(true),
        })
    }
}

impl NewGroup<'_> {
    /// Returns the group's lines, after a blank one.
    fn lines(&self) -> impl Iterator<Item = String> {
        let agents = self.agents.iter().map(|name| format!("User-agent: {name}"));
        [String::new()].into_iter().chain(agents).chain(self.rules.iter().map(|rule| rule.text.clone()))
    }

    fn typescript(&self) -> String {
        let array =
            |texts: Vec<&String>| serde_json::to_string(&texts).expect("strings are JSON").replace("\",\"", "\", \"");
        let mut code = format!("{{\n  userAgent: {},\n", array(self.agents.iter().collect()));
        for (key, allow) in [("allow", true), ("disallow", false)] {
            let patterns: Vec<&String> =
                self.rules.iter().filter(|rule| rule.allow == allow).map(|rule| &rule.pattern).collect();
            if !patterns.is_empty() {
                code += &format!("  {key}: {},\n", array(patterns));
            }
        }
        code + "},\n"
    }
}

/// Liquid prints plain text as it is. A `{` from a logged URL could start a tag, so it is printed by one.
fn liquid(lines: &[String]) -> String {
    lines.iter().map(|line| line.replace('{', "{{ '{' }}") + "\n").collect()
}

/// The filter's priority puts it after Yoast SEO's, which is 99999.
fn php(lines: &[String]) -> String {
    let quoted: String =
        lines.iter().map(|line| format!("        '{}',\n", line.replace('\\', "\\\\").replace('\'', "\\'"))).collect();
    format!(
        "add_filter('robots_txt', function ($output) {{\n    $lines = [\n{quoted}    ];\n    \
         return $output . \"\\n\" . implode(\"\\n\", $lines) . \"\\n\";\n}}, 100000);\n"
    )
}
