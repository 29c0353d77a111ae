//! A tool's result, within bounds.
//!
//! Some clients show their model only the text, and others only the structured content. Claude Code shows the text
//! of a failure and the structured content of a success. So each of the two stands alone.

use crate::engine::envelope::Envelope;
use crate::json::without_empty;
use bytesize::ByteSize;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

/// The bytes of an answer, of a filter's lines or of all recalled answers.
pub const MAX_ANSWER: usize = 24 << 10;
/// The bytes of a question, a note or one of a filter's lines.
pub const MAX_LINE: usize = 500;
const MAX_ERROR: usize = 2000;
const MAX_FILES: usize = 20;
const MAX_NOTES: usize = 10;
const MAX_LOOK_UPS: usize = 20;

/// What a call comes to.
pub struct ToolReport {
    pub envelope: Envelope,
    pub notes: Vec<String>,
    /// The fields that a tool adds to the envelope.
    pub fields: Value,
    /// The text, where that is not the envelope's answer.
    pub text: Option<String>,
    pub is_cut: bool,
}

impl ToolReport {
    pub fn new(envelope: Envelope) -> Self {
        Self { envelope, notes: Vec::new(), fields: json!({}), text: None, is_cut: false }
    }

    pub fn hint(&mut self, hint: &str) {
        let hints = &mut self.envelope.hint;
        *hints = Some(hints.take().map_or(hint.into(), |earlier| format!("{earlier}; {hint}")));
    }

    pub fn cut_answer_to(&mut self, most: usize) {
        let exchange = &mut self.envelope.exchange;
        if exchange.answer.len() <= most {
            return;
        }
        exchange.answer = shortened(&exchange.answer, most);
        self.is_cut = true;
        let rest = exchange.id.map(|id| format!("; `qq --show {id}` prints all of it")).unwrap_or_default();
        self.hint(&format!("the answer was cut at {}{rest}", ByteSize(most as u64)));
    }

    pub fn into_result(self) -> CallToolResult {
        let content = vec![ContentBlock::text(self.text())];
        let mut result = match self.envelope.exchange.error {
            Some(_) => CallToolResult::error(content),
            None => CallToolResult::success(content),
        };
        result.structured_content = Some(self.into_structured());
        result
    }

    pub fn text(&self) -> String {
        let Envelope { exchange, hint, advice, .. } = &self.envelope;
        let error = exchange.error.as_ref().map(|error| shortened(error, MAX_ERROR)).unwrap_or_default();
        let body = self.text.as_ref().unwrap_or(&exchange.answer);
        let mut footer = Vec::new();
        footer.extend(advice.stale.as_ref().map(|stale| format!("warning: {}", stale.warning)));
        footer.extend(hint.as_ref().map(|hint| format!("hint: {hint}")));
        let footer = footer.join("\n");
        let mut parts = vec![error.as_str(), body, &footer];
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    pub fn into_structured(mut self) -> Value {
        let exchange = &mut self.envelope.exchange;
        exchange.question = shortened(&exchange.question, MAX_LINE);
        exchange.error = exchange.error.as_ref().map(|error| shortened(error, MAX_ERROR));
        let more_files = exchange.files.len().saturating_sub(MAX_FILES);
        exchange.files.truncate(MAX_FILES);
        let look_ups = &mut self.envelope.look_ups;
        let more_look_ups = look_ups.len().saturating_sub(MAX_LOOK_UPS);
        *look_ups = look_ups.iter().take(MAX_LOOK_UPS).map(|look_up| shortened(look_up, MAX_LINE)).collect();
        let notes: Vec<String> = self.notes.iter().take(MAX_NOTES).map(|note| shortened(note, MAX_LINE)).collect();
        let more_notes = self.notes.len() - notes.len();
        let bounds = json!({
            "more_files": more_files,
            "more_look_ups": more_look_ups,
            "notes": notes,
            "more_notes": more_notes,
            "cut": self.is_cut,
        });

        let mut structured = self.envelope.fields();
        let answer = json!({"answer": self.envelope.exchange.answer});
        for added in [without_empty(answer), without_empty(bounds), self.fields] {
            for (name, value) in added.as_object().into_iter().flatten() {
                structured[name] = value.clone();
            }
        }
        structured
    }
}

/// At most so many bytes of the text, and a mark if there were more.
pub fn shortened(text: &str, most: usize) -> String {
    let kept = &text[..text.floor_char_boundary(most)];
    match text.len() - kept.len() {
        0 => text.into(),
        lost => format!("{kept}… [cut: {} more]", ByteSize(lost as u64)),
    }
}
