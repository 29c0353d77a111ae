//! What qq itself tells the model, outside the tags.

pub const PLACEHOLDERS: &str = "[qq: each [secret:KIND:N] stands for a real secret that is written out in the \
    original and hidden from you. Judge it as if the value stood there, and copy it exactly where the value belongs.]";

pub const NO_CONTENT: &str = "[qq: no content was given. If the question is about some, the verdict is unknown.]";

pub const PIPED_IS_GONE: &str = "[qq: the content that was piped here is no longer available.]";
pub const FILE_IS_GONE: &str = "[qq: a file that was attached here is no longer available.]";
pub const FILE_HAS_CHANGED: &str = "[qq: a file that was attached here has changed, and is given below as it is now.]";
pub const FILE_IS_BELOW: &str = "[qq: a file that was attached here is unchanged, and is given again below.]";
pub const ORIGINAL_IS_GONE: &str = "[qq: you saw the earlier input only in part, and it is no longer available, so \
    nothing can be looked up in it. Say so if the answer needs more of it.]";

pub const NOTES_HEADING: &str = "[The input was too large to read at once. These are notes on its parts, in order.]\n";

pub const PIPED_IS_BELOW: &str = "[qq: the content that was piped here is given again below.]";

pub const AS_TEXT: &str = "[qq: a file that is given \"as text\" has all of its words, but no markup or base64. Look-ups \
    and read-all give its source; use them for a question about its markup, scripts, styles or links.]";

pub const PDF_AS_TEXT: &str = "[qq: a PDF is given as its text, so its pictures and charts are missing. Say so if the \
    answer may be in one. Its page numbers count from its first sheet, as a viewer's do.]";

pub const BAD_BYTES: &str = "[qq: bytes that were not UTF-8 stand as \u{fffd}, so a word with an accent matches only \
    with a wildcard in its place. If the answer depends on such words, say that qq needs --encoding.]";

pub const READ_ALL_IS_REFUSED: &str =
    "Refused: the input is too large for the user's budget. Use the other look-ups, and say what you did not read.";

/// The question, where a log came with none.
pub const EXPLAIN_LOG: &str = "Explain this log: what happened, what went wrong if anything did, and what to do next.";

/// Claude Code tells the model that it has no tools, except one that is described with the text that calls it.
pub fn look_ups(usages: &[&str], has_seen_all: bool, rounds: usize) -> String {
    let (opening, closing) = match has_seen_all {
        true => ("Don't count, add up or rank many lines by eye. For that,", ""),
        false => (
            "You have not seen all of the input. If what you have settles the question, answer now. Otherwise",
            " Never guess a count, a complete list or what a gap holds. An answer about all of the input needs all of \
             it: get that, or say what you did not read.",
        ),
    };
    format!(
        "[qq: {opening} use your one tool, the look-up. To call it, reply with nothing but look-ups, one a line:\n\
         {}\nThe results come back as data, 16 KiB a round, for at most {rounds} rounds.{closing}]",
        usages.join("\n")
    )
}

pub fn rounds_left(rounds: usize) -> String {
    match rounds {
        0 => "[qq: there are no more look-ups. Answer the question now, and say what you could not check.]".into(),
        _ => format!(
            "[qq: answer the question now, or reply with nothing but more look-ups ({} left).]",
            crate::text::counted(rounds, "round")
        ),
    }
}
