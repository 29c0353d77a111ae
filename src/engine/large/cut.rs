//! Cutting texts into parts: between files where that is possible, else at line ends. No I/O.

use crate::model::Content;
use crate::table::{Flow, Head, Row};

/// A text to cut, with its name if it is an attached file.
pub struct Text {
    pub name: Option<String>,
    pub text: String,
    /// `Some` for a table, which is cut between rows.
    pub head: Option<Head>,
}

/// Parts of at most `size` bytes. Only a line that is longer than a part is cut within.
pub fn cut(texts: &[Text], size: usize) -> Vec<Vec<Content>> {
    let mut builder = PartBuilder { size, room: size, parts: Vec::new(), part: Vec::new(), open_text: None };
    for text in texts {
        builder.open_text = None;
        match &text.head {
            Some(head) if head.body * 2 <= size => builder.add_table(text, head),
            _ => files_in(&text.text).into_iter().for_each(|file| builder.add(text.name.as_deref(), file)),
        }
    }
    builder.end_part();
    builder.parts
}

/// The stretch of a text that is about one file.
struct FileText<'a> {
    name: Option<&'a str>,
    text: &'a str,
}

/// A diff has many, and so has the output of `tail -n +1`.
fn files_in(text: &str) -> Vec<FileText<'_>> {
    let mut files = Vec::new();
    let mut name = None;
    let mut start = 0;
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if let Some(next_name) = file_named_by(line.trim_end()) {
            files.push(FileText { name, text: &text[start..end] });
            name = Some(next_name);
            start = end;
        }
        end += line.len();
    }
    files.push(FileText { name, text: &text[start..] });
    files
}

fn file_named_by(line: &str) -> Option<&str> {
    if let Some(paths) = line.strip_prefix("diff --git ") {
        return Some(paths.rsplit_once(" b/").map_or(paths, |(_, new)| new));
    }
    if line.starts_with("diff -") {
        return line.rsplit(' ').next();
    }
    line.strip_prefix("==> ")?.strip_suffix(" <==")
}

struct PartBuilder {
    size: usize,
    room: usize,
    parts: Vec<Vec<Content>>,
    part: Vec<Text>,
    /// Where in `part` the text is that the next file continues.
    open_text: Option<usize>,
}

impl PartBuilder {
    fn add(&mut self, attached_as: Option<&str>, file: FileText) {
        if file.text.len() > self.room && file.text.len() <= self.size {
            self.end_part();
        }
        let mut rest = file.text;
        while !rest.is_empty() {
            let length = self.fitting_length(rest);
            let is_inside_file = rest.len() < file.text.len();
            let name = match file.name.or(attached_as) {
                Some(name) if is_inside_file => Some(format!("{name}, continued")),
                _ => attached_as.map(Into::into),
            };
            self.append(name, &rest[..length]);
            rest = &rest[length..];
            if !rest.is_empty() {
                self.end_part();
            }
        }
    }

    /// Each part of a table starts with all that stands above its first row.
    fn add_table(&mut self, table: &Text, head: &Head) {
        let (top, name) = (&table.text[..head.body], table.name.as_deref());
        let mut part = top.to_string();
        let mut row = Row::default();
        let mut start = head.body;
        while head.dialect.read_row(&table.text, start, Flow::Ended, &mut row) {
            let text = &table.text[start..row.span.end];
            if part.len() + text.len() > self.size && part.len() > top.len() {
                self.add(name, FileText { name: None, text: &part });
                self.end_part();
                part.truncate(top.len());
            }
            part.push_str(text);
            start = row.span.end;
        }
        self.add(name, FileText { name: None, text: &(part + &table.text[start..]) });
    }

    fn fitting_length(&self, text: &str) -> usize {
        let fitting = &text[..text.floor_char_boundary(self.room)];
        match fitting.rfind('\n') {
            _ if fitting.len() == text.len() => text.len(),
            Some(line_end) => line_end + 1,
            // A line that is longer than a part is cut after an object or a word, if it has any.
            None if self.part.is_empty() => match fitting.rfind("},").or_else(|| fitting.rfind(' ')) {
                Some(end) if end > fitting.len() / 2 => end + 1,
                _ => fitting.len().max(text.ceil_char_boundary(1)),
            },
            None => 0,
        }
    }

    fn append(&mut self, name: Option<String>, text: &str) {
        if text.is_empty() {
            return;
        }
        self.room = self.room.saturating_sub(text.len());
        match self.open_text {
            Some(index) if self.part[index].name == name => self.part[index].text.push_str(text),
            _ => {
                self.open_text = Some(self.part.len());
                self.part.push(Text { name, text: text.into(), head: None });
            }
        }
    }

    fn end_part(&mut self) {
        if !self.part.is_empty() {
            let contents = self.part.drain(..).map(|Text { name, text, .. }| Content::text(name, text));
            self.parts.push(contents.collect());
        }
        self.room = self.size;
        self.open_text = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::text_size;
    use proptest::prelude::*;

    #[test]
    fn a_diff_is_cut_between_files_and_a_part_inside_one_names_it() {
        let file = |name: &str, lines: usize| format!("diff --git a/{name} b/{name}\n{}", "+line\n".repeat(lines));
        let text = [file("a", 3), file("b", 3), file("c", 3), file("d", 18), file("e", 1)].concat();
        let parts = cut(&[Text { name: None, text, head: None }], 100);
        assert_eq!(parts[0], [Content::piped(file("a", 3) + &file("b", 3))]);
        assert!(parts[1][0].body.text().unwrap().starts_with("diff --git a/c"));
        let names: Vec<_> = parts[2].iter().map(|content| content.name.as_deref()).collect();
        assert_eq!(names, [Some("d, continued"), None]);
    }

    #[test]
    fn each_part_of_a_table_has_the_header_and_whole_rows() {
        let text = format!("id,note\n{}", "1,\"two\nlines\"\n".repeat(9));
        let head = Head::find(&text, Flow::Ended, Default::default(), &[]);
        let wanted = [Content::piped(format!("id,note\n{}", "1,\"two\nlines\"\n".repeat(3)))];
        assert_eq!(cut(&[Text { name: None, text, head }], 60), [&wanted; 3]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_byte_is_in_one_part_and_short_lines_stay_whole(
            texts in prop::collection::vec("(([aé語]{0,9}|==> a <==)\n){1,9}", 1..4),
            size in 4..60usize,
        ) {
            let parts = cut(&texts.iter().map(|text| Text { name: None, text: text.clone(), head: None }).collect::<Vec<_>>(), size);
            let pieces = || parts.iter().flatten().map(|piece| piece.body.text().unwrap());
            prop_assert_eq!(pieces().collect::<String>(), texts.concat());
            prop_assert!(parts.iter().all(|part| (1..=size).contains(&text_size(part))));
            prop_assert!(size < 28 || pieces().all(|piece| piece.ends_with('\n')));
        }
    }
}
