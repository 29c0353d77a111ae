//! These run in the package's folder, where Cargo.toml and src exist.

use super::*;
use crate::inquiry::{Extent, Inquiry, Wanted};
use proptest::prelude::*;
use std::path::PathBuf;

fn parsed(words: &[&str]) -> Result<Invocation> {
    let argv: Vec<OsString> = ["qq"].iter().chain(words).map(Into::into).collect();
    parse(&argv).map_err(|refusal| refusal.error)
}

fn asked(words: &[&str]) -> (Inquiry, Asking) {
    match parsed(words).unwrap().command {
        Command::Ask(inquiry, asking) => (*inquiry, asking),
        _ => panic!("{words:?} asks nothing"),
    }
}

fn asking(words: &[&str]) -> Asking {
    asked(words).1
}

fn question(words: &[&str]) -> String {
    asked(words).0.question.unwrap()
}

fn refusal(words: &[&str]) -> Error {
    parsed(words).err().unwrap_or_else(|| panic!("{words:?} was accepted"))
}

#[test]
fn the_definition_is_consistent() {
    Args::command().mut_args(modes::allow_repeat_if_harmless).debug_assert();
}

#[test]
fn a_call_without_options_is_read_as_clap_would_read_it() {
    let by_clap = <Args as clap::Parser>::parse_from(["qq", "what", "", "is it?"]);
    assert_eq!(format!("{:?}", Args::of_question(by_clap.question.clone())), format!("{by_clap:?}"));
}

#[test]
fn a_refusal_is_an_envelope_only_if_json_is_an_option() {
    let wants_json = |words: [&str; 4]| parse(&words.map(Into::into)).err().unwrap().wants_json;
    assert!(wants_json(["qq", "--nosuch", "--json", "q"]));
    assert!(!wants_json(["qq", "--nosuch", "--", "--json"]));
}

#[test]
fn dashed_words_in_an_unquoted_question_are_text() {
    for text in [
        "what does grep -c do",
        "explain rm -rf",
        "grep -c meaning",
        "tar -xzf",
        "git push --force",
        "what is cd -",
        "explain ls -h",
    ] {
        let (inquiry, _) = asked(&text.split(' ').collect::<Vec<_>>());
        assert_eq!(inquiry.question.as_deref(), Some(text));
        assert!(matches!(inquiry.extent, Extent::Alone) && inquiry.recipe.is_none());
    }
}

#[test]
fn options_may_follow_a_single_argument() {
    let words = ["-q", "is it so?", "--if", "-m", "haiku", "-nf", "a.rs"];
    let (inquiry, gate) = asked(&words);
    assert!(matches!(inquiry.wanted, Wanted::Verdict { .. }) && matches!(gate.topic, Topic::Nothing));
    assert_eq!(gate.files, [PathBuf::from("a.rs")]);
    assert_eq!(parsed(&words).unwrap().overrides.model.as_deref(), Some("haiku"));
    assert_eq!(question(&["explain", "-"]), "explain");
    let listing = parsed(&["--history", "a", "b", "--limit", "3"]).unwrap().command;
    let search = parsed(&["--history", "--here", "Cargo.toml"]).unwrap().command;
    assert!(matches!(search, Command::History { words, .. } if words == "Cargo.toml"));
    assert!(matches!(listing, Command::History { words, limit: 3, .. } if words == "a b"));
}

#[test]
fn an_own_long_option_among_the_words_is_refused() {
    let error = refusal(&["-m", "haiku", "what", "is", "--json", "for"]);
    assert!(error.hint.unwrap().ends_with(r#"qq -m haiku "what is --json for""#));
    assert_eq!(question(&["--", "what", "is", "--json"]), "what is --json");
    assert!(refusal(&["any secrets?", "--unles"]).hint.unwrap().contains("--unless"));
}

#[test]
fn a_quoted_question_may_start_with_a_dash() {
    for text in ["--force or not?", "-5 plus 3", "-rf means what", "-f flag of tar"] {
        assert_eq!(question(&["-n", text, "--stats"]), text);
    }
}

#[test]
fn a_value_with_a_space_may_be_glued_to_its_option() {
    for words in [["-fmy notes.txt", "sum up"], ["sum up", "-nfmy notes.txt"], ["--file=my notes.txt", "sum up"]] {
        assert_eq!(question(&words), "sum up");
        assert_eq!(asking(&words).files, [PathBuf::from("my notes.txt")]);
    }
    assert_eq!(parsed(&["-sbe brief", "q"]).unwrap().overrides.system.as_deref(), Some("be brief"));
    assert!(refusal(&["--raw", "-sL in curl"]).message.contains("ambiguous"));
}

#[test]
fn paths_after_a_quoted_question_are_attached() {
    for paths in
        [&["Cargo.toml", "src"][..], &["Cargo.toml", "typo.rs"], &["src/typo.rs"], &["src/**/*.rs", "buidl.log"]]
    {
        let asked = asking(&[&["what can fail?", "--stats"], paths, &["-n"]].concat());
        assert_eq!(asked.paths, paths.iter().map(PathBuf::from).collect::<Vec<_>>());
    }
    for folder in [&["-C", "src"][..], &["-Csrc"], &["-C=src"], &["-nC", "src"], &["-nCsrc"]] {
        for words in [[folder, &["explain this", "cli"]].concat(), [&["explain this", "cli"], folder].concat()] {
            assert_eq!(asking(&words).paths, [PathBuf::from("cli")], "{words:?}");
        }
    }
    assert_eq!(asking(&["-C", "src", "解释这个文件", "li*.rs"]).paths, [PathBuf::from("lib.rs")]);
    for word in ["*.py", "typo.log"] {
        assert!(refusal(&["-r", "review", word]).message.contains(word));
    }
    assert_eq!(asking(&["explain", "*.py"]).unattached.as_deref(), Some("\"*.py\""));
    for word in ["TCP/IP", ".*", "https://example.com/a.rs", "node.js"] {
        assert_eq!(question(&["what is", word]), format!("what is {word}"));
    }
    for words in [&["-f", "docs", "src/", "is", "it", "ok"][..], &["--if", "is", "src/", "safe"]] {
        assert!(refusal(words).message.contains("src"), "{words:?}");
    }
    assert_eq!(question(&["--if", "are", "the", "tests", "green"]), "are the tests green");
}

#[test]
fn files_beside_one_word_a_recipe_or_a_later_question_are_attached_with_a_note() {
    for (words, asked_words, paths) in [
        (&["explain", "Cargo.toml"][..], Some("explain"), &["Cargo.toml"][..]),
        (&["diff", "Cargo.toml", "src/lib.rs"], Some("diff"), &["Cargo.toml", "src/lib.rs"]),
        (&["explain", "Cargo.t*", "-m", "haiku"], Some("explain"), &["Cargo.toml"]),
        (&["Cargo.toml", "src", "what is wrong?", "--stats"], Some("what is wrong?"), &["Cargo.toml", "src"]),
        (&["-r", "summarize", "docs", "Cargo.toml"], None, &["docs", "Cargo.toml"]),
        (&["review", "src/", "."], Some("review"), &["src/", "."]),
        (&["Cargo.toml"], None, &["Cargo.toml"]),
    ] {
        let (inquiry, asking) = asked(words);
        assert_eq!(inquiry.question.as_deref(), asked_words);
        assert_eq!(asking.paths, paths.iter().map(PathBuf::from).collect::<Vec<_>>());
        assert!(asking.note.unwrap().starts_with("attaching "), "{words:?}");
    }
    for text in [
        "what is Cargo.toml",
        "explain .gitignore",
        "explain .ci/run",
        "explain src",
        "explain /etc",
        "cd src/",
        "diff Cargo.toml x.toml",
    ] {
        let (inquiry, asking) = asked(&text.split(' ').collect::<Vec<_>>());
        assert!(inquiry.question.as_deref() == Some(text) && asking.paths.is_empty(), "{text}");
    }
    assert_eq!(asking(&["what", "is", "Cargo.toml"]).unattached.as_deref(), Some("Cargo.toml"));
}

#[test]
fn after_a_programs_name_no_dashed_word_is_an_option() {
    for text in ["curl -s https://example.test", "grep -c", "ls -h", "set -x", "rsync -r src", "uniq -c Cargo.toml"] {
        let (inquiry, asking) = asked(&text.split(' ').collect::<Vec<_>>());
        assert_eq!(inquiry.question.as_deref(), Some(text));
        assert!(asking.note.unwrap().contains("own options") && asking.paths.is_empty());
    }
    for words in [&["curl", "--json"][..], &["tail", "-f", "Cargo.toml"]] {
        assert!(refusal(words).message.starts_with("ambiguous"), "{words:?}");
    }
    assert_eq!(asking(&["explain", "-f", "Cargo.toml"]).files, [PathBuf::from("Cargo.toml")]);
}

#[test]
fn a_command_is_taken_whole_or_refused() {
    let command = |words: &[&str]| match asking(words).topic {
        Topic::Run { command, .. } => command,
        _ => panic!("{words:?} runs nothing"),
    };
    assert_eq!(command(&["--run", "--", "make", "test", "--json"]), "make test --json");
    assert_eq!(command(&["is it ok?", "--run", "--", "echo", "$HOME; *"]), "echo '$HOME; *'");
    assert_eq!(command(&["--run", "--", "a | b"]), "a | b");
    assert_eq!(command(&["--run", "make", "is it ok?", "--stats"]), "make");
    assert_eq!(command(&["--run", "make test", "--stats", "explain"]), "make test");
    assert_eq!(asking(&["--if", "q", "--then", "--", "sh", "-e"]).then(), Some("sh -e"));
    for typed in ["--run make test", "--run pytest -x", "--run ./deploy --dry-run", "--if ok? --then make src"] {
        let words: Vec<&str> = typed.split(' ').collect();
        let rest = words[words.len() - 2..].join(" ");
        assert!(refusal(&words).hint.unwrap().contains(&format!("-- {rest},")), "{typed}");
    }
}

#[test]
fn a_setting_goes_with_every_mode() {
    for mode in ["--init bash", "--history", "--last", "--usage", "--man", "--forget 1", "--list ids", "q"] {
        let typed = format!("-m haiku --effort high --batch 5 --max-cost 1 --send-secrets {mode}");
        assert!(parsed(&typed.split(' ').collect::<Vec<_>>()).is_ok(), "{mode}");
    }
}

#[test]
fn an_encoding_and_a_separator_are_read_as_people_spell_them() {
    for (encoding, separator, byte) in
        [("latin-1", "tab", b'\t'), ("CP1252", r"\t", b'\t'), ("windows-1252", ";", b';')]
    {
        let (inquiry, _) = asked(&["--encoding", encoding, "--separator", separator, "q"]);
        assert_eq!((inquiry.encoding, inquiry.table_hints.separator), (Some(encoding_rs::WINDOWS_1252), Some(byte)));
    }
    for words in [["--encoding", "klingon", "q"], ["--separator", "::", "q"], ["--separator", "\"", "q"]] {
        assert!(refusal(&words).message.contains(words[0]));
    }
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    for (words, named) in [
        ("--each --limit 5 q", "--limit"),
        ("--each --since 7d q", "--since"),
        ("-c --here q", "--here"),
        ("--schema a -q q", "--quiet"),
        ("--code --then=ls q", "--then"),
        ("-c -0 q", "--null"),
        ("--each --field a q", "--field"),
        ("--history --no-header", "--no-header"),
        ("Cargo.toml --usage", "Cargo.toml"),
        ("--forget 1 --dry-run", "--dry-run"),
        ("--forget all --since 7d", "--since"),
        ("--show 1 --show 2", "--show"),
        ("-r pr -r commit", "--recipe"),
        ("--label a,b --top 3 q", "--top"),
        ("--run=make --each q", "--each"),
        ("--man what", "what"),
        ("--max-cost= q", "--max-cost"),
    ] {
        let error = refusal(&words.split(' ').collect::<Vec<_>>());
        assert!(error.message.contains(named), "{words}: {error}");
    }
    assert_eq!(parsed(&["-n", "-m", "a", "-n", "-m", "b", "q"]).unwrap().overrides.model.as_deref(), Some("b"));
}

#[test]
fn forget_takes_several_ids() {
    let Command::Forget(ids) = parsed(&["--forget", "3", "--forget", "2", "5,7"]).unwrap().command else { panic!() };
    assert_eq!(ids, Erasure::Ids([2, 3, 5, 7].into()));
    assert!(refusal(&["--forget", "3", "all"]).message.contains("not both"));
}

const PLAIN_WORDS: [&str; 8] = ["explain", "grep", "is it so?", "Cargo.toml", "src", "src/", ".gitignore", "x.log"];
const DASHED_WORDS: [&str; 6] = ["-c", "-n", "--", "-Z", "--stats", "--if"];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_word_is_asked_or_attached_unless_the_call_is_refused(
        words in prop::collection::vec(prop::sample::select([&PLAIN_WORDS[..], &DASHED_WORDS].concat()), 0..5),
    ) {
        let Ok(Invocation { command: Command::Ask(inquiry, asking), .. }) = parsed(&words) else { return Ok(()) };
        let paths = asking.paths.iter().map(|path| path.display().to_string());
        let kept = inquiry.question.into_iter().chain(paths).collect::<Vec<_>>().join(" ");
        let plain = |text: &str| {
            let mut plain: Vec<String> = text.split_whitespace().filter(|word| !word.starts_with('-')).map(Into::into).collect();
            plain.sort();
            plain
        };
        prop_assert_eq!(plain(&kept), plain(&words.join(" ")));
    }
}
