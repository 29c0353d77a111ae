//! From the process's arguments to `Args`: telling the question's words from options.

mod args;
pub mod generated;

pub use args::*;

use crate::error::{Error, Result};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use std::ffi::OsString;

pub enum Parsed {
    Args(Box<Args>),
    /// Help or the version, with styles.
    Text(String),
}

pub fn parse(argv: &[OsString]) -> Result<Parsed> {
    let argv: Vec<OsString> = argv.iter().map(text_if_needed).collect();
    match Args::try_parse_from(reorder(&argv)?) {
        Ok(args) => Ok(Parsed::Args(Box::new(args))),
        Err(shown) if matches!(shown.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) => {
            Ok(Parsed::Text(shown.render().ansi().to_string()))
        }
        Err(error) => Err(usage_error(&error)),
    }
}

/// Bad bytes in a question are replaced, as they are in stdin. A path keeps them.
fn text_if_needed(argument: &OsString) -> OsString {
    if argument.to_str().is_some() || std::path::Path::new(argument).exists() {
        argument.clone()
    } else {
        argument.to_string_lossy().into_owned().into()
    }
}

/// Moves options that follow a one-argument question in front of it, and marks where the question starts.
fn reorder(argv: &[OsString]) -> Result<Vec<OsString>> {
    let is_dashed = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    if !argv.iter().any(is_dashed) {
        return Ok(argv.to_vec());
    }
    let options = Args::command();
    let Scan::Question(start) = scan(&options, &argv[1..]) else { return Ok(argv.to_vec()) };
    let (before, question) = argv.split_at(start + 1);
    let (first, rest) = (&question[0], &question[1..]);
    let text = |words: &[OsString]| words.iter().map(|word| word.to_string_lossy().into_owned()).collect::<Vec<_>>();
    let own_long = |word: &OsString| word.to_str().and_then(|word| long_option(&options, word)).is_some();
    let quoted = first.to_string_lossy().contains(char::is_whitespace);
    let options_follow = rest.first().is_some_and(is_dashed)
        && match scan(&options, rest) {
            Scan::OnlyOptions => true,
            Scan::Unknown => quoted || own_long(&rest[0]),
            Scan::Question(stray @ 1..) if quoted => {
                return Err(left_over(&text(&rest[stray..]), "the question came before the options"));
            }
            Scan::Question(_) | Scan::Escaped => false,
        };
    let escape = OsString::from("--");
    if options_follow {
        let rest = rest.iter().filter(|word| *word != "-" || rest.len() > 1);
        return Ok(before.iter().chain(rest).chain([&escape, first]).cloned().collect());
    }
    let Some(option) = question.iter().find(|word| own_long(word)) else {
        return Ok([before, &[escape], question].concat());
    };
    let words = text(&before[1..]).into_iter().chain([text(question).join(" ")]).map(|word| shell_quote(&word));
    Err(Error::usage(format!("ambiguous question: {} may be an option or one of its words", option.display()))
        .hint(format!("put options first, or quote the question: qq {}", words.collect::<Vec<_>>().join(" "))))
}

fn left_over(words: &[String], why: &str) -> Error {
    Error::usage(format!("bad options: `{}` is left over: {why}", words.join(" ")))
}

/// A file's name among the words would be sent as text, where the user meant its content.
/// That happens with `-f *.log`, and by habit from grep.
pub fn refuse_stray_words(args: &Args) -> Result<()> {
    let is_action = args.show.is_some() || args.forget.is_some() || args.pool.is_some() || args.list.is_some();
    if (is_action || args.last || args.usage || args.doctor) && !args.question.is_empty() {
        return Err(left_over(&args.question, "this option takes no question"));
    }
    let suspects = match args.question.len() {
        1 if args.recipe.is_some() => 1,
        0 | 1 => 0,
        all if args.is_gate() || args.recipe.is_some() => all,
        _ => usize::from(!args.file.is_empty()),
    };
    match args.question[..suspects].iter().find(|word| std::path::Path::new(word).is_file()) {
        Some(file) => {
            Err(Error::usage(format!("ambiguous question: {file} may be a file to attach or one of its words"))
                .hint("put -f before each file, and quote the question"))
        }
        None => Ok(()),
    }
}

enum Scan {
    OnlyOptions,
    /// The question starts at this index.
    Question(usize),
    Escaped,
    Unknown,
}

/// Walks over qq's options and their values.
fn scan(options: &clap::Command, words: &[OsString]) -> Scan {
    let takes_value = |option: &clap::Arg| option.get_action().takes_values();
    let mut remaining = words.iter().map(|word| word.to_string_lossy()).enumerate().peekable();
    while let Some((index, word)) = remaining.next() {
        let value_follows = if word == "--" {
            return Scan::Escaped;
        } else if word.split('=').next().is_some_and(|name| name.contains(char::is_whitespace)) {
            return Scan::Question(index);
        } else if word == "--history" {
            while remaining.next_if(|(_, word)| !word.starts_with('-')).is_some() {}
            false
        } else if word.starts_with("--") {
            let Some(option) = long_option(options, &word) else { return Scan::Unknown };
            takes_value(option) && !word.contains('=')
        } else if word == "-" && words.len() == 1 {
            return Scan::OnlyOptions;
        } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
            let short = |letter| options.get_arguments().find(|option| option.get_short() == Some(letter));
            match letters.char_indices().find(|(_, letter)| short(*letter).is_none_or(takes_value)) {
                Some((_, letter)) if short(letter).is_none() => return Scan::Unknown,
                Some((at, _)) => at + 1 == letters.len(),
                None => false,
            }
        } else {
            return Scan::Question(index);
        };
        if value_follows && remaining.next().is_none() {
            return Scan::Unknown;
        }
    }
    Scan::OnlyOptions
}

fn long_option<'a>(options: &'a clap::Command, word: &str) -> Option<&'a clap::Arg> {
    let name = word.strip_prefix("--")?.split('=').next()?;
    let has_alias = |option: &clap::Arg| option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name));
    options.get_arguments().find(|option| option.get_long() == Some(name) || has_alias(option))
}

pub fn shell_quote(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:,".contains(c)) {
        word.into()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}

fn usage_error(error: &clap::Error) -> Error {
    let rendered = error.render().to_string();
    let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let cause = match cause.strip_prefix("the following required arguments were not provided:") {
        Some(needed) => format!("one of them needs {}", needed.replace('|', " or ").replace(['<', '>'], "")),
        None => cause.replace("invalid digit found in string", "expected a number"),
    };
    let error = Error::usage(format!("bad options: {}", cause.split_whitespace().collect::<Vec<_>>().join(" ")));
    match rendered.lines().find_map(|line| line.trim().strip_prefix("tip: ")) {
        Some(tip) => error.hint(tip),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(words: &[&str]) -> Result<Args> {
        let argv: Vec<OsString> = ["qq"].iter().chain(words).map(Into::into).collect();
        parse(&argv).map(|parsed| match parsed {
            Parsed::Args(args) => *args,
            Parsed::Text(text) => panic!("{text}"),
        })
    }

    #[test]
    fn the_definition_is_consistent() {
        Args::command().debug_assert();
    }

    #[test]
    fn dashed_words_in_an_unquoted_question_are_text() {
        for question in [
            "what does grep -c do",
            "explain rm -rf",
            "grep -c meaning",
            "tar -xzf",
            "git push --force",
            "what is cd -",
            "explain ls -h",
        ] {
            let args = parsed(&question.split(' ').collect::<Vec<_>>()).unwrap();
            assert_eq!(args.question().as_deref(), Some(question));
            assert!(!args.resume && args.recipe.is_none());
        }
    }

    #[test]
    fn options_may_follow_a_single_argument() {
        let args = parsed(&["-q", "is it so?", "--if", "-m", "haiku", "-nf", "a.rs"]).unwrap();
        assert_eq!(args.question().as_deref(), Some("is it so?"));
        assert_eq!(
            (args.model.as_deref(), args.open_on_yes, args.no_stdin, args.file.len()),
            (Some("haiku"), true, true, 1)
        );
        assert_eq!(parsed(&["explain", "-"]).unwrap().question().as_deref(), Some("explain"));
        assert_eq!(parsed(&["--history", "a", "b", "--limit", "3"]).unwrap().history.unwrap(), ["a", "b"]);
    }

    #[test]
    fn an_own_long_option_among_the_words_is_refused() {
        let error = parsed(&["-m", "haiku", "what", "is", "--json", "for"]).err().unwrap();
        assert!(error.hint.unwrap().ends_with(r#"qq -m haiku "what is --json for""#));
        assert_eq!(parsed(&["--", "what", "is", "--json"]).unwrap().question().as_deref(), Some("what is --json"));
    }

    #[test]
    fn a_quoted_question_may_start_with_a_dash() {
        for question in ["--force or not?", "-5 plus 3", "-rf means what"] {
            assert_eq!(parsed(&["-n", question, "--stats"]).unwrap().question().as_deref(), Some(question));
        }
        assert_eq!(parsed(&["--system=be brief", "q"]).unwrap().system.as_deref(), Some("be brief"));
    }

    #[test]
    fn a_typo_after_a_quoted_question_is_an_error() {
        assert!(parsed(&["any secrets?", "--unles"]).err().unwrap().hint.unwrap().contains("--unless"));
    }
}
