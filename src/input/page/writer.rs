//! Laying out text as a browser would: single spaces, no empty lines, and code as it is.

/// Spaces and markers wait for the next word, so that empty elements leave nothing behind.
#[derive(Default)]
pub struct Writer {
    text: String,
    /// What the next line starts with, such as `## `.
    marker: String,
    owes_space: bool,
    follows_control: bool,
    is_raised: bool,
    /// Where the open block of code starts.
    code: Option<usize>,
}

impl Writer {
    pub fn write(&mut self, text: &str) {
        if self.code.is_some() {
            self.text.extend(text.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t'));
            return;
        }
        for (index, word) in text.split(|c: char| c.is_whitespace() || c.is_control()).enumerate() {
            self.owes_space |= index > 0;
            if !word.is_empty() {
                self.write_word(word);
            }
        }
    }

    fn write_word(&mut self, word: &str) {
        let is_digit = |c: char| c.is_ascii_digit();
        if self.is_at_line_start() {
            self.text.push_str(&std::mem::take(&mut self.marker));
        } else if self.owes_space {
            self.text.push(' ');
        } else if self.is_raised
            && self.text.ends_with(is_digit)
            && word.starts_with(|c| is_digit(c) || "-−".contains(c))
        {
            self.text.push('^');
        }
        // A soft hyphen shows only at a line's end, and would hide its word from a search.
        self.text.extend(word.split('\u{ad}'));
        (self.owes_space, self.follows_control, self.is_raised) = (false, false, false);
    }

    pub fn write_apart(&mut self, text: &str) {
        self.write(&format!(" {text} "));
    }

    /// What follows is a superscript. Without a mark, 10² would read as 102.
    pub fn raise(&mut self) {
        self.is_raised = true;
    }

    /// Links and buttons that touch are kept apart by their styles.
    pub fn open_control(&mut self) {
        self.owes_space |= self.follows_control;
    }

    pub fn close_control(&mut self) {
        self.follows_control = true;
    }

    pub fn start_line(&mut self, marker: &str) {
        self.end_line();
        marker.clone_into(&mut self.marker);
    }

    pub fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push('\n');
        }
    }

    /// Only code keeps empty lines.
    pub fn break_line(&mut self) {
        if self.code.is_some() { self.text.push('\n') } else { self.end_line() }
    }

    fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    pub fn open_code(&mut self) {
        self.start_line("");
        self.code.get_or_insert(self.text.len());
    }

    /// Puts the open code between fences, and says how many lines it has.
    pub fn close_code(&mut self) -> usize {
        let Some(start) = self.code.take() else { return 0 };
        let code = self.text.split_off(start);
        let code = code.trim_start_matches('\n').trim_end();
        if !code.is_empty() {
            let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or_default();
            let fence = "`".repeat(longest_run.max(2) + 1);
            self.text.extend([&fence, "\n", code, "\n", &fence, "\n"]);
        }
        code.lines().count()
    }

    /// Where the next line will start.
    pub fn position(&mut self) -> usize {
        self.start_line("");
        self.text.len()
    }

    /// The whole lines so far.
    pub fn text_mut(&mut self) -> &mut String {
        self.end_line();
        &mut self.text
    }
}
