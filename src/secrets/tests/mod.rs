//! In these examples, what must be replaced stands between `«` and `»`.

mod examples;
mod gates;
mod properties;
mod restoring;
mod rules;
mod tables;

use super::{Hider, Purpose, Restorer, Target, placeholder};
use crate::error::Result;

fn hider() -> Hider {
    Hider::new(Purpose::Question)
}

fn restore(hider: &Hider, target: Target, answer: &str) -> Result<String> {
    Restorer { vault: &hider.vault(), target, was_sent: &|_| true, on_value: &|_| {} }.restore(answer)
}

fn unmarked(example: &str) -> String {
    example.replace(['«', '»'], "")
}

/// A hidden text, with each value back in place and marked.
fn marked(hider: &Hider, mut hidden: String) -> String {
    let own: Vec<_> = placeholder::all_exact(&hidden).filter(|(_, number)| hider.vault().has_secret(*number)).collect();
    for (place, _) in own.into_iter().rev() {
        hidden.insert(place.end, '»');
        hidden.insert(place.start, '«');
    }
    restore(hider, Target::Original, &hidden).unwrap()
}

fn assert_marked_for(purpose: &Purpose, examples: impl IntoIterator<Item = String>) {
    let mut wrong = String::new();
    for example in examples {
        let hider = Hider::new(purpose.clone());
        let found = marked(&hider, hider.hide(&unmarked(&example)));
        if found != example {
            wrong.push_str(&format!("\nwanted {example:?}\n   got {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn assert_marked(examples: impl IntoIterator<Item = String>) {
    assert_marked_for(&Purpose::Question, examples);
}
