//! Writes how each file is read, for `robolog inspect`.

use std::io::{self, Write};

use super::style::{BAD, BOLD, DIM, DOUBTFUL, TextStyle};
use crate::base::wording::{count, list, number, printable, shell_word, shorten};
use crate::traffic::inspect::{Inspection, Sample};

/// Writes each file's layout and records. If neighbouring files are read alike, only the first is shown whole.
pub fn write_inspections(inspections: &[Inspection], style: TextStyle, mut out: impl Write) -> io::Result<()> {
    let is_alike = |a: &Inspection, b: &Inspection| {
        let is_sound =
            |one: &Inspection| one.error.is_none() && one.warnings.is_empty() && one.source.skipped.is_none();
        is_sound(a)
            && is_sound(b)
            && a.source.format == b.source.format
            && a.source.taken_for == b.source.taken_for
            && a.log_formats == b.log_formats
            && a.fields == b.fields
            && a.source.weight_column == b.source.weight_column
    };
    for (index, alike) in inspections.chunk_by(is_alike).enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        write_one(&alike[0], style, &mut out)?;
        if alike.len() > 1 {
            let names = list(alike[1..].iter().map(|other| printable(&other.source.name)), 3);
            writeln!(out, "\n  Read in the same way: {names}")?;
        }
    }
    Ok(())
}

fn write_one(inspection: &Inspection, style: TextStyle, out: &mut impl Write) -> io::Result<()> {
    let source = &inspection.source;
    let state = match (&source.format, &source.skipped) {
        (Some(format), _) if source.is_an_export() && format != "sitemap" => {
            format!("{format}, taken for {}", source.taken_for.as_deref().unwrap_or_default())
        }
        (Some(format), _) => format.clone(),
        (None, Some(why)) => format!("skipped, as {why}"),
        (None, None) => "not read".into(),
    };
    writeln!(out, "{}: {}", style.paint(BOLD, &printable(&source.name)), printable(&state))?;
    if source.records + source.unreadable > 0 {
        writeln!(out, "  {}", line_counts(inspection))?;
    }
    for template in &inspection.log_formats {
        writeln!(out, "  --log-format {}", shell_word(&printable(template)))?;
    }
    let fields = inspection.fields.iter().map(|field| format!("--field {}", shell_word(&printable(field))));
    let named_weight = source.weight_column.iter().filter(|_| !source.notes.has_own_weight);
    let weight = named_weight.map(|column| format!("--weight {}", shell_word(&printable(column))));
    let flags: Vec<String> = fields.chain(weight).collect();
    if !flags.is_empty() {
        writeln!(out, "  {}", flags.join(" "))?;
    }
    if let Some(column) = source.weight_column.as_ref().filter(|_| source.notes.has_own_weight) {
        writeln!(out, "  Each row counts as the number of requests in \"{}\"", printable(column))?;
    }
    for sample in &inspection.samples {
        writeln!(out, "\n  {}", style.paint(DIM, &format!("Line {}", number(sample.line))))?;
        for (name, value) in values(sample) {
            match value {
                Some(value) => writeln!(out, "    {name:<10} {}", shorten(&value, 200))?,
                None if inspection.is_log()
                    && !matches!(name, "forwarded" | "seconds" | "weight" | "clicks" | "indexing") =>
                {
                    writeln!(out, "    {name:<10} {}", style.paint(DIM, "(none)"))?;
                }
                None => {}
            }
        }
    }
    if !inspection.samples.is_empty() && (inspection.error.is_some() || !inspection.warnings.is_empty()) {
        writeln!(out)?;
    }
    for warning in &inspection.warnings {
        let text = style.with_settings(&printable(&warning.text), &warning.settings);
        writeln!(out, "  {} {text}", style.paint(DOUBTFUL, "warning:"))?;
    }
    if let Some(error) = &inspection.error {
        let lines: Vec<String> = error.text.lines().map(printable).collect();
        let text = style.with_settings(&lines.join("\n  "), &error.settings);
        writeln!(out, "  {} {text}", style.paint(BAD, "error:"))?;
    }
    Ok(())
}

fn line_counts(inspection: &Inspection) -> String {
    let source = &inspection.source;
    let others = source.lines.saturating_sub(source.records + source.unreadable + source.internal);
    let record = match source.weight_column {
        _ if !inspection.is_log() => "URL",
        Some(_) => "weighted row",
        None => "request",
    };
    let mut parts = vec![count(source.records, record)];
    let rest = [
        (source.unreadable, "unreadable"),
        (source.internal, "with the server's own requests"),
        (others, "blank or with a header or comment"),
    ];
    parts.extend(rest.iter().filter(|(lines, _)| *lines > 0).map(|(lines, what)| format!("{} {what}", number(*lines))));
    format!("{}: {}", count(source.lines, "line"), parts.join(", "))
}

/// Returns a record's values, each under the name by which a user can choose its field, if it has one.
fn values(sample: &Sample) -> [(&'static str, Option<String>); 13] {
    [
        ("url", Some(sample.url.clone())),
        ("host", sample.host.clone()),
        ("agent", sample.agent.clone()),
        ("referrer", sample.referrer.clone()),
        ("client", sample.client.clone()),
        ("forwarded", sample.forwarded.clone()),
        ("time", sample.time.clone()),
        ("status", sample.status.map(|status| status.to_string())),
        ("bytes", sample.bytes.map(number)),
        ("seconds", sample.seconds.map(|seconds| seconds.to_string())),
        ("weight", sample.weight.map(number)),
        ("clicks", sample.clicks.map(number)),
        ("indexing", sample.indexing.map(String::from)),
    ]
}
