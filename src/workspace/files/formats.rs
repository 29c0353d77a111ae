//! Which files that are not plain text a folder or a pattern takes, by their names.

const PACKED: [&str; 4] = ["gz", "zst", "xz", "bz2"];
const DOCUMENTS: [&str; 6] = ["xlsx", "ods", "docx", "odt", "epub", "pdf"];
/// The last word in a log's name, as in `app.log`, `error_log` and `catalina.out`, or all of a system log's name.
const LOG_WORDS: [&str; 13] = [
    "log", "logs", "out", "err", "syslog", "maillog", "mainlog", "messages", "secure", "dmesg", "cron", "debug",
    "stderr",
];

/// Such as `syslog.2.gz`, `app.log.1.zst` or `access.log-20270101.xz`. A folder takes these and no other packed file.
pub fn is_packed_log(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let Some(inner) = unpacked(&name) else { return false };
    let is_rotation_mark = |word: &&str| word.is_empty() || word.starts_with(|c: char| c.is_ascii_digit());
    inner.rsplit(['.', '-', '_']).find(|word| !is_rotation_mark(word)).is_some_and(|word| LOG_WORDS.contains(&word))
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
        for name in
            "syslog.2.gz app.log.1.zst APP.LOG.GZ messages-20270101.xz a.log.2027-01-02T10.bz2 error_log.gz".split(' ')
        {
            assert!(is_packed_log(name), "{name}");
        }
        for name in
            "payroll.csv.gz payroll.2027.gz logs.tar.gz ls.1.gz changelog.gz log.xlsx app.log.zip 1.gz".split(' ')
        {
            assert!(!is_packed_log(name), "{name}");
        }
    }
}
