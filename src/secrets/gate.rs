//! What of a secret may be hidden from a gate, whose input may be run once it passes.
//!
//! No rule can know how a shell will read the quotes around a value. So shell syntax always stays, and a word stays if
//! it names something that a shell could run, open or expand, on this machine or in the input.

use super::context::{WINDOW, ahead, behind, is_inert, is_space_or_control, run};
use super::finding::Finding;
use super::machine::Machine;
use super::rules::encoded;
use super::rules::names::is_one_of;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::PathBuf;

/// Each word after one of these, to the end of its line, may become a function or a file.
const MAKES_NAMES: &str = "function alias > >> -o --output cp mv ln touch tee install chmod mkdir";
const SETS_VARIABLES: &str = "for read select set local declare typeset export getopts";
/// An endless stream must not fill the memory with what it defines.
const MAX_NAMES: usize = 100_000;
const MAX_FOLDERS: usize = 64;

/// The machine, and what the input has added to it so far.
pub struct Gate {
    machine: Machine,
    /// Functions, aliases and files.
    names: HashSet<String>,
    variables: HashSet<String>,
    /// Where the input goes with `cd`, and what it adds to `PATH`.
    folders: BTreeSet<PathBuf>,
}

fn is_in_word(character: char) -> bool {
    !is_space_or_control(character) && !";&|<>()`".contains(character)
}

fn is_in_variable(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Gate {
    pub fn new(machine: Machine) -> Self {
        Self { machine, names: HashSet::new(), variables: HashSet::new(), folders: BTreeSet::new() }
    }

    /// Takes note of what the text defines outside its secrets. Inside one, equal placeholders show it.
    pub fn learn(&mut self, text: &str, secrets: &[Finding]) {
        let starts = [0].into_iter().chain(secrets.iter().map(|secret| secret.range.end));
        let ends = secrets.iter().map(|secret| secret.range.start).chain([text.len()]);
        for command in starts.zip(ends).flat_map(|(start, end)| text[start..end].split(['\n', ';', '|', '&'])) {
            if self.names.len() + self.variables.len() < MAX_NAMES {
                self.learn_command(command);
            }
        }
    }

    fn learn_command(&mut self, command: &str) {
        let (mut makes_names, mut sets_variables, mut previous) = (false, false, "");
        for word in command.split_whitespace() {
            if let Some((name, value)) = word.split_once('=') {
                self.variables.insert(name.into());
                if name == "PATH" {
                    value.split(':').for_each(|folder| self.add_folder(folder));
                }
            }
            if matches!(previous, "cd" | "pushd") {
                self.add_folder(word);
            }
            if sets_variables {
                self.variables.insert(word.into());
            }
            if makes_names || word.starts_with('>') || word.contains("()") {
                let name = if word.starts_with("()") { previous } else { word.trim_start_matches('>') };
                let name = name.split(['(', '=']).next().unwrap_or(name).trim_matches(['"', '\'']);
                self.names.extend([name, name.rsplit('/').next().unwrap_or(name)].map(String::from));
            }
            makes_names |= is_one_of(word, MAKES_NAMES) && !(word == ">" && previous.is_empty());
            sets_variables |= is_one_of(word, SETS_VARIABLES);
            previous = word;
        }
    }

    fn add_folder(&mut self, word: &str) {
        if self.folders.len() < MAX_FOLDERS {
            self.folders.insert(self.machine.path_of(word.trim_matches(['"', '\''])));
        }
    }

    /// As much of a secret as may be hidden.
    pub fn pieces(&self, text: &str, secret: &Finding) -> Vec<Finding> {
        let mut pieces = Vec::new();
        if secret.kind == encoded::KIND && self.is_encoded_script(&text[secret.range.clone()]) {
            return Vec::new();
        }
        let mut follows_name = false;
        for word in runs(text, secret.range.clone(), is_in_word) {
            // What a program does depends on its options.
            let is_option = follows_name && text[word.clone()].starts_with('-');
            if is_option || self.names_something(&text[word.clone()]) || self.names_something(whole_word(text, &word)) {
                follows_name = true;
            } else {
                pieces.extend(runs(text, word, is_inert).filter(|piece| !self.must_stay(text, piece)));
            }
        }
        secret.split(pieces).collect()
    }

    /// A script may be piped through `base64 -d` into a shell.
    fn is_encoded_script(&self, base64: &str) -> bool {
        let is_command =
            |command: &str| command.split_whitespace().next().is_some_and(|word| self.names_something(word));
        encoded::decode(base64).is_some_and(|script| script.split(['\n', ';', '|', '&', '(', '`']).any(is_command))
    }

    /// For a piece of a word that names nothing as a whole.
    fn must_stay(&self, text: &str, piece: &Range<usize>) -> bool {
        let (before, spelling) = (&text[..piece.start], &text[piece.clone()]);
        let variable = &spelling[..run(spelling, is_in_variable).max(usize::from(spelling.starts_with(['@', '-'])))];
        let is_variable =
            before.trim_end_matches(['{', '!', '#']).ends_with('$') || spelling[variable.len()..].starts_with('=');
        // A quote or a brace may end the word before it, as in `"$x"reboot` or `{reboot,now}`.
        let may_be_word = before.ends_with(['"', '\'', '{', '}']) || text[piece.end..].starts_with(['"', '\'', '$']);
        is_variable && self.expands(variable)
            || may_be_word && spelling.split(',').any(|part| self.names_something(part))
    }

    fn expands(&self, variable: &str) -> bool {
        self.variables.contains(variable) || self.machine.expands(variable)
    }

    /// Quotes and variables that are not set vanish from a word before a shell looks it up.
    fn names_something(&self, word: &str) -> bool {
        let mut name = String::new();
        for (index, part) in word.split('$').enumerate() {
            let braced = part.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let (variable, rest) =
                braced.unwrap_or(part.split_at(if index == 0 { 0 } else { run(part, is_in_variable) }));
            name.push_str(if variable == "HOME" { "~" } else { "" });
            name.extend(rest.chars().filter(|next| !matches!(next, '"' | '\'' | '\\')));
        }
        !name.is_empty()
            && (self.names.contains(&name)
                || self.machine.runs(&name)
                || self.machine.opens(&name)
                || self.folders.iter().any(|folder| folder.join(&name).exists()))
    }
}

/// With what touches it outside the secret, such as the folder before a program's name.
fn whole_word<'a>(text: &'a str, word: &Range<usize>) -> &'a str {
    let before = behind(text, word.start, WINDOW);
    let start = word.start - (before.len() - before.trim_end_matches(is_in_word).len());
    let after = ahead(text, word.end);
    &text[start..word.end + after.len() - after.trim_start_matches(is_in_word).len()]
}

/// Where the longest stretches of such characters are in a range.
fn runs(text: &str, range: Range<usize>, belongs: fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next_start = range.start;
    text[range].split_inclusive(move |next| !belongs(next)).filter_map(move |part| {
        let start = next_start;
        next_start += part.len();
        let length = part.trim_end_matches(|next| !belongs(next)).len();
        (length > 0).then_some(start..start + length)
    })
}
