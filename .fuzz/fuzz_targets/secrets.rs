//! Hiding keeps every line, can be restored, and keeps nothing that a shell acts on from a gate.
#![no_main]

use qq::secrets::{Hider, Machine, Purpose, Restorer, Target, settled_length};
use std::sync::LazyLock;

/// Its copies share one list of programs.
static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::default);

/// A number in JSON gains double quotes, so those are not compared.
fn without_quotes(text: &str) -> String {
    text.replace('"', "")
}

fn shell_syntax(text: &str) -> String {
    text.chars().filter(|next| next.is_whitespace() || "'`\\$;&|<>(){}*?!#~".contains(*next)).collect()
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let hider = Hider::new(Purpose::Question);
    let hidden = hider.hide(text);
    assert_eq!(hidden.lines().count(), text.lines().count());
    let restore =
        |target| Restorer { vault: &hider.vault(), target, was_sent: &|_| true, on_value: &|_| {} }.restore(&hidden);
    if let Ok(restored) = restore(Target::Original) {
        assert_eq!(without_quotes(&restored), without_quotes(text));
    }
    for target in [Target::Text, Target::Json, Target::Command { shell: "bash" }] {
        let _ = restore(target);
    }
    assert_eq!(shell_syntax(&Hider::new(Purpose::Gate(MACHINE.clone())).hide(text)), shell_syntax(text));
    assert!(text.is_char_boundary(settled_length(text)));
});
