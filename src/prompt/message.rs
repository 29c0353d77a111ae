//! Building the user message, with everything untrusted inside nonce tags.

use super::notices;
use crate::model::{Block, Content, Message};
use crate::{json, secrets};
use rand::TryRng;

/// The API caches from 512 to 4,096 tokens on, by model. A mark below that is ignored, and costs nothing.
pub const MIN_CACHEABLE: usize = 4096;

pub fn nonce() -> String {
    format!("{:016x}", rand::rngs::SysRng.try_next_u64().expect("the system has a random source"))
}

/// One question. The same turn always gives the same blocks, so a follow-up repeats them byte for byte.
#[derive(Clone, Default)]
pub struct Turn {
    pub nonce: String,
    /// The line about the user's OS, shell and output.
    pub head: String,
    /// What the model replied to the turn before.
    pub previous_answer: Option<String>,
    /// Empty if the turn only brings data.
    pub question: String,
    /// Each with the line that introduces it.
    pub contents: Vec<(String, Block)>,
    /// qq's own words after the content.
    pub closing: String,
}

impl Turn {
    /// With a fresh nonce, and nothing else yet.
    pub fn fresh() -> Self {
        Self { nonce: nonce(), ..Self::default() }
    }

    pub fn attach(&mut self, content: Content) {
        let label = content.name.map(|name| format!("File {}:", json::string(&name)));
        self.contents.push((label.unwrap_or_default(), content.body));
    }

    pub fn add_data(&mut self, label: &str, text: String) {
        self.contents.push((label.into(), Block::Text(text)));
    }

    pub fn close_with(&mut self, words: &str) {
        if !self.closing.is_empty() {
            self.closing.push('\n');
        }
        self.closing.push_str(words);
    }

    /// Every text that is not qq's own.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts: Vec<&mut String> = self.previous_answer.iter_mut().collect();
        texts.push(&mut self.question);
        for (label, body) in &mut self.contents {
            texts.push(label);
            if let Block::Text(text) = body {
                texts.push(text);
            }
        }
        texts
    }

    fn has_placeholders(&self) -> bool {
        let texts = self.contents.iter().filter_map(|(_, body)| body.text());
        texts.chain([self.question.as_str()]).any(secrets::has_placeholder)
    }
}

/// The last turn is the one to answer. A later request may start with the first `shared_turns` of them.
pub fn compose(turns: &[Turn], shared_turns: usize) -> Message {
    let mut writer = BlockWriter::default();
    let mut shared_blocks = 0;
    for (index, turn) in turns.iter().enumerate() {
        writer.write(turn);
        if index + 1 == shared_turns && writer.blocks.iter().map(Block::size).sum::<usize>() >= MIN_CACHEABLE {
            shared_blocks = writer.blocks.len();
        }
    }
    Message { blocks: writer.blocks, shared_blocks }
}

/// Turns turns into blocks. A block ends with its turn, and at an image or PDF.
#[derive(Default)]
struct BlockWriter<'a> {
    blocks: Vec<Block>,
    text: String,
    nonces: Vec<&'a str>,
}

impl<'a> BlockWriter<'a> {
    fn write(&mut self, turn: &'a Turn) {
        self.nonces.push(&turn.nonce);
        let tag = format!("content-{}", turn.nonce);
        paragraph(&mut self.text, &turn.head);
        if turn.previous_answer.is_some() || !turn.contents.is_empty() {
            paragraph(&mut self.text, &format!("[The tag for data is {tag}.]"));
        }
        if let Some(answer) = &turn.previous_answer {
            self.wrap(&tag, "You answered:", &Block::Text(answer.clone()));
            if !turn.question.is_empty() {
                paragraph(&mut self.text, "The user follows up:");
            }
        }
        paragraph(&mut self.text, &turn.question);
        for (label, body) in &turn.contents {
            self.wrap(&tag, label, body);
        }
        if turn.has_placeholders() {
            paragraph(&mut self.text, notices::PLACEHOLDERS);
        }
        paragraph(&mut self.text, &turn.closing);
        self.end_block();
    }

    fn wrap(&mut self, tag: &str, label: &str, body: &Block) {
        paragraph(&mut self.text, format!("{label}\n<{tag}>\n").trim_start());
        match body {
            Block::Text(body) => neutralise(body, &self.nonces, &mut self.text),
            media => {
                self.end_block();
                self.blocks.push(media.clone());
            }
        }
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text.push_str(&format!("</{tag}>"));
    }

    fn end_block(&mut self) {
        self.blocks.push(Block::Text(std::mem::take(&mut self.text)));
    }
}

fn paragraph(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(more);
}

/// Breaks the name of every tag that this message uses, so that no spelling of it opens or closes one.
/// The model has seen the earlier nonces, so an earlier answer may hold them.
fn neutralise(text: &str, nonces: &[&str], safe: &mut String) {
    const PREFIX: &str = "content-";
    let mut copied = 0;
    for dash in memchr::memchr_iter(b'-', text.as_bytes()) {
        let name = dash.checked_sub(PREFIX.len() - 1).and_then(|start| text.get(start..=dash));
        let nonce = text.get(dash + 1..dash + 17);
        if name.is_some_and(|name| name.eq_ignore_ascii_case(PREFIX))
            && nonce.is_some_and(|found| nonces.iter().any(|nonce| nonce.eq_ignore_ascii_case(found)))
        {
            safe.push_str(&text[copied..dash]);
            safe.push_str("-quoted");
            copied = dash;
        }
    }
    safe.push_str(&text[copied..]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const NONCE: &str = "0123456789abcdef";

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn content_cannot_close_its_tag(body in "(</?|content-|CONTENT-|0123456789abcdef|>|é|\n){0,14}") {
            let mut turn = Turn { nonce: NONCE.into(), question: "why?".into(), ..Turn::default() };
            turn.attach(Content::piped(body.clone()));
            let message = compose(&[turn], 0);
            let text = message.blocks[0].text().unwrap();
            prop_assert_eq!(text.to_lowercase().matches(&format!("content-{NONCE}")).count(), 3);
            prop_assert!(text.replace("-quoted", "").contains(&body));
        }
    }
}
