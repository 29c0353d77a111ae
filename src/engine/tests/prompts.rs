//! Snapshots of what the model is sent, so that a changed prompt shows in review.

use super::rig::{Asked, Rig, prose};
use regex::Regex;

fn shown(asked: &Asked) -> String {
    let text = format!("{}\n\n-----\n\n{}", asked.request.setup.system, asked.text);
    Regex::new("content-[0-9a-f]{16}").unwrap().replace_all(&text, "content-NONCE").into()
}

#[test]
fn each_kind_of_request() {
    let lines = "first\nsecond \"line\"\n";
    for (name, arguments, input) in [
        ("question", &["explain"][..], "DB_PASSWORD=hunter2hunter2\n"),
        ("gate", &["--unless", "any secrets?"], "echo safe \\\r\nrm x\n"),
        ("command", &["-x", "sort these"], lines),
        ("schema", &["--schema", "name, kind a|b", "who?"], lines),
        // Not `commit`, whose request holds the subjects of whichever repository the test runs in.
        ("recipe", &["-r", "summarize"], lines),
        ("map", &["--each", "translate"], lines),
        ("filter", &["--each", "--if", "is it first?"], lines),
        ("labels", &["--csv", "--label", "bug,other", "what is it?"], "id,text\n1,it crashed\n"),
        ("ranking", &["--top", "1", "the longest"], lines),
    ] {
        let rig = Rig::saying(&[]);
        rig.pipe(input, &[&["--incognito"], arguments].concat());
        insta::assert_snapshot!(name, shown(&rig.take_requests()[0]));
    }
}

#[test]
fn a_follow_up_with_a_look_up_after_a_split() {
    let rig = Rig::saying(&["notes 1", "notes 2", "the first answer", "@qq grep time 4"]);
    rig.pipe(prose(6), &["--max-input", "300", "--overflow", "split", "-j", "1", "what happens?"]);
    rig.ask(&["-c", "and the fourth time?"]);
    let requests = rig.take_requests();
    insta::assert_snapshot!("part", shown(&requests[0]));
    insta::assert_snapshot!("look_up", shown(&requests[4]));
}
