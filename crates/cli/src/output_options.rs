//! The `--format` and `--output` of the commands that run no cases.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use clarith_core::files::{self, OutputKind, Topic};

use crate::output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

/// How and where a command's results are written.
#[derive(Args)]
pub struct OutputOptions {
    /// How to write the results
    #[arg(long, value_name = "F", default_value = "human", ignore_case = true)]
    pub format: Format,

    /// Write the results to a file, not to standard output
    #[arg(long, short = 'o', value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputOptions {
    fn kind(&self, topic: Topic) -> OutputKind {
        match self.format {
            Format::Human => OutputKind::Text(topic),
            Format::Json => OutputKind::Json(topic),
        }
    }

    /// Refuses a file that the results may not replace. Call it before any long work.
    pub fn check(&self, topic: Topic) -> anyhow::Result<()> {
        Ok(files::check_outputs(self.output.as_deref().map(|file| (file, self.kind(topic))))?)
    }

    /// Writes whichever form was asked for.
    pub fn write(
        &self,
        topic: Topic,
        json: &impl serde::Serialize,
        human: impl FnOnce() -> String,
    ) -> anyhow::Result<()> {
        self.write_text(topic, &if self.format == Format::Json { output::json(json) } else { human() })
    }

    /// `text` is already in the form that was asked for.
    pub fn write_text(&self, topic: Topic, text: &str) -> anyhow::Result<()> {
        output::deliver(text, self.output.as_deref(), self.kind(topic))
    }

    /// See [`output::refuse_to_replace`].
    pub fn refuse_to_replace(&self, why: &str) -> anyhow::Result<()> {
        output::refuse_to_replace(self.output.as_deref(), why)
    }
}
