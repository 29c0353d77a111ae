//! Which of the caller's variables reach a worker.
//!
//! Whatever reaches a worker is part of its identity, so passing less keeps more questions warm.

/// Set by qq above the caller's variables and Claude Code's own settings.
pub const FORCED: [(&str, &str); 8] = [
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    // The default of 10 hides a wrong key for three minutes.
    ("CLAUDE_CODE_MAX_RETRIES", "3"),
    ("CLAUDE_CODE_RETRY_WATCHDOG", "0"),
    // This only saves a request: `Turn` fails on a fallback either way.
    ("CLAUDE_CODE_NO_MODEL_FALLBACK", "1"),
    // It would beat --effort.
    ("CLAUDE_CODE_EFFORT_LEVEL", ""),
    // An input that is too long must fail, not be summarised.
    ("DISABLE_COMPACT", "1"),
    // The API refuses a one-hour cache mark after qq's five-minute one.
    ("FORCE_PROMPT_CACHING_5M", "1"),
];

const READ_BY_CLAUDE: &str = "ANTHROPIC_* CLAUDE_* DISABLE_* ENABLE_* API_TIMEOUT_MS MAX_THINKING_TOKENS \
    OTEL_* NODE_EXTRA_CA_CERTS NODE_TLS_* NODE_USE_* SSL_* NIX_SSL_* NIX_LD* LD_LIBRARY_PATH *_PROXY *_proxy \
    HOME USER LOGNAME TZ XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME";

const CHOOSE_ACCOUNT: &str = "ANTHROPIC_*_URL ANTHROPIC_*_KEY ANTHROPIC_*TOKEN* ANTHROPIC_PROFILE \
    ANTHROPIC_UNIX_SOCKET ANTHROPIC_CUSTOM_HEADERS CLAUDE_CODE_USE_* CLAUDE_CODE_OAUTH_* CLAUDE_CONFIG_DIR";

const CHOOSE_ENDPOINT: &str = "ANTHROPIC_*_URL ANTHROPIC_*_MODEL CLAUDE_CODE_USE_* CLAUDE_CONFIG_DIR";

const OF_A_PROVIDER: &str = "ANTHROPIC_* CLAUDE_* AWS_* GOOGLE_* GCLOUD_* CLOUDSDK_* CLOUD_ML_* VERTEX_* AZURE_*";

/// They describe a folder, a terminal, a calling program or an enclosing Claude Code session.
const INCIDENTAL: &str = "_ PWD OLDPWD SHELL SHLVL LINES COLUMNS PS? PROMPT* RPROMPT* LS_COLORS *COLOR* TERM* TMUX* STY \
    WINDOW* *_WINDOW_* *_PANE* *_SESSION_ID *_SESSION_KEY *TTY SSH_CLIENT SSH_CONNECTION ITERM_* KITTY_* WEZTERM_* \
    ALACRITTY_* GHOSTTY_* KONSOLE_* GNOME_TERMINAL_* VTE_* VSCODE_* WT_* ZELLIJ* ATUIN_* STARSHIP_* DIRENV_* __MISE_* \
    XDG_SESSION_* XDG_ACTIVATION_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID GIT_* MAKE* MFLAGS PARALLEL_* \
    BASH_FUNC_* READLINE_* QQ_* ANTHROPIC_MODEL CLAUDECODE CLAUDE_PID CLAUDE_EFFORT CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE \
    CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_CODE_SSE_PORT CLAUDE_CODE_*SESSION* CLAUDE_CODE_RESUME_*";

pub fn is_read_by_claude(name: &str) -> bool {
    listed(READ_BY_CLAUDE, name)
}

pub fn chooses_account(name: &str) -> bool {
    listed(CHOOSE_ACCOUNT, name)
}

pub fn chooses_endpoint(name: &str) -> bool {
    listed(CHOOSE_ENDPOINT, name)
}

pub fn is_of_a_provider(name: &str) -> bool {
    listed(OF_A_PROVIDER, name)
}

pub fn is_incidental(name: &str) -> bool {
    listed(INCIDENTAL, name)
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
