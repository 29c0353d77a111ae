//! What a shell could run, open or expand on this machine.

use super::rules::names::is_one_of;
use crate::environment::Environment;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// What sh, bash, zsh and fish run without looking at `PATH`.
const BUILTINS: &str = ". : alias and autoload begin bg bind break builtin caller case cd chdir command compgen \
    complete continue coproc declare dirs disown do done echo elif else emulate enable end esac eval exec exit export \
    false fc fg fi for function functions getopts hash history if in jobs kill let local logout mapfile noglob not or \
    popd print printf pushd pwd read readarray readonly repeat return select set setopt shift shopt source suspend \
    switch test then time times trap true type typeset ulimit umask unalias unset unsetopt until wait while zmodload";

/// What a shell sets or obeys without finding it in the environment.
const SHELL_VARIABLES: &str = "_ @ - 0 BASH BASH_ENV BASHPID CDPATH ENV EUID HOME HOSTNAME IFS LD_LIBRARY_PATH \
    LD_PRELOAD OLDPWD PATH PPID PROMPT_COMMAND PS4 PWD RANDOM REPLY SHELL UID USER";

/// `sudo` looks here, whatever the caller's `PATH` is.
const SYSTEM_FOLDERS: [&str; 6] = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];

/// The caller's programs, files and variables. Nothing is read until a gate finds a secret.
#[derive(Clone, Default)]
pub struct Machine {
    path: Vec<PathBuf>,
    home: Option<PathBuf>,
    variables: HashSet<String>,
    /// In lower case, since some file systems ignore it.
    programs: Arc<OnceLock<HashSet<String>>>,
}

impl Machine {
    pub fn of(env: &Environment) -> Self {
        let path = env.get("PATH").unwrap_or_default().split(':').map(PathBuf::from).collect();
        Self { path, home: env.home.clone(), variables: env.variables.keys().cloned().collect(), ..Self::default() }
    }

    pub(super) fn runs(&self, word: &str) -> bool {
        // This is how bash exports a function.
        let is_function = self.variables.contains(&format!("BASH_FUNC_{word}%%"));
        is_function || is_one_of(word, BUILTINS) || self.programs().contains(&word.to_lowercase())
    }

    fn programs(&self) -> &HashSet<String> {
        self.programs.get_or_init(|| {
            let folders = self.path.iter().map(PathBuf::as_path).chain(SYSTEM_FOLDERS.map(Path::new));
            let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
            entries.map(|entry| entry.file_name().to_string_lossy().to_lowercase()).collect()
        })
    }

    pub(super) fn expands(&self, name: &str) -> bool {
        self.variables.contains(name) || SHELL_VARIABLES.split(' ').any(|known| known == name)
    }

    /// Whether the word names a file, or one that could be made in a folder that is there.
    pub(super) fn opens(&self, word: &str) -> bool {
        let path = self.path_of(word);
        // Every word is in the current folder, and one in 64 lines of a key is in the root.
        let top_folder = path.ancestors().skip(1).filter(|folder| folder.parent().is_some()).last();
        let is_pattern = word.contains(['*', '?', '[']);
        path.symlink_metadata().is_ok()
            || top_folder.is_some_and(Path::is_dir)
            || is_pattern && glob::glob(&path.to_string_lossy()).is_ok_and(|mut matches| matches.next().is_some())
    }

    pub(super) fn path_of(&self, word: &str) -> PathBuf {
        match (["~/", "$HOME/"].iter().find_map(|start| word.strip_prefix(start)), &self.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => word.into(),
        }
    }
}
