//! The full help, completions, the manual page and the shell integration.

use super::args::{Args, CompletionShell, InitShell, REFERENCE};
use clap::CommandFactory;
use clap_complete::{Generator, Shell};

pub fn completions(shell: CompletionShell) -> Vec<u8> {
    match shell {
        CompletionShell::Bash => generate(Shell::Bash),
        CompletionShell::Zsh => generate(Shell::Zsh),
        CompletionShell::Fish => generate(Shell::Fish),
        CompletionShell::Elvish => generate(Shell::Elvish),
        CompletionShell::Powershell => generate(Shell::PowerShell),
        CompletionShell::Nushell => generate(clap_complete_nushell::Nushell),
    }
}

fn generate(generator: impl Generator) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(generator, &mut Args::command(), "qq", &mut script);
    script
}

pub fn init(shell: InitShell) -> String {
    let (shell, script) = match shell {
        InitShell::Bash => (CompletionShell::Bash, include_str!("init.bash")),
        InitShell::Zsh => (CompletionShell::Zsh, include_str!("init.zsh")),
        InitShell::Fish => (CompletionShell::Fish, include_str!("init.fish")),
    };
    script.replace("# COMPLETIONS\n", &String::from_utf8_lossy(&completions(shell)))
}

/// Every option on one line. What else its description says is left to the manual page.
pub fn help() -> String {
    let unhidden = |option: clap::Arg| {
        let is_the_question = option.is_positional();
        let takes_values = option.get_action().takes_values();
        option.hide_short_help(is_the_question).hide_possible_values(takes_values)
    };
    Args::command().mut_args(unhidden).after_help(REFERENCE).render_help().ansi().to_string()
}

pub fn manual() -> Vec<u8> {
    let command = Args::command().mut_args(|option| option.hide_short_help(false));
    let mut page = Vec::new();
    clap_mangen::Man::new(command).render(&mut page).expect("writing to memory cannot fail");
    for (title, body) in REFERENCE.split("\n\n").filter_map(|section| section.split_once(":\n")) {
        page.extend(format!(".SH \"{}\"\n.nf\n{}\n.fi\n", title.to_uppercase(), body.replace('-', r"\-")).bytes());
    }
    page
}
