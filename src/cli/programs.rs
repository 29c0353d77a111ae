//! Whether a word is the name of a program, so that the dashed words after it are that program's options.

use std::ffi::OsStr;
use std::path::Path;

/// The shell's own commands, and programs that people ask about before they have installed them.
const WELL_KNOWN: &str = "alias apt aws bind brew cargo cd command complete curl declare dig docker echo exec export \
    ffmpeg gcc gh git go gpg helm history java jobs jq kill kubectl local make mysql nc nmap node npm openssl pip \
    printf psql python read rg rsync scp set shopt ssh sudo systemctl terraform trap type ulimit unset wait wget zip";

pub fn is_program(word: &OsStr) -> bool {
    let is_executable = |path: &Path| path.is_file() && rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    if word.as_encoded_bytes().contains(&b'/') {
        return is_executable(word.as_ref());
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    WELL_KNOWN.split(' ').any(|name| word == name) || folders.any(|folder| is_executable(&folder.join(word)))
}
