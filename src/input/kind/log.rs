//! Whether lines were printed by a program, or written by a person. Of writing, every part may matter.

use super::sample::Sample;
use crate::input::Kind;
use crate::text::ascii_pattern;
use regex::bytes::Regex;
use std::sync::LazyLock;

/// A text of up to this many lines and bytes is read whole and at a glance, so no pattern is compiled for it.
const FEW_LINES: usize = 200;
const FEW_BYTES: usize = 32 << 10;
/// With this share of logged lines it is a log, whatever it quotes between them.
const SURELY_LOGGED: f32 = 0.25;
/// Fewer can match by chance.
const SOME_LOGGED: f32 = 0.02;
/// With no logged line, it is still output unless this share is source or sentences.
const MOSTLY_WRITTEN: f32 = 0.4;
/// Each logged line outweighs this many written ones, since compilers and test runners quote source.
const WEIGHT_OF_LOGGED: f32 = 2.0;
/// Messages are wordy too. Wordy lines count as writing only if this share of all lines has punctuation.
const HAS_SENTENCES: f32 = 0.1;
/// A subtitle takes three or four lines, of which one has its times.
const HAS_CUES: f32 = 0.15;
/// The percentage of letters and punctuation in what people say. A logger's messages have more figures and paths.
const SPOKEN: usize = 88;
/// A verdict stands among this many last lines.
const ENDING: usize = 20;
/// A longer line that no logger wrote is minified source, or data.
const LONGEST_PRINTED: usize = 1000;
/// A line's time stands within this many bytes of its start.
const TIME_WITHIN: usize = 68;

/// A level near the start of the line, or in a field of logfmt.
static LEVEL: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(
        r"^(?:.{0,60}[\[ |])?(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE)[\]: |]|(?:^| )(?:level|severity|lvl|msg)=\S.* ",
    )
});

/// What the kernel, Docker, stack traces, package managers, compilers and test runners print.
static PRINTED: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(concat!(
        r"^\[ *[0-9]+\.[0-9]+\] |^#[0-9]+ |^[a-zA-Z][\w.-]* +\| |^\[[^\]]*[0-9][^\]]*\] +\S|^\s+at \S+ ?\(",
        r"|^\s*(?:Compiling|Downloading|Installing|Unpacking|PASS|FAIL|ok|(?u:✓)) ",
        r"|^\S*(?:warning|error)(?:\[\w+\])?: |:[0-9]+: (?:warning|error|note)|\.\.\. ok$| PASSED",
    ))
});

/// A line that ends, starts or assigns as source and settings do.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(concat!(
        r"(?:[;{}(\[,]|\):|=>|\*/)$|^\s*(?://|/\*|\* |#|[})\]]|</?[a-zA-Z!]|\\[a-z]+|@\w|\(def|-- |\x22\x22\x22)",
        r"|^\s*(?:def|class|import|from|return|if|elif|else|for|while|end|fi|let|const|var|func|fn|use|raise|assert)\b",
        r#"|^\s*[\w.\[\]"'$-]+ ?(?:[-+:|]?=) |^\s*[\w.]+\(.*\)$|^\s*(?:- )?[\w"'./@^-]+:(?:$| \S+$| ["'])"#,
    ))
});

/// How a command or a run of tests says that it has failed.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(concat!(
        r"(?i:exit(?:ed)? (?:with )?(?:exit )?(?:code |status )?[1-9]|\b[1-9][0-9]* (?:\w+ )?(?:failed|failing|failures?|errors?)(?:$|[,;.)]| in )",
        r"|\b(?:failures|failed|errors)(?:: +|=)[1-9])|\*\*\* .*Error [0-9]",
    ))
});

/// A chat's line: a date or a time, then `Ann Lee: ` or `<ann> `.
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    ascii_pattern(
        r"^[\[(]?[\d/., -]*\d:\d\d[\d:.,]*(?: [AP]M)?[\])]?[ \t-]+(?:[A-Z][a-z]+(?: [A-Z0-9][a-z.]*){0,2}: |<[^ >]+> )",
    )
});
/// A logger's words, where a chat has a name.
const NO_SPEAKERS: [&str; 8] =
    ["Error: ", "Warning: ", "Info: ", "Debug: ", "Trace: ", "Notice: ", "Note: ", "Fatal: "];

/// `Log`, `Source` or `Prose`. Without `may_be_output`, only a text with some logged lines is a log.
pub fn log_or_writing(sample: &Sample, may_be_output: bool) -> Kind {
    let size: usize = sample.lines.iter().map(String::len).sum();
    if sample.is_whole && sample.lines.len() <= FEW_LINES && size < FEW_BYTES {
        return if sample.share(|line| time_end(line).is_some()) >= SURELY_LOGGED { Kind::Log } else { Kind::Prose };
    }
    if is_transcript(sample) {
        return Kind::Prose;
    }
    let logged = sample.share(is_logged);
    if logged >= SURELY_LOGGED || ends_with_a_verdict(sample) {
        return Kind::Log;
    }
    let has_sentences =
        sample.share(|line| is_wordy(line) && line.contains(['.', ',', '?', '。', '，'])) > HAS_SENTENCES;
    // A paragraph on one line outweighs the heading above it, and a lone brace counts as much as a long line.
    let weight = |is_counted: &dyn Fn(&str) -> bool| {
        sample.share(is_counted).max(sample.share_of_bytes(|line| if is_counted(line) { line.len() } else { 0 }))
    };
    let code = weight(&|line| !is_logged(line) && is_code(line));
    let prose = weight(&|line| has_sentences && is_wordy(line) && !is_logged(line) && !is_code(line));
    match code + prose < MOSTLY_WRITTEN + WEIGHT_OF_LOGGED * logged {
        true if may_be_output || logged >= SOME_LOGGED => Kind::Log,
        _ if code > prose => Kind::Source,
        _ => Kind::Prose,
    }
}

/// A test runner may print more source than anything else, but it ends with its verdict.
fn ends_with_a_verdict(sample: &Sample) -> bool {
    let is_verdict = |line: &String| VERDICT.is_match(line.as_bytes()) && !is_code(line) && !is_wordy(line);
    sample.lines.iter().rev().take(ENDING).any(is_verdict)
}

/// Subtitles, a meeting or a chat: times all through it, and between them mostly what people said.
fn is_transcript(sample: &Sample) -> bool {
    let is_cue = |line: &str| time_end(line).is_some() && line.contains(" --> ");
    let has_times = sample.share(|line| time_end(line).is_some() || names_speaker(line)) >= HAS_CUES;
    let spoken = |line: &str| if is_spoken(line) { line.len() } else { 0 };
    has_times && (sample.share(is_cue) >= HAS_CUES || sample.share_of_bytes(spoken) > 0.5)
}

/// A logger writes a date before its time, or a level. A chat has a date too, but then names who spoke.
fn is_spoken(line: &str) -> bool {
    if names_speaker(line) {
        return line.split_once(": ").or(line.split_once("> ")).is_some_and(|(_, said)| is_of_words(said, 1, SPOKEN));
    }
    let Some(end) = time_end(line) else { return is_wordy(line) };
    let (start, rest) = line.split_at(end);
    let has_date = start.bytes().filter(u8::is_ascii_digit).count() > "hhmmss".len();
    let words = rest.trim_start_matches(|next: char| !next.is_alphabetic());
    !has_date && !LEVEL.is_match(line.as_bytes()) && is_of_words(words.replacen(": ", " ", 1).as_str(), 4, SPOKEN)
}

fn names_speaker(line: &str) -> bool {
    let is_person = |lead: &[u8]| !NO_SPEAKERS.iter().any(|word| lead.ends_with(word.as_bytes()));
    SPEAKER.find(line.as_bytes()).is_some_and(|lead| is_person(lead.as_bytes()))
}

/// Where the time of day near the start of the line ends, if it has one.
fn time_end(line: &str) -> Option<usize> {
    crate::text::end_of_time(&line[..line.floor_char_boundary(TIME_WITHIN)])
}

fn is_logged(line: &str) -> bool {
    // `gh run view --log` puts the job and the step before each line, with tabs.
    let line = if line.matches('\t').count() >= 2 { line.splitn(3, '\t').last().unwrap_or(line) } else { line };
    let is_sql = line.ends_with(");") || line.ends_with("),");
    !is_sql && (time_end(line).is_some() || LEVEL.is_match(line.as_bytes()) || PRINTED.is_match(line.as_bytes()))
}

fn is_code(line: &str) -> bool {
    line.len() > LONGEST_PRINTED && !is_wordy(line) || CODE.is_match(line.as_bytes())
}

/// A line that ends as a sentence does may hold more figures than one that was wrapped.
fn is_wordy(line: &str) -> bool {
    is_of_words(line, 7, if line.ends_with(['.', '?', '。']) { 85 } else { 94 })
}

/// It has that many words, and that share of it is letters and punctuation.
fn is_of_words(line: &str, words: usize, percent: usize) -> bool {
    let characters = line.chars().count();
    let is_in_sentences = |c: &char| c.is_alphabetic() || " ,.'’\"“”!?;`-、。，".contains(*c);
    // Chinese and Japanese have no spaces, and take three bytes a character.
    let has_words = line.split_whitespace().count() >= words || line.len() > 2 * characters;
    has_words && line.chars().filter(is_in_sentences).count() * 100 >= characters * percent
}
