//! Where words start and end, in prose and inside identifiers such as `parseHTTPDate` or `max_age2`.

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// Also the letters of scripts that have no capitals.
    Lower,
    Upper,
    Digit,
    /// Of a script whose words can't be told by the spaces between them.
    Unspaced,
    Other,
}

pub fn class(character: char) -> Class {
    match character {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Digit,
        '\0'..='\x7f' => Class::Other,
        // Thai and Lao, Burmese, Khmer.
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Class::Unspaced,
        // Kana, Han, and Hangul, which joins its particles to its words.
        '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}' => Class::Unspaced,
        _ if character.is_uppercase() => Class::Upper,
        _ if character.is_alphabetic() => Class::Lower,
        _ => Class::Other,
    }
}

/// Whether no word goes on across `at`.
pub fn is_boundary(text: &str, at: usize) -> bool {
    let mut after = text[at..].chars();
    let (Some(before), Some(first)) = (text[..at].chars().next_back(), after.next()) else { return true };
    match (class(before), class(first)) {
        (Class::Upper, Class::Lower) => false,
        // `HTTPDate` is two words, and `URLs` is one.
        (Class::Upper, Class::Upper) => {
            let small = after.take_while(|next| class(*next) == Class::Lower).take(2);
            !small.clone().eq("s".chars()) && small.count() > 0
        }
        (one, other) => one != other || one == Class::Other,
    }
}

/// The word that starts at `start`.
pub fn word_at(text: &str, start: usize) -> &str {
    let mut ends = text[start..].char_indices().skip(1).map(|(at, _)| start + at);
    &text[start..ends.find(|end| is_boundary(text, *end)).unwrap_or(text.len())]
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.char_indices().filter(|(at, first)| class(*first) != Class::Other && is_boundary(text, *at));
    starts.map(|(at, _)| word_at(text, at))
}

/// An identifier without its case style: `max_age` and `MaxAge` are both `maxage`.
pub fn joined(identifier: &str) -> String {
    identifier.chars().filter(|character| class(*character) != Class::Other).map(small).collect()
}

/// In lower case, and still one character, which `to_lowercase` does not promise for the Turkish `İ`.
pub fn small(character: char) -> char {
    if character.is_ascii() {
        character.to_ascii_lowercase()
    } else {
        character.to_lowercase().next().unwrap_or(character)
    }
}

/// `list` is words with spaces between them.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    #[test]
    fn identifiers_fall_into_their_words() {
        let words: Vec<&str> = super::words("parseHTTPDate(max_age2, URLs) Größe 重试upload").collect();
        assert_eq!(words, ["parse", "HTTP", "Date", "max", "age", "2", "URLs", "Größe", "重试", "upload"]);
    }
}
