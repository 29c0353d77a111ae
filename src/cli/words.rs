//! Telling options, the question's words and paths to attach from each other.
//!
//! Clap cannot do it alone, because a question may hold dashed words: `qq what does grep -c do`.

use super::paths::{Base, is_process_substitution};
use super::programs::is_program;
use super::tokens::{Lexer, Role, Token, takes_a_command};
use crate::error::{Error, Result};
use crate::text::{shell_quote, visible_width};
use crate::workspace::files::with_home;
use clap::Command;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

/// The arguments, sorted by what they are.
#[derive(Default)]
pub struct SortedArguments {
    options: Vec<OsString>,
    words: Vec<OsString>,
    pub paths: Vec<PathBuf>,
    /// How they were read, where the user may have meant something else.
    pub note: Option<String>,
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

    fn take_options(&mut self, tokens: &[Token]) {
        for token in tokens {
            match token.role {
                Role::Option(_) | Role::Foreign => self.options.extend_from_slice(token.typed),
                Role::OptionWithCommand(_) => {
                    let mut option = token.typed[0].clone();
                    option.push("=");
                    option.push(as_command(&token.typed[2..]));
                    self.options.push(option);
                }
                Role::Word | Role::Escaped => {}
            }
        }
    }
}

pub fn sort(definition: &Command, arguments: &[OsString]) -> Result<SortedArguments> {
    let mut lexer = Lexer { definition, base: Base(PathBuf::new()) };
    // Paths are looked at before qq changes to the folder of `-C`.
    let folder = lexer.tokens(arguments).iter().find(|token| token.is("directory")).and_then(|c| lexer.value_of(c));
    lexer.base = Base(with_home(folder.unwrap_or_default().as_ref()));
    let tokens = lexer.tokens(arguments);
    refuse_unquoted_command(&tokens)?;

    let has_recipe = tokens.iter().any(|token| token.is("recipe"));
    let start = tokens.iter().position(|token| matches!(token.role, Role::Word | Role::Escaped));
    let (leading, rest) = tokens.split_at(start.unwrap_or(tokens.len()));
    let sorter = Sorter { lexer, has_recipe, is_gate: tokens.iter().any(makes_a_gate) };
    let mut line = SortedArguments::default();
    line.take_options(leading);
    match rest.first().map(|token| token.role) {
        // A search has no files, and its options may come anywhere.
        Some(_) if tokens.iter().any(|token| token.is("history")) => {
            line.take_options(rest);
            line.words.extend(rest.iter().flat_map(Token::operands).cloned());
        }
        Some(Role::Word) => sorter.take_question(rest, &mut line)?,
        Some(_) => line.words.extend_from_slice(rest[0].operands()),
        None if has_recipe => {}
        None => sorter.refuse_lone_glued_value(leading)?,
    }
    if let [word] = arguments
        && ["help", "version", "doctor", "history"].iter().any(|mode| word == mode)
    {
        line.note = Some(format!("asking the model; for qq's own {0}, run qq --{0}", word.display()));
    }
    Ok(line)
}

/// In `--run make test` and `--run ./deploy --dry-run`, qq would run less than was typed, which may do harm.
fn refuse_unquoted_command(tokens: &[Token]) -> Result<()> {
    for (index, token) in tokens.iter().enumerate() {
        let (Role::Option(option), [name, command], Some(next)) = (token.role, token.typed, tokens.get(index + 1))
        else {
            continue;
        };
        let was_quoted = command.to_string_lossy().contains(|c: char| c.is_whitespace() || ";|&<>".contains(c));
        let is_before_question = matches!(next.role, Role::Word) && is_whole_question(&next.typed[0]);
        // `--then` needs one of these, so it is qq's.
        let is_before_gate = makes_a_gate(next);
        if takes_a_command(option) && !was_quoted && !is_before_question && !is_before_gate {
            let (name, next) = (name.display(), next.typed[0].display());
            let whole = quoted(&typed(&tokens[index..])[1..]);
            let error =
                Error::usage(format!("ambiguous command: `{next}` may belong to {}, or to qq", command.display()));
            return Err(
                error.hint(format!("write {name} -- {whole}, or put qq's options first and quote the question"))
            );
        }
    }
    Ok(())
}

fn makes_a_gate(token: &Token) -> bool {
    token.is("open_on_yes") || token.is("open_on_no")
}

/// One argument is a script already. Several are the words of one command.
fn as_command(words: &[OsString]) -> OsString {
    // Bytes that are not UTF-8 are left for clap to refuse, since replacing them would name another file.
    match words {
        [script] => script.clone(),
        _ => words.iter().find(|word| word.to_str().is_none()).cloned().unwrap_or_else(|| quoted(words).into()),
    }
}

/// Arguments in which a question, paths or both can be told from options.
struct Operands<'a> {
    question: Option<&'a OsString>,
    paths: &'a [OsString],
    /// Nothing but their being there says that these are paths.
    is_guess: bool,
}

struct Sorter<'a> {
    lexer: Lexer<'a>,
    has_recipe: bool,
    is_gate: bool,
}

impl Sorter<'_> {
    /// `tokens` start with the first word.
    fn take_question(&self, tokens: &[Token], line: &mut SortedArguments) -> Result<()> {
        let first = &tokens[0].typed[0];
        // As for other tools, a later `-` means stdin, which is read anyway.
        let later = tokens[1..].iter().flat_map(Token::operands).filter(|word| *word != "-");
        let words: Vec<OsString> = [first].into_iter().chain(later).cloned().collect();
        let has_dashed_word = tokens.iter().any(|token| !matches!(token.role, Role::Word));
        let has_foreign_option = tokens.iter().any(|token| matches!(token.role, Role::Foreign));

        if let Some(operands) = self.operands(&words) {
            let is_quoted = operands.question.is_some_and(|question| is_whole_question(question));
            let starts_with_program = has_dashed_word && is_program(first);
            // After a quoted question, a foreign option is a misspelt one.
            if is_quoted || !(has_foreign_option || starts_with_program) {
                line.take_options(tokens);
                self.take_operands(&operands, line);
                return Ok(());
            }
            if !has_foreign_option {
                line.note = Some(self.note_on_program(tokens, line)?);
            }
        } else if is_whole_question(first) && tokens[1].option().is_some() {
            return Err(left_over(&joined(&words[1..]), "the question came before the options"));
        }
        self.take_as_text(&typed(tokens), line)
    }

    /// `None` for a sentence of unquoted words.
    fn operands<'w>(&self, words: &'w [OsString]) -> Option<Operands<'w>> {
        let base = &self.lexer.base;
        let all_exist = |paths: &[OsString]| paths.iter().all(|path| base.stands_for_something(path));
        let are_plain_files = |paths: &[OsString]| paths.iter().all(|path| base.is_plainly_a_file(path));
        let is_plain_folder = |path: &OsString| base.is_plainly_a_folder(path);
        let (first, after_first) = words.split_first()?;
        let (last, before_last) = words.split_last()?;
        // After a question mark nothing is a word, and a gate must not open for want of its file.
        let any_name = ends_asking(first) || self.is_gate;
        let guess = |question, paths| Some(Operands { question, paths, is_guess: true });
        if are_plain_files(words) || (self.has_recipe && all_exist(words)) {
            guess(None, words)
        } else if after_first.is_empty() || is_whole_question(first) && base.are_paths(after_first, any_name) {
            Some(Operands { question: Some(first), paths: after_first, is_guess: false })
        } else if is_whole_question(last) && all_exist(before_last) {
            guess(Some(last), before_last)
        } else if are_plain_files(after_first) || (after_first.iter().all(is_plain_folder) && !is_program(first)) {
            guess(Some(first), after_first)
        } else {
            None
        }
    }

    fn take_operands(&self, operands: &Operands, line: &mut SortedArguments) {
        line.words.extend(operands.question.cloned());
        line.paths.extend(operands.paths.iter().flat_map(|word| self.lexer.base.expand_as_a_shell(word)));
        let named: Vec<OsString> =
            operands.paths.iter().filter(|word| !is_process_substitution(word)).cloned().collect();
        line.note = match &named[..] {
            _ if !operands.is_guess => None,
            [] => None,
            [first, _, _, _, ..] => Some(format!("attaching {} and {} more", first.display(), named.len() - 1)),
            few => Some(format!("attaching {}", quoted(few))),
        };
    }

    /// For `qq grep -c`, whose dashed words qq has too. They stay in the question, unless that would lose a file.
    fn note_on_program(&self, tokens: &[Token], line: &SortedArguments) -> Result<String> {
        let names_a_file = |token: &&Token| {
            token.is("file") && self.lexer.value_of(token).is_some_and(|path| self.lexer.base.has(path))
        };
        if let Some(option) = tokens.iter().find(names_a_file) {
            return Err(ambiguous_option(&option.typed[0], &line.options, &typed(tokens)));
        }
        let program = tokens[0].typed[0].display();
        Ok(format!("asking about `{}`; put qq's own options before {program}", joined(&typed(tokens))))
    }

    fn take_as_text(&self, words: &[OsString], line: &mut SortedArguments) -> Result<()> {
        if let Some(option) = words.iter().find(|word| self.lexer.long_option(&word.to_string_lossy()).is_some()) {
            return Err(ambiguous_option(option, &line.options, words));
        }
        for word in words {
            if is_process_substitution(word) {
                line.paths.push(word.into());
            } else {
                line.words.push(word.clone());
            }
        }
        Ok(())
    }

    /// With no other question, `"-sL in curl"` may be the question itself.
    fn refuse_lone_glued_value(&self, options: &[Token]) -> Result<()> {
        for word in options.iter().map(|option| option.typed[0].to_string_lossy()) {
            if self.lexer.glued_value(&word).is_some_and(|(_, value)| !self.lexer.base.has(value)) {
                let error = Error::usage(format!("ambiguous question: `{word}` may be an option or the question"));
                return Err(error.hint("put a space after an option, or -- before a question"));
            }
        }
        Ok(())
    }
}

/// The shell has removed the quotes, but a space or a final question mark shows that nothing more belongs to it.
/// Chinese and Japanese need no spaces, so there a question is one word anyway.
fn is_whole_question(word: &OsStr) -> bool {
    let text = word.to_string_lossy();
    text.contains(char::is_whitespace) || ends_asking(word) || visible_width(&text) > text.chars().count() + 1
}

fn ends_asking(word: &OsStr) -> bool {
    word.to_string_lossy().ends_with(['?', '？'])
}

fn typed(tokens: &[Token]) -> Vec<OsString> {
    tokens.iter().flat_map(|token| token.typed).cloned().collect()
}

fn joined(words: &[OsString]) -> String {
    words.join(OsStr::new(" ")).to_string_lossy().into_owned()
}

fn quoted(words: &[OsString]) -> String {
    words.iter().map(|word| shell_quote(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
}

pub fn left_over(words: &str, why: &str) -> Error {
    Error::usage(format!("bad options: `{words}` is left over: {why}"))
}

fn ambiguous_option(option: &OsStr, options: &[OsString], question: &[OsString]) -> Error {
    let retyped = quoted(&[options, &[joined(question).into()]].concat());
    Error::usage(format!("ambiguous question: {} may be an option or one of its words", option.display()))
        .hint(format!("put options first, or quote the question: qq {retyped}"))
}
