//! Tokens that are known by their own spelling.

use super::values::is_random;
use crate::secrets::context::{ahead, run, starts_word};
use crate::secrets::finding::Finding;

/// What may follow a prefix.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    /// Exactly as many capitals and digits as the format says.
    Capitals,
    Hex,
    /// Letters and digits.
    Plain,
    /// Also `-` and `_`.
    Dashed,
    /// Also `.`.
    Dotted,
    /// Letters, digits, `+`, `/` and `=`.
    Base64,
    /// The rest of a URL's path. Only this is hidden, and not the prefix.
    Path,
    /// A password hash.
    Crypt,
}

/// One kind of token.
pub struct Format {
    pub prefix: &'static str,
    pub body: Body,
    pub min_length: usize,
    pub kind: &'static str,
    /// Ordinary names start like this too, so the body must look random.
    pub is_ambiguous: bool,
}

const fn format(prefix: &'static str, body: Body, min_length: usize, kind: &'static str) -> Format {
    Format { prefix, body, min_length, kind, is_ambiguous: false }
}

const fn ambiguous(prefix: &'static str, body: Body, min_length: usize, kind: &'static str) -> Format {
    Format { prefix, body, min_length, kind, is_ambiguous: true }
}

/// The first that fits wins.
pub const FORMATS: &[Format] = &[
    format("AKIA", Body::Capitals, 16, "aws-access-key"),
    format("ASIA", Body::Capitals, 16, "aws-access-key"),
    format("ABSK", Body::Base64, 100, "aws-bedrock-key"),
    format("AIza", Body::Dashed, 30, "google-api-key"),
    format("ya29.", Body::Dotted, 20, "google-token"),
    format("GOCSPX-", Body::Dashed, 20, "google-client-secret"),
    format("sk-ant-", Body::Dashed, 16, "anthropic-key"),
    format("sk-proj-", Body::Dashed, 16, "openai-key"),
    format("sk-svcacct-", Body::Dashed, 16, "openai-key"),
    format("sk-admin-", Body::Dashed, 20, "openai-key"),
    format("sk-", Body::Plain, 20, "api-key"),
    ambiguous("sk-", Body::Dashed, 20, "api-key"),
    format("gsk_", Body::Plain, 40, "groq-key"),
    format("xai-", Body::Plain, 40, "xai-key"),
    format("pplx-", Body::Plain, 40, "perplexity-key"),
    format("r8_", Body::Plain, 35, "replicate-token"),
    format("hf_", Body::Plain, 30, "hugging-face-token"),
    format("ghp_", Body::Plain, 20, "github-token"),
    format("gho_", Body::Plain, 20, "github-token"),
    format("ghu_", Body::Plain, 20, "github-token"),
    format("ghs_", Body::Plain, 20, "github-token"),
    format("ghr_", Body::Plain, 20, "github-token"),
    format("github_pat_", Body::Dashed, 20, "github-token"),
    format("glpat-", Body::Dotted, 16, "gitlab-token"),
    format("gldt-", Body::Dotted, 20, "gitlab-token"),
    format("glrt-", Body::Dotted, 20, "gitlab-token"),
    format("glptt-", Body::Dotted, 20, "gitlab-token"),
    format("glcbt-", Body::Dotted, 20, "gitlab-token"),
    format("sk_live_", Body::Plain, 16, "stripe-key"),
    format("sk_test_", Body::Plain, 16, "stripe-key"),
    format("rk_live_", Body::Plain, 16, "stripe-key"),
    format("rk_test_", Body::Plain, 16, "stripe-key"),
    format("whsec_", Body::Base64, 20, "webhook-secret"),
    format("xoxa-", Body::Dashed, 10, "slack-token"),
    format("xoxb-", Body::Dashed, 10, "slack-token"),
    format("xoxc-", Body::Dashed, 10, "slack-token"),
    format("xoxe-", Body::Dashed, 10, "slack-token"),
    format("xoxp-", Body::Dashed, 10, "slack-token"),
    format("xoxr-", Body::Dashed, 10, "slack-token"),
    format("xoxs-", Body::Dashed, 10, "slack-token"),
    format("xapp-1-", Body::Dashed, 10, "slack-token"),
    format("hooks.slack.com/services/", Body::Path, 20, "slack-webhook"),
    format("discord.com/api/webhooks/", Body::Path, 40, "discord-webhook"),
    format("discordapp.com/api/webhooks/", Body::Path, 40, "discord-webhook"),
    format("npm_", Body::Plain, 36, "npm-token"),
    format("pypi-Ag", Body::Dashed, 30, "pypi-token"),
    format("rubygems_", Body::Hex, 48, "rubygems-token"),
    format("dckr_pat_", Body::Dashed, 20, "docker-token"),
    ambiguous("SG.", Body::Dotted, 33, "sendgrid-key"),
    format("xkeysib-", Body::Dashed, 64, "brevo-key"),
    format("dop_v1_", Body::Plain, 40, "digitalocean-token"),
    format("doo_v1_", Body::Plain, 40, "digitalocean-token"),
    format("shpat_", Body::Hex, 32, "shopify-token"),
    format("shpss_", Body::Hex, 32, "shopify-token"),
    format("shpca_", Body::Hex, 32, "shopify-token"),
    format("sq0atp-", Body::Dashed, 22, "square-token"),
    format("sq0csp-", Body::Dashed, 40, "square-token"),
    ambiguous("hvs.", Body::Dashed, 24, "vault-token"),
    format("dapi", Body::Hex, 32, "databricks-token"),
    format("dp.pt.", Body::Plain, 40, "doppler-token"),
    format("dp.st.", Body::Dotted, 40, "doppler-token"),
    format("glsa_", Body::Dashed, 32, "grafana-token"),
    format("glc_", Body::Base64, 32, "grafana-token"),
    format("sntrys_", Body::Base64, 40, "sentry-token"),
    format("sntryu_", Body::Hex, 64, "sentry-token"),
    format("lin_api_", Body::Plain, 40, "linear-key"),
    format("ntn_", Body::Plain, 40, "notion-token"),
    format("ATATT3", Body::Dashed, 100, "atlassian-token"),
    format("PMAK-", Body::Dashed, 50, "postman-key"),
    format("NRAK-", Body::Capitals, 27, "new-relic-key"),
    format("pul-", Body::Hex, 40, "pulumi-token"),
    format("sbp_", Body::Hex, 40, "supabase-token"),
    format("sb_secret_", Body::Dashed, 20, "supabase-token"),
    format("pscale_pw_", Body::Dashed, 32, "planetscale-password"),
    format("pscale_tkn_", Body::Dashed, 32, "planetscale-token"),
    ambiguous("tskey-", Body::Dashed, 20, "tailscale-key"),
    format("AGE-SECRET-KEY-1", Body::Capitals, 58, "age-key"),
    format("$2a$", Body::Crypt, 56, "password-hash"),
    format("$2b$", Body::Crypt, 56, "password-hash"),
    format("$2y$", Body::Crypt, 56, "password-hash"),
    format("$6$", Body::Crypt, 88, "password-hash"),
    format("$y$", Body::Crypt, 60, "password-hash"),
    format("eyJ", Body::Dotted, 18, JWT),
];

pub const JWT: &str = "jwt";

impl Body {
    fn holds(self, byte: u8) -> bool {
        match self {
            Body::Capitals => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Body::Hex => byte.is_ascii_hexdigit(),
            _ if byte.is_ascii_alphanumeric() => true,
            Body::Plain => false,
            Body::Dashed => matches!(byte, b'-' | b'_'),
            Body::Dotted => matches!(byte, b'-' | b'_' | b'.'),
            Body::Base64 => matches!(byte, b'+' | b'/' | b'='),
            Body::Path => matches!(byte, b'-' | b'_' | b'/'),
            Body::Crypt => matches!(byte, b'.' | b'/' | b'$'),
        }
    }
}

impl Format {
    fn find(&self, text: &str, at: usize) -> Option<Finding> {
        let start = at + self.prefix.len();
        let window = ahead(text, start);
        let seen = &window[..run(window, |byte| self.body.holds(byte))];
        let has_its_length = match self.body {
            Body::Capitals => seen.len() == self.min_length,
            _ => seen.len() >= self.min_length,
        };
        if !has_its_length || (self.is_ambiguous && !is_random(seen)) {
            return None;
        }
        if seen.len() < window.len() && window.as_bytes()[seen.len()].is_ascii_alphanumeric() {
            return None;
        }
        // A JWT's parts are longer than the window, so it is only tried where no such part can be under way.
        if self.kind == JWT && (text[..at].ends_with(['-', '_']) || !is_jwt(&text[start..])) {
            return None;
        }
        // A token goes on past a dash that its format didn't foresee.
        let goes_on = |byte| self.body.holds(byte) || (self.body == Body::Plain && Body::Dashed.holds(byte));
        let body = text[start..start + run(&text[start..], goes_on)].trim_end_matches('.');
        let hidden_from = if self.body == Body::Path { start } else { at };
        Some(Finding::new(hidden_from..start + body.len(), self.kind))
    }
}

/// Other JSON in base64, such as a source map, starts alike but has no dots.
fn is_jwt(body: &str) -> bool {
    let mut rest = body;
    for _ in ["header", "claims"] {
        let length = run(rest, |byte| Body::Dashed.holds(byte));
        match rest[length..].strip_prefix('.') {
            Some(next) if length >= 8 => rest = next,
            _ => return false,
        }
    }
    true
}

/// The token that starts at this byte.
pub fn find(text: &str, at: usize) -> Option<Finding> {
    let rest = &text.as_bytes()[at..];
    if rest.len() < 3 || !starts_word(text, at) {
        return None;
    }
    let fits = |prefix: &[u8]| prefix[0] == rest[0] && prefix[1] == rest[1] && rest.starts_with(prefix);
    FORMATS.iter().filter(|format| fits(format.prefix.as_bytes())).find_map(|format| format.find(text, at))
}

pub fn is_token(word: &str) -> bool {
    find(word, 0).is_some_and(|token| token.range == (0..word.len()))
}

/// A Telegram bot's token: its number, `:AA` and 33 more characters. `colon` is where `:AA` may stand.
pub fn find_telegram(text: &str, colon: usize) -> Option<Finding> {
    let body = ahead(text, colon).strip_prefix(":AA")?;
    let digits = text.as_bytes()[..colon].iter().rev().take(12).take_while(|byte| byte.is_ascii_digit()).count();
    let length = run(body, |byte| Body::Dashed.holds(byte));
    let fits = (8..=11).contains(&digits) && (32..=33).contains(&length);
    fits.then(|| Finding::new(colon + 1..colon + 3 + length, "telegram-token"))
}
