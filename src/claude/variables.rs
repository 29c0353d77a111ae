//! Which of the caller's variables reach a worker.
//!
//! Whatever reaches a worker is part of its identity, so passing less keeps more questions warm.

/// Set by qq above the caller's variables and Claude Code's own settings.
pub const FORCED: [(&str, &str); 9] = [
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // The default of 10 hides a wrong key for three minutes.
    ("CLAUDE_CODE_MAX_RETRIES", "3"),
    ("CLAUDE_CODE_RETRY_WATCHDOG", "0"),
    // This only saves a request: `ReplyBuilder` fails on a fallback either way.
    ("CLAUDE_CODE_NO_MODEL_FALLBACK", "1"),
    // It would beat --effort.
    ("CLAUDE_CODE_EFFORT_LEVEL", ""),
    // An input that is too long must fail, not be summarised.
    ("DISABLE_COMPACT", "1"),
    // Claude Code would pay for a cache write on every request. qq places the only mark itself.
    ("DISABLE_PROMPT_CACHING", "1"),
    // Otherwise the name of an old model silently means the newest one.
    ("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP", "1"),
];

/// They start as those do that select Bedrock, Vertex or the like, but only steer the coding agent's tools.
const SELECT_TOOLS: &str = "CLAUDE_CODE_USE_*_SEARCH CLAUDE_CODE_USE_*_TOOL CLAUDE_CODE_USE_*_PLUGINS";

const READ_BY_CLAUDE: &str = "ANTHROPIC_* CLAUDE_* DISABLE_* ENABLE_* API_TIMEOUT_MS API_FORCE_IDLE_TIMEOUT DO_NOT_TRACK \
    OTEL_* NODE_EXTRA_CA_CERTS NODE_TLS_* NODE_USE_* SSL_* NIX_SSL_* NIX_LD* LD_LIBRARY_PATH *_PROXY *_proxy \
    HOME USER LOGNAME TZ TMPDIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME";

const CHOOSE_ACCOUNT: &str = "ANTHROPIC_*_URL ANTHROPIC_*_KEY ANTHROPIC_*TOKEN* ANTHROPIC_PROFILE \
    ANTHROPIC_UNIX_SOCKET ANTHROPIC_CUSTOM_HEADERS CLAUDE_CODE_OAUTH_* CLAUDE_CONFIG_DIR";

const CHOOSE_ENDPOINT: &str = "ANTHROPIC_*_URL ANTHROPIC_DEFAULT_*_MODEL ANTHROPIC_*_RESOURCE ANTHROPIC_UNIX_SOCKET \
    ANTHROPIC_CUSTOM_HEADERS ANTHROPIC_PROFILE CLAUDE_CODE_EXTRA_BODY CLAUDE_CONFIG_DIR \
    MAX_THINKING_TOKENS";

/// In the user's settings, these steer Claude Code as a coding agent, or move its files.
const STEER_CLAUDE: &str = "CLAUDE_* ENABLE_* DISABLE_* HOME";

/// The exceptions: they say how to connect, or what an endpoint cannot take.
const NEEDED_TO_CONNECT: &str = "CLAUDE_CODE_USE_* CLAUDE_CODE_SKIP_*_AUTH CLAUDE_CODE_*OAUTH_* CLAUDE_CODE_CLIENT_* \
    CLAUDE_CODE_CERT_* CLAUDE_CODE_*PROXY* CLAUDE_CODE_*GATEWAY* CLAUDE_CODE_*HELPER* CLAUDE_CODE_AWS_* \
    CLAUDE_CODE_*BEDROCK* CLAUDE_CODE_EXTRA_* CLAUDE_CODE_ATTRIBUTION_HEADER CLAUDE_CODE_MAX_*_TOKENS \
    CLAUDE_CODE_SIMPLE CLAUDE_CODE_TMPDIR CLAUDE_*STREAM* CLAUDE_*WATCHDOG* CLAUDE_CODE_DISABLE_*_BETAS \
    CLAUDE_CODE_DISABLE_*THINKING CLAUDE_CODE_DISABLE_1M_CONTEXT DISABLE_*_THINKING DISABLE_PROMPT_CACHING* \
    CLAUDE_CODE_ENABLE_TELEMETRY";

/// They would beat qq's `-m` and `--effort`.
const BEAT_OPTIONS: &str = "ANTHROPIC_MODEL MAX_THINKING_TOKENS";

const OF_A_PROVIDER: &str = "ANTHROPIC_* CLAUDE_* AWS_* GOOGLE_* GCLOUD_* CLOUDSDK_* CLOUD_ML_* VERTEX_* AZURE_*";

/// They describe a folder, a terminal, a calling program or an enclosing Claude Code session.
const INCIDENTAL: &str = "_ PWD OLDPWD SHELL SHLVL LINES COLUMNS PS? PROMPT* RPROMPT* LS_COLORS *COLOR* TERM* TMUX* STY \
    WINDOW* *_WINDOW_* *_PANE* *_SESSION_ID *_SESSION_KEY *TTY SSH_CLIENT SSH_CONNECTION ITERM_* KITTY_* WEZTERM_* \
    ALACRITTY_* GHOSTTY_* KONSOLE_* GNOME_TERMINAL_* VTE_* VSCODE_* WT_* ZELLIJ* ATUIN_* STARSHIP_* DIRENV_* __MISE_* \
    XDG_SESSION_* XDG_ACTIVATION_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID GIT_* MAKE* MFLAGS PARALLEL_* \
    BASH_FUNC_* READLINE_* QQ_* CLAUDECODE CLAUDE_PID CLAUDE_EFFORT CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE \
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_SSE_PORT CLAUDE_CODE_*SESSION* CLAUDE_CODE_RESUME_* \
    CLAUDE_CODE_MESSAGING_*";

pub fn is_read_by_claude(name: &str) -> bool {
    listed(READ_BY_CLAUDE, name)
}

/// One that is not known counts as a provider, which is the careful reading.
pub fn selects_cloud_provider(name: &str) -> bool {
    name.starts_with("CLAUDE_CODE_USE_") && !listed(SELECT_TOOLS, name)
}

pub fn chooses_account(name: &str) -> bool {
    listed(CHOOSE_ACCOUNT, name) || selects_cloud_provider(name)
}

pub fn chooses_endpoint(name: &str) -> bool {
    listed(CHOOSE_ENDPOINT, name) || selects_cloud_provider(name)
}

pub fn is_of_a_provider(name: &str) -> bool {
    listed(OF_A_PROVIDER, name)
}

/// Only a profile can give a worker one of these.
pub fn is_withheld(name: &str) -> bool {
    listed(INCIDENTAL, name) || listed(BEAT_OPTIONS, name) || listed(SELECT_TOOLS, name)
}

pub fn may_come_from_settings(name: &str) -> bool {
    !listed(STEER_CLAUDE, name) || listed(NEEDED_TO_CONNECT, name)
}

fn listed(patterns: &str, name: &str) -> bool {
    patterns.split_ascii_whitespace().any(|pattern| matches(pattern.as_bytes(), name.as_bytes()))
}

/// Compiling a glob set would cost more than the rest of qq's start-up.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match (pattern, name) {
        ([], _) => name.is_empty(),
        ([b'*', rest @ ..], _) => (0..=name.len()).rev().any(|skipped| matches(rest, &name[skipped..])),
        ([wanted, rest @ ..], [first, others @ ..]) => (wanted == first || *wanted == b'?') && matches(rest, others),
        (_, []) => false,
    }
}
