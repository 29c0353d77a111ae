//! Settings, profiles and `--doctor`.

use crate::{sandbox, utf16};
use qq_kit::Api;
use serde_json::json;

#[test]
fn an_option_beats_a_variable_a_profile_the_file_and_the_default() {
    let qq = sandbox();
    let model =
        |script: &str| qq.bash(&format!("ANTHROPIC_MODEL=anthropic {script} --dry-run q | head -1")).run().stdout;
    qq.write("work/config.toml", "model = 'repository'");
    assert_eq!(model("qq"), "model: anthropic\n");
    qq.config("model = 'file'\n[profiles.p]\nmodel = 'profile'");
    for (script, expected) in [
        ("qq", "file"),
        ("QQ_PROFILE=p qq", "profile"),
        ("QQ_MODEL=variable qq -p p", "variable"),
        ("QQ_MODEL=variable qq -m option", "option"),
        ("QQ_CONFIG=config.toml qq", "repository"),
    ] {
        assert_eq!(model(script), format!("model: {expected}\n"));
    }
}

#[test]
fn the_file_is_read_however_it_was_saved() {
    let qq = sandbox();
    let text =
        "\r\n# 設定\r\nmax_input = '1 MB'\r\ncolour = 'never'\r\ntimeout = 90\r\nsystem = '''\r\n短く\r\nplease'''";
    for bytes in [text.into(), format!("\u{feff}{text}").into(), utf16(text)] {
        qq.config(bytes);
        assert!(qq.qq(&["--dry-run", "q"]).run().exits(0).stdout.contains("---\n短く\nplease\n"));
    }
}

#[test]
fn a_mistake_names_its_file_line_and_nearest_key() {
    let qq = sandbox();
    for (text, words) in [
        ("\nmodle = 'x'", "config.toml:2: unknown key `modle`; the nearest is `model`"),
        ("[profiles.p]\n\neffrot = 'low'", "config.toml:3: unknown key `effrot`; the nearest is `effort`"),
        ("[histroy]", "the nearest is `history`"),
        ("each = true", "config.toml:1: unknown key `each`"),
        ("\njobs = 0", "config.toml:2: expected a number"),
        ("model = sonnet", "config.toml:1:"),
        ("profile = 'nope'", "no profiles"),
    ] {
        qq.config(text);
        qq.qq(&["q"]).run().fails(11, words);
    }
    qq.bash("ln -sf nowhere ~/.config/qq/config.toml; qq q").run().fails(11, "cannot read");
    qq.qq(&["q"]).env("QQ_CONFIG", "missing.toml").run().fails(11, "missing.toml");
}

#[test]
fn a_profiles_text_and_credentials_reach_only_its_own_endpoint() {
    let (qq, own) = (sandbox(), Api::start());
    crate::identity::log_in(&qq, "inherited-login");
    let settings = json!({"apiKeyHelper": "echo inherited-helper", "env": {"ANTHROPIC_BASE_URL": qq.api.url(), "ANTHROPIC_AUTH_TOKEN": "inherited-setting"}});
    qq.write("home/.claude/settings.json", settings.to_string());
    qq.config(format!("[profiles.keyed.env]\nANTHROPIC_BASE_URL = '{0}'\nANTHROPIC_API_KEY = 'own-key'\n[profiles.bare.env]\nANTHROPIC_BASE_URL = '{0}'", own.url()));
    let inherited = "export ANTHROPIC_API_KEY=inherited-key ANTHROPIC_CUSTOM_HEADERS='X-Key: inherited' CLAUDE_CODE_OAUTH_TOKEN=inherited;";
    qq.bash(&format!("{inherited} qq public; echo PRIVATE | qq -p keyed PRIVATE; qq -c PRIVATE; qq public"))
        .run()
        .exits(0);
    qq.bash(&format!("{inherited} qq -p bare PRIVATE")).run().fails(10, "[profiles.bare.env]");

    assert_eq!((qq.api.count(), own.count()), (2, 2));
    let everything = |api: &Api| {
        api.requests().iter().map(|request| format!("{:?}{}", request.headers, request.body)).collect::<String>()
    };
    assert!(
        own.last().credential() == "own-key"
            && !everything(&own).contains("inherited")
            && !everything(&own).contains("public")
    );
    assert!(!everything(&qq.api).contains("PRIVATE") && !everything(&qq.api).contains("own-key"));
}

#[test]
fn doctor_says_who_is_billed_shows_no_secret_and_spends_nothing() {
    let qq = sandbox();
    qq.config(
        "effort = 'high'\n[profiles.p.env]\nANTHROPIC_API_KEY = 'SECRET'\nANTHROPIC_BASE_URL = 'http://127.0.0.1:1'",
    );
    let report = qq.qq(&["--doctor", "-p", "p"]).env("ANTHROPIC_API_KEY", "SECRET").run().exits(0).stdout;
    assert!(
        ["version 2.1.", "an API key", "config.toml:1", "QQ_POOL_IDLE", "--profile"]
            .iter()
            .all(|text| report.contains(text)),
        "{report}"
    );
    assert!(!report.contains("SECRET"));
    assert!(qq.qq(&["--doctor"]).unset("ANTHROPIC_API_KEY").run().exits(10).stdout.contains("FAIL login"));
    crate::identity::log_in(&qq, "SECRET");
    assert!(qq.qq(&["--doctor"]).unset("ANTHROPIC_API_KEY").run().exits(0).stdout.contains("a subscription"));
    qq.config("modle = 1");
    assert!(qq.qq(&["--doctor"]).run().exits(11).stdout.contains("FAIL config"));
    assert!(qq.api.count() == 0 && qq.processes().is_empty());
}

#[test]
fn the_doctor_lists_the_outside_programs_and_a_missing_one_is_no_failure() {
    let qq = crate::sandbox();
    let gzip = qq.script("bin/gzip", "true");
    let findings = qq.qq(&["--doctor", "--json"]).env("PATH", qq.path("bin")).run().exits(0).json_lines();
    let detail = |name: &str| findings.iter().find(|line| line["check"] == name).unwrap()["detail"].to_string();
    assert!(detail("gzip").contains(gzip.to_str().unwrap()) && detail("pdftotext").contains("install poppler-utils"));
}
