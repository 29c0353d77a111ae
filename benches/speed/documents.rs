//! Questions on a large folder of source, and on a long report.

use crate::inputs;
use crate::jobs::print_beside;
use crate::measure::*;
use crate::pace::{Paced, prompt_of};
use crate::{peers, sandbox};
use qq_kit::{Reply, Sandbox};
use std::path::Path;

const MB: usize = 1_000_000;
const DEFINITION: &str = "fn reconcile_quarterly_rebates() {}";
const FOUND: &str = "In rebates.rs.";

/// The question does not have its words, so it takes a look-up.
const CLAUSE: &str = "Either party may terminate upon ninety days' written warning.";
const LOOK_UP: &str = "@qq search terminate days written";
const NINETY_DAYS: &str = "Ninety days, and the notice must be in writing.";

/// Twice the size shows whether the time is linear. The API answers at once.
pub fn folder() {
    for megabytes in [100, 200] {
        let qq = sandbox();
        qq.api.model(|request| Reply::text(if request.mentions(DEFINITION) { FOUND } else { "I cannot tell." }));
        warm_up(&qq);
        let files = write_sources(&qq, megabytes * MB);
        let asking = format!("{NOTING_PEAK} qq  'where are the rebates of a request reconciled?' src");
        let mut contenders = vec![
            contender(&format!("{megabytes} MB in {files} files"), || time(qq.bash(&asking), None, FOUND)),
            contender("  through gzip -1", || time(qq.bash("gzip -1 < all > /dev/null"), None, "")),
        ];
        if qq.bash("command -v rg || true").run().stdout.is_empty() {
            println!("rg is not installed, so it is left out");
        } else {
            contenders
                .push(contender("  rg", || time(qq.bash("rg -ic 'rebate|request|reconcil' src"), None, "rebates.rs")));
        }
        race(3, contenders);
        println!("  the client's peak: {:.1} MB", peak_megabytes(&qq));
    }
}

/// Copies of qq's own source in `src`, and the same bytes as the one file `all`. Returns the number of files.
fn write_sources(qq: &Sandbox, size: usize) -> usize {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = ignore::Walk::new(&root).flatten().map(|entry| entry.into_path());
    let sources: Vec<_> = paths.filter_map(|path| Some((std::fs::read_to_string(&path).ok()?, path))).collect();
    let mut all = String::new();
    let mut files = 0;
    while all.len() < size {
        let (text, path) = &sources[files % sources.len()];
        qq.write(
            &format!("work/src/copy{}/{}", files / sources.len(), path.strip_prefix(&root).unwrap().display()),
            text,
        );
        all += text;
        files += 1;
    }
    qq.write("work/src/copy7/rebates.rs", DEFINITION);
    qq.write("work/all", all);
    files + 1
}

pub fn report() {
    let paced = Paced::new(|request| if prompt_of(request).contains(CLAUSE) { NINETY_DAYS } else { LOOK_UP }.into());
    let has_aichat = peers::AICHAT.put_on_path(&paced.qq);
    paced.qq.write("work/report.txt", format!("{}{CLAUSE}\n\n{}", inputs::prose(600_000), inputs::prose(300_000)));
    paced.qq.api.say(ANSWER);
    warm_up(&paced.qq);
    let question = "'what notice is needed to cancel an account or an order?'";
    let of_qq = paced.measure(&format!("cat report.txt | qq {question}"), NINETY_DAYS);
    assert_eq!(of_qq.work.requests, 2);
    println!("{:<26} qq     {of_qq}", "900 KB, with one look-up");
    if has_aichat {
        print_beside(&of_qq, &paced.measure(&format!("cat report.txt | aichat {question}"), NINETY_DAYS));
    }
}
