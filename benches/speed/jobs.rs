//! Tokens and time for everyday jobs, beside the same job done with aichat, at a real model's pace.

use crate::inputs::{self, CAUSE};
use crate::measure::{ANSWER, QUESTION};
use crate::pace::{Measured, Paced, prompt_of};
use crate::peers;
use qq_kit::Request;

/// About 50 tokens.
pub const EXPLANATION: &str = "The test rounds_half_to_even failed in src/ledger/round.rs, line 88. It got 2.35 and \
    expected 2.34, so halves are rounded up instead of to the even digit. Use round_ties_even there.";
const LOOK_UP: &str = "@qq grep warning:";
const COUNT: &str = "The log has that many warnings.";
const JSON: &str = r#"{"file":"src/ledger/round.rs","line":88}"#;
const SUBJECT: &str = "Update the dependencies";
const SUMMARY: &str = "It describes the order in which things are checked.";

/// One job, as a script for each of the two tools.
struct Job {
    name: &'static str,
    with_qq: &'static str,
    with_aichat: &'static str,
    /// What the model answers, and so what both must print.
    answer: &'static str,
}

const JOBS: [Job; 9] = [
    Job { name: "a question", with_qq: r#"qq "$QUESTION""#, with_aichat: r#"aichat "$QUESTION""#, answer: ANSWER },
    Job {
        name: "a 20 KB log",
        with_qq: "cat small.log | qq why",
        with_aichat: "cat small.log | aichat why",
        answer: EXPLANATION,
    },
    Job {
        name: "a gate on it",
        with_qq: "qq -q --if 'did it fail?' < small.log && echo yes",
        with_aichat: "aichat 'did it fail? Say yes or no.' < small.log",
        answer: "yes",
    },
    Job {
        name: "JSON from it",
        with_qq: "qq --schema 'file, line int' 'locate it' < small.log",
        with_aichat: "aichat 'locate it, as JSON with file and line' < small.log",
        answer: JSON,
    },
    Job {
        name: "a 900 KB log",
        with_qq: "cat large.log | qq why",
        with_aichat: "cat large.log | aichat why",
        answer: EXPLANATION,
    },
    Job {
        name: "a count in it",
        with_qq: "cat large.log | qq 'how many warnings?'",
        with_aichat: "cat large.log | aichat 'how many warnings?'",
        answer: COUNT,
    },
    Job {
        name: "900 KB of prose",
        with_qq: "qq --overflow split -f book.txt 'sum it up'",
        with_aichat: "aichat -f book.txt 'sum it up'",
        answer: SUMMARY,
    },
    Job {
        name: "a commit, with a lockfile",
        with_qq: "qq -r commit",
        with_aichat: "git diff --cached | aichat 'write a commit message'",
        answer: SUBJECT,
    },
    Job {
        name: "a repeated question",
        with_qq: "qq --cache why < small.log",
        with_aichat: "aichat why < small.log",
        answer: EXPLANATION,
    },
];

/// The first row whose words are all in the prompt gives the answer.
/// So a failure is explained only if its cause has reached the model, and a digest takes a look-up for a count.
const REPLIES: [(&[&str], &str); 9] = [
    (&[QUESTION], ANSWER),
    (&["Cargo.lock"], SUBJECT),
    (&["sum it up"], SUMMARY),
    (&["how many warnings?", LOOK_UP], COUNT),
    (&["how many warnings?", "@qq grep REGEX"], LOOK_UP),
    (&["how many warnings?"], COUNT),
    (&[CAUSE, "did it fail?"], "yes"),
    (&[CAUSE, "locate it"], JSON),
    (&[CAUSE], EXPLANATION),
];

fn model(request: &Request) -> String {
    let prompt = prompt_of(request);
    let fitting = REPLIES.iter().find(|(needed, _)| needed.iter().all(|words| prompt.contains(words)));
    fitting.map_or("I cannot tell.", |(_, answer)| answer).into()
}

pub fn all() {
    let mut paced = Paced::new(model);
    paced.qq.set("QUESTION", QUESTION);
    let qq = &paced.qq;
    qq.write("work/small.log", inputs::build_log(20_000));
    qq.write("work/large.log", inputs::build_log(900_000));
    qq.write("work/book.txt", inputs::prose(900_000));
    qq.write("work/Cargo.toml", include_str!("../../Cargo.toml"));
    qq.write("work/Cargo.lock", include_str!("../../Cargo.lock"));
    qq.bash("git init -q && git add Cargo.*").run().exits(0);
    let has_aichat = peers::AICHAT.put_on_path(qq);
    for job in JOBS {
        // The first run starts the workers that the job needs.
        paced.measure(job.with_qq, job.answer);
        qq.settle();
        let of_qq = paced.measure(job.with_qq, job.answer);
        println!("{:<26} qq     {of_qq}", job.name);
        if has_aichat {
            print_beside(&of_qq, &paced.measure(job.with_aichat, job.answer));
        }
    }
}

pub fn print_beside(of_qq: &Measured, of_aichat: &Measured) {
    println!("{:<26} aichat {of_aichat} {:6.2}x", "", of_aichat.seconds() / of_qq.seconds());
}
