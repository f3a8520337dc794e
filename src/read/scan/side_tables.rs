//! Gives each table of pages what the side table of its own export says about it.

use foldhash::HashMap;

use super::Source;
use crate::base::sort::in_key_order;
use crate::read::format::{ListKind, SideTable};

/// Links the tables that came from one archive, workbook or folder. A folder can hold the files of several exports, and
/// a reason then cannot be matched with its pages.
pub(crate) fn link_side_tables<'s>(sources: impl Iterator<Item = &'s mut Source>) {
    let mut by_parent: HashMap<String, Vec<&mut Source>> = HashMap::default();
    for source in sources.filter(|source| source.notes.export.is_some() || source.notes.side_table.is_some()) {
        let end = source.name.rfind(", sheet ").or(source.name.rfind(['/', '\\'])).unwrap_or(0);
        by_parent.entry(source.name[..end].into()).or_default().push(source);
    }
    for (_, siblings) in in_key_order(by_parent) {
        let (tables, sides): (Vec<_>, Vec<_>) = siblings.into_iter().partition(|source| source.notes.export.is_some());
        let said = || sides.iter().filter_map(|source| source.notes.side_table);
        let filter = said().find(|side| *side == SideTable::Filter);
        let reasons: Vec<SideTable> = said().filter(|side| *side != SideTable::Filter).collect();
        let lists =
            tables.iter().filter(|table| table.notes.export.is_some_and(|kind| kind.list == ListKind::PageIndexing));
        let reason = reasons.first().copied().filter(|_| reasons.len() == 1 && lists.count() == 1);
        for table in tables {
            let Some(kind) = table.notes.export else { continue };
            table.notes.side_table = match kind.list {
                ListKind::PageIndexing => reason,
                ListKind::Plain if kind.clicks.is_some() => filter,
                _ => None,
            };
            table.taken_for = Some(kind.in_words(table.notes.side_table));
        }
    }
}
