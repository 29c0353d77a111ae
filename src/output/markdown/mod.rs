//! Streaming Markdown. Finished rows are never touched again; only the last few are repainted.

mod code;
mod grid;
mod inline;
mod layout;
mod screen;
mod verbatim;

use super::{DIM, paint};
use crate::prompt::fence::{self, Fence};
use crate::text::clip;
use code::CodeBlock;
use layout::{Layout, Row};
use screen::Screen;
use verbatim::Verbatim;

/// Rows of a line that stay open, so that markup which closes late still takes effect.
const OPEN_ROWS: usize = 4;
/// Bounds the text that is laid out again for each piece, which keeps rendering linear.
const MAX_OPEN_BYTES: usize = 4096;

/// Turns Markdown that arrives in pieces into what a terminal shows.
pub struct Renderer {
    screen: Screen,
    width: usize,
    open_rows: usize,
    color: bool,
    /// The unfinished line, less any rows of it that are final.
    line: String,
    /// Set once some rows of `line` are final.
    continued: Option<Layout>,
    in_list: bool,
    code: Option<CodeBlock>,
    table: Vec<String>,
    highlight_budget: usize,
    verbatim: Verbatim,
}

impl Renderer {
    /// Without a `height` nothing is repainted, as in a pipe.
    pub fn new(width: usize, height: Option<usize>, color: bool) -> Self {
        Self {
            screen: Screen::new(height.is_some()),
            // Terminals differ on where the cursor is after the last column.
            width: width.max(9) - 1,
            open_rows: height.map_or(OPEN_ROWS, |rows| rows.saturating_sub(1).clamp(1, OPEN_ROWS)),
            color,
            line: String::new(),
            continued: None,
            in_list: false,
            code: None,
            table: Vec::new(),
            highlight_budget: code::HIGHLIGHT_BUDGET,
            verbatim: Verbatim::default(),
        }
    }

    /// Wherever this text comes within one piece, none of it is markup.
    pub fn keep_verbatim(&mut self, text: &str) {
        self.verbatim.add(text);
    }

    /// Takes text without control codes, and returns what to write to the terminal.
    pub fn push(&mut self, text: &str) -> String {
        for mut piece in self.verbatim.disguise(text).split_inclusive('\n') {
            while piece.len() > MAX_OPEN_BYTES / 2 {
                let (start, rest) = piece.split_at(piece.floor_char_boundary(MAX_OPEN_BYTES / 2));
                self.line.push_str(start);
                self.show_open_line();
                piece = rest;
            }
            self.line.push_str(piece.trim_end_matches('\n'));
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
        self.show_open_line();
        self.verbatim.reveal(self.screen.take())
    }

    /// Ends the answer. The renderer can then take another.
    pub fn finish(&mut self) -> String {
        if !self.line.is_empty() || self.continued.is_some() {
            self.end_line();
        }
        self.end_table();
        self.code = None;
        self.in_list = false;
        self.verbatim.reveal(self.screen.take())
    }

    /// Frees the cursor's row for other output. The next `push` draws what was there again.
    pub fn step_aside(&mut self) -> String {
        if let Some(code) = &mut self.code {
            code.step_aside(&mut self.screen);
        }
        self.screen.erase();
        self.verbatim.reveal(self.screen.take())
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        if let Some(code) = &mut self.code {
            if !code.end_line(&line, self.width, &mut self.highlight_budget, &mut self.screen) {
                self.code = None;
                if !self.color {
                    self.screen.commit(&[Row::plain(line)]);
                }
            }
        } else if let Some(layout) = self.continued.take() {
            self.screen.commit(&layout.rows(&line, self.width, self.color));
        } else if grid::is_row(&line) {
            self.table.push(line);
        } else {
            self.end_table();
            match Fence::opened_by(&line) {
                Some(fence) => {
                    // Without colour, only the fences set code apart.
                    if self.color {
                        self.screen.erase()
                    } else {
                        self.screen.commit(&[Row::plain(line)])
                    }
                    self.code = Some(CodeBlock::new(fence, self.color));
                }
                None => self.commit_prose(&line),
            }
        }
    }

    fn commit_prose(&mut self, line: &str) {
        if is_rule(line) {
            let rule = "─".repeat(self.width.min(40));
            return self.screen.commit(&[Row::plain(if self.color { paint(DIM, &rule) } else { rule })]);
        }
        let (layout, body) = Layout::of(line, self.in_list, self.width, self.color);
        if !line.trim().is_empty() {
            self.in_list = layout.in_list;
        }
        self.screen.commit(&layout.rows(body, self.width, self.color));
    }

    fn end_table(&mut self) {
        let lines = std::mem::take(&mut self.table);
        match grid::render(&lines, self.width, self.color) {
            Some(rows) => self.screen.commit(&rows),
            None => lines.iter().for_each(|line| self.commit_prose(line)),
        }
    }

    fn show_open_line(&mut self) {
        if let Some(code) = &mut self.code {
            return code.show(&self.line, &mut self.screen);
        }
        if self.continued.is_none() {
            // A table is laid out when it is whole. Until then its newest row shows that text is coming.
            if let Some(row) = self.newest_table_row() {
                let start = row[..row.floor_char_boundary(MAX_OPEN_BYTES)].replace('\t', " ");
                return self.screen.paint(&[Row::plain(clip(&start, self.width))]);
            }
            if fence::may_open(&self.line) && self.line.len() < MAX_OPEN_BYTES {
                return;
            }
            self.end_table();
        }
        self.show_open_prose();
    }

    fn newest_table_row(&self) -> Option<&String> {
        if self.line.trim_start().is_empty() {
            return self.table.last();
        }
        if grid::is_row(&self.line) { Some(&self.line) } else { None }
    }

    /// Paints the last rows of the line, and makes those above them final.
    fn show_open_prose(&mut self) {
        let (layout, body) = match &self.continued {
            Some(layout) => (layout.clone(), self.line.as_str()),
            None => Layout::of(&self.line, self.in_list, self.width, self.color),
        };
        let rows = layout.rows(body, self.width, self.color);
        // Cutting inside markup would lose its style, so a row that starts outside any is preferred.
        let surplus = rows.len().saturating_sub(self.open_rows);
        let cut = match surplus {
            0 if self.line.len() > MAX_OPEN_BYTES => rows.len(),
            0 => return self.screen.paint(&rows),
            _ => (surplus..rows.len()).find(|row| rows[*row].starts_clean).unwrap_or(surplus),
        };
        self.screen.commit(&rows[..cut]);
        self.line = rows.get(cut).map_or("", |row| &body[row.source..]).into();
        self.in_list = layout.in_list;
        self.continued = Some(layout.continued());
        self.show_open_line();
    }
}

/// Three or more of one mark, as in `---` or `* * *`.
fn is_rule(line: &str) -> bool {
    let is_made_of = |mark: char| line.chars().all(|c| c == mark || c == ' ') && line.matches(mark).count() >= 3;
    line.len() < 200 && ['-', '*', '_'].into_iter().any(is_made_of)
}

#[cfg(test)]
mod tests {
    use super::Renderer;
    use proptest::prelude::*;

    fn screen(pieces: &[&str], width: u16) -> String {
        let mut renderer = Renderer::new(width.into(), Some(400), true);
        let written = pieces.iter().map(|piece| renderer.push(piece)).collect::<String>() + &renderer.finish();
        let mut terminal = vt100::Parser::new(400.try_into().unwrap(), width.try_into().unwrap(), 0);
        terminal.process(written.replace('\n', "\r\n").as_bytes());
        terminal.screen().contents().lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    #[test]
    fn code_like_text_is_left_alone() {
        for text in [
            "Vec<T> and __init__",
            "sort <a >b",
            "2*3*4 and a_b_c",
            "rm *.o *.a",
            "src/*/*.rs",
            r"C:\*\_x &amp; a[i](j)",
            "<div>",
            "~a~ #1",
        ] {
            assert_eq!(screen(&[text], 60), text);
        }
    }

    #[test]
    fn markup_is_rendered() {
        let text = "# Title\n\n- **one** `two` three four five six\n  1. [a](https://b.c)\n> quote\n\n| a | n |\n|---|--:|\n| 語 | 10 |";
        let expected =
            "Title\n\n• one two three four\n  five six\n  1. a (https://b.c)\n│ quote\n\na  │  n\n───┼───\n語 │ 10";
        assert_eq!(screen(&[text], 24), expected);
    }

    #[test]
    fn long_code_stays_one_line_for_copying() {
        let command = "curl --location --silent --output page.html https://example.com";
        assert_eq!(screen(&[&format!("```sh\n{command}\n```")], 30), command);
        assert_eq!(
            screen(&["Run `curl --location ", &format!("{}` now", &command[16..])], 30),
            format!("Run\n{command} now")
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_screen_does_not_depend_on_how_the_text_arrives(
            text in r"((# |- |1\. |> |\| |```|  )?(ab |語語 |\*\*cd\*\* |`e f` |\| |--- ){0,6}\n){0,8}",
            width in 30..60u16,
        ) {
            let characters: Vec<String> = text.chars().map(String::from).collect();
            let pieces: Vec<&str> = characters.iter().map(String::as_str).collect();
            prop_assert_eq!(screen(&pieces, width), screen(&[&text], width));
        }

        #[test]
        fn no_word_of_a_long_paragraph_is_lost_or_doubled(words in prop::collection::vec("[a-z]{1,30}|語{1,9}", 1..150), width in 12..50u16) {
            let text = words.join(" ");
            let shown = screen(&text.split_inclusive(['a', ' ']).collect::<Vec<_>>(), width);
            prop_assert_eq!(shown.split_whitespace().collect::<String>(), words.concat());
        }
    }
}
