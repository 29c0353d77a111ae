//! Putting a value into a command so that it stays text, whatever quotes the model has opened before it.

use super::context::is_inert;
use super::quoting::Written;
use super::rules::names::is_one_of;

/// What a shell is in the middle of.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    /// Words: at the top, or in `$(…)`.
    Command,
    Backticks,
    Single,
    /// `$'…'`
    Escaped,
    Double,
    Comment,
    HereDocument {
        expands: bool,
    },
}

/// Reads the start of a command as far as quoting goes.
struct Reader<'a> {
    is_fish: bool,
    /// Innermost last. Each has the words of its command so far, without their quotes.
    open: Vec<(Open, Vec<String>)>,
    /// The word that will end a here-document, and whether it has quotes.
    here_document: Option<(String, bool)>,
    rest: &'a str,
}

/// The value as it must be spelled after `before`. `None` where no spelling is safe.
pub fn quote(shell: &str, before: &str, value: &str) -> Option<String> {
    if value.chars().all(is_inert) {
        return Some(value.into());
    }
    // As in `curl -d '{"password": "…"}'`.
    let is_json = before.replace(['\\', ' '], "").ends_with("\":\"");
    let value = if is_json { Written::InString.escape(value) } else { value.into() };
    match shell.rsplit('/').next().unwrap_or(shell) {
        // These join no quoted pieces into a word.
        "nu" | "pwsh" => {
            let quoted = quote_after(false, before, &value)?;
            (quoted == value || before.ends_with(' ') && quoted.len() == value.len() + 2).then_some(quoted)
        }
        name => quote_after(name == "fish", before, &value),
    }
}

fn quote_after(is_fish: bool, before: &str, value: &str) -> Option<String> {
    let mut reader =
        Reader { is_fish, open: vec![(Open::Command, vec![String::new()])], here_document: None, rest: before };
    reader.read();
    let (open, words) = reader.open.last()?;
    let value = match script_in(words) {
        Some(script) => quote_after(false, &script, value)?,
        None => value.into(),
    };
    let in_single = match is_fish {
        true => value.replace('\\', "\\\\").replace('\'', "\\'"),
        false => value.replace('\'', "'\\''"),
    };
    let quoted = match open {
        Open::Comment | Open::HereDocument { .. } if value.contains('\n') => return None,
        // An interactive zsh knows no comments.
        Open::Command | Open::Backticks | Open::Comment => format!("'{in_single}'"),
        Open::Single => in_single,
        Open::Escaped => value.replace('\\', "\\\\").replace('\'', "\\'"),
        // No escape keeps `!` from the history of an interactive shell.
        Open::Double if value.contains(['"', '$', '`', '\\', '!']) => format!("\"'{in_single}'\""),
        Open::HereDocument { expands: true } => value.replace('\\', "\\\\").replace('$', "\\$").replace('`', "\\`"),
        Open::Double | Open::HereDocument { expands: false } => value,
    };
    let is_in_backticks = reader.open.iter().any(|(open, _)| *open == Open::Backticks);
    let is_escaped = before.ends_with(['\\', '$']) && *open != Open::Single;
    (!(is_escaped || is_in_backticks && quoted.contains(['`', '\\']))).then_some(quoted)
}

/// What a second shell will read of these words, as after `ssh host` or `sh -c`.
fn script_in(words: &[String]) -> Option<String> {
    let position =
        |programs: &str| words.iter().position(|word| is_one_of(word.rsplit('/').next().unwrap_or(word), programs));
    if let [.., option, script] = words
        && option.starts_with('-')
        && option.ends_with('c')
        && position("sh bash dash zsh ksh su").is_some()
    {
        return Some(script.clone());
    }
    let program = position("ssh eval watch").filter(|program| program + 1 < words.len())?;
    let first = words.iter().position(|word| !word.is_empty() && !word.contains('='))?;
    let is_run = first == program || position("sudo sshpass timeout env time exec") == Some(first);
    is_run.then(|| words[program + 1..].join(" "))
}

impl Reader<'_> {
    fn read(&mut self) {
        while let Some(next) = self.take() {
            let open = self.open.last().map_or(Open::Command, |(open, _)| *open);
            match (open, next) {
                (Open::HereDocument { .. } | Open::Comment, '\n') => self.end_line(open),
                (Open::HereDocument { .. } | Open::Comment, _) => {}
                (Open::Single, '\\') if !self.is_fish => self.add(next),
                (_, '\\') => self.escape(open),
                (Open::Single | Open::Escaped, '\'') | (Open::Double, '"') => self.switch(Open::Command),
                (Open::Single | Open::Escaped, _) => self.add(next),
                (Open::Backticks, '`') | (Open::Command, ')') if self.open.len() > 1 => drop(self.open.pop()),
                (_, '`') if !self.is_fish => self.open.push((Open::Backticks, vec![String::new()])),
                (_, '$') if self.skip("(") => self.open.push((Open::Command, vec![String::new()])),
                (Open::Double, _) => self.add(next),
                _ => self.read_unquoted(next),
            }
        }
    }

    fn read_unquoted(&mut self, next: char) {
        match next {
            '\'' => self.switch(Open::Single),
            '"' => self.switch(Open::Double),
            '$' if !self.is_fish && self.skip("'") => self.switch(Open::Escaped),
            '(' => self.open.push((Open::Command, vec![String::new()])),
            '#' if self.words().last().is_some_and(String::is_empty) => self.open.push((Open::Comment, Vec::new())),
            '<' if self.skip("<<") => {}
            '<' if self.skip("<") => {
                let word = self
                    .rest
                    .trim_start_matches(['-', ' '])
                    .split([' ', '\n', ';', '|', '>', ')'])
                    .next()
                    .unwrap_or_default();
                let ending = word.replace(['"', '\'', '\\'], "");
                self.here_document = Some((ending.clone(), ending != word));
            }
            '\n' => self.end_line(Open::Command),
            ';' | '|' | '&' => *self.words() = vec![String::new()],
            ' ' | '\t' => self.words().push(String::new()),
            _ => self.add(next),
        }
    }

    fn end_line(&mut self, open: Open) {
        if matches!(open, Open::Comment | Open::HereDocument { .. }) {
            self.open.pop();
        }
        let line = self.rest.split('\n').next().unwrap_or_default();
        match self.here_document.take().filter(|(ending, _)| line.trim_start_matches('\t') != ending) {
            Some((ending, is_quoted)) => {
                // `ssh host <<END` runs its lines, so they keep that command's words.
                let words =
                    if script_in(self.words()).is_some() { vec!["eval".into(), line.into()] } else { Vec::new() };
                self.open.push((Open::HereDocument { expands: !is_quoted }, words));
                self.here_document = Some((ending, is_quoted));
            }
            None => *self.words() = vec![String::new()],
        }
    }

    fn escape(&mut self, open: Open) {
        let Some(escaped) = self.take() else { return };
        if open == Open::Double && !"\"$`\\".contains(escaped) {
            self.add('\\');
        }
        self.add(escaped);
    }

    /// Opens or closes a quote, within the same word.
    fn switch(&mut self, to: Open) {
        let words = std::mem::take(self.words());
        if to == Open::Command {
            self.open.pop();
            *self.words() = words;
        } else {
            self.open.push((to, words));
        }
    }

    fn words(&mut self) -> &mut Vec<String> {
        &mut self.open.last_mut().expect("the outermost command is never closed").1
    }

    fn add(&mut self, character: char) {
        self.words().last_mut().into_iter().for_each(|word| word.push(character));
    }

    fn take(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn skip(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }
}
