//! Which files that are not plain text a folder or a pattern takes, by their names.

use std::ffi::OsStr;
use std::path::Path;

const PACKED: [&str; 4] = ["gz", "zst", "xz", "bz2"];
const DOCUMENTS: [&str; 6] = ["xlsx", "ods", "docx", "odt", "epub", "pdf"];
/// The last word in a log's name, as in `app.log`, `error_log` and `catalina.out`, or all of a system log's name.
const LOG_WORDS: [&str; 13] = [
    "log", "logs", "out", "err", "syslog", "maillog", "mainlog", "messages", "secure", "dmesg", "cron", "debug",
    "stderr",
];
/// What a folder of logs may hold beside them.
const NO_LOGS: [&str; 5] = ["tar", "sql", "csv", "tsv", "pdf"];

/// Such as `syslog.2.gz`, `access.log-20270101.xz`, `2027-01-01.gz` or `/var/log/app/events.jsonl.zst`. A folder takes
/// these and no other packed file.
pub fn is_packed_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let Some(inner) = unpacked(&name) else { return false };
    let is_rotation_mark = |word: &&str| word.is_empty() || word.starts_with(|c: char| c.is_ascii_digit());
    let is_among_logs = || {
        let is_for_logs = |folder: &OsStr| folder.eq_ignore_ascii_case("log") || folder.eq_ignore_ascii_case("logs");
        std::path::absolute(path).is_ok_and(|path| path.iter().any(is_for_logs))
    };
    match inner.rsplit(['.', '-', '_']).find(|word| !is_rotation_mark(word)) {
        Some(word) => LOG_WORDS.contains(&word) || (!NO_LOGS.contains(&word) && is_among_logs()),
        None => inner.len() >= "20270101".len() || is_among_logs(),
    }
}

/// A file that qq can turn into text. A pattern takes it if it asks for such names, as `*.xlsx` does.
pub fn is_convertible(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_document = name.rsplit_once('.').is_some_and(|(_, ending)| DOCUMENTS.contains(&ending));
    is_document || unpacked(&name).is_some_and(|inner| !inner.ends_with(".tar"))
}

fn unpacked(name: &str) -> Option<&str> {
    name.rsplit_once('.').filter(|(_, ending)| PACKED.contains(ending)).map(|(inner, _)| inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_log_is_known_through_the_marks_of_its_rotation() {
        let logs = "syslog.2.gz app.log.1.zst APP.LOG.GZ messages-20270101.xz a.log.2027-01-02T10.bz2 error_log.gz \
            2027-01-01.gz logs/app.jsonl.gz log/app/2027/1.gz";
        for name in logs.split(' ') {
            assert!(is_packed_log(&Path::new("/srv").join(name)), "{name}");
        }
        let others = "payroll.csv.gz payroll.2027.gz logs.tar.gz ls.1.gz changelog.gz log.xlsx app.log.zip 1.gz \
            staff.jsonl.gz logs/payroll.csv.gz logs/dump.sql.gz";
        for name in others.split(' ') {
            assert!(!is_packed_log(&Path::new("/srv").join(name)), "{name}");
        }
    }
}
