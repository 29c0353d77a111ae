//! `-f`.

use crate::repository::{repository, shell};
use rand::prelude::*;
use serde_json::json;

#[test]
fn a_path_is_tried_as_given_then_from_the_root_then_as_an_ending() {
    let qq = repository();
    let path = qq.path("work/src/config/loader.rs");
    for (folder, given, source, confidence) in [
        ("src", "config/loader.rs", "as_given", 1.0),
        ("docs", "src/config/loader.rs", "workspace_root", 0.9),
        ("docs", "loader.rs", "unique_suffix", 0.8),
    ] {
        let outcome = qq.qq(&["-C", folder, "-f", given, "--json", "q"]).run().exits(0);
        let mut expected = json!({"resolved_file_path": path, "path_resolution_source": source, "path_resolution_confidence": confidence});
        if source != "as_given" {
            expected["used_fallback"] = true.into();
        }
        assert_eq!(outcome.json()["files"], json!([expected]));
        assert_eq!(outcome.stderr, if source == "as_given" { "" } else { "qq: using src/config/loader.rs\n" });
        assert!(qq.api.last().contents() == ["loader v1\n"] && qq.api.last().mentions("config/loader.rs"));
    }
    qq.write("work/app/[id]/page.ts", "page");
    qq.qq(&["-f", "[id]/page.ts", "q"]).run().exits(0).says_only("using app/[id]/page.ts");
    qq.bash(r"echo x > $'caf\xe9'; qq -f caf* q").run().exits(0);
    qq.bash("echo piped | qq -f a/mod.rs -f <(echo fed) -f docs/guide.md q").run().exits(0);
    assert_eq!(qq.api.last().contents(), ["piped\n", "a\n", "fed\n", "guide\n"]);
}

#[test]
fn a_folder_or_a_pattern_attaches_its_text_files() {
    let qq = repository();
    qq.write("work/src/build/out.rs", "ignored");
    qq.write("work/src/.env", "hidden");
    qq.write("work/src/logo.png", include_bytes!("../fixtures/pixel.png"));
    qq.write("home/notes/n.txt", "note\n");
    shell(&qq, "ln -s ~/notes src/link");
    qq.qq(&["-f", "src", "q"]).run().exits(0).says_only("skipped 1 file");
    assert_eq!(qq.api.last().contents(), ["a\n", "b\n", "loader v1\n", "src/logo.png\n"]);
    assert!(qq.api.last().mentions("src/a/mod.rs"));
    for (pattern, expected) in
        [("**/mod.rs", &["a\n", "b\n"][..]), ("{src/b,docs}/*", &["guide\n", "b\n"]), ("~/notes/*.txt", &["note\n"])]
    {
        qq.qq(&["-f", pattern, "q"]).run().exits(0).is_quiet();
        assert_eq!(qq.api.last().contents(), expected, "{pattern}");
    }
    qq.qq(&["-f", "src/*/mod.rs", "--unless", "q"]).run().exits(0);
    assert_eq!(qq.api.last().contents(), ["a\n", "b\n"]);
}

#[test]
fn a_folder_that_is_empty_or_too_large_is_refused_unasked() {
    let qq = repository();
    qq.qq(&["-f", "src/*.py", "q"]).run().fails(11, "no file matches");
    shell(&qq, "mkdir empty; seq 200000 > src/a/large.txt; seq 100000 > src/b/lesser.txt");
    qq.qq(&["-f", "empty", "q"]).run().fails(11, "no file matches");
    let split = qq.qq(&["-f", "src", "--overflow", "split", "--max-total", "1MB", "q"]);
    split.run().fails(11, "src/a/large.txt (1.2 MiB), src/b/lesser.txt");
    shell(&qq, "truncate -s 1G src/a/large.txt");
    qq.qq(&["-f", "src", "q"]).run().fails(11, "src/a/large.txt (1.0 GiB)");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn paths_after_a_quoted_question_are_attached() {
    let qq = repository();
    qq.bash("qq 'what can fail?' src/*/mod.rs docs <(echo fed)").run().prints("re: what can fail?\n").is_quiet();
    assert_eq!(qq.api.last().contents(), ["a\n", "b\n", "guide\n", "fed\n"]);
    qq.bash("qq what is docs/guide.md for").run().prints("re: what is docs/guide.md for\n").says_only("-f");
    assert!(qq.api.last().contents().is_empty());
}

#[test]
fn ignored_files_are_named_if_left_out_and_attached_if_a_shell_would() {
    let qq = repository();
    shell(&qq, "mkdir logs; echo '*.log' >> .gitignore; echo LOG > logs/a.log; echo x > logs/README");
    qq.qq(&["what went wrong?", "logs"]).run().exits(0).says_only("1 ignored file in logs, such as a.log");
    qq.qq(&["what went wrong?", "logs/*"]).run().exits(0).is_quiet();
    assert_eq!(qq.api.last().contents(), ["x\n", "LOG\n"]);
}

#[test]
fn a_fallback_never_takes_a_doubtful_file() {
    let qq = repository();
    qq.write("work/build/out.rs", "ignored");
    qq.write("work/.env", "hidden");
    qq.write("work/.github/ci.yml", "hidden");
    qq.write("home/deep/plain.txt", "outside");
    shell(
        &qq,
        "echo '!.env' >> .gitignore; ln -s ~/deep/plain.txt link.txt; git worktree add -q -b side trees/side; echo x > trees/side/only.rs",
    );
    for given in ["out.rs", "build/out.rs", ".env", "ci.yml", "link.txt", "only.rs", "oader.rs", "nowhere.rs"] {
        qq.qq(&["-C", "docs", "-f", given, "q"]).run().fails(11, "no such file").says_only(given);
    }
    qq.qq(&["-f", "mod.rs", "q"]).run().fails(11, "src/a/mod.rs, src/b/mod.rs");
    qq.qq(&["-f", "loader.rs", "--if", "q"]).run().fails(11, "no such file");
    qq.qq(&["-C", "../home", "-f", "plain.txt", "q"]).run().fails(11, "no such file");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn a_follow_up_reads_the_same_files_afresh_until_a_guess_expires() {
    let qq = repository();
    let confidence =
        || qq.qq(&["-c", "--json", "q"]).run().exits(0).json()["files"][0]["path_resolution_confidence"].as_f64();
    qq.qq(&["-f", "loader.rs", "q"]).run().exits(0);
    qq.qq(&["-c", "--if", "q"]).run().fails(11, "a search chose it");
    qq.write("work/src/config/loader.rs", "loader v2");
    assert_eq!(confidence(), Some(0.8));
    assert!(qq.api.last().mentions("loader v2") && !qq.api.last().mentions("loader v1"));
    shell(&qq, "git commit -qam second");
    assert!(confidence().unwrap() < 0.6);
    crate::storage::sql(&qq, "UPDATE exchanges SET files = json_set(files, '$[0].guessed_at', 1)");
    qq.qq(&["-c", "q"]).run().exits(0).says("no longer attached");
    assert!(!qq.api.last().mentions("loader v2"));
}

#[test]
fn a_correction_is_remembered_only_once_it_succeeded() {
    let qq = repository();
    let attached = || qq.qq(&["-c", "--json", "q"]).run().json()["files"][0]["resolved_file_path"].to_string();
    qq.qq(&["-f", "loader.rs", "q"]).run().exits(0);
    qq.api.script([qq_kit::Reply::rejection("no")]);
    qq.qq(&["-c", "-f", "guide.md", "q"]).run().exits(10);
    assert!(attached().contains("loader.rs"));
    qq.qq(&["-c", "-f", "guide.md", "q"]).run().exits(0);
    assert!(attached().contains("guide.md") && !qq.api.last().mentions("loader v1"));
    shell(&qq, "git mv docs/guide.md src/guide.md");
    qq.qq(&["-c", "q"]).run().exits(0).says("docs/guide.md is gone");
}

/// Each file holds its own identity and branch, so the API shows whether the right one was sent.
#[test]
fn in_an_hour_of_work_most_short_names_succeed_and_none_gets_the_wrong_file() {
    let qq = repository();
    let mut random = StdRng::seed_from_u64(60);
    let names = [
        "parser", "lexer", "cache", "router", "server", "client", "schema", "writer", "reader", "index", "queue",
        "auth", "mod", "mod",
    ];
    let mut layout: Vec<String> =
        names.iter().enumerate().map(|(index, name)| format!("src/m{index}/{name}.rs")).collect();
    let mut other_layout = layout.clone();
    let stamp = |layout: &[String], branch: &str| {
        layout
            .iter()
            .enumerate()
            .for_each(|(index, path)| drop(qq.write(&format!("work/{path}"), format!("file {index} on {branch}\n"))));
        shell(&qq, "git add -A; git commit -q --allow-empty -m work");
    };
    let mut branches = ["feature", "main"];
    stamp(&layout, "main");
    shell(&qq, "git switch -qc feature");
    stamp(&layout, "feature");

    let (mut asked, mut answered, mut last_asked) = (0, 0, [None, None]);
    for minute in 0..120 {
        let file = random.random_range(0..layout.len());
        match random.random_range(0..10) {
            0 => stamp(&layout, branches[0]),
            1 => {
                let moved = format!("src/moved{minute}/{}.rs", names[file]);
                shell(&qq, &format!("mkdir src/moved{minute}; git mv {} {moved}; git commit -qm move", layout[file]));
                layout[file] = moved;
            }
            2 => {
                branches.reverse();
                last_asked.reverse();
                std::mem::swap(&mut layout, &mut other_layout);
                shell(&qq, &format!("git switch -q {}", branches[0]));
            }
            action => {
                let follows = last_asked[0].filter(|_| action < 5);
                let (meant, name) = (follows.unwrap_or(file), format!("{}.rs", names[file]));
                let arguments = if follows.is_some() { vec!["-c"] } else { vec!["-f", &name] };
                let outcome = qq.qq(&[&["-C", ["docs", "src", "."][minute % 3], "q"], &arguments[..]].concat()).run();
                asked += 1;
                if outcome.code == Some(0) {
                    let (text, expected) = (qq.api.last().text(), format!("\nfile {meant} on {}\n", branches[0]));
                    assert!(text.contains(&expected) && text.matches("\nfile ").count() == 1, "{text}");
                    (answered, last_asked[0]) = (answered + 1, Some(meant));
                } else {
                    outcome.fails(11, "cannot attach");
                }
            }
        }
    }
    println!("{answered} of {asked} succeeded without a full path");
    assert!(answered * 100 >= asked * 80, "{answered} of {asked}");
}

#[test]
fn a_file_is_attached_wherever_it_was_plainly_meant() {
    let qq = crate::sandbox();
    qq.write("work/app.log", "the log\n");
    for script in ["qq explain app.log", "qq app.log 'what is wrong?'", "qq -r summarize app.log"] {
        qq.bash(script).run().exits(0).says_only("attaching app.log");
        assert!(qq.api.last().contents() == ["the log\n"] && !qq.api.last().question().contains("app.log"));
    }
    qq.bash("qq -r summarize <(echo fed)").run().prints("re: [recipe: summarize]\n");
    assert_eq!(qq.api.last().contents(), ["fed\n"]);
}

#[test]
fn a_folders_gitignore_holds_without_a_repository_but_global_rules_do_not() {
    let qq = crate::sandbox();
    for (path, text) in [
        ("home/.gitignore", "*\n"),
        ("home/.config/git/ignore", "*.log\n"),
        ("home/app/.gitignore", "keys.txt\n"),
        ("home/app/keys.txt", "private\n"),
        ("home/app/app.log", "the log\n"),
    ] {
        qq.write(path, text);
    }
    qq.qq(&["-C", "~/app", "-f", ".", "q"]).run().exits(0).says_only("keys.txt");
    assert!(qq.api.last().mentions("the log") && !qq.api.last().mentions("private"));
}

#[test]
fn a_misspelt_file_after_a_quoted_question_is_no_word_of_it() {
    let qq = crate::sandbox();
    for arguments in
        [&["top customers", "sale.csv"][..], &["sum it up", "reprot.pdf"], &["--unless", "any bugs", "a.rs"]]
    {
        qq.qq(arguments).run().fails(11, arguments.last().unwrap());
    }
    qq.qq(&["what is", "node.js"]).run().prints("re: what is node.js\n");
}
