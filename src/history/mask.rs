//! Masking recognisable secrets in place.

use regex::bytes::Regex;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

const MASK: &str = "[masked]";

/// Lower-case texts of which one must be present, and the pattern, whose last matching group is the secret.
/// Compiling a pattern costs more than recording an exchange, so it waits until one of its texts turns up.
const RULES: [(&[&str], &str); 14] = [
    (&["private key"], r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*((?s:.+?))\s*(?:-----END |\z)"),
    (&["sk-", "k_live_", "k_test_", "whsec_"], r"\b(sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,})"),
    (
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-"],
        r"\b(gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,})",
    ),
    (&["akia", "asia", "aiza", "ya29."], r"\b((?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,})"),
    (&["xox", "xapp-", "hooks.slack.com"], r"\b((?:xox[a-z]|xapp)-[\w-]{10,})|hooks\.slack\.com/services/([\w/]{20,})"),
    (
        &["npm_", "pypi-", "hf_", "sg.", "dop_v1_"],
        r"\b(npm_[A-Za-z0-9]{36}|pypi-Ag[\w-]{30,}|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{16,}\.[\w-]{16,}|dop_v1_\w{40,})",
    ),
    (&["eyj"], r"\b(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    (&["://"], r"://[^\s/:@]*:([^\s/]+)@"),
    (
        &["bearer ", "authorization"],
        r#"(?i)authorization["']?: *["']?(?:bearer|basic|token) +([\w.~+/=-]{8,})|\bbearer +([\w.~+/=-]{20,})"#,
    ),
    (&["curl "], r#"\bcurl .*?(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)"#),
    (
        &["--password", "--token", "--api-key"],
        r#"--(?:password|token|api-key) +["']?([\w.~+/=!@#%^&*-]*\d[\w.~+/=!@#%^&*-]*)"#,
    ),
    (
        &["passw", "passphrase", "pwd", "secret", "token", "key"],
        concat!(
            r#"(?i)(?:passw(?:or)?d|passphrase|_pwd|secret|token|(?:api|access|secret|private|account)[_-]?key)\\?["']?"#,
            r#"(?: *(?:=>|:=|[:=]) *(?:"((?:[^"\\\n]|\\.){6,})"|\\"([^"\\\n]{6,})|'([^'\n]{6,}))|=([^\s"']{6,})| *[:=] *([^\s"',]*\d[^\s"',]*))"#
        ),
    ),
    (&["mysql", "mariadb"], r"\b(?:mysql|mariadb)\w* .*? -p(\S{4,})"),
    (&["password is "], r#"(?i)password is ["']?([^\s"']*\d[^\s"']*)"#),
];

/// Borrowed if the text holds no secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];
    let lower = text.to_ascii_lowercase();
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for ((hints, pattern), compiled) in RULES.iter().zip(&COMPILED) {
        if hints.iter().any(|hint| lower.contains(hint)) {
            let regex =
                compiled.get_or_init(|| Regex::new(&format!("(?-u){pattern}")).expect("the tests compile every rule"));
            let found = regex.captures_iter(text.as_bytes()).filter_map(|groups| groups.iter().flatten().last());
            secrets.extend(
                found.map(|secret| secret.range()).filter(|range| text.get(range.clone()).is_some_and(is_a_value)),
            );
        }
    }
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for secret in secrets {
        if secret.start >= copied {
            masked.extend([&text[copied..secret.start], MASK]);
        }
        copied = copied.max(secret.end);
    }
    Cow::Owned(masked + &text[copied..])
}

/// Not a placeholder, a count or a piece of code, whose masking would spoil a stored answer for nothing.
fn is_a_value(found: &str) -> bool {
    let is_enclosed = [('<', '>'), ('{', '}'), ('[', ']')]
        .iter()
        .any(|(open, close)| found.starts_with(*open) && found.contains(*close));
    let is_placeholder = is_enclosed || found.starts_with("${") || found.starts_with("$(");
    let is_variable =
        found.strip_prefix('$').is_some_and(|name| name.chars().all(|c| c.is_ascii_uppercase() || "_;,)`".contains(c)));
    let called = found.split_once(['(', '[']).map(|(name, _)| name).filter(|name| !name.is_empty());
    let is_code = called.is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic() || "_.:".contains(c)))
        || found.starts_with("process.env");
    let is_type = found.starts_with(['u', 'i', 'f']) && ["8", "16", "32", "64", "128"].contains(&&found[1..]);
    let is_count = found.len() < 6 && found.bytes().all(|byte| byte.is_ascii_digit());
    !(is_placeholder || is_variable || is_code || is_type || is_count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_masks_its_secret_and_keeps_the_rest() {
        let filler = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        let prefixed = [
            "sk-ant-api03-",
            "sk_live_",
            "ghp_",
            "github_pat_",
            "glpat-",
            "AIza",
            "xoxb-",
            "npm_",
            "hf_",
            "eyJhbGciOiJI.eyJzdWIiOiIx.",
        ];
        let mut cases: Vec<(&str, String)> =
            prefixed.iter().map(|prefix| ("use {} now", format!("{prefix}{filler}"))).collect();
        cases.extend(
            [
                ("id {}.", concat!("AKIA", "IOSFODNN7EXAMPLE")),
                ("postgres://bob:{}@db/x", "p@ss:wörd"),
                ("-H 'Authorization: Bearer {}'", "abc.def-123"),
                ("curl -s -u bob:{} url", "swordfish"),
                ("login --password {} now", "hunter2"),
                ("DB_PASSWORD={} make", "swordfish"),
                ("AWS_SECRET_ACCESS_KEY = {}\n", "wJalrXUtnFEMI/K7MDENG"),
                (r#"{"api_key": "{}", "a": 1}"#, "correct horse"),
                (r#""{\"token\":\"{}\"}""#, "opensesame"),
                ("password: {}", "hunter2"),
                ("password={} x", "p&ssw0rd;99"),
                ("DB_PASSWORD={}", "Sup3r(Secret)"),
                ("api_key=\"{}\"", r"ab\cdefgh123"),
                ("postgres://bob:{}@db/x", "[x9Secret"),
                ("mysql -uroot -p{} db", "S3cret99"),
                ("my password is {} ok", "hunter2"),
                ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----\nwhy?", "MIIE\nabc"),
                ("-----BEGIN OPENSSH PRIVATE KEY-----\n{}", "cut short"),
            ]
            .map(|(around, secret)| (around, secret.to_string())),
        );
        for (around, secret) in &cases {
            assert_eq!(mask(&around.replace("{}", secret)), around.replace("{}", MASK));
        }
        let all = cases.iter().map(|(around, secret)| around.replace("{}", secret)).collect::<Vec<_>>();
        for (_, pattern) in RULES {
            let regex = Regex::new(&format!("(?-u){pattern}")).unwrap();
            assert!(all.iter().any(|text| regex.is_match(text.as_bytes())), "no example for {pattern}");
        }
    }

    #[test]
    fn talk_about_secrets_is_left_alone() {
        for text in [
            "export API_KEY=$MY_KEY; TOKEN=<your-token>",
            "let token = read_token(); password: String, secret: u64",
            "a task-runner-with-a-very-long-name and https://example.com:8080/a@b",
            "max_token: 4096, the token: is opaque",
            "api_key=os.environ[\"KEY\"]",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
