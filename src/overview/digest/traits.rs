//! What the ranking knows about each line.

use super::line::Line;
use super::plain;
use super::prefix;
use super::shape::{self, ByHash};
use super::signs::{self, Sign};
use crate::text::ascii_pattern;
use regex::bytes::Regex;
use std::hash::{DefaultHasher, Hasher};
use std::sync::LazyLock;

/// A word in this many lines is part of a message. A rarer one is taken for a name in it.
const FIXED_WORD: u32 = 12;
/// More indented lines than this that start alike are progress, not one report.
const LONGEST_BLOCK: u64 = 300;

/// Lines of a stack trace, a diff, or a compiler's or a test's report.
static DETAIL: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(concat!(
        r#"^\s*(?:at |from |File "|in |\#[0-9]+ |[0-9]+: |\.\.\. [0-9]+ |Caused by|goroutine |--> |= |[0-9]* *\|)"#,
        r"|^\s*(?:[-+<>!?E](?:\s|$)|@@ |\^|[\]})]|(?i:expected|actual|received|got|left|right|want|help|note)\b)",
        r"|^[0-9]*[-+](?:$|[^-+])|^--- |^\+\+\+ |\.\w+:[0-9]+|\#[0-9]+ +0x[0-9a-f]+ ",
    ))
});

/// How shells and CI systems announce the command that they run.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(
        r"^(?:\$ |\++ [a-z./]|> \S+@|\#\#\[(?:group\]Run|section\]Starting|command\])|Step [0-9]+/|Executing\()",
    )
});

/// Fold markers and timers, which are meant for a CI system's web page.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(r"^(?:travis_(?:fold|time):|section_(?:start|end):|\#\#\[endgroup\]|::endgroup::)\S*$")
});

/// One line that is not blank.
pub struct Traits {
    /// Its index among the lines that were loaded.
    pub index: usize,
    /// Lines before it were not loaded.
    pub follows_gap: bool,
    pub sign: Sign,
    pub is_red: bool,
    /// It goes on with what the line before it began.
    pub is_detail: bool,
    is_indented: bool,
    pub is_command: bool,
    /// In bytes, without the prefix.
    pub length: usize,
    /// Equal for lines with the same text after their prefix.
    pub text: u64,
    /// Equal if the three lines before are alike too: then a passage is repeated, not just a `}`.
    pub passage: u64,
    pub shape: u64,
    /// How many lines of the whole input have that shape.
    pub count: u64,
    /// Equal for lines that differ only in names, such as `Compiling a` and `Compiling b`.
    pub family: u64,
    pub family_size: u64,
    /// Equal for lines with the same sign and the same first word.
    opening: u64,
    pub opening_size: u64,
}

pub fn describe(lines: &[Line], counts: &[u64]) -> Vec<Traits> {
    let frequencies = word_frequencies(lines);
    let mut described: Vec<Traits> = Vec::with_capacity(lines.len());
    let mut follows_gap = false;
    for (index, line) in lines.iter().enumerate() {
        follows_gap |= index > 0 && lines[index - 1].number + 1 != line.number;
        let text = plain::settled(&line.text);
        let start = prefix::length(&text);
        let body = &text[start..];
        if line.is_blank() || MARKER.is_match(body.as_bytes()) {
            continue;
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(body.trim_end().as_bytes());
        let shape = line.shape.unwrap_or(hasher.finish());
        let sign = signs::of_line(&text, start);
        described.push(Traits {
            index,
            follows_gap,
            sign,
            is_red: line.is_red,
            is_detail: sign != Sign::Pass && DETAIL.is_match(body.as_bytes()),
            is_indented: body.starts_with(['\t', ' ']),
            is_command: COMMAND.is_match(body.as_bytes()),
            length: body.len(),
            text: hasher.finish(),
            passage: described.iter().rev().take(3).map(|earlier| earlier.shape).fold(hasher.finish(), shape::mix),
            shape,
            count: counts[index],
            family: family(body, sign, &frequencies).unwrap_or(shape),
            family_size: 0,
            opening: words(body).take(1).fold(sign as u64, shape::mix),
            opening_size: 0,
        });
        follows_gap = false;
    }
    measure_families(&mut described);
    described
}

fn word_frequencies(lines: &[Line]) -> ByHash<u32> {
    let mut frequencies = ByHash::default();
    for line in lines {
        for word in words(&line.text) {
            *frequencies.entry(word).or_default() += 1;
        }
    }
    frequencies
}

/// Few enough that the table of words stays small, whatever the lines hold.
fn words(text: &str) -> impl Iterator<Item = u64> {
    shape::words(text).take(24).map(|word| word & (u64::MAX << 45))
}

/// `None` if too little of the line is fixed words.
fn family(body: &str, sign: Sign, frequencies: &ByHash<u32>) -> Option<u64> {
    let frequency = |word: &u64| frequencies.get(word).copied().unwrap_or(0);
    let mut fixed = words(body).filter(|word| frequency(word) >= FIXED_WORD).peekable();
    fixed.peek()?;
    Some(fixed.take(4).fold(sign as u64, shape::mix))
}

fn measure_families(described: &mut [Traits]) {
    let mut sizes: ByHash<u64> = ByHash::default();
    let mut opening_sizes: ByHash<u64> = ByHash::default();
    for line in described.iter() {
        *sizes.entry(line.family).or_default() += 1;
        *opening_sizes.entry(line.opening).or_default() += 1;
    }
    for line in described {
        line.family_size = sizes[&line.family].max(line.count);
        line.opening_size = opening_sizes[&line.opening];
        // Some tools indent all of their progress.
        let is_routine = line.sign == Sign::Pass || line.opening_size.max(line.count) > LONGEST_BLOCK;
        line.is_detail |= line.is_indented && !is_routine;
    }
}
