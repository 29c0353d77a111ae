//! Each example of the guide prints what the guide says, and `scripts/measure-quality` tells a guess from an answer.

use crate::large_input::log;
use crate::repository::{repository, shell};
use crate::sandbox;
use qq_kit::{Reply, Request, Sandbox};
use regex::Regex;

/// The first row whose words are in the request gives the reply. The later rows of a conversation come first.
const REPLIES: [(&str, &str); 12] = [
    ("and to limit how many?", "--max-redirs 5"),
    ("curl flag for redirects", "-L, or --location"),
    ("curl flag for headers", "-I, or --head"),
    ("7001: FATAL: the ledger is locked", "The ledger is locked (line 7001)."),
    ("The results:", "west, with 9000"),
    ("which region", "@qq sql SELECT region, sum(amount) FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 1"),
    ("any secrets?", "no\nit only adds a retry."),
    ("where do we retry", "In retry_upload, at src/upload.py:1."),
    ("+def retry_upload", "Retry failed uploads"),
    ("[secret:password:1]", "DB_PASSWORD: [secret:password:1]"),
    ("files over 100 MB", "find . -type f -size +100M"),
    ("who wrote this?", r#"{"name":"Ann","urgent":true}"#),
];

fn model(request: &Request) -> Reply {
    if request.is_batch() {
        let [of_money, of_rest] = if request.mentions("bug | billing") { ["billing", "bug"] } else { ["yes", "no"] };
        return Reply::records(request, |record| if record.contains("charged") { of_money } else { of_rest }.into());
    }
    Reply::text(REPLIES.iter().find(|(words, _)| request.mentions(words)).map_or("I cannot tell.", |(_, reply)| reply))
}

fn workspace() -> Sandbox {
    let qq = repository();
    let sale = |number: usize| format!("{number},{},{}\n", ["north", "south", "west"][number % 3], 1 + number % 3);
    qq.write("work/sales.csv", "order,region,amount\n".to_string() + &(0..9000).map(sale).collect::<String>());
    for file in 0..40 {
        let function = |number: usize| format!("def step_{file}_{number}(value):\n    return value + {number}\n\n");
        qq.write(&format!("work/src/part{file}.py"), (0..150).map(function).collect::<String>());
    }
    for (name, content) in [
        ("src/upload.py", "def retry_upload(upload):\n    while upload.failed:\n        upload.send()\n"),
        ("build.log", &log()),
        ("Makefile", "all:\n\t@cat build.log; exit 2\n"),
        (".env", "DB_PASSWORD=Kq92tr0ub4dorA\n"),
        ("mail.txt", "The site is down! Ann\n"),
        ("tickets.csv", "id,body\n1,it crashes\n2,charged twice\n"),
        ("titles.txt", "it crashes\ncharged twice\n"),
    ] {
        qq.write(&format!("work/{name}"), content);
    }
    shell(&qq, "git add src/upload.py");
    qq.api.model(model);
    qq
}

#[test]
fn each_example_prints_what_the_guide_says() {
    let qq = workspace();
    let mut differences = String::new();
    for page in [include_str!("../../docs/guide.md"), include_str!("../../README.md")] {
        let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        let examples: Vec<&str> = blocks.flat_map(|block| block["$ ".len()..].split("\n$ ")).collect();
        assert!(examples.len() >= 3);
        for (command, shown) in examples.iter().map(|example| example.split_once('\n').unwrap()) {
            let printed = qq.bash(&format!("exec 2>&1; {command}")).run().exits(0).stdout;
            if printed.trim_end() != shown.trim_end() {
                differences += &format!("$ {command}\n{printed}");
            }
        }
    }
    assert!(differences.is_empty(), "these print something else:\n{differences}");
}

/// Knows no answer, but asks for each with one look-up, and repeats what that gives.
fn diligent(request: &Request) -> Reply {
    const LOOK_UPS: [(&str, &str); 12] = [
        ("Which service", "grep out of memory"),
        ("How many logins", "sql SELECT count(*) FROM lines WHERE text LIKE '%login failed%'"),
        (
            "which address",
            "sql SELECT regexp_extract(text, 'from (.*)', 1) a FROM lines GROUP BY a ORDER BY count(a) DESC LIMIT 1",
        ),
        ("of velvet", "sql SELECT sum(units) FROM t WHERE product = 'velvet'"),
        ("of copper", "sql SELECT region FROM t WHERE product = 'copper' GROUP BY 1 ORDER BY sum(units) DESC LIMIT 1"),
        ("more than 450", "sql SELECT count(*) FROM t WHERE units > 450"),
        ("Which file", "grep def retry"),
        ("How often", "grep in range"),
        ("How many seconds", "grep ^[A-Z]+ = "),
        ("notice period", "grep days of notice"),
        ("paying late", "grep a fee of"),
        ("disputes", "grep the court of"),
    ];
    match request.mentions("The results:") {
        true => Reply::text(request.contents().pop().unwrap()),
        false => Reply::text(format!(
            "@qq {}",
            LOOK_UPS.iter().find(|(words, _)| request.question().contains(words)).unwrap().1
        )),
    }
}

#[test]
fn the_quality_check_passes_a_model_that_looks_and_fails_one_that_guesses() {
    let qq = sandbox();
    let script = format!("python3 {}/tests/quality/large_inputs.py sonnet 7", env!("CARGO_MANIFEST_DIR"));
    let scores = |output: &str, right: u8| {
        Regex::new(&format!(r"(?m)^\w+: {right} of 3 right, [1-9]\d* tokens and \$0\.\d+ a question$"))
            .unwrap()
            .find_iter(output)
            .count()
    };
    qq.api.model(diligent);
    assert_eq!(scores(&qq.bash(&script).run().exits(0).stdout, 3), 4);
    qq.api.model(|_| Reply::text("About 1200, in upload.py, from 10.0.0.1."));
    assert_eq!(scores(&qq.bash(&script).run().exits(1).stdout, 0), 4);
}
