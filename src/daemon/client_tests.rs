//! The client against a pool on a thread. No worker gets as far as answering.

use super::*;
use crate::claude::Launch;
use crate::model::{Message, Setup};
use std::io::Write;
use std::os::unix::fs::FileExt;

fn client(route: Transport, idle_connections: Vec<Connection>) -> Client {
    Client {
        folder: None,
        route: route.into(),
        idle_connections: idle_connections.into(),
        cancellation: Mutex::default(),
    }
}

/// A client that takes this pool for its daemon.
fn client_of(pool: &Embedded) -> Client {
    client(Transport::Daemon, vec![greeted(pool.connect().unwrap()).unwrap()])
}

/// With a limit of 0 it waits for its turn for ever.
fn order_that_waits() -> Order {
    let setup = Setup { system: String::new(), model: String::new(), effort: String::new() };
    let spec = Arc::new(Spec { launch: Launch::default(), setup });
    Order {
        spec,
        message: Message::default(),
        limit: Some(0),
        timeout: Duration::MAX,
        idle: Duration::MAX,
        stream: false,
    }
}

#[test]
fn a_held_file_reaches_another_client_and_no_other_key() {
    let pool = Embedded::start(None).unwrap();
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(b"piped").unwrap();
    // Larger than the socket's buffer, so that it is sent in pieces.
    let text = "notes\n".repeat(100_000);
    let first = client_of(&pool);
    first.hold("with", Held { text: text.clone(), file: Some(file) });
    first.hold("without", Held { text: "small".into(), file: None });
    assert!(first.held("without").unwrap().file.is_none());

    let second = client_of(&pool);
    let held = second.held("with").unwrap();
    let mut content = [0; 5];
    held.file.unwrap().read_exact_at(&mut content, 0).unwrap();
    assert!(held.text == text && content == *b"piped");
    assert!(second.held("without").unwrap().file.is_none() && second.held("unknown").is_none());
    pool.stop();
}

#[test]
fn cancelling_ends_running_and_later_questions() {
    let client = client(Transport::Embedded(None), Vec::new());
    let (queued, is_queued) = std::sync::mpsc::channel();
    let ask = || client.ask(order_that_waits(), |progress| queued.send(progress).context(Kind::Io, "cannot tell"));
    std::thread::scope(|scope| {
        let running = [scope.spawn(ask), scope.spawn(ask)];
        assert!(is_queued.iter().filter(|progress| *progress == Progress::Queued).nth(1).is_some());
        client.cancel();
        for question in running {
            assert_eq!(question.join().unwrap().unwrap_err().kind, Kind::Interrupted);
        }
    });
    assert_eq!(ask().unwrap_err().kind, Kind::Interrupted);
    client.close();
}
