//! Works out which format a file is in, from its first lines.
//!
//! A sample is cut into columns, and each column is identified by what it holds. Names are evidence beside the values.
//! Each file imports only from files that come before it in this list:
//!
//! 1. `refusal`, `trial` and `column` define why a file is not read, what a format makes of some lines, and a column.
//! 2. `cutter` cuts lines of text into cells, `words` makes columns of them, and `known` matches those to the formats
//!    that servers write by default. `export` tells by their columns what a table of URLs is, and `side_table` what
//!    lies beside Search Console's.
//! 3. `assignment` holds the field of each column, and `vendor` what is known of vendors. `target`, `by_values`,
//!    `assign` and `row_count` fill the assignment in, and `proof` checks that the reader agrees with it.
//! 4. `json`, `text`, `w3c`, `wrapped`, `table` and `list` each recognise one family of formats.
//! 5. `detect` tries the families in turn, and `follow` calls it again where a layout changes in mid-file.

mod assign;
mod assignment;
mod by_values;
mod column;
mod cutter;
mod detect;
mod export;
mod follow;
mod json;
mod known;
mod list;
mod own_output;
mod proof;
mod refusal;
mod row_count;
mod side_table;
mod table;
mod target;
mod text;
mod trial;
mod vendor;
mod w3c;
mod words;
mod wrapped;

pub(crate) use detect::recognise;
pub(crate) use follow::{ChunkSection, FormatTracker};
pub(crate) use own_output::why_skipped_in_folders;
pub use own_output::{OwnOutput, is_skipped_in_folders};
pub(crate) use refusal::{NO_FORMAT, Unrecognised, other_file};
pub(crate) use side_table::side_table;
