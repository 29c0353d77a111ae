//! The wire format for records: `7 "text"` on the way to the model, and `7 yes` on the way back.

use super::fence::Fence;
use crate::json;
use std::collections::{HashMap, HashSet};

pub fn line(id: u32, json: &str) -> String {
    format!("{id} {json}\n")
}

/// The line that stands once above the rows of a table.
pub fn columns(names: &[String]) -> String {
    format!("columns {}\n", cells(names))
}

/// A row as it follows its id.
pub fn cells(cells: &[String]) -> String {
    serde_json::to_string(cells).expect("text is always valid as JSON")
}

/// The length of a record's line, without building it.
pub fn line_size(id: u32, json: &str) -> usize {
    let digits = id.ilog10() as usize + 1;
    digits + " ".len() + json.len() + "\n".len()
}

/// What an answer looks like, which decides what stray lines may mean.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerKind {
    /// A verdict or a label. It cannot go on in another line.
    Word,
    Text,
    Json,
}

/// What was written for each id that was asked, unless there is any doubt that it is whole and belongs to that id.
pub fn read_answers<'a>(reply: &'a str, asked: &[u32], kind: AnswerKind) -> HashMap<u32, &'a str> {
    let entries = entries(reply, asked, kind);
    let mut answers = HashMap::new();
    let mut doubtful = HashSet::new();
    for entry in entries.iter().filter(|entry| asked.contains(&entry.id)) {
        let earlier = answers.insert(entry.id, entry.answer.trim());
        if entry.goes_on || earlier.is_some_and(|earlier| earlier != entry.answer.trim()) {
            doubtful.insert(entry.id);
        }
    }
    let is_missing_some = answers.len() < asked.len();
    let mut strangers = entries.iter().map(|entry| entry.id).filter(|id| !asked.contains(id));
    if is_missing_some && strangers.any(|id| suggests_own_numbering(id, asked)) {
        return HashMap::new();
    }
    answers.retain(|id, _| !doubtful.contains(id));
    answers
}

/// A model that counts the records afresh, or is off by one, shifts answers wherever its ids overlap the real ones.
fn suggests_own_numbering(stranger: u32, asked: &[u32]) -> bool {
    stranger as usize <= asked.len() || asked.iter().any(|id| id.abs_diff(stranger) == 1)
}

struct Entry<'a> {
    id: u32,
    answer: &'a str,
    /// Nothing shows that it ends with its line.
    is_open_ended: bool,
    /// A line follows that may be a part of it.
    goes_on: bool,
}

/// An entry for each line that starts with an id.
fn entries<'a>(reply: &'a str, asked: &[u32], kind: AnswerKind) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut is_in_fence = false;
    let mut rest = reply;
    while !rest.is_empty() {
        let (line, after_line) = rest.split_once('\n').unwrap_or((rest, ""));
        let numbered = split_id(line);
        let is_outer_fence = Fence::opened_by(line).is_some() && (entries.is_empty() || is_in_fence);
        let is_stray = !line.trim().is_empty() && numbered.is_none_or(|(id, _)| !asked.contains(&id));
        is_in_fence ^= is_outer_fence;
        match entries.last_mut() {
            Some(last) if is_outer_fence => last.is_open_ended = false,
            Some(last) if is_stray && last.is_open_ended => last.goes_on = true,
            _ => {}
        }
        let Some((id, written)) = numbered else {
            rest = after_line;
            continue;
        };
        let from_answer = &rest[line.len() - written.len()..];
        let entry = Entry::new(id, written.trim_end(), from_answer, kind);
        // With one record, whatever follows its id can only be its answer.
        let is_alone = asked == [id] && entries.is_empty() && !after_line.lines().any(|line| starts_with_id(line, id));
        if is_alone && entry.is_open_ended && !is_in_fence {
            return vec![Entry { answer: from_answer.trim(), ..entry }];
        }
        rest = if entry.answer.len() > written.len() { &from_answer[entry.answer.len()..] } else { after_line };
        entries.push(entry);
    }
    entries
}

impl<'a> Entry<'a> {
    /// `on_line` follows the id on its line, and `from_answer` is the reply from there to its end.
    fn new(id: u32, on_line: &'a str, from_answer: &'a str, kind: AnswerKind) -> Self {
        let value = json::leading(from_answer);
        let answer = match value {
            Some(value) if kind == AnswerKind::Json && value.len() > on_line.len() => {
                // What follows on its last line is a part of the answer too, and no new entry.
                let line_end = from_answer[value.len()..].find('\n').map_or(from_answer.len(), |at| value.len() + at);
                &from_answer[..line_end]
            }
            _ => on_line,
        };
        let is_quoted = value == Some(answer) && answer.starts_with('"');
        Self { id, answer, is_open_ended: kind == AnswerKind::Text && !is_quoted, goes_on: false }
    }
}

fn starts_with_id(line: &str, id: u32) -> bool {
    split_id(line).is_some_and(|(found, _)| found == id)
}

/// The id and the rest of a line such as `7 yes`, `7: yes` or `- 7. yes`.
fn split_id(line: &str) -> Option<(u32, &str)> {
    let line = line.trim_start();
    let line = line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line);
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let id = line[..line.len() - after_digits.len()].parse().ok()?;
    let rest = after_digits.strip_prefix([':', '.', ')']).unwrap_or(after_digits);
    // `7.5` and `7:30` are no ids.
    let is_glued_word = after_digits.starts_with(':') && !rest.starts_with(|c: char| c.is_ascii_digit());
    let is_separated = rest.is_empty() || rest.starts_with(char::is_whitespace) || is_glued_word;
    if is_separated { Some((id, rest.trim_start())) } else { None }
}

/// The best `count` ids, best first, or what is wrong with the reply.
pub fn read_ranking(reply: &str, asked: &[u32], count: usize) -> Result<Vec<u32>, String> {
    let mut ranking = Vec::new();
    for line in reply.lines() {
        for id in ids_in(line)? {
            if !asked.contains(&id) {
                return Err(format!("{id} is not the id of a record"));
            }
            if !ranking.contains(&id) {
                ranking.push(id);
            }
        }
    }
    if ranking.len() < count {
        return Err(format!("the reply has {} of the {count} ids that were asked for", ranking.len()));
    }
    ranking.truncate(count);
    Ok(ranking)
}

fn ids_in(line: &str) -> Result<Vec<u32>, String> {
    let list = line.trim().trim_matches(['[', ']']).split(',').map(str::trim).filter(|item| !item.is_empty());
    if let Ok(ids) = list.map(str::parse).collect() {
        return Ok(ids);
    }
    match split_id(line) {
        // The record was repeated after its id.
        Some((id, rest)) if rest.trim_end().is_empty() || rest.starts_with(['"', '{', '[']) => Ok(vec![id]),
        // In `1. 42`, either number could be the id.
        Some(_) => Err("a line holds more than an id".into()),
        None => Ok(Vec::new()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read<'a>(reply: &'a str, asked: &[u32], kind: AnswerKind) -> Vec<(u32, &'a str)> {
        let mut answers: Vec<_> = read_answers(reply, asked, kind).into_iter().collect();
        answers.sort();
        answers
    }

    #[test]
    fn a_line_is_as_long_as_its_size_says() {
        for id in [1, 9, 10, 999, 1000] {
            assert_eq!(line_size(id, "\"née\""), line(id, "\"née\"").len());
        }
    }

    #[test]
    fn what_is_unambiguous_is_read_leniently() {
        for reply in [
            "4 yes\n5 no",
            "Here:\n```text\n5: no\r\n\n4:yes\n```\nDone.",
            "- 4. yes\n- 5) no\n",
            "4\tyes \n5 no\n4 yes",
        ] {
            for kind in [AnswerKind::Word, AnswerKind::Text] {
                assert_eq!(read(reply, &[4, 5], kind), [(4, "yes"), (5, "no")], "{reply}");
            }
        }
        assert_eq!(read("4 [\n5\n]\n5 {}\nDone.", &[4, 5], AnswerKind::Json), [(4, "[\n5\n]"), (5, "{}")]);
        assert_eq!(read("4 yes\n5 no\nHope that helps.\n6 no", &[4, 5], AnswerKind::Word), [(4, "yes"), (5, "no")]);
    }

    #[test]
    fn a_fence_after_the_outer_one_belongs_to_an_answer() {
        assert_eq!(read("```\n1 a\n```\n2 run\n```\nls\n```", &[1, 2], AnswerKind::Text), [(1, "a")]);
    }

    #[test]
    fn an_id_counts_only_at_the_start_of_a_line() {
        assert_eq!(read("1 [\n3] 2 [4]", &[1, 2], AnswerKind::Json), [(1, "[\n3] 2 [4]")]);
    }

    #[test]
    fn doubtful_ids_get_no_answer() {
        assert_eq!(read("1 a\n1 b\n2x c\n3.5 d\n99 e\n4 f", &[1, 2, 3, 4], AnswerKind::Word), [(4, "f")]);
        for (reply, asked) in [("0 a\n1 b", &[1, 2][..]), ("2 b\n1 a", &[2, 3, 4]), ("52 a\n53 b", &[51, 52])] {
            assert_eq!(read(reply, asked, AnswerKind::Word), [], "{reply}");
        }
    }

    #[test]
    fn text_that_goes_on_in_another_line_is_never_cut() {
        assert_eq!(
            read("1 one\nmore\n2 two\n3 \"a\\nb\"\nDone.", &[1, 2, 3], AnswerKind::Text),
            [(2, "two"), (3, "\"a\\nb\"")]
        );
        assert_eq!(read("1 take\n12 eggs\n2 run:\n```\nls\n```", &[1, 2], AnswerKind::Text), []);
        assert_eq!(read("Sure.\n7 take\n12 eggs\n", &[7], AnswerKind::Text), [(7, "take\n12 eggs")]);
        assert_eq!(read("7 a\n7 b", &[7], AnswerKind::Text), []);
    }

    #[test]
    fn a_ranking_needs_enough_known_ids() {
        for reply in ["9\n4\n7", "Best first:\n```\n9\n9\n4\n```", "[9, 4]", "9 \"text\"\n- 4"] {
            assert_eq!(read_ranking(reply, &[4, 7, 9], 2).unwrap(), [9, 4], "{reply}");
        }
        for reply in ["9", "9\n9", "9\n5\n4", "4. 9\n7. 4", "None fits."] {
            assert!(read_ranking(reply, &[4, 7, 9], 2).is_err(), "{reply}");
        }
    }
}
