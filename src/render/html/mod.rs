//! Writes results as pages that work offline. The templates are in `templates/`, at the root of the repository. They
//! escape every value; only our own files go in unescaped.

mod action;
mod cards;
mod chart;
mod day_chart;
mod draft;
mod file;
mod findings;
pub(super) mod followup;
mod harm;
mod header;
mod names;
mod picture;
mod plot;
pub(super) mod report;
mod sections;
pub(super) mod suggestions;
mod url_lists;
pub(super) mod weekly;
pub mod workbench;

use askama::Template;

/// The style sheet that every page has.
pub(crate) const STYLE: &str = include_str!("page.css");
/// The script that every page has.
pub(crate) const SCRIPT: &str = include_str!("page.js");
/// Lists are cut shorter until the page is smaller than this.
const SIZE_LIMIT: usize = 1_800_000;

/// The scale of a page's lists when it has room for all that it shows.
const FULL_SCALE: usize = 64;

/// A report as a file of its own. The workbench shows some of the same bodies within its page.
#[derive(Template)]
#[template(path = "document.html")]
struct Document<'d> {
    title: &'d str,
    body: String,
    /// The script that only this kind of report has.
    own_script: &'d str,
}

/// Returns a whole page. It halves the scale of the body's lists, down to `least`, until the page is small enough.
fn document<Body: Template>(title: &str, own_script: &str, least: usize, body_at: impl Fn(usize) -> Body) -> String {
    let mut scale = FULL_SCALE;
    loop {
        let page = html(&Document { title, body: html(&body_at(scale)), own_script });
        if page.len() < SIZE_LIMIT || scale == least {
            return page;
        }
        scale /= 2;
    }
}

fn html(part: &impl Template) -> String {
    part.render().expect("every value can be written to a string")
}
