//! Reads one line that fits no layout, by the syntax of its file.

use memchr::memchr;

use super::batch::{Batch, ChunkText, RowId, Span};
use super::late::LateValues;
use super::stretch;
use crate::base::sort::StableSort;
use crate::read::format::{Cells, Field, Format, JsonWalker, Layout, RankedField, Skip, Syntax, TableSchema, trim};

pub(super) struct FallbackReader<'f> {
    format: &'f Format,
    walker: Option<JsonWalker<'f>>,
    cells: Option<Cells>,
    values: Vec<(RankedField, Span)>,
    /// The lines in which a value held the separator.
    pub doubtful: u64,
}

impl<'f> FallbackReader<'f> {
    pub(super) fn new(format: &'f Format) -> Self {
        Self { format, walker: None, cells: None, values: Vec::new(), doubtful: 0 }
    }

    pub(super) fn read(&mut self, text: &mut ChunkText, batch: &mut Batch, row: RowId, late: &mut LateValues) {
        self.values.clear();
        if let Err(why) = self.find_values(text, batch.lines[row], row, late) {
            return batch.skip(row, why);
        }
        self.values.stable_sort_by_key(|(meaning, _)| meaning.rank);
        for &(meaning, value) in &self.values {
            batch.offer(text, row, meaning.field, value);
        }
    }

    fn find_values(&mut self, text: &mut ChunkText, line: Span, row: RowId, late: &mut LateValues) -> Result<(), Skip> {
        let watch = |label: &str, value: &[u8]| late.look_at(row, label, value);
        match &self.format.syntax {
            Syntax::Text => return self.stretch(&text[line], line, watch),
            Syntax::W3c if self.format.layouts.is_empty() => {
                return Err(Skip::Malformed("no #Fields line stands before it"));
            }
            Syntax::W3c => return Err(Skip::Malformed("it does not have the values that #Fields names")),
            Syntax::Table(table) => return self.split_row(table, text, line, watch),
            Syntax::Json(meanings) => {
                let walker = self.walker.get_or_insert_with(|| JsonWalker::new(meanings));
                let is_whole = walker.walk(&text[line], |scalar| {
                    if scalar.is_watched {
                        late.look_at(row, scalar.path, &text[line][scalar.place.clone()]);
                    } else if scalar.meaning.is_some_and(|meaning| meaning.field == Field::SampleInterval) {
                        // A log may leave this key out until it starts to sample, and the report must still name it.
                        late.note(row, scalar.path, Field::SampleInterval);
                    }
                    self.values.extend(scalar.meaning.map(|meaning| (meaning, line.part(scalar.place))));
                });
                if !is_whole {
                    return Err(Skip::Malformed("it is not a whole JSON object"));
                }
            }
            Syntax::List => self.values.push((Field::Url.ranked(0), line)),
            Syntax::Sitemap => {
                let length = line.length as usize;
                let tab = memchr(b'\t', &text[line]).unwrap_or(length);
                self.values.push((Field::Url.ranked(0), line.part(0..tab)));
                self.values.push((Field::Links.ranked(0), line.part(tab..length)));
            }
        }
        Ok(())
    }

    fn stretch(&mut self, bytes: &[u8], line: Span, mut watch: impl FnMut(&str, &[u8])) -> Result<(), Skip> {
        for layout in &self.format.layouts {
            let Some(reading) = stretch::read(layout, bytes) else { continue };
            self.doubtful += u64::from(reading.is_doubtful);
            for (part, value) in layout.parts.iter().zip(reading.values) {
                part.watched.iter().for_each(|label| watch(label, &bytes[value.clone()]));
                self.values.extend(part.slot.meaning.map(|meaning| (meaning, line.part(value))));
            }
            return Ok(());
        }
        Err(Skip::Malformed(misfit(&self.format.layouts[0], bytes)))
    }

    fn split_row(
        &mut self,
        table: &TableSchema,
        text: &mut ChunkText,
        line: Span,
        mut watch: impl FnMut(&str, &[u8]),
    ) -> Result<(), Skip> {
        let mut meanings = table.meanings.iter();
        let mut labels = self.format.layouts[0].parts.iter().map(|part| part.watched.as_deref());
        for cell in self.cells.get_or_insert_with(|| Cells::new(table.delimiter)).split(&text[line]) {
            if let Some(label) = labels.next().flatten() {
                watch(label, cell);
            }
            match meanings.next() {
                Some(Some(meaning)) if meaning.field.is_target() && trim(cell).contains(&b'\n') => {
                    return Err(Skip::Malformed("its URL runs over several lines; look for an unclosed quote"));
                }
                Some(Some(meaning)) => self.values.push((*meaning, text.append(cell))),
                None if !trim(cell).is_empty() => {
                    return Err(Skip::Malformed(
                        "it has more cells than the header; quote a cell that holds the delimiter",
                    ));
                }
                _ => {}
            }
        }
        self.values.extend(meanings.flatten().map(|meaning| (*meaning, Span::default())));
        Ok(())
    }
}

fn misfit(layout: &Layout, line: &[u8]) -> &'static str {
    if !layout.is_guessed {
        return "it does not fit the given log format";
    }
    let mut at = layout.start.len();
    for part in &layout.parts {
        let Some(found) = layout.find(part, line, at) else {
            let is_cut = part.then.starts_with(b"\"") && !line.get(at..).unwrap_or_default().contains(&b'"');
            return match part.field() {
                Some(Field::Request) if is_cut => "it ends inside the request",
                Some(Field::Agent) if is_cut => "it ends inside the user agent",
                _ => "it does not have the fields of the other lines",
            };
        };
        at = found.next;
    }
    "it has more fields than the other lines"
}
