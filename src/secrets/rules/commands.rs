//! Secrets that a program's short option or an HTTP header introduces.

use super::names::Evidence;
use super::stand_ins::is_stand_in;
use super::values::{self, is_random};
use crate::secrets::context::{
    ahead, offset, run, skip_blanks, starts_with_quote, starts_word, strip_prefix_in_any_case,
};
use crate::secrets::finding::Finding;
use crate::secrets::placeholder::has_placeholder;

/// An option that takes a password.
pub struct PasswordOption {
    pub program: &'static str,
    pub flag: &'static str,
    /// Its value is a user's name, this mark, and the password.
    pub after_user: Option<char>,
}

const fn option(program: &'static str, flag: &'static str) -> PasswordOption {
    PasswordOption { program, flag, after_user: None }
}

const fn user_option(program: &'static str, flag: &'static str) -> PasswordOption {
    PasswordOption { program, flag, after_user: Some(':') }
}

/// Oracle's programs take `user/password@database` as their first argument.
const fn oracle_login(program: &'static str) -> PasswordOption {
    PasswordOption { program, flag: " ", after_user: Some('/') }
}

/// A flag that ends in a space takes the next word. `mysql -p db` asks for the password.
pub const OPTIONS: &[PasswordOption] = &[
    user_option("curl", " -u"),
    user_option("curl", " --user "),
    user_option("curl", " --user="),
    user_option("curl", " --proxy-user "),
    option("mysql", " -p"),
    option("mariadb", " -p"),
    option("sshpass", " -p "),
    option("redis-cli", " -a "),
    option("mongo", " -p "),
    option("sqlcmd", " -P "),
    option("docker login", " -p "),
    option("podman login", " -p "),
    option("az login", " -p "),
    oracle_login("sqlplus"),
    oracle_login("sqlldr"),
];

/// How far an option may stand from its program's name.
const MAX_COMMAND: usize = 1024;
const MAX_COOKIES: usize = 50;

impl PasswordOption {
    fn end_in(&self, line: &str) -> Option<usize> {
        if self.flag == " " {
            let mut starts = line.match_indices(' ').map(|(at, _)| at + 1);
            return starts
                .find(|at| !line[*at..].starts_with(['-', ' ']))
                .filter(|at| !line[*at..].starts_with(['@', '/']));
        }
        if let Some(start) = line.find(self.flag) {
            return Some(start + self.flag.len());
        }
        if self.flag != " -u" {
            return None;
        }
        // `curl -fsSu`
        line.match_indices(" -").find_map(|(start, _)| {
            let end = start + 2 + run(&line[start + 2..], |byte| byte.is_ascii_alphabetic());
            line[..end].ends_with('u').then_some(end)
        })
    }
}

/// The password in the command that starts at this byte.
pub fn find(text: &str, at: usize, is_in_string: impl FnOnce() -> bool) -> Option<Finding> {
    let rest = &text[at..];
    let mut options = OPTIONS.iter().filter(|option| rest.starts_with(option.program)).peekable();
    let program = options.peek()?.program;
    let arguments = rest[program.len()..].trim_start_matches(|next: char| next.is_ascii_lowercase() || next == '-');
    if !starts_word(text, at) {
        return None;
    }
    if !arguments.starts_with(' ') {
        return find_in_list(text, at, offset(text, arguments));
    }
    let line = command_line(arguments, program);
    let (option, flag_end) = options.find_map(|option| Some((option, option.end_in(line)?)))?;
    let mut value = &arguments[flag_end..];
    if option.after_user.is_some() {
        value = skip_blanks(value);
    }
    let mut range = values::read(text, offset(text, value), is_in_string())?.complete(text);
    if has_placeholder(&text[range.clone()]) {
        return None;
    }
    if let Some(mark) = option.after_user {
        let (user, password) = text[range.clone()].split_once(mark)?;
        if password.is_empty() && is_random(user) {
            return Some(Finding::new(range.start..range.end - 1, "token"));
        }
        range.start += user.len() + 1;
        if mark == '/' {
            range.end = range.start + password.rfind('@').unwrap_or(password.len());
        }
    }
    let password = &text[range.clone()];
    let is_example = password.len() < 3 || ["password", "pass"].iter().any(|word| password.eq_ignore_ascii_case(word));
    (!is_example && !is_stand_in(password)).then(|| Finding::new(range, "password"))
}

/// For `["mysql", "-pX"]`, whose first item ends at `end`. It is read as the command line that it stands for.
fn find_in_list(text: &str, at: usize, end: usize) -> Option<Finding> {
    let is_in_string = starts_with_quote(&text[end..]).then(|| text[end..].starts_with('\\'))?;
    let mut line = text[at..end].to_string();
    // Where each item starts in the line, and where it lies in the text.
    let mut items = Vec::new();
    let mut next = end + 1 + usize::from(is_in_string);
    while next < at + MAX_COMMAND
        && let Some(item) = text.get(next..)?.strip_prefix(',')
        && let Some((place, after)) = values::quoted(text, offset(text, item.trim_start()), is_in_string)
    {
        items.push((line.len() + 1, place.clone()));
        line = line + " " + &text[place];
        next = after;
    }
    let found = find(&line, 0, || false)?;
    let (start, item) = items.iter().rfind(|(start, _)| *start <= found.range.start)?;
    Some(found.at(item.start + found.range.start - start..item.end))
}

/// The arguments up to the end of the command, or to the program's next mention, which gets its own turn.
fn command_line<'a>(arguments: &'a str, program: &str) -> &'a str {
    let bytes = arguments.as_bytes();
    let ends_command = |at: &usize| match bytes[*at..] {
        [b'\n', ..] => !arguments[..*at].trim_end_matches(['\r', '␍']).ends_with('\\'),
        [b' ', b'|' | b'&', ..] | [b';', b' ', ..] => true,
        // Close by, it is more likely an argument: `mysql -h mysql`.
        _ => bytes[*at..].starts_with(program.as_bytes()) && *at > MAX_COMMAND / 8,
    };
    let limit = arguments.floor_char_boundary(MAX_COMMAND);
    &arguments[..(0..limit).find(ends_command).unwrap_or(limit)]
}

fn is_credential_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~+/=:|%".contains(&byte)
}

fn credential_at(text: &str, start: usize, needed: Evidence) -> Option<Finding> {
    let window = ahead(text, start);
    let seen = window[..run(window, is_credential_byte)].trim_end_matches(['.', ':']);
    let is_label = values::is_label(seen) && !seen.contains('-');
    if seen.len() < 6 || is_stand_in(seen) || values::evidence(seen) < needed || is_label || seen.contains("://") {
        return None;
    }
    let whole = text[start..start + run(&text[start..], is_credential_byte)].trim_end_matches(['.', ':']);
    Some(Finding::new(start..start + whole.len(), "authorization"))
}

/// `Bearer TOKEN`, wherever it stands.
pub fn find_bearer(text: &str, at: usize) -> Option<Finding> {
    let token = strip_prefix_in_any_case(&text[at..], "bearer ")?;
    let start = offset(text, skip_blanks(token));
    let is_long = run(ahead(text, start), is_credential_byte) >= 20;
    credential_at(text, start, if is_long { Evidence::Mixed } else { Evidence::Random })
}

/// The credentials in the value of an `Authorization` header, which starts at this byte.
pub fn find_authorization(text: &str, start: usize) -> Option<Finding> {
    let value = text[start..].trim_start_matches(['"', '\'', '\\', '[']);
    let schemes =
        ["bearer ", "basic ", "token ", "apikey ", "api-key ", "bot ", "negotiate ", "ntlm ", "ssws ", "key "];
    match schemes.iter().find_map(|scheme| strip_prefix_in_any_case(value, scheme)) {
        Some(token) => credential_at(text, offset(text, skip_blanks(token)), Evidence::Plain),
        None => credential_at(text, offset(text, value), Evidence::Random),
    }
}

/// The random values in a `Cookie` header, whose value starts at this byte.
pub fn find_cookies(text: &str, start: usize) -> Vec<Finding> {
    let mut found = Vec::new();
    let mut rest = text[start..].trim_start_matches(['"', '\'', '\\']);
    for _ in 0..MAX_COOKIES {
        let name = run(ahead(rest, 0), |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        let Some(value) = rest[name..].strip_prefix('=') else { break };
        let mut length = run(ahead(value, 0), is_cookie_byte);
        if is_random(&value[..length]) && !is_stand_in(&value[..length]) {
            length = run(value, is_cookie_byte);
            found.push(Finding::new(offset(text, value)..offset(text, value) + length, "cookie"));
        }
        let Some(next) = value[length..].strip_prefix(';') else { break };
        rest = skip_blanks(next);
    }
    found
}

fn is_cookie_byte(byte: u8) -> bool {
    byte.is_ascii_graphic() && !b";,\"'\\".contains(&byte)
}
