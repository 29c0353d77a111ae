//! Every feature, pooled and not, into a pipe and a terminal, on a small and a large input.

use crate::measure::*;
use crate::sandbox;
use qq_kit::{Reply, Terminal};
use std::time::Instant;

const FEATURES: [(&str, &str); 14] = [
    ("question", "qq q"),
    ("piped", "qq q < input"),
    ("-f", "qq -f input q"),
    ("gate", "qq --unless q < input"),
    ("--json", "qq --json q < input"),
    ("--stream", "qq --stream q < input"),
    ("--code", "qq --code q < input"),
    ("--schema", "qq --schema 'lines int' q < input"),
    ("--cache, hit", "qq --cache q < input"),
    ("truncate", "qq --overflow truncate --max-input 50KB q < input"),
    ("-r commit", "qq -r commit"),
    ("-f, then -c", "qq -f input q >/dev/null; qq -c more"),
    ("--each", "head -c 20000 input | qq --each q"),
    ("--doctor", "qq --doctor"),
];

pub fn all() {
    println!("{:<14}{:^40}{:^40}", "ms", "1 KB in, 0.2 KB out", "150 KB in, 20 KB out");
    println!(
        "{:<14}{}",
        "",
        ["pipe", "terminal", "alone", "alone,tty"].map(|heading| format!("{heading:>10}")).concat().repeat(2)
    );
    let sandboxes = [(1_000, 2), (150_000, 200)].map(|(input, paragraphs)| {
        let qq = sandbox();
        qq.write("work/input", log(input));
        qq.bash("git init -q; git add .").run().exits(0);
        let answer =
            "Set the **token** with `--key`, see https://example.com.\n\n```sh\ncurl -L \"$url\" # follow\n```\n"
                .repeat(paragraphs);
        qq.api.model(move |request| match request.system() {
            _ if request.text().ends_with('}') => Reply::text(r#"{"lines": 3}"#),
            system if system.contains("gate") || system.contains("JSON Lines") => Reply::toy(request),
            _ => Reply::trickle(&answer, 60, Default::default()),
        });
        qq
    });
    for (name, script) in FEATURES {
        print!("{name:<14}");
        for (qq, no_pool) in sandboxes.iter().flat_map(|qq| [(qq, 0), (qq, 1)]) {
            let script = format!("export QQ_NO_POOL={no_pool}; {script}");
            let on_terminal = || {
                let start = Instant::now();
                assert_eq!(Terminal::start(qq, 100, 40, &script).finish(), 0, "{script}");
                since(start)
            };
            for run in [&(|| time(qq.bash(&script), None, "")) as &dyn Fn() -> f64, &on_terminal] {
                let mut samples = [(); 7].map(|()| {
                    qq.settle();
                    run()
                });
                print!("{:10.1}", percentile(&mut samples, 50));
            }
        }
        println!();
    }
}
