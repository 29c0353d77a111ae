//! What the model is told about a command that has run.

use super::form::Form;

/// What is known of the command's output.
#[derive(Clone, Copy)]
pub enum Output {
    Unknown,
    Empty,
    Follows,
}

/// `pipeline` has the status of each command, if the line ended in a pipeline.
pub fn circumstances(command: &str, status: i32, pipeline: &[i32], output: Output) -> String {
    let mut text = format!("The command:\n{command}\nIt exited with status {status}. ");
    if pipeline.len() > 1 && pipeline.iter().any(|status| *status != 0) {
        let each: Vec<String> = pipeline.iter().map(i32::to_string).collect();
        text += &format!("The commands of its pipeline exited with {}. ", each.join(" | "));
    }
    text + match output {
        Output::Unknown => "Its output is not available.",
        Output::Empty => "Nothing reached the terminal; its output may have been redirected.",
        Output::Follows => "Its output follows.",
    }
}

/// For when the user asks nothing.
pub fn usual_question(form: &Form, has_failed: bool) -> &'static str {
    match form {
        Form::Command { .. } => "Give the corrected command.",
        _ if has_failed => "Why did this command fail, and how do I fix it?",
        _ => "Explain what this command did.",
    }
}
