//! Results as pages that work offline. The templates escape every value; only our own files go in unescaped.

mod action;
mod cards;
mod chart;
mod deploy_chart;
mod file;
mod findings;
pub(super) mod followup;
mod harm;
mod header;
mod names;
mod plot;
pub(super) mod report;
mod sections;
pub(super) mod suggestions;
mod url_lists;
pub mod workbench;

use std::io;

use askama::Template;

use super::grid::Grid;
use crate::base::wording::shorten;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// Lists are cut shorter until the page is smaller than this.
const SIZE_LIMIT: usize = 1_800_000;

#[derive(Template)]
#[template(path = "grid.html")]
struct GridView<'g> {
    grid: &'g Grid,
}

impl Grid {
    fn html(&self) -> GridView<'_> {
        GridView { grid: self }
    }
}

impl GridView<'_> {
    fn class(&self) -> &'static str {
        match self.grid.names.len() {
            0..=2 => "table",
            3..=7 => "table some-columns",
            _ => "table many-columns",
        }
    }
}

/// Halves the scale of a page's lists, down to `least`, until the page is small enough.
fn within_the_limit<T: Template>(least: usize, page_at: impl Fn(usize) -> T) -> io::Result<String> {
    let mut scale = 64;
    loop {
        let html = page_at(scale).render().map_err(io::Error::other)?;
        if html.len() < SIZE_LIMIT || scale == least {
            return Ok(html);
        }
        scale /= 2;
    }
}
