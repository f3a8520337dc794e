//! Works out why a verdict changes, and words the reason.

use std::fmt;

use serde::Serialize;

use super::OldNew;
use crate::rules::robots::{GroupChoice, Rule};

/// Why a verdict changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The crawler reads another group.
    Group,
    /// The rule that decided is gone from its group.
    RuleRemoved,
    /// A new rule wins.
    #[default]
    RuleAdded,
}

/// A [`Cause`] with its details.
#[derive(Clone, Debug)]
pub(crate) enum Reason {
    /// The tokens of the groups that the crawler reads.
    Group(OldNew<Option<String>>),
    RuleRemoved(String),
    RuleAdded(String),
}

impl Reason {
    /// `removed` is the old deciding rule, if the crawler no longer reads it. `winner` is the new one.
    pub(crate) fn new(choices: &OldNew<GroupChoice>, removed: Option<&Rule>, winner: Option<&Rule>) -> Self {
        if choices.old.token != choices.new.token {
            return Self::Group(OldNew { old: choices.old.token.clone(), new: choices.new.token.clone() });
        }
        match removed {
            Some(rule) => Self::RuleRemoved(rule.text.clone()),
            None => Self::RuleAdded(winner.map(|rule| rule.text.clone()).unwrap_or_default()),
        }
    }

    pub(crate) fn cause(&self) -> Cause {
        match self {
            Self::Group(_) => Cause::Group,
            Self::RuleRemoved(_) => Cause::RuleRemoved,
            Self::RuleAdded(_) => Cause::RuleAdded,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let group = |token: &Option<String>| match token {
            Some(token) => format!("the {token} group"),
            None => "no group".into(),
        };
        match self {
            Self::Group(tokens) => {
                write!(out, "it now reads {} in place of {}", group(&tokens.new), group(&tokens.old))
            }
            Self::RuleRemoved(rule) => write!(out, "`{rule}` is gone"),
            Self::RuleAdded(rule) => write!(out, "`{rule}` is new"),
        }
    }
}
