//! Tests of the library and the command, from the outside. They are one program, so that they link once.

mod advice;
mod containers;
mod crawlers;
mod decision;
mod docs;
mod doubts;
mod exports;
mod faults;
mod fetch;
mod fix;
mod followup;
mod formats;
mod harm;
mod hosts;
mod layouts;
mod library;
mod lint;
mod matching;
mod own_files;
mod privacy;
mod proofs;
mod recount;
mod released;
mod replacement;
mod replay;
mod reports;
mod request;
mod review;
mod search;
#[path = "../../samples/shop/mod.rs"]
mod shop;
mod snapshot;
mod suggest;
mod support;
mod targets;
mod ui;
