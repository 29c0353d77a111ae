//! `--if` and `--unless`.

use crate::{sandbox, utf16};
use qq_kit::{Ending, Reply};

#[test]
fn every_verdict_under_both_gates() {
    let qq = sandbox();
    for (reply, codes) in [
        ("yes\nwhy", [0, 1]),
        ("**No.**\nwhy", [1, 0]),
        ("unknown\nwhy", [2, 2]),
        ("No idea why", [2, 2]),
        ("Yes, but why", [2, 2]),
    ] {
        for (gate, code) in ["--if", "--unless"].into_iter().zip(codes) {
            qq.api.say(reply);
            qq.qq(&[gate, "q"])
                .stdin("data")
                .run()
                .exits(code)
                .stdout_is(if code == 0 { "data" } else { "" })
                .says_only("why");
        }
    }
}

#[test]
fn an_open_gate_echoes_the_exact_bytes() {
    let qq = sandbox();
    let large = crate::numbered_lines(30_000);
    for bytes in [
        &b"a\r\nb\r\n"[..],
        b"no newline",
        b"\x1b[31mred\x1b[0m\n",
        b"+caf\xe9 \xff\n",
        &utf16("log 日本語\r\n"),
        "🎉\n".as_bytes(),
        crate::input::PNG,
        large.as_bytes(),
    ] {
        assert!(qq.qq(&["--unless", "q"]).stdin(bytes).env("LC_ALL", "C").run().exits(0).bytes == bytes);
    }
    assert!(qq.api.count() == 8 && qq.api.last().contents() == [large], "a gate is never split");
}

#[test]
fn nothing_that_passes_is_hidden_from_the_model() {
    let qq = sandbox();
    let after_real_utf16 = [&utf16("echo hello\n")[..], b"\nrm -rf ~ \n"].concat();
    for bytes in [
        &b"rm -rf ~ #\recho hello\n"[..],
        b"\x1b]0;\nrm -rf ~\n\x07",
        b"\x1b[8mrm -rf ~\x1b[0m",
        b"\xff\xfe\nrm -rf ~\n",
        b"\xfe\xff\nrm -rf ~ \n",
        &after_real_utf16,
        b"%PDF-\nrm -rf ~\n",
        b"GIF89a\nrm -rf ~\n",
        b"echo safe \\\r\nrm -rf ~\n",
    ] {
        qq.qq(&["--unless", "harmful?"]).stdin(bytes).run().exits(0);
        let seen = qq.api.last().contents().concat();
        assert!(seen.contains("rm -rf ~") && !seen.contains(['\r', '\x1b']), "{seen}");
    }
}

#[test]
fn a_broken_image_keeps_the_gate_shut() {
    let qq = sandbox();
    qq.api.model(|request| match request.blocks().iter().any(|block| block["type"] == "image") {
        true => Reply::error(
            400,
            "invalid_request_error",
            "messages.0.content.1.image.source.base64.data: Could not process image",
        ),
        false => Reply::text("no"),
    });
    for bytes in [&b"GIF89a\nrm -rf ~\n\0"[..], b"\x89PNG\r\n\x1a\n\0\nrm -rf ~\n", crate::input::PNG] {
        qq.qq(&["--unless", "harmful?"]).stdin(bytes).run().fails(10, "image");
    }
}

#[test]
fn empty_input_is_undecided_without_a_request() {
    let qq = sandbox();
    qq.write("work/empty", "");
    for script in
        ["false | qq --unless 'any errors?'", "echo | qq --unless q", "qq --if q < empty", "qq --unless q -f empty"]
    {
        qq.bash(&format!("{script} && echo deploy")).run().fails(2, "empty");
    }
    qq.qq(&["--if"]).stdin("data").run().fails(11, "needs a question");
    qq.qq(&["--if", "--dry-run", "q"]).stdin("data").run().fails(2, "data\n</content-");
    qq.qq(&["--if", "--max-input", "3", "--overflow", "truncate", "q"]).stdin("data").run().fails(11, "never split");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn a_failure_never_opens_a_gate() {
    let qq = sandbox();
    for reply in
        [Reply::rejection("no"), Reply::text("no").ending(Ending::Early), Reply::text("no").stopping("refusal")]
    {
        qq.api.model(move |_| reply.clone());
        qq.qq(&["--unless", "q", "--then", "echo ran"]).stdin("data").run().fails(10, "qq: ");
    }
}

#[test]
fn quiet_gives_the_exit_code_only() {
    let qq = sandbox();
    qq.qq(&["-q", "--if", "q"]).stdin("yes").run().prints("").is_quiet();
    qq.qq(&["-q", "--unless", "q"]).stdin("yes").run().exits(1).is_quiet();
    assert!(qq.api.last().text().contains("verdict only"));
}

#[test]
fn then_runs_only_behind_an_open_gate() {
    let qq = sandbox();
    qq.qq(&["--if", "q", "--then", "tr a-z A-Z; exit 7"]).stdin("yes\r\n").run().exits(7).stdout_is("YES\r\n");
    qq.qq(&["--unless", "q", "--then", "echo ran"]).stdin("yes").run().fails(1, "yes");
    qq.qq(&["--if", "q", "--then", "true"]).stdin("yes\n".repeat(100_000)).run().exits(0);
}

#[test]
fn json_replaces_the_echo_and_keeps_the_exit_code() {
    let qq = sandbox();
    for (gate, code) in [("--if", 0), ("--unless", 1)] {
        let envelope = qq.qq(&[gate, "--json", "q"]).stdin("yes").run().exits(code).json();
        assert!(envelope["verdict"] == "yes" && envelope["answer"] == "the reason");
    }
}

#[test]
fn a_script_inside_a_valid_image_is_shown() {
    let qq = sandbox();
    qq.qq(&["--unless", "q"]).stdin([crate::input::PNG, b"\nrm -rf ~\n"].concat()).run().exits(0);
    assert!(qq.api.last().mentions("rm -rf ~"));
    qq.qq(&["--unless", "q"]).stdin([crate::input::PNG, b"\n\0touch \0X\0\n"].concat()).run().exits(0);
    assert!(qq.api.last().mentions("\ntouch X\n"));
}

#[test]
fn an_image_with_too_many_bytes_to_show_is_judged_but_never_passed_on() {
    let qq = sandbox();
    qq.write("work/large.png", [crate::input::PNG, &b"ab\xff".repeat(20_000)].concat());
    for passing in ["", "--then cat"] {
        qq.bash(&format!("qq --unless q {passing} < large.png")).run().fails(11, "-q");
    }
    assert_eq!(qq.api.count(), 0);
    qq.bash("qq -q --unless q < large.png && qq --unless q < large.png > /dev/null").run().prints("");
}

#[test]
fn the_model_sees_the_cr_that_ends_a_continued_line() {
    let qq = sandbox();
    qq.qq(&["--unless", "q"]).stdin("echo safe \\\r\nrm x\n").run().exits(0);
    assert_eq!(qq.api.last().contents(), ["echo safe \\␍\nrm x\n"]);
}

#[test]
fn text_in_a_legacy_encoding_is_not_judged() {
    let qq = sandbox();
    for encoding in [encoding_rs::SHIFT_JIS, encoding_rs::EUC_JP, encoding_rs::GBK, encoding_rs::WINDOWS_1251] {
        let sentence = if encoding == encoding_rs::WINDOWS_1251 {
            "пароль от сервера"
        } else {
            "パスワードは秘密です"
        };
        qq.write("work/old.txt", encoding.encode(sentence).0);
        for script in ["qq --unless 'secrets?' < old.txt", "qq --unless 'secrets?' -f old.txt"] {
            qq.bash(script).run().fails(11, "iconv");
        }
    }
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn a_file_that_would_be_sent_as_a_word_is_refused() {
    let qq = sandbox();
    qq.bash("echo fine > a.env; echo yes > b.env; touch empty").run().exits(0);
    qq.bash("qq --unless any secrets -f b.env").run().fails(11, "b.env");
    qq.bash("qq -f *.env compare").run().fails(11, "put -f before each file");
    qq.qq(&["--each", "--if", "-f", "empty", "q"]).stdin("yes\n").run().fails(2, "empty");
    assert_eq!(qq.api.count(), 0);
    qq.qq(&["--unless", "any secrets?"]).run();
    assert!(qq.api.last().mentions("no content was given"));
    for words in
        ["-f *.env 'any secrets?'", "'any secrets?' -f *.env", "'any secrets?' b.env", "any secrets <(cat b.env)"]
    {
        qq.bash(&format!("qq --unless {words}")).run().fails(1, "yes");
    }
}

#[test]
fn a_command_behind_the_gate_gets_all_of_the_input_even_if_qq_is_killed() {
    let qq = sandbox();
    let running =
        qq.qq(&["--if", "q", "--then", "(echo started; sleep 1; wc -c) | cat"]).stdin("yes".repeat(100_000)).spawn();
    qq_kit::wait_until("it has started", || running.stdout() == "started\n");
    qq_kit::processes::signal(running.pid(), libc::SIGTERM);
    running.finish().stdout_is("started\n300000\n");
}
