//! How text is styled for a terminal: its colours, and the names that it gives to settings.

use anstyle::{AnsiColor, Style};

use crate::base::setting::Setting;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();

/// A function that returns a front end's name for a setting, such as its flag.
pub type SettingName = fn(Setting) -> &'static str;

/// How to write text for a terminal. By default, the text has no colour and names no setting.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextStyle {
    /// Whether to write ANSI styles.
    pub color: bool,
    /// The names to show after a message that points to settings.
    pub setting_name: Option<SettingName>,
}

impl TextStyle {
    pub(super) fn paint(self, style: Style, text: &str) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.into() }
    }

    pub(super) fn name(self, setting: Setting) -> Option<&'static str> {
        self.setting_name.map(|name| name(setting))
    }

    pub(super) fn with_settings(self, message: &str, settings: &[Setting]) -> String {
        self.setting_name.map_or_else(|| message.into(), |name| with_settings(message, settings, name))
    }

    /// Returns the name of a report's file, with the setting that makes robolog write it.
    pub(super) fn report_file(self, file: &str) -> String {
        self.name(Setting::ReportFolder).map_or_else(|| file.into(), |name| format!("{file} ({name})"))
    }
}

/// Returns a message, followed by a front end's names for the settings that it points to.
pub fn with_settings(message: &str, settings: &[Setting], name: SettingName) -> String {
    if settings.is_empty() {
        return message.into();
    }
    let names: Vec<&str> = settings.iter().map(|&setting| name(setting)).collect();
    let sentence = message.trim_end_matches('.');
    format!("{sentence} (see {}){}", names.join(", "), &message[sentence.len()..])
}
