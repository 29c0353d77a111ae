//! The second pass over a question's documents: a secret that is named in one place may stand alone in another.

use super::{Document, Store, Text};
use crate::error::Result;
use crate::secrets::Hider;
use crate::threads;
use std::borrow::Cow;
use std::sync::Mutex;

/// For when everything has been read. Most inputs name no secret, and then this reads nothing.
pub fn hide_known<'a>(documents: impl IntoIterator<Item = &'a mut Document>, hider: &Hider) -> Result<()> {
    if hider.known() == 0 {
        return Ok(());
    }
    let documents: Vec<Mutex<&mut Document>> = documents.into_iter().map(Mutex::new).collect();
    let mut stores: Vec<Store> = (0..threads::for_files(documents.len())).map(|_| Store::default()).collect();
    threads::map(documents.len(), &mut stores, |store, place| {
        let document = &mut **documents[place].lock().expect("each is taken once");
        if let Some(text) = &mut document.visible_text {
            hide_in(text, hider, store)?;
        }
        if hide_in(&mut document.text, hider, store)?
            && let Some(pdf) = &mut document.pdf
        {
            pdf.sendable = None;
        }
        Ok(())
    })?;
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
