//! Each way that Claude Code or the API fails is its own error, and none reaches stdout.

use crate::sandbox;
use qq_kit::{Reply, fetch_claude};
use std::os::fd::AsRawFd;

#[test]
fn claude_is_found_by_variable_then_path_then_usual_places() {
    let qq = sandbox();
    let real = fetch_claude(None);
    for folder in ["on-path", "usual", "work"] {
        std::fs::create_dir_all(qq.path(folder)).unwrap();
        std::os::unix::fs::symlink(&real, qq.path(folder).join("claude")).unwrap();
    }
    let doctor = |path: &std::path::Path| {
        qq.qq(&["--doctor"]).unset("QQ_CLAUDE").env("PATH", path).env("QQ_CLAUDE_PLACES", qq.path("usual")).run().stdout
    };
    assert!(doctor(&qq.path("on-path")).contains("on-path/claude"));
    assert!(doctor(".".as_ref()).contains("usual/claude"), "a relative PATH entry must be skipped");
    qq.qq(&["q"]).unset("QQ_CLAUDE").env("PATH", qq.path("bin")).run().fails(10, "not found").says("npm install");
    qq.qq(&["q"]).env("QQ_CLAUDE", "/nowhere/claude").env("PATH", qq.path("on-path")).run().fails(10, "QQ_CLAUDE");
}

#[test]
fn a_version_that_is_too_old_gets_no_text() {
    let qq = sandbox();
    qq.qq(&["q"])
        .env("QQ_CLAUDE", fetch_claude(Some("2.1.240")))
        .run()
        .fails(10, "too old: found 2.1.240")
        .says("claude update");
    assert_eq!(qq.api.count(), 0);
}

#[test]
fn without_a_login_the_error_says_how_to_get_one() {
    sandbox().qq(&["q"]).unset("ANTHROPIC_API_KEY").run().fails(10, "not logged in").says("claude auth login");
}

#[test]
fn a_401_gives_up_after_three_retries_that_show() {
    let qq = sandbox();
    qq.write("home/.claude/settings.json", r#"{"env":{"CLAUDE_CODE_MAX_RETRIES":"10"}}"#);
    qq.api.model(|_| Reply::error(401, "authentication_error", "invalid x-api-key"));
    qq.qq(&["q"]).run().fails(10, "not logged in").says("retry 1").says("retry 3");
    assert_eq!(qq.api.count(), 4);
}

#[test]
fn a_refused_connection_is_unreachable() {
    let qq = sandbox();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    qq.qq(&["q"])
        .env("ANTHROPIC_BASE_URL", format!("http://{closed}"))
        .run()
        .fails(10, "cannot reach the API")
        .says("retry 1");
}

#[test]
fn a_host_that_never_accepts_is_unreachable() {
    let qq = sandbox();
    // Once its backlog is full, a listener drops new connections without a reply.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    // SAFETY: the descriptor is open.
    unsafe { libc::listen(listener.as_raw_fd(), 0) };
    let address = listener.local_addr().unwrap();
    let _filler = std::net::TcpStream::connect(address).unwrap();
    qq.qq(&["q"]).env("ANTHROPIC_BASE_URL", format!("http://{address}")).run().fails(10, "its host does not reply");
}

#[test]
fn api_errors_keep_their_kind_and_the_providers_words() {
    let qq = sandbox();
    for (reply, kind, words) in [
        (Reply::error(429, "rate_limit_error", "slow down please"), "rate_limited", "slow down please"),
        (Reply::error(529, "overloaded_error", "Overloaded"), "rate_limited", "verloaded"),
        (Reply::error(400, "invalid_request_error", "prompt is \x1b[2Jodd"), "api", "odd"),
        (
            Reply::error(400, "invalid_request_error", "You have reached your API usage limits."),
            "usage_limit",
            "You have reached",
        ),
        (Reply::error(404, "not_found_error", "model: x"), "unknown_model", "unknown model"),
    ] {
        qq.api.model(move |_| reply.clone());
        let outcome = qq.qq(&["--json", "q"]).run().exits(10).says(words);
        assert_eq!(outcome.json()["error_kind"], kind);
        assert!(!outcome.stderr.contains('\x1b'));
    }
}

#[test]
fn an_unknown_model_is_never_swapped_for_another() {
    let qq = sandbox();
    qq.qq(&["q"]).run().exits(0);
    let asked = qq.api.last().model().to_string();
    qq.api.model(move |request| {
        if request.model() == asked {
            Reply::error(404, "not_found_error", "model: x")
        } else {
            Reply::text("from another")
        }
    });
    qq.qq(&["q"]).run().fails(10, "unknown model").says("-m");
}

#[test]
fn billing_and_usage_limits_are_not_retried() {
    let qq = sandbox();
    qq.api.script([Reply::error(
        400,
        "invalid_request_error",
        "Your credit balance is too low to access the Anthropic API.",
    )]);
    qq.qq(&["q"]).run().fails(10, "balance is too low").says_only("billing");

    crate::identity::log_in(&qq, "token");
    qq.api.script([Reply::error(429, "rate_limit_error", "limit")
        .header("anthropic-ratelimit-unified-status", "rejected")
        .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
        .header("anthropic-ratelimit-unified-reset", 4_000_000_000u64)]);
    qq.qq(&["--each", "q"])
        .stdin("a\n")
        .unset("ANTHROPIC_API_KEY")
        .run()
        .fails(10, "usage limit reached")
        .says_only("resets");
    assert_eq!(qq.api.count(), 2);
}
