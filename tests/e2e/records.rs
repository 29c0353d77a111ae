//! `--jsonl`, `--files` and `--start`.

use crate::sandbox;
use qq_kit::{Reply, wait_until};
use serde_json::json;

#[test]
fn objects_keep_their_keys_and_numbers() {
    let qq = sandbox();
    qq.api.model(|request| Reply::records(request, |_| "x".into()));
    let input = "{\"z\": 1.10, \"answer\": 12345678901234567890123}\nnot json\n\n\"text\"\n";
    let expected = "{\"z\": 1.10, \"answer\": 12345678901234567890123,\"answer_2\":\"x\"}\nnot json\n\n\
                    {\"value\":\"text\",\"answer\":\"x\"}\n";
    qq.qq(&["--jsonl", "q"]).stdin(input).run().exits(10).stdout_is(expected).says_only("record 2 failed");
    assert_eq!(qq.api.last().records()[0].1, r#"{"z":1.10,"answer":12345678901234567890123}"#);

    qq.api.say("1 {\"n\": 2.50, \"ok\": true}");
    qq.qq(&["--jsonl", "--schema", "n float, ok bool", "q"]).stdin("{}\n").run().prints("{\"n\":2.50,\"ok\":true}\n");
}

#[test]
fn a_filter_sends_the_chosen_keys_and_passes_whole_lines() {
    let qq = sandbox();
    let passing = "{\"id\": 1, \"user\": {\"says\": \"yes\"}, \"right\": true}\r\n";
    let input = format!("{passing}{{\"id\": \"yes\", \"user\": {{\"says\": \"no\"}}, \"right\": true}}\r\n");
    let run = qq.qq(&["--jsonl", "--field", "user.says", "--against", "right", "--if", "q"]).stdin(input).run();
    run.prints(passing).says("50.0%: 1 of 2");
    assert_eq!(qq.api.last().records()[1].1, r#"{"user.says":"no"}"#);
}

#[test]
fn what_is_not_json_lines_or_lacks_the_key_costs_nothing() {
    let qq = sandbox();
    qq.qq(&["--jsonl", "q"]).stdin("[\n {\"a\": 1},\n {\"a\": 2}\n").run().fails(11, "cut off");
    qq.qq(&["--jsonl", "--field", "b", "q"]).stdin("{\"a\":1}\n").run().fails(11, "the key `b`");
    qq.qq(&["--each", "--field", "b", "q"]).stdin("a\n").run().fails(11, "--field");
    qq.qq(&["--csv", "--jsonl", "q"]).stdin("a\n").run().fails(11, "--csv");
    qq.qq(&["--start", "(", "q"]).stdin("a\n").run().fails(11, "--start");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn files_are_judged_by_their_content_as_git_lists_them() {
    let qq = sandbox();
    qq.write("work/café.txt", "yes");
    qq.write("work/plain.txt", "no");
    qq.bash("git init -q; git add .; git ls-files | qq --files --if q").run().prints("\"caf\\303\\251.txt\"\n");
    assert_eq!(qq.api.last().records()[0].1, r#"{"path":"café.txt","text":"yes"}"#);
    qq.bash("git ls-files -z | qq --files -0 --unless q").run().prints("plain.txt\0");
}

#[test]
fn an_image_goes_alone_and_a_file_that_cannot_be_sent_fails_its_record() {
    let qq = sandbox();
    qq.write("work/a.txt", "a");
    qq.write("work/b.png", include_bytes!("../fixtures/pixel.png"));
    qq.write("work/large.txt", "x".repeat(3000));
    qq.write("work/data.bin", b"\0\x01\x02");
    qq.api.model(|request| Reply::records(request, |_| "seen".into()));
    let list = "a.txt\nb.png\nlarge.txt\nmissing\ndata.bin\n.\n";
    let run = qq.qq(&["--files", "--max-input", "2KB", "q"]).stdin(list).run().exits(10);
    let run = run.stdout_is("a.txt\tseen\nb.png\tseen\nlarge.txt\t\nmissing\t\ndata.bin\t\n.\t\n");
    assert_eq!(run.says("large.txt exceeds --max-input").stderr.lines().count(), 4);
    let requests = qq.api.requests();
    let with_image = requests.iter().find(|request| request.blocks().iter().any(|block| block["type"] == "image"));
    assert_eq!(with_image.unwrap().records().len(), 1);
    assert_eq!(requests.len(), 2);
}

#[test]
fn a_changed_file_is_asked_about_again_despite_the_cache() {
    let qq = sandbox();
    let filter = || qq.qq(&["--files", "--cache", "--if", "q"]).stdin("a\n").run();
    qq.write("work/a", "yes");
    filter().prints("a\n");
    filter().prints("a\n");
    qq.write("work/a", "no");
    filter().exits(1);
    assert_eq!(qq.api.count(), 2);
}

#[test]
fn a_stack_trace_is_one_record() {
    let qq = sandbox();
    let trace = "10:01 boom\n  at yes.rs\n\n  at main.rs\n";
    let log = format!("10:00 fine\n{trace}10:02 fine again\n");
    qq.qq(&["--start", r"^\d", "--if", "q"]).stdin(&log).run().prints(trace);
    qq.api.model(|request| Reply::records(request, |text| json!({"lines": text.lines().count()})));
    let counted = qq.qq(&["--start", r"^\d", "--schema", "lines int", "q"]).stdin(&log).run();
    counted.prints("{\"lines\":1}\n{\"lines\":4}\n{\"lines\":1}\n");
}

#[test]
fn the_last_entry_of_a_live_log_does_not_wait_for_the_next() {
    let qq = sandbox();
    let mut running = qq.qq(&["--start", "^E", "q"]).open_stdin().spawn();
    running.feed("E one\n at a\n");
    wait_until("the entry is answered", || running.stdout() == "E ONE AT A\n");
    running.feed("E two\n");
    running.finish().prints("E ONE AT A\nE TWO\n");
}

#[test]
fn what_a_whole_send_hides_is_in_no_record() {
    let qq = sandbox();
    let secrets = [
        "Kq92tr0ub4dorA",
        "Vx81plover7zq",
        "Zt55heron3wqp",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7Vq1x",
    ];
    let [named, in_block, in_column, key] = secrets;
    let filler = format!("{}\n", "a line between ".repeat(60)).repeat(2_400);
    let text = format!(
        "note\nlogin with {in_column} failed\n{filler}- name: DB_PASSWORD\n  value: {named}\npassword: |\n  {in_block}\n\
         -----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----\n\nuser,password\nann,{in_column}\n"
    );
    qq.write("work/all.txt", &text);
    qq.qq(&["--each", "q", "all.txt"]).run().exits(0);
    qq.qq(&["--each", "--unless", "q"]).stdin(&text).run().exits(0);
    qq.qq(&["--csv", "--field", "note", "q"]).stdin(&text).run().exits(0);
    let shown = qq.qq(&["--start", ".", "--dry-run", "q"]).stdin(&text).run().exits(0).stdout;
    assert!(shown.contains("login with [secret:") && qq.api.count() >= 3, "{shown}");
    for secret in secrets {
        assert!(!qq.api.requests().iter().any(|request| request.mentions(secret)), "{secret}");
    }
}

#[test]
fn a_secret_in_a_column_that_is_not_sent_is_hidden_in_one_that_is() {
    let qq = sandbox();
    qq.api.model(|request| Reply::records(request, |_| "x".into()));
    let table = "note,password\ntyped Kq92tr0ub4dorA twice,Kq92tr0ub4dorA\n";
    qq.qq(&["--csv", "--field", "note", "q"]).stdin(table).run().exits(0);
    assert_eq!(qq.api.last().records()[0].1, r#"["typed [secret:password:1] twice"]"#);
    let object = r#"{"note":"typed\nKq92tr0ub4dorA twice","password":"Kq92tr0ub4dorA"}"#;
    qq.qq(&["--jsonl", "--against", "password", "q"]).stdin(object).run().exits(0);
    assert_eq!(qq.api.last().records()[0].1, r#"{"note":"typed\n[secret:password:1] twice"}"#);
}

#[test]
fn an_answer_gets_only_the_secrets_of_its_record_and_of_the_context() {
    let qq = sandbox();
    let input = "password=Kq92tr0ub4dorA\nwhat is [secret:password:1]?\nanother line\n";
    qq.api.model(|request| Reply::records(request, |record| record.into()));
    qq.qq(&["--each", "q"]).stdin(input).run().exits(0).stdout_is(input);

    qq.api.model(|request| Reply::records(request, |_| "[secret:password:1]".into()));
    let run = qq.qq(&["--each", "q"]).stdin("password=Kq92tr0ub4dorA\nanother line\n").run();
    run.exits(10).stdout_is("Kq92tr0ub4dorA\n\n").says("record 2 failed");
    qq.write("work/settings.txt", "password=Vx81plover7zq\n");
    qq.qq(&["--each", "-f", "settings.txt", "q"]).stdin("a line\n").run().exits(0).stdout_is("Vx81plover7zq\n");
}

#[test]
fn late_lines_of_an_entry_share_its_verdict() {
    let qq = sandbox();
    let mut running = qq.qq(&["--start", "^E", "--if", "q"]).open_stdin().spawn();
    running.feed("E yes\n at a\n");
    wait_until("the entry has passed", || running.stdout() == "E yes\n at a\n");
    running.feed(" at b\nE no\n");
    wait_until("the next is asked about", || qq.api.count() == 2);
    running.feed(" at yes\n");
    running.finish().prints("E yes\n at a\n at b\n");
    assert_eq!(qq.api.count(), 2);
}
