//! The ways that files, commands and logs tie a value to a name.

use super::lines::{Margin, indentation, is_margin, opens_item, split_line};
use super::name::Name;
use super::names::{is_in_capitals, is_one_of};
use crate::secrets::context::{
    after_line_end, ahead, is_at_line_end, is_space_or_control, run, skip_blanks, starts_with_quote,
    strip_prefix_in_any_case,
};

const MAX_TYPE: usize = 32;

/// How a value is tied to its name, which says how likely it is a literal.
#[derive(Clone, Copy, PartialEq)]
pub enum Tie {
    /// `NAME=value`, `--name=value`, `ENV NAME value`: even a bare word is a literal.
    Setting,
    /// `<name>value</name>`
    Element,
    /// `${NAME:value}`, Go's `{Name:value}`, psql's `name | value`: a bare word is a literal, unless it is code.
    Field,
    /// `name: value`, `name = value`: a bare word is a literal only on a line of its own.
    Pair,
    /// `--name value`, `password is value`, `"name", "value"`: a word may well be something else.
    Loose,
    /// `name value`
    Adjacent,
}

impl<'a> Name<'a> {
    /// How a value follows, and the text from its start.
    pub fn tie(&self) -> Option<(Tie, &'a str)> {
        if let Some(value) = self.rest.strip_prefix('>') {
            let value = value.strip_prefix("<![CDATA[").unwrap_or(value);
            let below = self.word_below(value).map(|word| (Tie::Field, word));
            return self.lead.ends_with(['<', ':']).then_some(below.unwrap_or((Tie::Element, value)));
        }
        if let Some(value) = self.rest.strip_prefix('(') {
            return (self.spelling.contains("set") && starts_with_quote(value)).then_some((Tie::Pair, value));
        }
        // PHP's `print_r`.
        if let Some(value) = self.rest.strip_prefix("] => ") {
            let first = split_line(ahead(value, 0), false).0;
            let is_nest = first.starts_with("Array") || first.contains(" Object");
            return (self.lead.ends_with('[') && !is_nest).then_some((Tie::Field, value));
        }
        let unquoted = ["\"", "'", "\\\"", "&quot;", "**"].iter().find_map(|quote| self.rest.strip_prefix(quote));
        let rest = unquoted.map_or(self.rest, |rest| rest.strip_prefix(']').unwrap_or(rest));
        if let Some(value) = rest.strip_prefix('>')
            && self.is_a_value()
        {
            return Some((Tie::Element, value));
        }
        let spaced = skip_blanks(rest);
        if let Some(tied) = self.operator(spaced, spaced.len() == self.rest.len()) {
            return Some(tied);
        }
        if let Some(value) = self.terraform_default(spaced) {
            return Some((Tie::Pair, value));
        }
        if let Some(tied) = self.next_cell(spaced).or_else(|| self.next_argument(spaced)) {
            return Some(tied);
        }
        match unquoted {
            Some(_) => self.second_argument(spaced),
            None if spaced.len() < rest.len() => self.next_word(spaced),
            None => None,
        }
    }

    fn operator(&self, rest: &'a str, touches_name: bool) -> Option<(Tie, &'a str)> {
        let compares = rest.starts_with("==") && !(touches_name && self.starts_variable_line());
        if compares || rest.starts_with("::") || rest.starts_with("=~") || rest.starts_with("://") {
            return None;
        }
        if self.lead.ends_with("${") {
            return default_after(rest).map(|value| (Tie::Field, value));
        }
        let operator = ["=>", ":=", "?=", "=", ":"].into_iter().find(|operator| rest.starts_with(operator))?;
        let after = &rest[operator.len()..];
        let after = if self.lead.ends_with("**") { after.trim_start_matches('*') } else { after };
        let value = skip_blanks(after);
        if let Some(default) = default_in(value) {
            return Some((Tie::Field, default));
        }
        let value = if operator == ":" { after_yaml_property(value) } else { value };
        let is_tight = touches_name && value.len() == after.len();
        if let Some(tied) = self.value_below(value) {
            return Some(tied);
        }
        if operator == "=" && is_tight && self.is_setting() {
            return Some((Tie::Setting, value));
        }
        if operator != ":" {
            return Some((Tie::Pair, value));
        }
        // Between `?` and `:` stands one of two results.
        if self.lead.trim_end_matches(['"', '\'']).trim_end().ends_with('?') {
            return None;
        }
        let is_json = self.rest.starts_with(['"', '\\']);
        if value.len() == after.len() && !is_json && !starts_with_quote(value) && !is_at_line_end(value) {
            return Some((if self.is_tight_field(value) { Tie::Field } else { Tie::Adjacent }, value));
        }
        match after_type(value) {
            Some(typed) => starts_with_quote(typed.trim_start_matches('b')).then_some((Tie::Pair, typed)),
            None => Some((Tie::Pair, value)),
        }
    }

    /// How Go prints a struct or a map.
    fn is_tight_field(&self, value: &str) -> bool {
        let word = ahead(value, 0).split([' ', '\n', '"']).next().unwrap_or_default();
        let is_open =
            |opening, closing| self.lead.rfind(opening) > self.lead.rfind(closing) || self.lead.ends_with("} ");
        let is_go = self.spelling.starts_with(char::is_uppercase) && is_open("{", "}") || self.lead.contains("map[");
        is_go && !word.contains(',') && self.lead.ends_with([' ', '{', '[']) || self.is_openssl_source()
    }

    /// The next line or the one after a blank one, if it is one word or one string and `rest` ends this one.
    pub fn word_below(&self, rest: &'a str) -> Option<&'a str> {
        let below = after_line_end(skip_blanks(rest.strip_prefix("\\\n").map_or(rest, |_| &rest[1..])))?;
        let below = after_line_end(below).unwrap_or(below);
        let below = Margin::before(self.lead.trim_end_matches(['"', '\'', '<'])).0.strip_shared(below);
        let (indent, word) = below.split_at(indentation(below).len());
        let line = split_line(ahead(word, 0), rest.starts_with("\\n") || rest.starts_with("␍\\"))
            .0
            .trim_end_matches([' ', '\\']);
        let is_field = line.trim_end_matches('=').contains('=')
            || line.ends_with(':')
            || line.contains("\":")
            || line.contains("\": ");
        let is_one = !line.contains(' ') || starts_with_quote(line) && !line.contains(": ");
        let is_item = opens_item(indent) && indent.ends_with("- ");
        (is_one && !is_field && !is_item && !line.is_empty()).then_some(word)
    }

    /// Code has `if password:` too, so a plain word counts only where YAML would have it.
    fn value_below(&self, rest: &'a str) -> Option<(Tie, &'a str)> {
        let word = self.word_below(rest)?;
        let is_indented = rest[..rest.len() - word.len()].ends_with("  ");
        let tie = match self.starts_line() || self.is_label() {
            _ if starts_with_quote(word) && (self.starts_line() || !self.rest.starts_with(':')) => Tie::Pair,
            true if is_indented && self.rest.starts_with(':') && self.ends_with("password") => Tie::Field,
            true => Tie::Loose,
            false => Tie::Adjacent,
        };
        Some((tie, word))
    }

    /// A row that has the name and then its value, as psql prints each column under `\x`.
    fn next_cell(&self, rest: &'a str) -> Option<(Tie, &'a str)> {
        let is_first = rest.starts_with([',', '|', '│'])
            && (self.starts_line() || self.follows_level())
            && !starts_with_quote(self.rest)
            && !self.lead.contains('(')
            && !self.is_flag();
        if let Some(value) = rest.strip_prefix(',').filter(|value| is_first && !value.starts_with(' ')) {
            let word = ahead(value, 0).split(is_space_or_control).next()?;
            let lead = self.lead.strip_suffix('+').unwrap_or(self.lead);
            return ((matches!(lead, "" | " ") || is_margin(lead)) && !word.contains(','))
                .then_some((Tie::Loose, value));
        }
        let value = skip_blanks(rest.strip_prefix("| ").or_else(|| rest.strip_prefix("│ ")).filter(|_| is_first)?);
        // Without an edge, it may be a pipe or an operator.
        Some((if self.lead.trim_end().ends_with(['|', '│']) { Tie::Loose } else { Tie::Adjacent }, value))
    }

    /// `["--password", "value"]`, on any number of lines, or the same as YAML's items.
    fn next_argument(&self, rest: &'a str) -> Option<(Tie, &'a str)> {
        if !self.spelling.starts_with("--") || self.lead.trim_end_matches(['"', '\'', '\\']).ends_with('(') {
            return None;
        }
        let after_comma = rest.strip_prefix(',').filter(|_| starts_with_quote(self.rest)).map(skip_blanks);
        let value = match after_line_end(after_comma.unwrap_or(rest)) {
            Some(below) => {
                let below = Margin::before(self.lead.trim_end_matches(['"', '\'', '\\'])).0.strip(below)?;
                // The value may start with dashes too.
                let (indent, value) =
                    below.split_at(indentation(below).rfind([' ', '\t']).map_or(0, |blank| blank + 1));
                Some(value).filter(|_| after_comma.is_some() || opens_item(indent))?
            }
            None => after_comma?,
        };
        let is_value = !value.trim_start_matches(['"', '\'', '\\']).starts_with('-');
        (is_value && (starts_with_quote(value) || after_comma.is_none())).then_some((Tie::Field, value))
    }

    /// Before a tight `=`: a variable, a flag, or a field of a query or a connection string.
    fn is_setting(&self) -> bool {
        let is_field = self.is_in_query() || self.lead.ends_with(';') && self.spelling.starts_with(char::is_uppercase);

        self.is_flag()
            || is_field && self.lead.contains(['=', '/'])
            || is_in_capitals(self.spelling) && !self.is_argument()
    }

    /// As in `name: DB_PASSWORD`.
    fn is_a_value(&self) -> bool {
        let label = self.lead.trim_end_matches([' ', '"', '\'', '\\', ':', '=']);
        ["name", "key", "Name", "Key"].iter().any(|word| label.ends_with(word))
    }

    /// `variable "db_password" { default = "value" }`
    fn terraform_default(&self, rest: &'a str) -> Option<&'a str> {
        if !self.lead.trim_end_matches(['"', '\\']).ends_with("variable ") {
            return None;
        }
        let block = ahead(rest.strip_prefix('{')?, 0).split('}').next()?;
        let after = &rest[1 + block.find("default ")? + "default".len()..];
        Some(skip_blanks(skip_blanks(after).strip_prefix('=')?))
    }

    /// `define("DB_PASSWORD", "value")`, but not a list of names.
    fn second_argument(&self, rest: &'a str) -> Option<(Tie, &'a str)> {
        let value = skip_blanks(rest.strip_prefix(',')?);
        let call = self.lead.trim_end_matches(['"', '\'', '\\', ' ']).strip_suffix('(')?;
        let tie = if call.ends_with("define") { Tie::Pair } else { Tie::Loose };
        starts_with_quote(value).then_some((tie, value))
    }

    /// Only blanks lie between the name and `word`.
    fn next_word(&self, word: &'a str) -> Option<(Tie, &'a str)> {
        if word.starts_with('-') {
            return None;
        }
        let word = if self.is_flag() {
            self.word_below(word).filter(|_| word.starts_with("\\\n")).unwrap_or(word)
        } else {
            word
        };
        let before = self.last_word_before();
        if self.ends_with("identified") {
            let value = strip_prefix_in_any_case(word, "by ")?;
            let is_sql = value.starts_with('\'') || word.starts_with("BY");
            return is_sql.then_some((Tie::Pair, value));
        }
        if let Some(value) = word.strip_prefix("is ").or_else(|| word.strip_prefix("is: ")) {
            // With a dot it is Python: `token.value is None`.
            return (!self.spelling.contains('.')).then_some((Tie::Loose, skip_blanks(value)));
        }
        let follows_sql = self.spelling == "PASSWORD" || is_one_of(before, "with encrypted login");
        let is_sql = self.ends_with("password") && follows_sql && word.starts_with('\'');
        let is_netrc = self.spelling == "password" && self.lead.contains("machine ") && self.lead.contains("login ");
        let is_redis =
            matches!(self.spelling.trim_start_matches('-'), "requirepass" | "masterauth") && self.starts_line();
        let is_variable = is_in_capitals(self.spelling) && matches!(before, "ENV" | "setenv" | "SetEnv" | "x" | "gx");
        let is_directive = self.spelling.eq_ignore_ascii_case("password") && self.starts_line();
        let tie = if is_sql || is_netrc || is_redis || is_variable {
            Tie::Setting
        } else if before == "#define" && starts_with_quote(word) {
            Tie::Pair
        } else if self.is_flag() {
            self.tie_of_flag(word)
        } else if is_directive {
            Tie::Loose
        } else {
            Tie::Adjacent
        };
        Some((tie, word))
    }

    /// A manual writes `--password option` or `--password PASSWORD`.
    fn tie_of_flag(&self, word: &str) -> Tie {
        let (plain, rest) = word.split_at(run(word, |byte| byte.is_ascii_lowercase()));
        let is_last = is_at_line_end(rest) || rest == "\"" || rest.starts_with(" -");
        let is_prose = is_one_of(plain, "option options argument parameter password instead switch prompt");
        if starts_with_quote(word) {
            Tie::Pair
        } else if self.ends_with("password") && plain.len() >= 6 && is_last && !is_prose {
            Tie::Setting
        } else {
            Tie::Loose
        }
    }
}

/// The value in `&str = "value"`.
fn after_type(text: &str) -> Option<&str> {
    let window = ahead(text, 0);
    let length = run(window, |byte| byte.is_ascii_alphanumeric() || b"_&'[]?| ".contains(&byte));
    let is_type = window[..length].ends_with(' ') && length <= MAX_TYPE;
    if is_type { text[length..].strip_prefix("= ") } else { None }
}

/// A variable's default in a shell, a compose file or Spring. The other marks after its name test it, or cut it.
fn default_after(after_name: &str) -> Option<&str> {
    let value = [":-", ":=", ":", "-"].iter().find_map(|mark| after_name.strip_prefix(mark))?;
    let is_cut = ahead(value, 0).split('}').next()?.contains(':') && value.starts_with(char::is_numeric);
    (!value.starts_with(['?', '+', ' ']) && !is_cut).then_some(value)
}

/// The same, if the text starts with `${`.
fn default_in(text: &str) -> Option<&str> {
    let variable = text.trim_start_matches(['"', '\'', '\\']).strip_prefix("${")?;
    default_after(&variable[run(variable, |byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))..])
}

/// Skips an anchor or a tag, as in `&shared value`. In Rust, `&str =` is a type.
fn after_yaml_property(text: &str) -> &str {
    let name = text.strip_prefix("!!").or_else(|| text.strip_prefix('&').filter(|name| !name.starts_with("mut ")));
    let value = name.and_then(|name| {
        name[run(name, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))..].strip_prefix(' ')
    });
    value.filter(|value| !value.starts_with(['=', '#'])).unwrap_or(text)
}
