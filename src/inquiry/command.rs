//! A question about a command that has run.

use crate::engine::{Job, Piped};
use crate::error::{Context, Kind, Result};
use crate::input::Stream;
use crate::prompt::ran::{self, Output};
use std::fs::File;

/// The status of a command whose reader has had enough, as in `yes | head`.
const CUT_SHORT: i32 = 128 + libc::SIGPIPE;

/// What is known of a command.
pub struct RanCommand {
    pub text: String,
    pub status: i32,
    /// The status of each command, if the line ended in a pipeline.
    pub pipeline: Vec<i32>,
    /// `None` if it cannot be had.
    pub output: Option<std::io::Result<File>>,
}

impl RanCommand {
    /// The last step of resolving an inquiry. The others come before the command, so that a mistake runs nothing.
    pub fn ask_about(self, job: Job) -> Result<(Job, Option<Piped>)> {
        let file = self.output.transpose().context(Kind::Io, "cannot keep the command's output")?;
        let output = match &file {
            None => Output::Unknown,
            Some(file) if file.metadata().is_ok_and(|metadata| metadata.len() == 0) => Output::Empty,
            Some(_) => Output::Follows,
        };
        let has_failed = self.status != 0 || self.pipeline.iter().any(|status| ![0, CUT_SHORT].contains(status));
        let usual = (!job.has_question()).then(|| ran::usual_question(&job.form, has_failed).into());
        let circumstances = Some(ran::circumstances(&self.text, self.status, &self.pipeline, output));
        let job = Job { question: job.question.or(usual), circumstances, ..job };
        Ok((job, file.map(|file| Piped::Output(Stream::new(file, "the command's output")))))
    }
}
