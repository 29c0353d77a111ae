//! The way in: bytes → unpack → decode → kind → hide secrets → `Document`.

use super::binary::{self, Binary};
use super::decode::{self, Decoder};
use super::source::{MAX_PIPED, Source};
use super::unpack::{self, Unpacked, pdf};
use super::writer::{Writer, Written};
use super::{
    BYTES_PER_TEXT_BYTE, Intake, Kind, Limit, Loaded, Original, Pdf, Store, Stream, encoded, kind, media, page,
};
use crate::error::{Error, Result};
use crate::table::Hints;
use crate::text::{self, Reading};
use std::io::Read;
use std::sync::Arc;

const MAX_ORIGINAL: usize = 1 << 20;
/// A smaller page is sent as it is.
const SMALLEST_PAGE: usize = 32 << 10;
/// A page is parsed in memory. A larger one is a data dump, and is searched as source.
const LARGEST_PAGE: usize = 64 << 20;
/// The API takes no more pages unless the model's context is a million tokens.
const MAX_PAGES_TO_SEND: usize = 100;
/// A few NULs start many a binary format, and more are what `copytruncate` leaves.
const LEADING_NULS: usize = 16;
/// A packed workbook is read, but a file that unpacks to itself must end somewhere.
const MAX_DEPTH: usize = 3;

/// Reads one input. The `Store` is one that all the inputs of a question can share.
pub struct Loader<'a> {
    pub intake: &'a Intake<'a>,
    pub store: &'a mut Store,
    /// `None` for what was piped.
    pub name: Option<&'a str>,
    /// What the text is known to be, whatever it looks like.
    pub kind: Option<Kind>,
}

impl Loader<'_> {
    /// `on_silence` is called once if the stream gives nothing for some seconds.
    pub fn load(&mut self, stream: &Stream, on_silence: Option<&dyn Fn()>) -> Result<Loaded> {
        self.load_at_depth(Source::new(stream, on_silence), &stream.what, 0)
    }

    /// For text that qq or git has made.
    pub fn load_text(&mut self, text: &str) -> Result<Loaded> {
        Ok(self.write(text)?.into())
    }

    fn load_at_depth(&mut self, mut source: Source, what: &str, depth: usize) -> Result<Loaded> {
        let mut bytes = source.next_piece()?;
        if self.intake.reading == Reading::Complete {
            return self.load_completely(bytes, source, what);
        }
        if unpack::is_packed(&bytes) && depth < MAX_DEPTH {
            let unpacked = unpack::unpack(&bytes, bytes.chain(source), what, self.most_bytes(), &self.intake.programs)?;
            return Ok(Loaded { original: None, ..self.load_unpacked(unpacked, what, depth)? });
        }
        let may_read_on = |source: &Source| source.count <= self.most_bytes() && source.check_size().is_ok();
        while !source.has_ended && bytes.iter().fold(0, |any, byte| any | byte) == 0 && may_read_on(&source) {
            bytes = [&[0; LEADING_NULS][..], &source.next_piece()?].concat();
        }
        match self.check_is_text(&bytes) {
            Ok(()) => self.load_plain(bytes, source),
            Err(binary) => self.load_binary(binary, bytes, source, what),
        }
    }

    fn most_bytes(&self) -> u64 {
        match self.intake.limit {
            Limit::Refuse(most, _) => (most * BYTES_PER_TEXT_BYTE + 1024) as u64,
            Limit::Keep | Limit::KeepEnds(_) => u64::MAX,
        }
    }

    fn check_is_text(&self, bytes: &[u8]) -> std::result::Result<(), Binary> {
        let nuls = bytes.iter().take_while(|byte| **byte == 0).count();
        let opening = if nuls >= LEADING_NULS && nuls < bytes.len() { &bytes[nuls..] } else { bytes };
        match binary::check(opening) {
            // The user has said that it is text, in an encoding that is full of NULs.
            Err(_) if self.intake.encoding.is_some_and(|named| named.name().starts_with("UTF-16")) => Ok(()),
            checked => checked,
        }
    }

    /// For a gate, which must see all that it may pass on.
    fn load_completely(&mut self, mut bytes: Vec<u8>, mut source: Source, what: &str) -> Result<Loaded> {
        match self.check_is_text(&bytes) {
            // A PDF may be all text. A shell would then read it as text, and so does a gate.
            Err(Binary::Known(kind)) if kind.mime_type() == media::PDF && !bytes.contains(&0) => {}
            Err(binary) => return self.load_binary(binary, bytes, source, what),
            Ok(()) => {}
        }
        if !source.read_rest(&mut bytes, self.most_bytes())?
            && let Limit::Refuse(_, error) = &self.intake.limit
        {
            return Err(error.clone());
        }
        let decoded = decode::completely(&bytes, self.intake.encoding);
        Ok(Loaded {
            original: Some(Original::new(bytes)),
            had_bad_bytes: decoded.had_bad_bytes,
            is_mostly_unreadable: decoded.is_mostly_unreadable,
            ..self.load_text(&decoded.text)?
        })
    }

    fn load_plain(&mut self, mut bytes: Vec<u8>, mut source: Source) -> Result<Loaded> {
        let intake = self.intake;
        let most_bytes = self.most_bytes();
        let mut decoder = Decoder::new(intake.encoding);
        let opening = decoder.push(&bytes, source.has_ended);
        let kind = self.kind.or_else(|| kind::by_opening(self.name, &opening, source.has_ended, intake.hints));
        let mut writer = Writer::new(intake, self.store, self.name.map(Into::into), kind, &opening);
        writer.push(&opening)?;
        let is_mostly_unreadable = decoder.had_bad_bytes && text::is_mostly_replaced(&opening);
        // A small or truncated page is read as text too, though only for the secrets that this shows.
        let most_markup = if matches!(intake.limit, Limit::KeepEnds(_)) { LARGEST_PAGE / 8 } else { LARGEST_PAGE };
        let mut markup = (kind == Some(Kind::Page)).then_some(opening);
        while !source.has_ended {
            match &intake.limit {
                Limit::Refuse(_, error) if source.count > most_bytes => return Err(error.clone()),
                Limit::Keep => source.check_size()?,
                Limit::Refuse(..) | Limit::KeepEnds(_) => {}
            }
            let piece = source.next_piece()?;
            let text = decoder.push(&piece, source.has_ended);
            writer.push(&text)?;
            markup = markup.filter(|markup| markup.len() <= most_markup).map(|markup| markup + &text);
            if bytes.len() <= MAX_ORIGINAL {
                bytes.extend(piece);
            }
        }

        let mut written = writer.finish()?;
        written.document.red_lines = decoder.red_lines.into();
        // From the markup as it was, since a table or an entity can hide a secret from the rules.
        if let Some(markup) = markup {
            let text = self.write_as(Kind::Prose, self.name, &page::text(&markup))?.document.text;
            let is_sent_as_text = markup.len() >= SMALLEST_PAGE && matches!(intake.limit, Limit::Keep);
            written.document.visible_text = is_sent_as_text.then_some(text);
        }
        if written.document.kind == Kind::Encoded && matches!(intake.limit, Limit::Keep) {
            written.document.visible_text = Some(encoded::readable(&written.document.text, intake.hider, self.store)?);
        }
        let original = (bytes.len() <= MAX_ORIGINAL).then(|| Original::new(bytes));
        Ok(Loaded { original, had_bad_bytes: decoder.had_bad_bytes, is_mostly_unreadable, ..written.into() })
    }

    fn load_unpacked(&mut self, unpacked: Unpacked, what: &str, depth: usize) -> Result<Loaded> {
        // What qq has converted is UTF-8 with commas, whatever the user said of other files.
        let converted = Intake { encoding: None, hints: Hints::default(), ..self.intake.clone() };
        let mut of_converted =
            Loader { intake: &converted, store: self.store, name: self.name, kind: Some(Kind::Prose) };
        match unpacked {
            Unpacked::Markdown(file) => of_converted.load(&Stream::new(file, what), None),
            Unpacked::Bytes(file) => self.load_at_depth(Source::new(&Stream::new(file, what), None), what, depth + 1),
            Unpacked::Sheets(book) => {
                let mut loaded = Loaded { hidden_sheets: book.hidden, ..Loaded::default() };
                for sheet in book.sheets {
                    let file = of_converted.name.unwrap_or("the workbook");
                    let name = format!("{file}, sheet {}", converted.hider.hide(&sheet.name));
                    let written = of_converted.write_as(Kind::Table, Some(&name), &sheet.csv)?;
                    loaded.is_truncated |= written.is_truncated;
                    loaded.documents.push(written.document);
                }
                Ok(loaded)
            }
        }
    }

    fn load_binary(&mut self, binary: Binary, mut bytes: Vec<u8>, mut source: Source, what: &str) -> Result<Loaded> {
        let is_converted = self.intake.reading == Reading::Tidy;
        let media_type = if let Binary::Known(kind) = binary { kind.mime_type() } else { "" };
        let Some(limit) = media::size_limit(media_type) else { return Err(cannot_send(binary, what, is_converted)) };
        let may_have_text = media_type == media::PDF && is_converted;
        let is_whole = source.read_rest(&mut bytes, if may_have_text { MAX_PIPED } else { limit as u64 })?;
        if may_have_text && is_whole {
            match pdf::text(&bytes, what, &self.intake.programs)? {
                pdf::Found::Text { text, pages } => return self.load_pdf_text(&text, pages, &bytes),
                pdf::Found::NoProgram => {
                    let block = media::block(media_type, &bytes, what);
                    let media = Some(block.map_err(|error| error.hint("with pdftotext installed, its text is read"))?);
                    return Ok(Loaded { media, lacks_pdftotext: true, ..Loaded::default() });
                }
                pdf::Found::ShortOrScanned => {}
            }
        }
        let media = Some(media::block(media_type, &bytes, what)?);
        Ok(Loaded { media, original: Some(Original::new(bytes)), ..Loaded::default() })
    }

    fn load_pdf_text(&mut self, text: &str, pages: usize, pdf: &[u8]) -> Result<Loaded> {
        let mut written = self.write_as(Kind::Prose, self.name, text)?;
        let may_be_sent = pages <= MAX_PAGES_TO_SEND && !written.has_secret;
        let sendable = may_be_sent.then(|| media::block(media::PDF, pdf, "").ok()).flatten();
        written.document.pdf = Some(Pdf { sendable: sendable.map(Arc::new) });
        Ok(written.into())
    }

    fn write(&mut self, text: &str) -> Result<Written> {
        let kind = self.kind.or_else(|| kind::by_opening(self.name, text, true, self.intake.hints));
        let mut writer = Writer::new(self.intake, self.store, self.name.map(Into::into), kind, text);
        writer.push(text)?;
        writer.finish()
    }

    /// For text that was converted from something else.
    fn write_as(&mut self, kind: Kind, name: Option<&str>, text: &str) -> Result<Written> {
        let tidy = text::show_controls(text, Reading::Tidy);
        Loader { intake: self.intake, store: self.store, name, kind: Some(kind) }.write(&tidy)
    }
}

impl From<Written> for Loaded {
    fn from(written: Written) -> Self {
        Self { documents: vec![written.document], is_truncated: written.is_truncated, ..Self::default() }
    }
}

fn cannot_send(binary: Binary, what: &str, is_converted: bool) -> Error {
    let error = Error::usage(format!("cannot send {what}: {binary}"));
    match binary {
        Binary::Known(kind) if kind.extension() == "tar" => unpack::is_an_archive(what, "tar"),
        Binary::Known(kind) if !is_converted && kind.matcher_type() != infer::MatcherType::App => {
            error.hint("a gate judges only plain text, images and PDFs, and converts nothing")
        }
        Binary::Utf16WithoutMark => error.hint("name it with --encoding utf-16le"),
        _ => error,
    }
}
