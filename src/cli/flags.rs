//! The command line's name for each setting that the library's messages can point to.

use robolog::Setting;

/// Returns the flags or the command of a setting.
pub fn name(setting: Setting) -> &'static str {
    match setting {
        Setting::Draft => "--robots",
        Setting::Baseline => "--baseline",
        Setting::FilePerHost => "--robots HOST=FILE",
        Setting::Protected => "--protect",
        Setting::Accepted => "--ignore",
        Setting::Catalogue => "--crawlers",
        Setting::Agents => "--agent",
        Setting::AllTraffic => "--all-traffic",
        Setting::Host => "--host",
        Setting::Period => "--since, --until",
        Setting::LogFormat => "--log-format",
        Setting::InputFormat => "--input-format",
        Setting::Field => "--field",
        Setting::Encoding => "--encoding",
        Setting::Weight => "--weight",
        Setting::WeightKind => "--weight-counts",
        Setting::Verify => "--verify, --ip-ranges",
        Setting::ClientAddress => "--client-ip",
        Setting::TempDir => "--temp-dir",
        Setting::LiveSince => "--live-since",
        Setting::Shipped => "--shipped",
        Setting::MaxNewlyBlocked => "--max-newly-blocked",
        Setting::MaxLandingsLost => "--max-landings-lost",
        Setting::Block => "--block",
        Setting::ReportFolder => "--out",
        Setting::CsvOutput => "--format csv",
        Setting::SaveFixes => "--fix",
        Setting::Snippet => "--format snippet",
        Setting::Inspect => "`robolog inspect`",
        Setting::LintLiveFile => "`robolog lint https://SITE`",
        Setting::LintFix => "`robolog lint --fix`",
        Setting::Diff => "`robolog diff`",
        Setting::DiffLiveFile => "`robolog diff https://SITE FILE`",
        Setting::Replay => "`robolog replay`",
        Setting::Suggest => "`robolog suggest`",
        Setting::Snapshot => "`robolog snapshot`",
        Setting::Unmasked => "`robolog snapshot --unmasked`",
        Setting::ListCrawlers => "`robolog crawlers`",
        Setting::SaveVerdicts => "`robolog test --format csv`",
    }
}

/// Returns a message of the library, followed by the flags of the settings that it points to.
pub fn after(message: impl ToString, settings: &[Setting]) -> String {
    robolog::render::with_settings(&message.to_string(), settings, name)
}
