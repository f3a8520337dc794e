//! Tests of the library and the command, from the outside. They are one program, so that they link once.

#![allow(clippy::disallowed_methods, reason = "this code is no part of the release build")]

mod accounts;
mod addresses;
mod advice;
mod containers;
mod crawlers;
mod dashboards;
mod decision;
mod directives;
mod docs;
mod doubts;
mod exports;
mod faults;
mod fetch;
mod fix;
mod followup;
mod forged;
mod formats;
mod harm;
mod hosts;
mod layouts;
mod library;
mod lint;
mod matching;
mod no_logs;
mod own_files;
mod privacy;
mod proofs;
mod readings;
mod recount;
mod released;
mod replacement;
mod replay;
mod reports;
mod request;
mod review;
mod search;
mod served;
#[path = "../../samples/shop/mod.rs"]
mod shop;
mod snapshot;
mod suggest;
mod support;
mod targets;
mod two_meanings;
mod ui;
mod uses;
mod words;
mod workbench;
