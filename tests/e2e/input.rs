//! Input as people really pipe it.

use crate::{sandbox, utf16};
use qq_kit::wait_until;

pub const PNG: &[u8] = include_bytes!("../fixtures/pixel.png");

#[test]
fn however_text_was_saved_the_model_sees_the_same() {
    let qq = sandbox();
    let clean = "naïve 日本語 🎉\n\nend\n";
    let crlf = clean.replace('\n', "\r\n");
    for bytes in [
        format!("\u{feff}{clean}").into_bytes(),
        utf16(&crlf),
        crlf.into_bytes(),
        clean.trim_end().into(),
        clean.replace("end", "\x1b[1;31mend\x1b[0m\x1b[K").into(),
    ] {
        qq.qq(&["日本語?"]).stdin(&bytes).env("LC_ALL", "C").run().prints("re: 日本語?\n");
        qq.qq(&["-f", qq.write("file.txt", &bytes).to_str().unwrap(), "q"]).run().exits(0);
    }
    assert!(qq.api.requests().iter().all(|request| request.contents() == [clean]));
}

#[test]
fn bad_bytes_are_replaced() {
    let qq = sandbox();
    qq.qq(&["q"]).stdin(b"caf\xe9\n").run().exits(0).says_only("--encoding");
    assert_eq!(qq.api.last().contents(), ["caf\u{fffd}\n"]);
    qq.bash(r"qq $'caf\xe9'").run().prints("re: caf\u{fffd}\n");
}

#[test]
fn binary_data_is_refused_with_its_kind() {
    let qq = sandbox();
    qq.write("work/a.txt", "a");
    qq.bash("tar c a.txt | qq explain").run().fails(11, "binary data (tar)");
    qq.bash("tar cz a.txt | qq --if explain").run().fails(11, "binary data (gz)");
    qq.bash("cat /dev/zero | qq explain").run().fails(11, "NUL");
    qq.bash("tar c a.txt | qq --each explain").run().fails(11, "binary data (tar)");
    qq.bash("qq explain < .").run().fails(11, "directory");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn images_and_pdfs_go_as_blocks_but_text_that_starts_like_one_does_not() {
    let qq = sandbox();
    for (bytes, kind, media_type) in
        [(PNG, "image", "image/png"), (b"%PDF-1.4\n1 0 obj\n%%EOF\n", "document", "application/pdf")]
    {
        qq.qq(&["what is this?"]).stdin(bytes).run().prints("re: what is this?\n");
        let block = qq.api.last().blocks().into_iter().find(|block| block["type"] == kind).unwrap();
        assert_eq!(block["source"]["media_type"], media_type);
    }
    for text in ["GIF89a is a format\n", "MZ are initials\n", "<html>hi</html>\n", "#!/bin/sh\n"] {
        qq.qq(&["q"]).stdin(text).run().exits(0);
        assert_eq!(qq.api.last().contents(), [text]);
    }
}

#[test]
fn an_empty_pipe_is_mentioned_once() {
    sandbox().bash("true | qq hi").run().prints("re: hi\n").says_only("stdin was empty").says("2>&1");
}

#[test]
fn a_slow_producer_is_waited_for_while_a_worker_starts() {
    let qq = sandbox();
    let mut running = qq.qq(&["explain"]).open_stdin().spawn();
    wait_until("a worker is ready", || qq.workers("idle").len() == 1);
    wait_until("qq says that it waits", || running.stderr().contains("-n"));
    std::thread::sleep(std::time::Duration::from_secs(7));
    running.feed("data\n");
    running.finish().prints("re: explain\n").says_only("waiting for stdin");
    assert_eq!(qq.api.last().contents(), ["data\n"]);
}

#[test]
fn no_stdin_leaves_the_input_to_the_loop() {
    let qq = sandbox();
    qq.bash(r#"printf 'a\nb\n' | while read -r line; do qq -n "$line"; done"#)
        .run()
        .prints("re: a\nre: b\n")
        .is_quiet();
    let running = qq.qq(&["-n", "hi"]).open_stdin().spawn();
    wait_until("it answers while stdin is still open", || running.stdout() == "re: hi\n");
}
