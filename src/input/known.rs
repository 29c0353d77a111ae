//! The second pass over a question's documents: a secret that is named in one place may stand alone in another.

use super::{Document, Store, Text};
use crate::error::Result;
use crate::secrets::Hider;
use std::borrow::Cow;

/// For when everything has been read. Most inputs name no secret, and then this reads nothing.
pub fn hide_known<'a>(documents: impl IntoIterator<Item = &'a mut Document>, hider: &Hider) -> Result<()> {
    if hider.known() == 0 {
        return Ok(());
    }
    let mut store = Store::default();
    for document in documents {
        if let Some(text) = &mut document.visible_text {
            hide_in(text, hider, &mut store)?;
        }
        if hide_in(&mut document.text, hider, &mut store)?
            && let Some(pdf) = &mut document.pdf
        {
            pdf.sendable = None;
        }
    }
    Ok(())
}

/// Whether the text held any.
fn hide_in(text: &mut Text, hider: &Hider, store: &mut Store) -> Result<bool> {
    let mut unchanged = 0;
    let mut has_changed = false;
    text.for_each_piece(|piece| {
        let hidden = hider.hide_known(piece);
        // Nothing is copied until something changes.
        if matches!(hidden, Cow::Owned(_)) && !std::mem::replace(&mut has_changed, true) {
            text.slice(0..unchanged).for_each_piece(|earlier| store.push(earlier))?;
        }
        unchanged += piece.len() as u64;
        if has_changed { store.push(&hidden) } else { Ok(()) }
    })?;
    if has_changed {
        *text = store.finish()?;
    }
    Ok(has_changed)
}
