//! Passwords and tokens in the address of a server.

use super::stand_ins::is_stand_in;
use super::values::{is_jumbled, is_random};
use crate::secrets::context::{ahead, is_space_or_control, lead, offset, run};
use crate::secrets::finding::Finding;
use std::ops::Range;

/// Longer than the window of other rules, since a token may serve as the password.
const MAX_USER_INFO: usize = 2048;

/// What manuals put where the password goes.
const STAND_INS: [&str; 5] = ["password", "pass", "passwd", "pwd", "token"];

/// `colon` is where `://` may stand.
pub fn find(text: &str, colon: usize) -> Option<Finding> {
    let rest = ["://", ":\\/\\/"].iter().find_map(|slashes| text[colon..].strip_prefix(slashes))?;
    let start = offset(text, rest);
    let user_info = user_info(rest)?;
    let Some((user, password)) = user_info.split_once(':') else {
        let is_token = user_info.len() >= 20 && !user_info.contains(['/', '.']) && is_random(user_info);
        return is_token.then(|| Finding::new(start..start + user_info.len(), "token"));
    };
    let port = password.split(['/', '?', '#']).next()?;
    let is_port = match port {
        "" => !is_jumbled(password),
        _ => port.bytes().all(|byte| byte.is_ascii_digit()) || is_stand_in(port),
    };
    let is_host = is_port && port.len() < password.len();
    if is_host || user.contains(['/', '?']) || user.starts_with('[') {
        return None;
    }
    password_at(start + user.len() + 1, password)
}

/// Go's MySQL driver has no scheme: `user:password@tcp(host)/db`. `at` is where `@tcp(` may stand.
pub fn find_without_scheme(text: &str, at: usize) -> Option<Finding> {
    if !text[at..].starts_with("@tcp(") {
        return None;
    }
    let (_, password) = lead(text, at).rsplit(ends_url).next()?.split_once(':')?;
    password_at(at - password.len(), password)
}

fn password_at(start: usize, password: &str) -> Option<Finding> {
    let is_example = STAND_INS.iter().any(|word| password.eq_ignore_ascii_case(word));
    (!is_example && !password.starts_with('<') && !is_stand_in(password))
        .then(|| Finding::new(start..start + password.len(), "password"))
}

fn ends_url(character: char) -> bool {
    is_space_or_control(character) || matches!(character, '"' | '\'' | '`')
}

/// All up to the last `@` before the host's end. People leave `@` and `/` in a password unescaped.
fn user_info(rest: &str) -> Option<&str> {
    let mut last_at_sign = None;
    for (at, character) in rest.char_indices().take(MAX_USER_INFO) {
        match character {
            '@' => last_at_sign = Some(at),
            '/' | '?' | ',' | '\\' if last_at_sign.is_some() => break,
            ':' if rest[at..].starts_with("://") || rest[at..].starts_with(":\\/") => break,
            '\\' if rest[at..].starts_with("\\n") => break,
            _ if ends_url(character) => break,
            _ => {}
        }
    }
    last_at_sign.map(|at| &rest[..at])
}

/// Where a colon stands before four digits, as before a port. Three bytes can't tell that from a time of day.
pub fn ports(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    const CHUNK: usize = 64;
    let is_port = |five: &[u8]| five[1..].iter().fold(five[0] == b':', |is_port, byte| is_port & byte.is_ascii_digit());
    // With a fixed length and no early exit, the compiler checks many places at once.
    let has_port =
        move |chunk: &[u8; CHUNK + 4]| (0..CHUNK).fold(false, |found, at| found | is_port(&chunk[at..at + 5]));
    let (bytes, end) = (text.as_bytes(), range.end);
    let chunks = range.step_by(CHUNK).filter(move |start| bytes[*start..].first_chunk().is_none_or(has_port));
    chunks
        .flat_map(move |start| start..end.min(start + CHUNK))
        .filter(move |at| bytes.get(*at..at + 5).is_some_and(is_port))
}

/// A line of `.pgpass`: `host:port:database:user:password`. `colon` is where the one before the port may stand.
pub fn find_in_pgpass(text: &str, colon: usize) -> Option<Finding> {
    let port = text[colon..].strip_prefix(':')?;
    let digits = run(port, |byte| byte.is_ascii_digit());
    let rest =
        port[digits..].strip_prefix(':').filter(|_| matches!(digits, 4 | 5)).or_else(|| port.strip_prefix("*:"))?;
    let line = ahead(rest, 0).split("\\n").next()?.split(is_space_or_control).next()?;
    let is_in_string = lead(text, colon).contains('"') || rest[line.len()..].starts_with("\\n");
    let line = if is_in_string || lead(text, colon).contains('\'') { line.split(['"', '\'']).next()? } else { line };
    let mut fields = line.splitn(3, ':');
    let (database, user, password) = (fields.next()?, fields.next()?, fields.next()?);
    let host = lead(text, colon).rsplit(ends_url).next()?;
    // grep puts the file, the line's number or both before it.
    let host = match host.rsplit_once(':') {
        Some((margin, name)) if margin.contains(['.', '/']) || margin.parse::<i64>().is_ok() => {
            Some(name).filter(|name| *name == "*" || name.contains(|next: char| next == '.' || next > 'f'))?
        }
        _ => host,
    };
    let is_name = |field: &str| {
        field == "*" || !field.is_empty() && field.chars().all(|next| next.is_alphanumeric() || "_-.@".contains(next))
    };
    // An IPv6 address and grep's `file:line:` have as many colons.
    let is_word = |field: &str| {
        is_name(field) && !field.starts_with(char::is_numeric) && !field.chars().all(|next| next.is_ascii_hexdigit())
    };
    let is_entry = is_name(host.trim_start_matches(['+', '-']))
        && is_name(database)
        && is_name(user)
        && (is_word(user) || is_word(database) || user.len() > 4);
    let has_more_fields = password.replace("\\:", "").contains(':');
    password_at(offset(text, rest) + line.len() - password.len(), password)
        .filter(|_| is_entry && password.len() >= 4 && !has_more_fields)
}
