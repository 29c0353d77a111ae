//! Cutting the arguments into options with their values, and words.

use super::paths::Base;
use clap::{Arg, Command};
use std::ffi::OsString;

/// What an argument would be if none belonged to the question.
#[derive(Clone, Copy, Debug)]
pub enum Role<'a> {
    Option(&'a Arg),
    /// `--run` or `--then`, then `--`, then the words of a command.
    OptionWithCommand(&'a Arg),
    /// Starts with a dash, but is no option of qq's.
    Foreign,
    Word,
    /// `--` and all that follows it.
    Escaped,
}

/// One argument, or one option with its values.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub role: Role<'a>,
    pub typed: &'a [OsString],
}

impl<'a> Token<'a> {
    pub fn option(&self) -> Option<&'a Arg> {
        match self.role {
            Role::Option(option) | Role::OptionWithCommand(option) => Some(option),
            _ => None,
        }
    }

    /// `id` is the name of a field of `Args`.
    pub fn is(&self, id: &str) -> bool {
        self.option().is_some_and(|option| option.get_id() == id)
    }

    /// What it adds to the question or the paths.
    pub fn operands(&self) -> &'a [OsString] {
        match self.role {
            Role::Word => self.typed,
            Role::Escaped => &self.typed[1..],
            _ => &[],
        }
    }
}

pub fn takes_a_command(option: &Arg) -> bool {
    matches!(option.get_long(), Some("run" | "then"))
}

pub struct Lexer<'a> {
    pub definition: &'a Command,
    pub base: Base,
}

impl<'a> Lexer<'a> {
    pub fn tokens(&self, mut rest: &'a [OsString]) -> Vec<Token<'a>> {
        let mut tokens = Vec::new();
        while !rest.is_empty() {
            let (role, length) = self.first_of(rest);
            tokens.push(Token { role, typed: &rest[..length] });
            rest = &rest[length..];
        }
        tokens
    }

    /// The role of the first token, and how many arguments it takes up.
    fn first_of(&self, arguments: &[OsString]) -> (Role<'a>, usize) {
        let word = arguments[0].to_string_lossy();
        if word == "--" {
            return (Role::Escaped, arguments.len());
        }
        if word == "-" || !word.starts_with('-') {
            return (Role::Word, 1);
        }
        let has_space = word.split('=').next().is_some_and(|name| name.contains(char::is_whitespace));
        if has_space {
            return match self.glued_value(&word) {
                Some((option, value)) if self.may_hold_spaces(option, value) => (Role::Option(option), 1),
                _ => (Role::Word, 1),
            };
        }
        let found = match self.long_option(&word) {
            Some(option) => Some((option, word.contains('='))),
            None => self.last_short_option(&word).map(|(option, value)| (option, !value.is_empty())),
        };
        match (found, &arguments[1..]) {
            (None, _) => (Role::Foreign, 1),
            (Some((option, has_value)), _) if has_value || !takes_value(option) => (Role::Option(option), 1),
            (Some((option, _)), [escape, _, ..]) if takes_a_command(option) && escape == "--" => {
                (Role::OptionWithCommand(option), arguments.len())
            }
            (Some((option, _)), following) => (Role::Option(option), 1 + values_among(following, option)),
        }
    }

    pub fn long_option(&self, word: &str) -> Option<&'a Arg> {
        let name = word.strip_prefix("--")?.split('=').next()?;
        let has_alias = |option: &Arg| option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name));
        self.definition.get_arguments().find(|option| option.get_long() == Some(name) || has_alias(option))
    }

    /// Of a cluster such as `-nfFILE`, the last option and what is glued to it.
    fn last_short_option<'w>(&self, word: &'w str) -> Option<(&'a Arg, &'w str)> {
        let mut letters = word.strip_prefix('-')?.chars();
        loop {
            let letter = letters.next()?;
            let option = self.definition.get_arguments().find(|option| option.get_short() == Some(letter))?;
            if takes_value(option) || letters.as_str().is_empty() {
                return Some((option, letters.as_str()));
            }
        }
    }

    /// The value of a short option, whether it follows or is glued on.
    pub fn value_of(&self, token: &Token) -> Option<OsString> {
        if let Some(value) = token.typed.get(1) {
            return Some(value.clone());
        }
        let (_, glued) = self.last_short_option(token.typed[0].to_str()?)?;
        Some(glued.strip_prefix('=').unwrap_or(glued).into())
    }

    /// `-f"my notes.txt"` arrives as one argument with a space, and so does `"-f flag of tar"`.
    pub fn glued_value<'w>(&self, word: &'w str) -> Option<(&'a Arg, &'w str)> {
        let (option, value) = self.last_short_option(word)?;
        let is_glued = value.contains(char::is_whitespace) && !value.starts_with(char::is_whitespace);
        if is_glued { Some((option, value)) } else { None }
    }

    fn may_hold_spaces(&self, option: &Arg, value: &str) -> bool {
        matches!(option.get_short(), Some('f' | 'C' | 's')) || self.base.has(value)
    }
}

fn takes_value(option: &Arg) -> bool {
    option.get_action().takes_values()
}

/// How many of the arguments that follow an option are its values. Clap reports it if they are too few.
fn values_among(following: &[OsString], option: &Arg) -> usize {
    let most = option.get_num_args().map_or(1, |range| range.max_values());
    let is_undashed = |word: &&OsString| *word == "-" || !word.as_encoded_bytes().starts_with(b"-");
    following.iter().take(most).take_while(is_undashed).count()
}
