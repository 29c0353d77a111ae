use super::rig::{Rig, log, prose};
use crate::backend::Role;
use crate::error::Exit;

#[test]
fn a_follow_up_can_look_into_piped_input_while_the_pool_holds_it() {
    for lines in [6000, 50_000] {
        let rig = Rig::saying(&[]);
        rig.pipe(log(lines), &["why?"]);
        let first = rig.take_requests().remove(0).text;
        rig.say(&["@qq lines 1234-1234"]);
        assert_eq!(rig.ask(&["-c", "and before?"]).notes(), "");
        let last = rig.take_requests().pop().unwrap().text;
        assert!(last.starts_with(&first) && last.contains("unit 1234"));

        rig.drop_held();
        rig.say(&["@qq lines 1234-1234"]);
        let ran = rig.ask(&["-c", "and after?"]);
        assert!(ran.answer() == "done" && ran.notes().contains("no longer available"));
        assert!(rig.take_requests()[0].text.contains("no longer available"));
    }
}

#[test]
fn a_follow_up_on_a_split_file_reads_it_again_only_if_it_must() {
    let rig = Rig::saying(&[]);
    let path = rig.write("book", &prose(50));
    let parts = || rig.take_requests().iter().filter(|asked| asked.request.role == Role::Notes).count();
    rig.ask(&["--max-input", "1KB", "--overflow", "split", "-f", &path, "q"]).answer();
    let count = parts();
    assert!(count > 1);

    rig.ask(&["-c", "more"]).answer();
    let [request] = &rig.take_requests()[..] else { panic!("expected one request") };
    assert!(request.text.contains("Part 1 of") && !request.text.contains("has changed"));

    rig.drop_held();
    rig.ask(&["-c", "more"]).answer();
    let requests = rig.take_requests();
    assert!(requests.len() == count + 1 && !requests[count].text.contains("has changed"));

    rig.write("book", &prose(51));
    rig.ask(&["-c", "more"]).answer();
    assert!(rig.take_requests().pop().unwrap().text.contains("has changed"));
}

#[test]
fn a_gate_never_judges_an_earlier_digest() {
    let rig = Rig::saying(&[]);
    rig.pipe(log(50_000), &["why?"]);
    rig.take_requests();
    assert_eq!(rig.ask(&["-c", "--unless", "any errors?"]).exit(), Exit::Undecided);
    assert!(rig.take_requests().is_empty());
    // With content of its own, it has something to judge.
    for piped in [true, false] {
        rig.pipe(log(50_000), &["why?"]);
        rig.say(&["no"]);
        let ran = match piped {
            true => rig.pipe("new", &["-c", "--unless", "q"]),
            false => rig.ask(&["-c", "--unless", "-f", &rig.write("new", "new"), "q"]),
        };
        assert!(ran.exit() == Exit::Success && !rig.take_requests().pop().unwrap().text.contains("linker"));
    }
}

#[test]
fn a_gate_sees_what_an_earlier_question_had_tidied_away_or_decides_nothing() {
    let rig = Rig::new(|_| Ok("yes".into()));
    rig.pipe("echo safe \\\r\nrm x\n", &["q"]);
    assert_eq!(rig.ask(&["-c", "--if", "q"]).exit(), Exit::Success);
    assert!(rig.take_requests()[1].text.contains("safe \\␍\n"));

    let lockfile = "diff --git a/Cargo.lock b/Cargo.lock\n--- a/Cargo.lock\n+++ b/Cargo.lock\n@@ -1 +1 @@\n-a\n+b\n";
    for (input, arguments) in [(lockfile.as_bytes(), &["-r", "review"][..]), (b"\xef\xe0\xf0\xee\xeb\xfc\n", &["q"])] {
        rig.pipe(input, arguments).answer();
        assert_eq!(rig.ask(&["-c", "--if", "q"]).exit(), Exit::Undecided);
    }
}

#[test]
fn a_deleted_file_stops_a_gate_but_no_question() {
    let rig = Rig::saying(&[]);
    let path = rig.write("notes", "text");
    rig.ask(&["-f", &path, "q"]);
    std::fs::remove_file(path).unwrap();
    assert_eq!(rig.ask(&["-c", "--if", "q"]).exit(), Exit::Usage);
    assert!(rig.ask(&["-c", "q"]).notes().contains("is gone"));
    assert!(rig.take_requests().pop().unwrap().text.contains("no longer available"));
}

#[test]
fn a_deleted_recipe_does_not_block_the_conversation() {
    let rig = Rig::saying(&[]);
    let path = rig.write("team.md", "Be brief.");
    rig.ask(&["-r", &path, "q"]);
    std::fs::remove_file(path).unwrap();
    let ran = rig.ask(&["-c", "q"]);
    assert!(ran.answer() == "done" && ran.notes().contains("team.md"));
}

#[test]
fn a_placeholder_keeps_its_meaning_through_a_conversation() {
    let rig = Rig::saying(&["it is [secret:password:1]", "still [secret:password:1]"]);
    rig.pipe("DB_PASSWORD=first-secret-1\n", &["q"]);
    let ran = rig.ask(&["-c", "q"]);
    assert!(ran.answer() == "still first-secret-1" && ran.seen.notes.is_empty());

    rig.drop_held();
    assert!(!rig.ask(&["-c", "q"]).notes().contains("no longer known"), "this answer has no placeholder");
    rig.say(&["now [secret:password:2]", "[secret:password:1] and [secret:password:2]"]);
    assert_eq!(rig.pipe("DB_PASSWORD=other-secret-2\n", &["-c", "q"]).answer(), "now other-secret-2");
    assert!(rig.ask(&["-c", "q"]).error().to_string().contains("[secret:password:1] is no longer known"));
    assert!(rig.take_requests().iter().all(|asked| !asked.text.contains("-secret-")));
}

#[test]
fn a_lost_secret_fails_an_answer_even_if_no_earlier_one_held_it() {
    let rig = Rig::saying(&["fine", "it is [secret:password:1]"]);
    rig.pipe(format!("{}DB_PASSWORD=first-secret-1\n", log(100)), &["q"]);
    rig.drop_held();
    let ran = rig.ask(&["-c", "q"]);
    assert!(ran.error().to_string().contains("no longer known"));
    assert_eq!(ran.exit(), Exit::Failed);
}
