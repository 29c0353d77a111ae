//! Fenced code blocks in an answer.

use crate::error::{Error, Kind};

pub struct Fence {
    marker: char,
    length: usize,
    indent: usize,
    pub language: String,
}

impl Fence {
    pub fn opened_by(line: &str) -> Option<Self> {
        let text = line.trim_start_matches(' ');
        let marker = text.chars().next().filter(|first| ['`', '~'].contains(first))?;
        let info = text.trim_start_matches(marker);
        let length = text.len() - info.len();
        let language = info.trim().split([' ', ',', '{']).next().unwrap_or_default().into();
        (length >= 3 && !info.contains(marker)).then(|| Self {
            marker,
            length,
            indent: line.len() - text.len(),
            language,
        })
    }

    pub fn is_closed_by(&self, line: &str) -> bool {
        self.may_be_closed_by(line) && line.trim().len() >= self.length
    }

    /// For a line that is still arriving. A fence that is indented further is part of the code.
    pub fn may_be_closed_by(&self, line: &str) -> bool {
        let text = line.trim_start_matches(' ');
        line.len() - text.len() < self.indent + 4 && text.trim_end().chars().all(|c| c == self.marker)
    }

    /// A line of the code, without the indent of the list item around it.
    pub fn code<'a>(&self, line: &'a str) -> &'a str {
        &line[line.bytes().take(self.indent).take_while(|byte| *byte == b' ').count()..]
    }
}

/// The first closed block's code, and whether the answer holds nothing else.
pub fn first_block(answer: &str) -> Option<(String, bool)> {
    let mut lines = answer.lines();
    let mut alone = true;
    let fence = lines.find_map(|line| {
        let fence = Fence::opened_by(line);
        alone &= fence.is_some() || line.trim().is_empty();
        fence
    })?;
    let mut code = Vec::new();
    while let Some(line) = lines.next() {
        if fence.is_closed_by(line) {
            return Some((code.join("\n"), alone && lines.all(|line| line.trim().is_empty())));
        }
        code.push(fence.code(line));
    }
    None
}

pub fn no_code() -> Error {
    Error::new(Kind::Incomplete, "no code: the answer has no code block")
}

/// Whether this start of a line is a fence, or could still become one.
pub fn may_open(start: &str) -> bool {
    let start = start.trim_start();
    ["```", "~~~"].iter().any(|fence| start.starts_with(fence) || fence.starts_with(start))
}

/// The answer, without its fences if it is one block.
pub fn unfenced(answer: &str) -> String {
    match first_block(answer) {
        Some((code, true)) => code,
        _ => answer.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_block_loses_its_fences() {
        assert_eq!(unfenced("```sh\nls\n\n  cd\n```\n"), "ls\n\n  cd");
        assert_eq!(unfenced("````md\n```\nx\n```\n````"), "```\nx\n```");
        for kept in ["```\na\n```\ntext", "```\na\n```\n```\nb\n```", "```\nunclosed", "```a``` inline"] {
            assert_eq!(unfenced(kept), kept);
        }
    }

    #[test]
    fn a_block_in_a_list_loses_the_lists_indent() {
        assert_eq!(first_block("1. Run\n   ```\n   if x:\n     y\n   ```"), Some(("if x:\n  y".into(), false)));
    }
}
