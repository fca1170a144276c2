//! The kinds of file that commands write, and how to recognise each by its contents.

use std::collections::BTreeMap;
use std::fmt;

use regex::Regex;
use serde::de::IgnoredAny;

/// What a command's results are about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Topic {
    /// A report of `run`, `sweep`, `check` or `fuzz`.
    #[strum(to_string = "report")]
    Run,
    /// Such a report, but not one shard's.
    #[strum(to_string = "report of a whole run")]
    WholeRun,
    #[strum(to_string = "comparison of two runs")]
    Diff,
    #[strum(to_string = "benchmark")]
    Bench,
    #[strum(to_string = "calculation")]
    Calc,
    #[strum(to_string = "list of devices")]
    Devices,
    #[strum(to_string = "examination of drivers")]
    Doctor,
    #[strum(to_string = "list of suites")]
    Suites,
    #[strum(to_string = "list of operations")]
    Operations,
}

/// An output replaces only a file of its own kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Text(Topic),
    Json(Topic),
    Piglit,
    Junit,
    Lcov,
    Baseline,
    ManPage,
}

impl fmt::Display for OutputKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(topic) => write!(formatter, "plain-text {topic}"),
            Self::Json(topic) => write!(formatter, "JSON {topic}"),
            Self::Piglit => formatter.write_str("report in piglit's format"),
            Self::Junit => formatter.write_str("JUnit report"),
            Self::Lcov => formatter.write_str("tracefile of coverage"),
            Self::Baseline => formatter.write_str("baseline"),
            Self::ManPage => formatter.write_str("man page"),
        }
    }
}

impl OutputKind {
    pub(super) fn recognises(self, text: &str) -> bool {
        let pattern = match self {
            Self::Json(topic) => return topic.is_in_json(text),
            Self::Text(Topic::WholeRun) if text.contains("\nThis is shard ") => return false,
            Self::Text(topic) => topic.text_pattern(),
            Self::Piglit => r#"(?:(?:  |PIGLIT: ).*\n)*PIGLIT: \{"result": .*\n"#,
            Self::Junit => r#"<\?xml .*\n<testsuites name="clarith"(?s:.*)>\n+"#,
            Self::Lcov => r"TN:clarith\n(?:(?:[A-Z]+:.*|end_of_record)\n)*",
            Self::Baseline => r"(?:[^#\n].*,(?:Fail|Crash|Timeout|Warn)\n)+",
            Self::ManPage => r"(?:\.[a-z]{2} .*\n)*\.TH clarith(?s:.*)",
        };
        Regex::new(&format!(r"\A(?:{pattern})\z")).expect("the patterns are valid").is_match(text)
    }
}

impl Topic {
    fn is_in_json(self, text: &str) -> bool {
        let keys: &[&str] = match self {
            Self::Run | Self::WholeRun => &["format_version", "clarith_version", "cases"],
            Self::Diff => &["regressions", "fixes", "changes"],
            Self::Bench => &["peaks", "results"],
            Self::Calc => &["expression", "reference_bits", "agree"],
            Self::Devices => &["devices", "platforms", "selected"],
            Self::Doctor => &["usable", "findings"],
            Self::Suites => &["cases", "suites"],
            Self::Operations => &["operations"],
        };
        let is_ours = |object: BTreeMap<String, IgnoredAny>| {
            keys.iter().all(|key| object.contains_key(*key))
                && !(self == Self::WholeRun && object.contains_key("shard"))
        };
        // The calculator writes one object for each expression.
        let mut objects = serde_json::Deserializer::from_str(text).into_iter().peekable();
        objects.peek().is_some() && objects.all(|object| object.is_ok_and(is_ours))
    }

    /// The pattern must match the whole file, so that notes which only quote an output are not taken for one.
    fn text_pattern(self) -> &'static str {
        match self {
            Self::Run | Self::WholeRun => concat!(
                // A report has its failures, then its devices, its totals and any remarks.
                r"(?:(?:FAIL|CRASH|TIMEOUT|ERROR|FLAKE|UNEXPECTED) .*\n(?: .*\n|\n)*)*",
                r"(?:.*, (?:driver|version) .*\)\n(?: .*\n|\n)*)*",
                r"\n[0-9]+ (?:passed|finding).* s\n",
                r"(?:.+\n)*",
            ),
            Self::Diff => r"(?:(?:regression|fixed|changed|less accurate) .* -> .*\n)*[0-9]+ regressions?, .*\n",
            Self::Bench => r"(?:.*\n  operation +form +back end .*\n(?:  .*\n)*)+",
            Self::Calc => r"(?:.+\n(?:  .*\n)*  device .*\n  host .*\n(?:  .*\n)*)+",
            Self::Devices => {
                r"(?:.+\n(?:  [0-9]+  .*\n     kind .*\n|  (?:no devices:|the) .*\n)(?:  .*\n)*)+(?:CUDA toolkits\n(?:  .*\n)+)?"
            }
            Self::Doctor => r"(?:(?:ok     |problem)  .*\n(?:   .*\n)+)+\n.* device.*\n",
            Self::Suites => r"(?:.*  [0-9]+ cases?(?:  .*)?\n(?:  .*\n)*)+",
            Self::Operations => r"(?:[a-z0-9_]+\([a-z0-9, ]*\)  [a-z0-9. ]+\n)+",
        }
    }
}
