//! A large history and a large repository.

use crate::measure::*;
use crate::{peers, sandbox};
use rand::prelude::*;

/// Words whose frequencies fall off as those of real text do.
fn prose(random: &mut StdRng, vocabulary: &[String], words: usize) -> String {
    let word = |_| vocabulary[(vocabulary.len() as f64).powf(random.random()) as usize - 1].as_str();
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}

pub fn history() {
    let (full, empty) = (sandbox(), sandbox());
    full.qq(&[QUESTION]).run().exits(0);
    let mut random = StdRng::seed_from_u64(1);
    let mut vocabulary: Vec<String> = ["the", "file", "error", "c++", "天気"].map(String::from).into();
    vocabulary.extend(
        (0..30_000)
            .map(|_| (0..random.random_range(3..10)).map(|_| random.random_range('a'..='z')).collect::<String>()),
    );
    let mut db = rusqlite::Connection::open(full.database()).unwrap();
    let transaction = db.transaction().unwrap();
    transaction.execute_batch("CREATE TEMP TABLE one AS SELECT * FROM exchanges; UPDATE one SET id = NULL").unwrap();
    for _ in 0..100_000 {
        let texts = [prose(&mut random, &vocabulary, 8), prose(&mut random, &vocabulary, 80)];
        transaction.prepare_cached("UPDATE one SET question = ?, answer = ?").unwrap().execute(texts).unwrap();
        transaction.prepare_cached("INSERT INTO exchanges SELECT * FROM one").unwrap().execute([]).unwrap();
    }
    transaction.commit().unwrap();
    drop(db);
    println!("100,000 exchanges take {} MB", full.database().metadata().unwrap().len() / 1_000_000);

    let searches = [
        vec!["the"],
        vec!["e"],
        vec!["c++"],
        vec!["天気"],
        vec!["file", "error"],
        vec![&vocabulary[20_000]],
        vec!["the", &vocabulary[900], &vocabulary[90]],
    ];
    let searches: Vec<Vec<&str>> = searches.into_iter().map(|words| [vec!["--history"], words].concat()).collect();
    let mut contenders: Vec<_> =
        searches.iter().map(|arguments| asking(&arguments.join(" "), &full, arguments, "\t")).collect();
    contenders.extend([
        asking("--history", &full, &["--history"], "\t"),
        asking("--last", &full, &["--last"], " "),
        asking("--usage", &full, &["--usage"], "\t"),
    ]);
    race(11, contenders);
    race(
        ROUNDS * 2,
        vec![
            asking("question, empty history", &empty, &[QUESTION], ANSWER),
            asking("question, 100,000 exchanges", &full, &[QUESTION], ANSWER),
        ],
    );
    println!("--forget ID: {:.0} ms", time(full.qq(&["--forget", "7"]), None, ""));
}

pub fn repository() {
    let qq = sandbox();
    // One more than a folder may have.
    for number in 0..=100_000 {
        qq.write(&format!("work/crate{}/src/module{}/file{number}.rs", number / 1000, number / 20), "fn main() {}\n");
    }
    qq.write("work/.gitignore", "target/\n*.log\n");
    let commit =
        "git init -q -b main; git add .; git -c gc.auto=0 -c user.name=qq -c user.email=qq@example.com commit -qm all";
    let tags =
        r#"head=$(git rev-parse HEAD); git pack-refs --all; seq -f "$head refs/tags/v%06g" 50000 >> .git/packed-refs"#;
    qq.bash(&format!("set -e; {commit}; {tags}")).run().exits(0);
    let mut contenders = vec![
        asking("qq -f NAME --dry-run", &qq, &["-f", "file77777.rs", "--dry-run", "q"], "fn main"),
        asking("qq -f NAME, answered", &qq, &["-f", "file77777.rs", "q"], "re: q"),
    ];
    let refusal = "qq -f . q 2>&1; test $? = 11";
    let mut refused = vec![contender("qq -f FOLDER, refused", || time(qq.bash(refusal), None, "too large"))];
    if let Some(fd) = peers::find("fd") {
        contenders.push(running("fd NAME", &qq, fd.clone(), &["--glob", "file77777.rs"], "file77777.rs"));
        refused.push(running("fd, listing all", &qq, fd, &[], "file77777.rs"));
    }
    race(11, contenders);
    race(11, refused);
    race(ROUNDS / 2, vec![asking("qq", &qq, &[QUESTION], ANSWER), plain_claude(&qq, None)]);
}
