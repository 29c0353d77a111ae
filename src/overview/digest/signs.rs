//! What a line's wording says about failure, in the words of many languages and tools.

use crate::text::ascii_pattern;
use regex::bytes::{Regex, RegexSet, RegexSetBuilder};
use std::sync::LazyLock;

/// What a line tells, from the least alarming to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    /// Something went well, whatever its name is.
    Pass,
    None,
    Warning,
    /// Words that often come with a failure, and often without.
    Trouble,
    /// The way that tools mark an error.
    Error,
    /// A command or a run of tests has ended badly. The reason is above.
    Verdict,
}

// In these patterns `<` and `>` are the edges of a word that is no part of a path, a flag or an identifier.
const WORD_START: &str = r"(?:^|[^\w/.\\$-])";
const WORD_END: &str = r"(?:$|[^\w/.\\:-]|[.:]+(?:$|[^\w:]))";

const VERDICT: &[&str] = &[
    r"(?i:exit(?:ed|ing)?(?: with)?(?: non-zero)?(?: exit| error)?[ _]?(?:code|status|value)[:= ]+['(]?-?[1-9])",
    r"(?i:exited with [1-9]|non-?zero (?:exit|code|status|return)|bad exit status|returned error code)",
    r"(?i:<(?:build|job|tests?|test run|compilation|command|task|step|script) (?:has )?(?:failed|failure|aborted)>)",
    r"\*\*\* .*(?:Error [0-9]|Stop\.)|marked build as failure|Finished: FAILURE|\#\#\[error\]|ELIFECYCLE",
    r"(?i:no output has been received|exceeded the maximum|build stopped|could not compile)|Result: FAIL",
];

/// A summary that counts failures is a verdict, even where it also counts passes.
const TALLY: &[&str] = &[
    r"(?i:(?:^\W*|[,;:(|] *|found |with )[1-9][0-9]* (?:(?:tests?|specs?|examples?|checks?) )?(?:failed|failing|failures?|errors?|problems?)>)",
    r"(?i:<(?:failures|failed|errors)(?:: +|=)[1-9][0-9]*(?:$|[ ,;)]))",
];

const ERROR: &[&str] = &[
    r"<(?:ERRORS?|ERR|FAIL|FAILS|FAILED|FAILURES?|FATAL|PANIC|SEVERE|CRIT|CRITICAL|EMERG|ALERT|ABORTED|BUG|CRASH)>",
    r"(?i:<(?:errors?|fatal|panic|failures?|failed|exception|erreur|fehler|erro)(?: ?\[\w+\]| [a-z]*[0-9]+)?(?::(?:$|[^:])|!))",
    r#"(?i:\[ *(?:error|err|fatal|crit|emerg|fail|failed) *\]|(?:level|severity|lvl)"?[=:] ?"?(?:err|fatal|crit|panic|[56]0))"#,
    r"[a-z](?:Error|Exception|Failure|Fault)(?::(?:$|[^:])|\]?$)|^\s*(?i:error|fatal|failed|failure)s?>",
    r"Traceback \(|Caused by|Exception in |panicked at|[Uu]ncaught |[Uu]nhandled |Sanitizer|DATA RACE|Call Trace",
    r"(?i:segmentation fault|segfault|core dumped|out of memory|oom-?kill|no space left|stack overflow|deadlock)",
    r"(?i:undefined (?:reference|symbol)|command not found|assertion.* failed|failed assert)|<SIG(?:SEGV|ABRT|KILL|BUS)>",
    r"^\s*not ok>|^E(?:   |: )|^\s*[0-9]+\) \S|^! [A-Z]|^\s*\*\* \(|^[EF][0-9]{4} |[0-9]:[0-9]+ +error |^Killed",
    r"(?u:✗|✘|✖|✕|❌|●|⨯|错误|失败|エラー|失敗|[Оо]шибка|오류)",
    r#"HTTP/[0-9.]+"? 5[0-9][0-9]\b|(?i:status(?:_?code)?"?[=:] ?"?5[0-9][0-9]\b)"#,
];

const TROUBLE: &[&str] = &[
    r"(?i:<(?:errors?|errored|fail(?:s|ed|ing|ures?)?|fatal|exceptions?|panic|abort(?:ed|ing)?|crash(?:ed)?)>)",
    r"(?i:<(?:cannot|can't|can not|could not|couldn't|unable to|not found|no such|does not|doesn't|did not|didn't)>)",
    r"(?i:<(?:denied|refused|rejected|forbidden|unauthorized|unreachable|unavailable|timed out|killed|terminated)>)",
    r"(?i:<(?:invalid|illegal|unexpected(?:ly)?|undefined|unresolved|unrecogni[sz]ed|unsupported|unmet|missing)>)",
    r"(?i:<(?:expected|actual|mismatch(?:ed)?|conflicts?|incompatible|corrupt(?:ed)?|broken|violations?|exceeded)>)",
    r"(?i:<(?:no match(?:ing)?|nothing provides|not (?:allowed|permitted|defined|available)|timeout|differs?)>)",
    r"[a-z](?:Error|Exception)>|<E(?:NOENT|ACCES|CONN[A-Z]+|TIMEDOUT|RESOLVE)>|BackOff|OOMKilled",
    r"^\s*\S+\.\w+(?::[0-9]+(?::[0-9]+)?:|\([0-9]+,[0-9]+\):) |^@@ -[0-9]|^\s*\^[\^~]*\s*$",
    r#"HTTP/[0-9.]+"? 4[0-9][0-9]\b"#,
];

const WARNING: &[&str] = &[r"(?i:<(?:warn|warnings?|deprecated|note)>)|[a-z]Warning>|^W(?:: |[0-9]{4} )|(?u:⚠)"];

const PASS: &[&str] = &[
    r"^\s*(?:ok|OK|PASS|PASSED|SKIP|SKIPPED|XFAIL|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT)|\[ *(?:OK|PASS|SKIPPED) *\])>",
    r"^\s*(?u:✓|✔|√|✅)|<(?:PASSED|SKIPPED|XFAIL)>|(?:\.\.\.?|:) ?(?:ok|OK|[Pp]assed|ignored|skipped)(?:$| +[(0-9])",
    r"[ \[](?:OK|PASS|SUCCESS)[ \]]*$",
    r"^\s*(?:checking |-- (?:Performing Test|Looking for) )|exited with 0",
];

/// Mentions of failure that say there was none.
const DENIAL: &str = r#"(?i:\b(?:0|no|without|zero) (?:tests? )?(?:errors?|fail\w*|warnings?)\b|\b(?:errors?|err|fail\w*|warnings?)"? ?[:=] *(?:0\b|null|\x3cnil\x3e|nil|none|false|""|\[\]))"#;

const LISTS: [&[&str]; 7] = [PASS, WARNING, TROUBLE, ERROR, VERDICT, TALLY, &[DENIAL]];

static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
    let mut set = RegexSetBuilder::new(LISTS.map(spell_out));
    set.unicode(false).dfa_size_limit(8 << 20).build().expect("the patterns are valid")
});
thread_local! {
    /// Threads that share a regex queue for its cache.
    static OWN_PATTERNS: RegexSet = PATTERNS.clone();
}
static DENIALS: LazyLock<Regex> = LazyLock::new(|| ascii_pattern(DENIAL));

/// A few words that can be searched for quickly, where the text is too long to weigh.
static ALARMS: LazyLock<Regex> =
    LazyLock::new(|| ascii_pattern(r"FATAL|[Ff]atal|PANIC|panic|ERROR|[Ee]rror[: ]|Exception|FAIL|[Ff]ailed"));

fn spell_out(list: &[&str]) -> String {
    list.join("|").replace('<', WORD_START).replace('>', WORD_END)
}

/// What a line without its prefix tells.
pub fn of(body: &str) -> Sign {
    let search = |text: &[u8]| OWN_PATTERNS.with(|patterns| patterns.matches(text));
    let mut found = search(body.as_bytes());
    if found.matched(6) {
        found = search(&DENIALS.replace_all(body.as_bytes(), b"".as_slice()));
    }
    let [passes, warns, troubles, errs, ends, tallies] = [0, 1, 2, 3, 4, 5].map(|list| found.matched(list));
    match () {
        _ if passes && !tallies && !body.contains(" FAILED") => Sign::Pass,
        _ if ends || tallies => Sign::Verdict,
        _ if errs => Sign::Error,
        _ if warns => Sign::Warning,
        _ if troubles => Sign::Trouble,
        _ => Sign::None,
    }
}

/// What a whole line tells, where its prefix is `start` bytes long. A job may be named "errors", so a prefix
/// counts only if it holds a level.
pub fn of_line(text: &str, start: usize) -> Sign {
    let sign = of(&text[start..]);
    let has_level =
        || ["ERROR", "FATAL", "FAIL", "CRITICAL", ":error]"].iter().any(|level| text[..start].contains(level));
    if start > 0 && sign < Sign::Error && has_level() { Sign::Error } else { sign }
}

/// Where the first word of failure is.
pub fn first_alarm(bytes: &[u8]) -> Option<usize> {
    ALARMS.find(bytes).map(|found| found.start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wording_is_read_in_context() {
        for (sign, line) in [
            (Sign::Verdict, "make[2]: *** [Makefile:12: all] Error 2"),
            (Sign::Verdict, "The command \"npm test\" exited with 1."),
            (Sign::Verdict, "Tests run: 9, Failures: 1, Errors: 0"),
            (Sign::Error, "error[E0308]: mismatched types"),
            (Sign::Error, "java.lang.IllegalStateException: closed"),
            (Sign::Error, "--- FAIL: TestOpen (0.00s)"),
            (Sign::Error, r#"{"level":"error","msg":"lost"}"#),
            (Sign::Error, r#"10.0.0.1 - - "GET / HTTP/1.1" 502 17"#),
            (Sign::Trouble, "ls: cannot access 'x'"),
            (Sign::Warning, "a.c:1:2: warning: missing braces"),
            (Sign::None, "Tests run: 9, Failures: 0, Errors: 0"),
            (Sign::None, "gcc -Werror -c src/error.c -o error-codes.o"),
            (Sign::None, "   Compiling quick-error v1.2.3"),
            (Sign::Pass, "test parse::fails_on_error ... ok"),
            (Sign::Pass, "  ✓ throws TypeError: bad input"),
        ] {
            assert_eq!(of(line), sign, "{line}");
        }
    }
}
