//! A person at a real shell that has qq's hook, on a bare terminal or inside a multiplexer.

use qq_kit::{Request, Sandbox, Terminal};

#[derive(Clone, Copy, PartialEq)]
pub enum Inside {
    Nothing,
    Tmux,
    Screen,
}

/// Each prompt ends in `{N}>`, where `$n` counts them. That shows when a command has finished.
pub struct Typist {
    pub terminal: Terminal,
    pub qq: Sandbox,
    inside: Inside,
}

impl Typist {
    /// `settings` come after the hook, which is loaded twice.
    pub fn start(shell: &str, inside: Inside, settings: &str) -> Self {
        Self::between("", shell, inside, settings)
    }

    /// `earlier` comes before the hook.
    pub fn between(earlier: &str, shell: &str, inside: Inside, settings: &str) -> Self {
        let mut qq = crate::sandbox();
        qq.set("SCREENDIR", qq.path("screens"));
        qq.set("TMUX_TMPDIR", qq.path("home"));
        let (file, prompt, hook) = match shell {
            "bash" => (".bashrc", "n=0 PROMPT_COMMAND='((++n))' PS1='{$n}> '", r#"eval "$(qq --init bash)""#),
            "zsh" => (
                ".zshrc",
                "bindkey -e; setopt promptsubst; n=0 PS1='{$n}> '; count() { ((++n)) }; precmd_functions=(count)",
                r#"eval "$(qq --init zsh)""#,
            ),
            _ => (
                ".config/fish/config.fish",
                "set fish_greeting; set n 0; function count_up -e fish_prompt; set n (math $n + 1); end\n\
                 function fish_prompt; echo \"{$n}> \"; end",
                "qq --init fish | source",
            ),
        };
        qq.write(
            &format!("home/{file}"),
            format!("{prompt}\n{earlier}\n{hook}\n{hook}\n{settings}\ntest -t 1 && echo welcome\n"),
        );
        // Otherwise fish builds completions from every manual page, in the background.
        qq.write("home/.local/share/fish/generated_completions/none", "");
        let script = match inside {
            Inside::Nothing => format!("exec {shell} -i"),
            Inside::Tmux => format!("exec tmux -u -f /dev/null new 'exec {shell} -i'"),
            Inside::Screen => format!("exec screen -U -c /dev/null -h 2000 {shell} -i"),
        };
        let typist = Self { terminal: Terminal::start(&qq, 70, 24, &script), qq, inside };
        typist.wait_for_prompt_after(0);
        typist
    }

    pub fn prompt_number(&self) -> u32 {
        let text = self.terminal.text();
        let number = |before: &str| before.rsplit_once('{')?.1.parse().ok();
        text.rsplit_once("}>").and_then(|(before, _)| number(before)).unwrap_or(0)
    }

    #[track_caller]
    pub fn wait_for_prompt_after(&self, number: u32) {
        self.terminal.wait("the next prompt", || self.prompt_number() > number);
    }

    #[track_caller]
    pub fn enter(&mut self, line: &str) {
        let number = self.prompt_number();
        self.terminal.press(&format!("{line}\r"));
        self.wait_for_prompt_after(number);
    }

    /// Enters a line, and replies to the question that qq then asks.
    #[track_caller]
    pub fn enter_and_reply(&mut self, line: &str, question: &str, reply: &str) {
        let number = self.prompt_number();
        self.terminal.press(&format!("{line}\r"));
        let is_open = |row: &str| row.trim_end().ends_with(question);
        let cursor_row =
            || self.terminal.text().lines().rfind(|row| !row.starts_with("[0]") && !row.is_empty()).map(is_open);
        self.terminal.wait(question, || cursor_row() == Some(true));
        self.terminal.press(&format!("{reply}\r"));
        self.wait_for_prompt_after(number);
    }

    /// Enters a line that makes one request.
    #[track_caller]
    pub fn ask(&mut self, line: &str) -> Request {
        let before = self.qq.api.count();
        self.enter(line);
        assert_eq!(self.qq.api.count(), before + 1, "{}", self.terminal.text());
        self.qq.api.last()
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.qq.folder.join(file)).unwrap_or_default()
    }
}

impl Drop for Typist {
    /// A multiplexer outlives its terminal. Its socket is inside the sandbox.
    fn drop(&mut self) {
        let _ = match self.inside {
            Inside::Nothing => return,
            Inside::Tmux => self.qq.command("tmux").arg("kill-server").output(),
            Inside::Screen => self.qq.command("screen").args(["-X", "quit"]).output(),
        };
    }
}
