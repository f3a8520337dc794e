//! Finds the rules that keep a search crawler from CSS and JavaScript, by judging typical paths of such files.

use crate::rules::matcher::{Matcher, RuleShape, Search};
use crate::rules::robots::RuleId;

const ASSET_FOLDERS: &str = "js css javascript javascripts stylesheets styles static assets _next _nuxt \
    wp-includes wp-content wp-content/themes wp-content/plugins";
/// No pattern can name a star, so a rule that blocks one of these blocks such files in whatever folder.
const ANYWHERE: [&[u8]; 2] = [b"/*/*.js", b"/*/*.css"];
const IN_WORDPRESS: [&[u8]; 2] = [b"/wp-includes/js/*.js", b"/wp-content/themes/*/*.css"];

pub(super) fn blocking_rules(matcher: &Matcher, search: &mut Search) -> Vec<RuleId> {
    let mut rules = Vec::new();
    let mut allows_some = false;
    for shape in &matcher.shapes {
        let Some(example) = example(matcher, shape) else { continue };
        if matcher.judge(&example, search).rule != Some(shape.rule) {
            continue;
        }
        if shape.allow {
            allows_some = true;
        } else {
            rules.push(shape.rule);
        }
    }
    // An author who allows some assets by name has thought about the others.
    if !allows_some {
        rules.extend(ANYWHERE.iter().filter_map(|path| matcher.judge(path, search).blocking_rule()));
    }
    let in_wordpress = IN_WORDPRESS.iter().filter_map(|path| matcher.judge(path, search).blocking_rule());
    rules.extend(in_wordpress.filter(|&rule| matcher.robots.rules[rule].pattern.contains("wp")));
    rules
}

/// Returns the path of a file that a rule matches, if its pattern seems to be about CSS or JavaScript.
fn example(matcher: &Matcher, shape: &RuleShape) -> Option<Vec<u8>> {
    let pattern = &matcher.robots.rules[shape.rule].pattern;
    let body = pattern.trim_end_matches(['*', '$']);
    if [".js", ".css", ".mjs"].iter().any(|extension| body.trim_end_matches('?').ends_with(extension)) {
        return Some(shape.shape.generic_path().to_vec());
    }
    let folder = body.trim_end_matches('/').trim_start_matches(['/', '*']);
    let holds_code = matches!(folder.rsplit('/').next(), Some("js" | "css"))
        || folder == "_next/static"
        || (folder.len() <= 20 && ASSET_FOLDERS.split(' ').any(|known| known.eq_ignore_ascii_case(folder)));
    if !holds_code || pattern.ends_with('$') || folder.contains('?') {
        return None;
    }
    let file = if folder.ends_with("css") || folder.contains("style") { "/site.css" } else { "/app.js" };
    Some([shape.shape.generic_path(), file.as_bytes()].concat())
}
