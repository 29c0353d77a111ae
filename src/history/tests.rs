//! History on real files.

use super::*;
use crate::model::Usage;
use crate::workspace::{Place, files::Choice};
use rand::prelude::*;

const FORMAT_1: &[u8] = include_bytes!("../../tests/fixtures/history-1.db");
const FORMAT_2: &[u8] = include_bytes!("../../tests/fixtures/history-2.db");
/// More matches than a search ranks.
const MANY: usize = 500;

/// A folder with a history file.
struct Store(tempfile::TempDir);

impl Store {
    fn holding(bytes: &[u8]) -> Self {
        let store = Self(tempfile::tempdir().unwrap());
        std::fs::write(store.path(), bytes).unwrap();
        store
    }

    fn new() -> Self {
        Self::holding(b"")
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("history.db")
    }

    fn open(&self) -> History {
        History::open_at(&self.path(), Disk::Local).unwrap()
    }

    fn holds(&self, text: &str) -> bool {
        let holds = |bytes: Vec<u8>| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
        std::fs::read_dir(&self.0).unwrap().any(|file| holds(std::fs::read(file.unwrap().path()).unwrap()))
    }
}

fn exchange(question: &str, answer: &str) -> Exchange {
    Exchange {
        asked_at: now(),
        question: question.into(),
        answer: answer.into(),
        nonce: blake3::hash(question.as_bytes()).to_string(),
        usage: Usage { input_tokens: 10, cost_usd: 0.25, ..Usage::default() },
        place: Place { root: "/here".into(), ..Place::default() },
        ..Exchange::default()
    }
}

fn recorded(history: &History, exchange: Exchange) -> Exchange {
    Exchange { id: Some(history.record(&exchange).unwrap()), ..exchange }
}

fn record_all(history: &History, exchanges: &[Exchange]) {
    history.write(|db| exchanges.iter().try_for_each(|exchange| row::Row::of(exchange).insert(db).map(drop))).unwrap();
}

fn found(history: &History, typed: &str, filter: &Filter, limit: u32) -> Vec<i64> {
    let listing = history.search(&Terms::new(typed), filter, limit).unwrap();
    listing.exchanges.iter().filter_map(|exchange| exchange.id).collect()
}

fn cost(history: &History, workspace: Option<&str>) -> f64 {
    let days = history.usage(&Filter { since: 0, workspace: workspace.map(Into::into) }).unwrap();
    days.iter().map(|day| day.usage.cost_usd).sum()
}

fn number(history: &History, sql: &str) -> i64 {
    history.db.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn an_exchange_comes_back_as_it_was_with_secrets_masked() {
    let store = Store::new();
    let history = store.open();
    for (coverage, _) in row::COVERAGES {
        let options = Options { max_input: Some("1MB".into()), ..Options::default() };
        let given = Exchange { mode: Mode::Gate, coverage, options, question_masked: true, ..exchange("q", "a") };
        let given = recorded(&history, Exchange { head: "Linux".into(), ..given });
        assert_eq!(history.get(given.id.unwrap()).unwrap(), Some(given));
    }
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let options = Options { system: Some(key.clone()), ..Options::default() };
    let given = Exchange { options, error: Some(key.clone()), input: Some(key.clone()), ..exchange(&key, &key) };
    let stored = history.get(history.record(&given).unwrap()).unwrap().unwrap();
    assert!(stored.question_masked && stored.answer_masked && !store.holds(&key));
}

#[test]
fn a_search_finds_every_exchange_that_has_its_words() {
    let store = Store::new();
    let history = store.open();
    let mut random = StdRng::seed_from_u64(1);
    let mut word = || format!("W{}+", random.random_range(0..3000));
    let mut all: Vec<Exchange> =
        (0..3 * MANY + 9).map(|_| exchange(&word(), &format!("{} {}", word(), word()))).collect();
    for (index, exchange) in all.iter_mut().enumerate() {
        exchange.asked_at = index as i64;
        exchange.place.root = format!("/{}", index % 2);
    }
    record_all(&history, &all);
    for filter in [Filter::default(), Filter { since: MANY as i64 + 70, workspace: Some("/1".into()) }] {
        for typed in ["w77+", "77", "w1 99+", "+w", "w2999"] {
            let is_match = |id: &i64| {
                let exchange = &all[*id as usize - 1];
                let text = format!("{} {}", exchange.question, exchange.answer).to_lowercase();
                let is_here = filter.workspace.as_ref().is_none_or(|root| *root == exchange.place.root);
                is_here && exchange.asked_at >= filter.since && typed.split(' ').all(|word| text.contains(word))
            };
            let mut ids = found(&history, typed, &filter, 9999);
            ids.sort();
            assert_eq!(ids, (1..=all.len() as i64).filter(is_match).collect::<Vec<_>>(), "{typed}");
        }
    }
    let id = history.record(&exchange("İSTANBUL ΟΔΟΣ", "Ärger in 東京")).unwrap();
    for typed in ["istanbul", "οδος", "äRGER 東"] {
        assert_eq!(found(&history, typed, &Filter::default(), 9), [id], "{typed}");
    }
}

#[test]
fn a_search_follows_changes_and_an_old_question_beats_newer_answers() {
    let store = Store::new();
    let history = store.open();
    let filler = vec![exchange("filler", "try tar for this"); MANY];
    record_all(&history, &filler);
    let mut live = recorded(&history, exchange("tar", "before"));
    let doomed = recorded(&history, exchange("Zebra", "ok"));
    record_all(&history, &filler);
    assert_eq!(found(&history, "tar", &Filter::default(), 1), [live.id.unwrap()]);
    live.answer = "after".into();
    assert!(history.update(&live).unwrap());
    assert_eq!(found(&history, "after", &Filter::default(), 9), [live.id.unwrap()]);
    assert!(store.holds("Zebra"));
    history.forget(&[doomed]).unwrap();
    assert!(!store.holds("ebra"));
}

#[test]
fn pruning_takes_old_exchanges_out_of_the_file_and_the_usage() {
    let store = Store::new();
    let history = store.open();
    let old = Exchange { asked_at: 1, ..exchange("Ancient", "a") };
    history.forget(&[recorded(&history, old.clone())]).unwrap();
    record_all(&history, &vec![old; MANY + 9]);
    record_all(&history, &vec![exchange("recent", "a"); MANY]);
    history.tidy(None);
    assert!(store.holds("Ancient"));
    history.tidy(Some(Duration::from_secs(3600)));
    assert!(!store.holds("ncient"));
    assert_eq!(found(&history, "recent", &Filter::default(), 9999).len(), MANY);
    assert_eq!(cost(&history, None), MANY as f64 * 0.25);
}

#[test]
fn a_listing_says_whether_it_stopped_at_its_limit() {
    let store = Store::new();
    let history = store.open();
    record_all(&history, &vec![exchange("q", "a"); 3]);
    for (limit, has_more) in [(0, true), (2, true), (3, false), (u32::MAX, false)] {
        let listed = history.list(&Filter::default(), limit).unwrap();
        let searched = history.search(&Terms::new("q"), &Filter::default(), limit).unwrap();
        assert_eq!([listed.has_more, searched.has_more], [has_more; 2]);
        assert_eq!([listed.exchanges.len(), searched.exchanges.len()], [limit.min(3) as usize; 2]);
    }
}

#[test]
fn forgetting_leaves_no_copy_of_rows_that_have_moved() {
    let store = Store::new();
    let history = store.open();
    let mut random = StdRng::seed_from_u64(2);
    let mut live: Vec<Exchange> = Vec::new();
    for round in 0..60 {
        for _ in 0..4 {
            let question = format!("{:032x}", random.random::<u128>());
            live.push(recorded(&history, exchange(&question, &"a".repeat(random.random_range(3..900)))));
            let stored = live.last().unwrap();
            history
                .cache(&stored.nonce, &[(blake3::hash(stored.nonce.as_bytes()), stored.question.repeat(9))])
                .unwrap();
            // A row that grows makes SQLite move its neighbours.
            let grown = live.choose_mut(&mut random).unwrap();
            grown.head.push_str(&"x".repeat(random.random_range(0..1500)));
            history.update(grown).unwrap();
        }
        let doomed = [(); 2].map(|()| live.swap_remove(random.random_range(0..live.len())));
        history.forget(&doomed).unwrap();
        assert!(doomed.iter().all(|exchange| !store.holds(&exchange.question)), "round {round}");
    }
    assert_eq!(history.count().unwrap(), 120);
}

#[test]
fn a_forgotten_run_keeps_its_cost_and_does_not_come_back() {
    let store = Store::new();
    let (running, other) = (store.open(), store.open());
    let answers = [(blake3::hash(b"key"), "cached answer".to_string())];
    let mut run = recorded(&running, exchange("the question", ""));
    running.cache(&run.nonce, &answers).unwrap();
    assert!(store.holds("cached answer"));
    other.forget(std::slice::from_ref(&run)).unwrap();

    run.usage.cost_usd = 2.0;
    assert!(!running.update(&run).unwrap());
    running.cache(&run.nonce, &answers).unwrap();
    assert!(!store.holds("the question") && !store.holds("cached answer"));
    assert_eq!([None, Some("/here"), Some("/there")].map(|workspace| cost(&other, workspace)), [2.0, 2.0, 0.0]);

    other.forget_all().unwrap();
    assert!(!running.update(&run).unwrap());
    assert_eq!(cost(&other, None), 0.0);
    assert_eq!(other.record(&run).unwrap(), 2);
}

#[test]
fn a_conversation_closes_over_forgotten_turns() {
    let store = Store::new();
    let history = store.open();
    let turn = |parent_id| recorded(&history, Exchange { parent_id, ..exchange("q", "a") });
    let turns = [None, Some(1), Some(2), Some(2), Some(3)].map(turn);
    let ids = |id| history.conversation(id).unwrap().iter().filter_map(|turn| turn.id).collect::<Vec<_>>();
    assert_eq!(ids(5), [1, 2, 3, 5]);
    history.forget(&turns[1..3]).unwrap();
    assert_eq!([ids(5), ids(4), ids(3)], [vec![1, 5], vec![1, 4], vec![]]);
}

#[test]
fn the_last_file_is_one_that_worked_on_this_branch_and_worktree() {
    let store = Store::new();
    let history = store.open();
    let here = Place { root: "/r".into(), worktree: Some("main".into()), branch: Some("a".into()), ..Place::default() };
    let with_file = |name: &str, hash: Option<&str>| {
        let mut file = Choice::as_given(Path::new(name));
        file.content_hash = hash.map(Into::into);
        Exchange { files: vec![file], place: here.clone(), ..exchange("q", "a") }
    };
    assert_eq!(history.last_file_at(&here).unwrap(), None);
    let other = with_file("other", Some("1"));
    let exchanges = [
        other.clone(),
        with_file("wanted", Some("1")),
        with_file("/dev/fd/63", None),
        Exchange { files: Vec::new(), ..other.clone() },
        Exchange { error: Some("failed".into()), ..other.clone() },
        Exchange { place: Place { branch: Some("b".into()), ..here.clone() }, ..other.clone() },
        Exchange { place: Place { worktree: Some("/dots.git".into()), ..here.clone() }, ..other },
    ];
    record_all(&history, &exchanges);
    assert_eq!(history.last_file_at(&here).unwrap().unwrap().name, "wanted");
}

#[test]
fn a_lock_is_waited_for_once_until_a_write_succeeds() {
    let store = Store::new();
    let (history, other) = (store.open(), store.open());
    let waits = || number(&history, "PRAGMA busy_timeout") > 0;
    other.db.execute_batch("BEGIN IMMEDIATE").unwrap();
    history.tidy(Some(Duration::ZERO));
    assert!(waits());
    history.db.busy_timeout(Duration::from_millis(1)).unwrap();
    assert!(history.record(&exchange("q", "a")).unwrap_err().message.ends_with("database is locked"));
    history.tidy(None);
    assert!(!waits());
    other.db.execute_batch("COMMIT").unwrap();
    history.record(&exchange("q", "a")).unwrap();
    assert!(waits());
}

#[test]
fn a_network_disk_gets_no_wal_and_keeps_what_the_wal_held() {
    for store in [Store::new(), Store::holding(FORMAT_1)] {
        let id = store.open().record(&exchange("in the WAL", "a")).unwrap();
        let history = History::open_at(&store.path(), Disk::Network).unwrap();
        history.forget(&[history.get(id).unwrap().unwrap()]).unwrap();
        // As the file server's own qq would.
        store.open().record(&exchange("q", "a")).unwrap();
        assert!(!store.holds("in the WAL") && !store.path().with_extension("db-wal").exists());
    }
}

#[test]
fn an_older_qq_goes_on_recording_through_the_migration() {
    let store = Store::holding(FORMAT_1);
    let older = Connection::open(store.path()).unwrap();
    let columns: String =
        older.query_row("SELECT group_concat(name) FROM pragma_table_info('exchanges')", [], |row| row.get(0)).unwrap();
    let values = columns.replacen("id", "NULL", 1);
    let sql = format!("INSERT OR REPLACE INTO exchanges ({columns}) SELECT {values} FROM exchanges WHERE id = 2");
    let mut record = older.prepare(&sql).unwrap();
    let mut cache = older.prepare("INSERT OR REPLACE INTO cache VALUES (?, 1, 'nonce', 'answer')").unwrap();
    let keys = [blake3::hash(b"before"), blake3::hash(b"after")];
    record.execute([]).unwrap();
    cache.execute([keys[0].as_bytes()]).unwrap();

    let history = store.open();
    record.execute([]).unwrap();
    cache.execute([keys[1].as_bytes()]).unwrap();
    assert_eq!(found(&history, "天気", &Filter::default(), 9).len(), 3);
    assert!(keys.iter().all(|key| history.cached(key, None).unwrap().is_some()));
    assert_eq!(number(&history, "PRAGMA freelist_count"), 0);
}

#[test]
fn a_migration_that_stopped_before_its_rebuild_leaves_no_words_and_is_finished_later() {
    let store = Store::holding(FORMAT_1);
    let old_index = "INSERT INTO grams (rowid, question, answer) VALUES (99, ?, '')";
    let words: String = (0..80_000).map(|number| format!("{number}zebra ")).collect();
    Connection::open(store.path()).unwrap().execute(old_index, [words]).unwrap();
    drop(schema::open(&store.path(), Disk::Local).unwrap());
    assert!(store.holds("zebra") && store.path().metadata().unwrap().len() > 500_000);
    store.open().tidy(None);
    assert!(!store.holds("zebra") && store.path().metadata().unwrap().len() < 100_000);
}

#[test]
fn no_word_of_the_index_of_format_2_outlives_it() {
    for is_rebuilt in [true, false] {
        let store = Store::holding(FORMAT_2);
        let old_index = "INSERT INTO words VALUES (99, CAST(? AS BLOB))";
        Connection::open(store.path()).unwrap().execute(old_index, ["zebra\n".repeat(5000)]).unwrap();
        assert!(store.holds("zebra"));
        if !is_rebuilt {
            // As when qq is killed between the migration and the rebuild.
            drop(schema::open(&store.path(), Disk::Local).unwrap());
        }
        let history = store.open();
        let doomed = history.search(&Terms::new("天気"), &Filter::default(), 9).unwrap().exchanges;
        assert!(!doomed.is_empty());
        history.forget(&doomed).unwrap();
        assert!(!store.holds("zebra") && !store.holds("天気"));
    }
}
