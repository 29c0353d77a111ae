//! Where a value ends, and how much it looks like a secret.

use super::names::{Evidence, is_in_capitals, is_one_of, words};
use crate::secrets::context::{WINDOW, ahead, is_at_line_end, is_space_or_control, run};
use crate::secrets::placeholder;
use std::ops::Range;

/// What ends a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Closer {
    /// This quote, or the start of a closing tag.
    Mark { quote: &'static str, is_in_string: bool },
    /// White space, or the start of the next field.
    Bare { is_in_string: bool },
    /// White space alone, as in a `.env` file.
    Blank,
}

/// A value, read as far as the window.
pub struct Value {
    pub range: Range<usize>,
    pub closer: Closer,
    is_cut: bool,
}

const QUOTES: [&str; 6] = ["\"\"\"", "'''", "\"", "'", "\\\"", "&quot;"];

/// The value whose first character or opening quote is at this byte.
pub fn read(text: &str, at: usize, is_in_string: bool) -> Option<Value> {
    let rest = &text[at..];
    // Python's and Rust's prefixes.
    let unprefixed = rest.strip_prefix(['b', 'r', 'u']).unwrap_or(rest);
    match QUOTES.into_iter().find(|quote| unprefixed.starts_with(quote)) {
        Some(quote) => {
            Value::new(text, text.len() - unprefixed.len() + quote.len(), Closer::Mark { quote, is_in_string })
        }
        None => Value::new(text, at, Closer::Bare { is_in_string }),
    }
}

/// The text between the quotes at this byte, which may be none, and the end of the closing quote.
pub fn quoted(text: &str, at: usize, is_in_string: bool) -> Option<(Range<usize>, usize)> {
    let quotes = if is_in_string { ["\\\"", "'"] } else { ["\"", "'"] };
    let quote = quotes.into_iter().find(|quote| text[at..].starts_with(quote))?;
    let start = at + quote.len();
    let end = start + Closer::Mark { quote, is_in_string }.length(&text[start..]);
    text[end..].starts_with(quote).then_some((start..end, end + quote.len()))
}

impl Value {
    pub fn new(text: &str, start: usize, closer: Closer) -> Option<Self> {
        let window = ahead(text, start);
        let length = closer.length(window);
        let is_cut = length == window.len() && start + length < text.len();
        // In a manual, `<password>` is a blank to fill in, and prose follows it.
        if is_cut && matches!(closer, Closer::Mark { quote: "</", .. }) && window.contains(' ') {
            return None;
        }
        if let Closer::Mark { quote: mark, .. } = closer
            && !is_cut
            && !is_closed(&text[start + length..], mark)
            && (mark == "</" || window[..length].contains([' ', ')', ',', ';']))
        {
            return None;
        }
        (length > 0).then_some(Self { range: start..start + length, closer, is_cut })
    }

    pub fn is_bare(&self) -> bool {
        !matches!(self.closer, Closer::Mark { .. })
    }

    /// All of it, however long.
    pub fn complete(&self, text: &str) -> Range<usize> {
        if !self.is_cut {
            return self.range.clone();
        }
        self.range.start..self.range.start + self.closer.length(&text[self.range.start..])
    }
}

/// A quote that a word follows opens a string: `"password: " + name + "x"`.
fn is_closed(rest: &str, mark: &str) -> bool {
    rest.strip_prefix(mark).is_some_and(|after| mark == "</" || !starts_with_word(after))
}

/// A placeholder counts, so that a hidden text reads as it did before.
fn starts_with_word(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric) || placeholder::exact_at(text, 0).is_some()
}

impl Closer {
    fn length(self, text: &str) -> usize {
        match self {
            Closer::Mark { quote, is_in_string } => length_to_mark(text, quote, is_in_string),
            Closer::Bare { is_in_string } => bare_length(text, is_in_string),
            Closer::Blank => text.find(is_space_or_control).unwrap_or(text.len()),
        }
    }
}

fn length_to_mark(text: &str, mark: &str, is_in_string: bool) -> usize {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        let rest = &text[at..];
        // YAML and SQL double a quote to escape it.
        let is_doubled = mark == "'" && rest.starts_with("''");
        // In a string that is itself in a string, `\\\"` is a quote.
        if mark == "\\\"" && (rest.starts_with("\\\\\\\"") || rest.starts_with("\\\\\\\\")) {
            characters.nth(2);
            continue;
        }
        if rest.starts_with(mark) && !is_doubled || character != ' ' && is_space_or_control(character) {
            return at;
        }
        if is_doubled
            || character == '\\' && (is_in_string || mark.ends_with('"')) && rest[1..].starts_with(['"', '\\'])
        {
            characters.next();
        }
    }
    text.len()
}

fn bare_length(text: &str, is_in_string: bool) -> usize {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        let after = &text[at + character.len_utf8()..];
        let ends = match character {
            '"' if is_in_string => true,
            '"' | '\'' | '`' => !starts_with_word(after),
            '\\' if is_in_string && after.starts_with('\\') => characters.next().is_none(),
            '\\' => is_in_string || after.starts_with(['"', '\n']),
            '&' | ';' | ',' => starts_field(after) || after.starts_with("quot;"),
            '<' => after.starts_with('/'),
            _ => is_space_or_control(character),
        };
        if ends {
            return at;
        }
    }
    text.len()
}

/// Such as `user=` or `Initial Catalog=`, but not base64's padding.
pub fn starts_field(text: &str) -> bool {
    let text = text.strip_prefix("amp;").unwrap_or(text);
    let name = run(text, |byte| byte.is_ascii_alphabetic() || b"_- ".contains(&byte));
    name > 0 && text[name..].starts_with('=') && !text[name + 1..].starts_with(['=', '\n'])
}

/// The length of the words that fill the rest of a line, or 0 if they read as a description.
pub fn passphrase_length(text: &str) -> usize {
    let phrase = text[..run(text, |byte| byte.is_ascii_alphanumeric() || byte == b' ')].trim_end();
    let rest = &text[phrase.len()..];
    if !is_prose(phrase) && (is_at_line_end(rest) || rest == "\"") { phrase.len() } else { 0 }
}

/// Few sentences do without these, in the commonest languages of user interfaces.
const SMALL_WORDS: &str = "a an the to of for if or is not in be must your you please enter again too at least str \
    string files compat required invalid incorrect wrong der die das ist ein eine muss nicht sie bitte zu le la les est \
    votre doit de du el es su debe il di deve een het uw";

pub fn is_prose(phrase: &str) -> bool {
    phrase.split(' ').any(|word| is_one_of(word, SMALL_WORDS))
}

pub fn evidence(value: &str) -> Evidence {
    let has_letter = value.chars().any(char::is_alphabetic);
    let has_more = value.bytes().any(|byte| byte.is_ascii_digit() || b"!@#$%^&*+=".contains(&byte));
    if is_random(value) {
        Evidence::Random
    } else if value.len() >= 6 && has_letter && (has_more || is_jumbled(value)) && !value.contains(' ') {
        Evidence::Mixed
    } else {
        Evidence::Plain
    }
}

/// Long, and changing between letters, capitals and digits more often than any name does.
pub fn is_random(value: &str) -> bool {
    let bytes = &value.as_bytes()[..value.len().min(WINDOW)];
    if bytes.len() < 16 || !bytes.iter().all(u8::is_ascii_graphic) {
        return false;
    }
    if is_made_of_words(bytes) {
        return false;
    }
    let changes = count_changes(bytes);
    if !bytes.iter().any(u8::is_ascii_digit) {
        return changes * 4 >= bytes.len();
    }
    changes * 5 >= bytes.len() || changes > 0 && bytes.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
}

/// Capitals are strewn through it as in no name or path.
pub fn is_jumbled(value: &str) -> bool {
    let capitals = value.bytes().filter(u8::is_ascii_uppercase).count();
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let changes = count_changes(value.as_bytes());
    let is_balanced = capitals * 10 >= letters * 3 && capitals * 5 <= letters * 4;
    letters >= 7 && is_balanced && changes >= 2 && !is_made_of_words(value.as_bytes())
}

/// Capitals, small letters and digits, and either a symbol or no words.
pub fn is_made_up(value: &str) -> bool {
    let has = |is_of_class: fn(&u8) -> bool| value.as_bytes().iter().any(is_of_class);
    let has_all = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    let has_symbol = has(|byte| b"!#$%&*()+,;<=>?".contains(byte));
    value.len() >= 8 && has_all && !value.contains(' ') && (has_symbol || !is_made_of_words(value.as_bytes()))
}

/// Such as `X509KeyUsageFlags` or `x25519_generate_key`. It has no branch, which random text would defeat.
fn is_made_of_words(value: &[u8]) -> bool {
    let (mut numbers, mut in_words, mut letters, mut follows_digit) = (0, 0, 0, false);
    for byte in value {
        numbers += usize::from(byte.is_ascii_digit() & !follows_digit);
        follows_digit = byte.is_ascii_digit();
        letters = (letters + 1) * usize::from(byte.is_ascii_lowercase());
        // Three small letters make a word.
        in_words += usize::from(letters >= 3) + 2 * usize::from(letters == 3);
    }
    numbers <= 1 && in_words * 5 >= value.len() * 2
}

/// How often a capital follows a small letter, or a digit meets a letter.
fn count_changes(value: &[u8]) -> usize {
    let is_change = |[left, right]: &[u8; 2]| {
        (left.is_ascii_lowercase() & right.is_ascii_uppercase())
            | (left.is_ascii_digit() & right.is_ascii_alphabetic())
            | (left.is_ascii_alphabetic() & right.is_ascii_digit())
    };
    value.array_windows().map(|pair| usize::from(is_change(pair))).sum()
}

/// Says where a secret is, and is none.
pub fn is_location(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || value.get(1..3).is_some_and(|drive| drive == ":\\");
    let is_file = value.rsplit_once('.').is_some_and(|(_, extension)| {
        is_one_of(extension, "pem key crt der p8 p12 pfx jks json txt yml yaml toml gpg asc env js html")
    });
    let is_reference = ["arn:", "file:", "env:", "vault:", "npm:", "ENC[", "ENC(", "-----"];
    value.contains("://")
        || is_file
        || is_path && !is_random(value) && !is_jumbled(value) && !value.contains(['!', '@', '#', '%', '&', '+', '='])
        || is_reference.iter().any(|start| value.starts_with(start))
}

/// Words about a secret, or the name of a variable that holds one.
pub fn is_label(value: &str) -> bool {
    if evidence(value) == Evidence::Random {
        return false;
    }

    let is_constant =
        is_in_capitals(value) && value.contains('_') && value.chars().all(|next| next.is_alphanumeric() || next == '_');
    is_constant || !value.bytes().any(|byte| byte.is_ascii_digit()) && mentions_secret(value)
}

pub fn mentions_secret(value: &str) -> bool {
    words(value).iter().any(|word| is_one_of(word, SECRET_WORDS))
}

const SECRET_WORDS: &str = "password passwords passwd passphrase pass pwd pw secret secrets token tokens key keys \
    apikey auth credential credentials";

pub fn is_small_hex(value: &str) -> bool {
    value.starts_with("0x") && value.len() <= 18
}

/// Without quotes, this is an expression or a type in some language.
pub fn is_code(value: &str) -> bool {
    let operand = value.trim_start_matches(['&', '*', '!', '-', '@', ':', '(', '[', '{', '<', '?', '|']);
    let name = run(operand, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (head, rest) = operand.split_at(name);
    if is_random(head) && !rest.starts_with('(') {
        return false;
    }
    let is_applied =
        ["(", "[", "<", "::", "->", "!(", "![", "?.", "{", "||", "&&", "/["].iter().any(|next| rest.starts_with(next));
    let is_member =
        rest.strip_prefix('.').is_some_and(|next| next.starts_with(|c: char| c.is_alphabetic() || c == '_'));

    let is_type = is_one_of(head.trim_end_matches(char::is_numeric), "u i f int uint ulong float bytes");
    let has_operator = operand.len() < value.len()
        && (evidence(operand) == Evidence::Plain || value.contains("((") || value.starts_with('('));
    let is_variable = head.contains('_') && rest.is_empty() && mentions_secret(head);
    is_applied || is_member || is_small_hex(head) || is_type || has_operator || is_variable
}
