//! The parts of the page of `robolog ui`, as HTML, from the templates of the report.
//!
//! They are public for the command's sake. Their markup changes with that page.

mod figures;
mod inputs;
mod offers;
mod text;
mod urls;

use askama::Template;
pub use figures::{Figures, line_panel};
pub use inputs::{formats, progress, protected, sources, weight};
pub use offers::offers;
pub use text::{bytes_of, text_of, why_not_text};
pub use urls::{found, tested};

/// The style that every page has.
pub const STYLE: &str = super::STYLE;
/// The script that every page has.
pub const SCRIPT: &str = super::SCRIPT;

fn html(part: &impl Template) -> String {
    part.render().expect("every value can be written to a string")
}
