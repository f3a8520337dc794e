//! The flags that say how input is laid out.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use robolog::{Hints, InputFormat, WeightKind};

#[derive(clap::Args)]
pub struct HintFlags {
    /// An nginx log_format or Apache LogFormat string, for a layout that is not recognised
    #[arg(
        long,
        value_name = "TEXT",
        help_heading = "Input",
        conflicts_with = "input_format",
        allow_hyphen_values = true
    )]
    pub log_format: Option<String>,
    /// The JSON key, column or column number that holds a field, such as url=request.path or agent=7
    #[arg(long, value_name = "FIELD=KEY", value_parser = pair, help_heading = "Input")]
    pub field: Vec<(String, String)>,
    /// Read every file as this format
    #[arg(long, value_name = "FORMAT", value_parser = input_format(), help_heading = "Input", ignore_case = true)]
    pub input_format: Option<InputFormat>,
    /// The encoding of text that is not UTF-8 and has no byte order mark, such as windows-1252
    #[arg(long, value_name = "NAME", help_heading = "Input")]
    pub encoding: Option<String>,
    /// Count each row of a table as the number in this column. A column of clicks or of counts needs no flag
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    pub weight: Option<String>,
}

/// What `--weight` counts. A snapshot does not store it, so only the commands that judge take it.
#[derive(clap::Args)]
pub struct WeightFlag {
    /// Whether an export's weight is people's visits or crawlers' requests [default: guessed from the column's name]
    #[arg(long, value_name = "WHAT", value_parser = weight_kind(), ignore_case = true, help_heading = "Input")]
    pub weight_counts: Option<WeightKind>,
}

fn weight_kind() -> impl TypedValueParser<Value = WeightKind> {
    PossibleValuesParser::new(WeightKind::ALL.map(WeightKind::as_str)).try_map(|name| name.parse::<WeightKind>())
}

impl HintFlags {
    pub fn hints(&self) -> Result<Hints> {
        let mut hints = Hints::default();
        self.input_format.inspect(|&format| hints.set_format(format));
        self.weight.iter().for_each(|column| hints.set_weight(column));
        self.log_format.iter().try_for_each(|text| hints.set_log_format(text))?;
        self.encoding.iter().try_for_each(|label| hints.set_encoding(label))?;
        self.field.iter().try_for_each(|(field, key)| hints.set_field(field, key))?;
        Ok(hints)
    }
}

fn input_format() -> impl TypedValueParser<Value = InputFormat> {
    PossibleValuesParser::new(InputFormat::NAMES.iter().map(|pair| pair.0)).try_map(|name| name.parse::<InputFormat>())
}

pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("expected a name, then =, then its value")
}
