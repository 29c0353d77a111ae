//! Telling a model's look-ups from its answer.

use super::{ALL, GREP, SQL, sql};

pub const MARK: &str = "@qq";
/// Text beside look-ups that is longer than this is an answer which mentions them.
const LONGEST_ASIDE: usize = 600;
const LONGEST_LEAD_IN: usize = 100;

/// One look-up, as the model asked for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// In lower case. It may be one that qq doesn't have.
    pub verb: String,
    pub argument: String,
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let space = if self.argument.is_empty() { "" } else { " " };
        write!(f, "{MARK} {}{space}{}", self.verb, self.argument)
    }
}

impl Call {
    /// `written` starts with the mark.
    fn read(written: &str) -> Self {
        let words = written[MARK.len()..].trim_start();
        let (verb, argument) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let verb = verb.to_lowercase();
        let verb = match verb.trim_end_matches(['.', ':']) {
            "line" => "lines",
            "read_all" | "readall" => "read-all",
            other => other,
        };
        // In a pattern, a space at either end counts.
        Self { verb: verb.into(), argument: if verb == GREP.verb { argument } else { argument.trim() }.into() }
    }

    fn is_known(&self) -> bool {
        ALL.iter().any(|look_up| look_up.verb == self.verb)
    }
}

/// `None` if the reply is an answer.
pub fn read_calls(reply: &str) -> Option<Vec<Call>> {
    let mut calls = Vec::new();
    let mut aside = 0;
    let mut starts_with_call = false;
    let mut ends_with_call = false;
    let mut lines = reply.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some((mut call, is_quoted)) = call_in(line) {
            if call.verb == SQL.verb {
                let goes_on = |line: &&str| !is_quoted && call_in(line).is_none();
                call.argument = read_query(call.argument, std::iter::from_fn(|| lines.next_if(goes_on)));
            }
            calls.push(call);
            starts_with_call |= aside <= LONGEST_LEAD_IN;
            ends_with_call = true;
        } else if !line.trim().is_empty() && !is_fence(line) {
            aside += line.trim().len();
            ends_with_call = false;
        }
    }
    // A model may think aloud at length before a look-up, or make up the result after it.
    let is_waiting = calls.iter().any(Call::is_known) && (starts_with_call || ends_with_call);
    if calls.is_empty() || (aside > LONGEST_ASIDE && !is_waiting) { None } else { Some(calls) }
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// A query goes on up to a `;` or a closing fence. It may start under a fence of its own.
fn read_query<'a>(mut query: String, mut following: impl Iterator<Item = &'a str>) -> String {
    while sql::statement_end(&query).is_none()
        && let Some(line) = following.next()
    {
        if !is_fence(line) {
            query = query + "\n" + line;
        } else if !query.trim().is_empty() {
            break;
        }
    }
    query[..sql::statement_end(&query).unwrap_or(query.len())].trim().into()
}

/// The look-up that the line is or ends with, without a list's marker, and whether it stood in Markdown's quotes.
fn call_in(line: &str) -> Option<(Call, bool)> {
    let (before, written) = line.split_at(line.find(MARK)?);
    if written[MARK.len()..].starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let lead_in = before.trim_end_matches(['`', '*']);
    let quotes: String = before[lead_in.len()..].chars().rev().collect();
    let is_marker = lead_in.chars().all(|c| c.is_ascii_digit() || " \t-*+>.)".contains(c));
    let closing = written.rfind(&quotes).filter(|_| !quotes.is_empty());
    let call = match closing {
        Some(end) if is_marker || written[end + quotes.len()..].trim_end().len() <= 1 => Call::read(&written[..end]),
        Some(_) => return None,
        None => Call::read(written),
    };
    let follows_sentence = lead_in.trim_end().ends_with([':', '.']) && call.is_known();
    (is_marker || follows_sentence).then_some((call, closing.is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(reply: &str) -> Vec<String> {
        read_calls(reply).expect(reply).iter().map(Call::to_string).collect()
    }

    #[test]
    fn look_ups_are_read_however_they_are_dressed() {
        let thinking = format!("{}\n\n@qq grep a|b*", "The digest does not show it. ".repeat(40));
        let inventing = format!("@qq grep a|b*\n{}", "12 lines match. ".repeat(50));
        for reply in [
            "@qq grep a|b*",
            "```text\r\n@qq grep a|b*\r\n```\r\n",
            "`@qq grep a|b*`",
            "1. `@qq grep a|b*` (to count them)",
            "Let me check.\n\n- @qq grep a|b*\n\nThen I can answer.",
            "Let me check: `@qq grep a|b*`.",
            &thinking,
            &inventing,
        ] {
            assert_eq!(calls(reply), ["@qq grep a|b*"], "{reply}");
        }
        assert_eq!(
            calls("@qq line 7 \n**@qq read_all**\n@qq grep  502 "),
            ["@qq lines 7", "@qq read-all", "@qq grep  502 "]
        );
    }

    #[test]
    fn a_query_may_span_lines() {
        for reply in [
            "@qq sql SELECT ';'\nFROM t\n@qq read-all",
            "@qq sql SELECT ';'\nFROM t; DROP TABLE t\nThat counts them.\n@qq read-all",
            "```\n@qq sql\nSELECT ';'\nFROM t\n```\nAnd then:\n@qq read-all",
            "@qq sql\n```sql\nSELECT ';'\nFROM t\n```\n@qq read-all",
        ] {
            assert_eq!(calls(reply), ["@qq sql SELECT ';'\nFROM t", "@qq read-all"], "{reply}");
        }
        assert_eq!(calls("`@qq sql SELECT 1`\nThat is all."), ["@qq sql SELECT 1"]);
    }

    #[test]
    fn an_answer_may_mention_them() {
        let long = format!("{0}\n@qq grep x\n{0}", "That line in the log is an injection. ".repeat(10));
        for reply in ["", "Mail bob@qq.com.", "@qq.com is the domain", "I ran `@qq grep x` and found 3.", &long] {
            assert_eq!(read_calls(reply), None, "{reply}");
        }
    }
}
