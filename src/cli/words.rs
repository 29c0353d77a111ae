//! Telling options, the question's words and paths to attach from each other.
//!
//! Clap cannot do it alone, because a question may hold dashed words: `qq what does grep -c do`.

use super::paths::{Base, is_process_substitution};
use crate::error::{Error, Result};
use crate::text::{shell_quote, visible_width};
use clap::{Arg, Command};
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// The arguments, sorted by what they are.
#[derive(Default)]
pub struct SortedArguments {
    options: Vec<OsString>,
    words: Vec<OsString>,
    pub paths: Vec<PathBuf>,
}

impl SortedArguments {
    /// Bad bytes in a question are replaced, as they are in stdin. Options keep them, for paths.
    pub fn question(&self) -> Vec<String> {
        self.words.iter().map(|word| word.to_string_lossy().into()).collect()
    }

    pub fn for_clap(&self) -> Vec<OsString> {
        let mut argv = vec![OsString::from("qq")];
        argv.extend(self.options.iter().cloned());
        if !self.words.is_empty() {
            argv.push("--".into());
            argv.extend(self.question().into_iter().map(OsString::from));
        }
        argv
    }
}

/// One argument, or one option with its values.
enum Token<'a> {
    Option(&'a [OsString]),
    /// Starts with a dash, but is no option of qq's, or lacks its value.
    Unknown(&'a [OsString]),
    Word(&'a OsString),
    /// All that follows `--`.
    Escaped(&'a [OsString]),
}

impl Token<'_> {
    fn length(&self) -> usize {
        match self {
            Token::Option(arguments) | Token::Unknown(arguments) => arguments.len(),
            Token::Word(_) => 1,
            Token::Escaped(words) => words.len() + 1,
        }
    }
}

pub fn sort(definition: &Command, arguments: &[OsString]) -> Result<SortedArguments> {
    let folder = Sorter { definition, base: Base(PathBuf::new()) }.named_folder(arguments);
    let sorter = Sorter { definition, base: Base(folder.unwrap_or_default()) };
    let mut line = SortedArguments::default();
    let mut rest = arguments;
    while !rest.is_empty() {
        let token = sorter.token(rest);
        match token {
            Token::Option(option) | Token::Unknown(option) => line.options.extend_from_slice(option),
            Token::Escaped(words) => line.words.extend_from_slice(words),
            Token::Word(_) => {
                sorter.take_question(rest, &mut line)?;
                break;
            }
        }
        rest = &rest[token.length()..];
    }
    sorter.refuse_lone_glued_value(&line)?;
    Ok(line)
}

struct Sorter<'a> {
    definition: &'a Command,
    base: Base,
}

impl Sorter<'_> {
    /// What `-C` names. Paths are looked at before qq changes to it.
    fn named_folder(&self, mut rest: &[OsString]) -> Option<PathBuf> {
        while !rest.is_empty() {
            let token = self.token(rest);
            if let Token::Option(arguments) = token
                && let Some((option, glued)) = self.last_short_option(&arguments[0].to_string_lossy())
                && option.get_short() == Some('C')
            {
                let glued = glued.strip_prefix('=').unwrap_or(glued);
                return Some(arguments.get(1).map_or(glued.into(), PathBuf::from));
            }
            rest = &rest[token.length()..];
        }
        None
    }

    /// `arguments` starts with the question's first word.
    fn take_question(&self, arguments: &[OsString], line: &mut SortedArguments) -> Result<()> {
        let first = &arguments[0];
        let tail = self.read_tail(&arguments[1..]);
        let is_quoted = is_whole_question(first);
        let has_paths = is_quoted && self.base.are_paths(&tail.operands, has_question_mark(first));
        let has_only_options = tail.operands.is_empty() && (is_quoted || !tail.has_foreign_option);
        if has_paths || has_only_options {
            line.words.push(first.clone());
            line.options.extend(tail.options);
            line.paths.extend(tail.operands.into_iter().flat_map(|word| self.base.expand_as_a_shell(word)));
            return Ok(());
        }
        if is_quoted && matches!(self.token(&arguments[1..]), Token::Option(_)) {
            return Err(left_over(&joined(&tail.operands), "the question came before the options"));
        }
        if let Some(option) = arguments.iter().find(|word| self.long_option(&word.to_string_lossy()).is_some()) {
            return Err(ambiguous_option(option, &line.options, arguments));
        }
        for word in arguments {
            if is_process_substitution(word) {
                line.paths.push(word.into());
            } else {
                line.words.push(word.clone());
            }
        }
        Ok(())
    }

    /// Reads what follows the question's first word as if none of it belonged to the question.
    fn read_tail(&self, mut rest: &[OsString]) -> Tail {
        let mut tail = Tail::default();
        while !rest.is_empty() {
            let token = self.token(rest);
            match token {
                Token::Option(option) => tail.options.extend_from_slice(option),
                Token::Unknown(option) => {
                    tail.options.extend_from_slice(option);
                    tail.has_foreign_option |= self.long_option(&option[0].to_string_lossy()).is_none();
                }
                // As for other tools, it means stdin, which is read anyway.
                Token::Word(word) if word == "-" => {}
                Token::Word(word) => tail.operands.push(word.clone()),
                Token::Escaped(words) => tail.operands.extend_from_slice(words),
            }
            rest = &rest[token.length()..];
        }
        tail
    }

    fn token<'a>(&self, arguments: &'a [OsString]) -> Token<'a> {
        let word = arguments[0].to_string_lossy();
        if word == "--" {
            return Token::Escaped(&arguments[1..]);
        }
        if word == "-" || !word.starts_with('-') {
            return Token::Word(&arguments[0]);
        }
        let has_space = word.split('=').next().is_some_and(|name| name.contains(char::is_whitespace));
        if has_space {
            let is_option = self.glued_value(&word).is_some_and(|(option, value)| self.may_hold_spaces(option, value));
            return if is_option { Token::Option(&arguments[..1]) } else { Token::Word(&arguments[0]) };
        }
        let found = match self.long_option(&word) {
            Some(option) => Some((option, word.contains('='))),
            None => self.last_short_option(&word).map(|(option, value)| (option, !value.is_empty())),
        };
        match found {
            None => Token::Unknown(&arguments[..1]),
            Some((option, has_value)) if has_value || !takes_value(option) => Token::Option(&arguments[..1]),
            Some((option, _)) => with_values(option, arguments),
        }
    }

    fn long_option(&self, word: &str) -> Option<&Arg> {
        let name = word.strip_prefix("--")?.split('=').next()?;
        let has_alias = |option: &Arg| option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name));
        self.definition.get_arguments().find(|option| option.get_long() == Some(name) || has_alias(option))
    }

    /// Of a cluster such as `-nfFILE`, the last option and what is glued to it.
    fn last_short_option<'a>(&self, word: &'a str) -> Option<(&Arg, &'a str)> {
        let mut letters = word.strip_prefix('-')?.chars();
        loop {
            let letter = letters.next()?;
            let option = self.definition.get_arguments().find(|option| option.get_short() == Some(letter))?;
            if takes_value(option) || letters.as_str().is_empty() {
                return Some((option, letters.as_str()));
            }
        }
    }

    /// `-f"my notes.txt"` arrives as one argument with a space, and so does `"-f flag of tar"`.
    fn glued_value<'a>(&self, word: &'a str) -> Option<(&Arg, &'a str)> {
        let (option, value) = self.last_short_option(word)?;
        let is_glued = value.contains(char::is_whitespace) && !value.starts_with(char::is_whitespace);
        if is_glued { Some((option, value)) } else { None }
    }

    fn may_hold_spaces(&self, option: &Arg, value: &str) -> bool {
        matches!(option.get_short(), Some('f' | 'C' | 's')) || self.base.has(value)
    }

    /// With no other question, `"-sL in curl"` may be the question itself.
    fn refuse_lone_glued_value(&self, line: &SortedArguments) -> Result<()> {
        let names_recipe =
            |word: &OsString| ["-r", "--recipe"].iter().any(|name| word.to_string_lossy().starts_with(name));
        if !line.words.is_empty() || line.options.iter().any(names_recipe) {
            return Ok(());
        }
        for word in line.options.iter().map(|option| option.to_string_lossy()) {
            if self.glued_value(&word).is_some_and(|(_, value)| !self.base.has(value)) {
                let error = Error::usage(format!("ambiguous question: `{word}` may be an option or the question"));
                return Err(error.hint("put a space after an option, or -- before a question"));
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Tail {
    options: Vec<OsString>,
    operands: Vec<OsString>,
    has_foreign_option: bool,
}

fn takes_value(option: &Arg) -> bool {
    option.get_action().takes_values()
}

/// The option at the start of `arguments`, with the values that follow it.
fn with_values<'a>(option: &Arg, arguments: &'a [OsString]) -> Token<'a> {
    let range = option.get_num_args().unwrap_or(1.into());
    let is_undashed = |word: &&OsString| *word == "-" || !word.as_encoded_bytes().starts_with(b"-");
    let count = arguments[1..].iter().take(range.max_values()).take_while(is_undashed).count();
    if count < range.min_values() { Token::Unknown(&arguments[..1]) } else { Token::Option(&arguments[..=count]) }
}

/// The shell has removed the quotes, but a space or a final question mark shows that nothing more belongs to it.
/// Chinese and Japanese need no spaces, so there a question is one word anyway.
fn is_whole_question(word: &OsStr) -> bool {
    let text = word.to_string_lossy();
    text.contains(char::is_whitespace) || has_question_mark(word) || visible_width(&text) > text.chars().count() + 1
}

fn has_question_mark(word: &OsStr) -> bool {
    word.to_string_lossy().ends_with(['?', '？'])
}

fn joined(words: &[OsString]) -> String {
    words.join(OsStr::new(" ")).to_string_lossy().into_owned()
}

pub fn left_over(words: &str, why: &str) -> Error {
    Error::usage(format!("bad options: `{words}` is left over: {why}"))
}

fn ambiguous_option(option: &OsStr, options: &[OsString], question: &[OsString]) -> Error {
    let mut quoted: Vec<String> = options.iter().map(|word| shell_quote(&word.to_string_lossy())).collect();
    quoted.push(shell_quote(&joined(question)));
    Error::usage(format!("ambiguous question: {} may be an option or one of its words", option.display()))
        .hint(format!("put options first, or quote the question: qq {}", quoted.join(" ")))
}
