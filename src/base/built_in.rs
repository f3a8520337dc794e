//! Reads the TOML files that are compiled into the program.

use serde::de::DeserializeOwned;

/// Parses a built-in file, and panics if it does not fit `T`. A test reads each such file.
///
/// The text becomes JSON values first, because toml's own deserialiser compiles each struct's visitor three times.
pub(crate) fn parse<T: DeserializeOwned>(toml: &str) -> T {
    serde_json::from_value(values_of(toml)).expect("a built-in file has the fields of its type")
}

fn values_of(toml: &str) -> serde_json::Value {
    toml::from_str(toml).expect("a built-in file is valid TOML")
}
