//! What calamine does not tell of an ods file.

use super::{Archive, MAX_IN_ZIP, too_large, unreadable};
use crate::error::Result;
use crate::stop::Stop;
use calamine::Dimensions;
use quick_xml::events::{BytesStart, Event};
use std::io::BufReader;

/// calamine holds every cell between the corners of an ods sheet, in some 60 bytes each.
const MAX_ODS_CELLS: u64 = 10_000_000;

/// An ods file can say in a few bytes that a cell or a row stands there a million times, so its size is checked.
/// Gives each sheet's merged cells.
pub fn survey(archive: &mut Archive, stop: &Stop) -> Result<Vec<Vec<Dimensions>>> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").map_err(unreadable)?));
    xml.config_mut().expand_empty_elements = true;
    let number = |element: &BytesStart, name: &str| {
        let attribute = element.try_get_attribute(name).ok().flatten();
        attribute.map_or(1, |attribute| attribute.value.parse::<u32>().map_or(u64::from(u32::MAX), u64::from))
    };
    let (mut earlier_cells, mut bytes, mut buffer) = (0_u64, 0_u64, Vec::new());
    // Where the sheet has got to, the far corner of its values, and how often the present row and cell repeat.
    let (mut rows, mut columns, mut height, mut width, mut row_repeats, mut copies) = (0_u64, 0_u64, 0, 0, 1, 1_u64);
    let mut merged: Vec<Vec<Dimensions>> = Vec::new();
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).map_err(unreadable)?;
        let mut length = event.len() as u64;
        match &event {
            Event::Eof => return Ok(merged),
            Event::Start(element) => match element.name().into_inner() {
                "table:table" => {
                    (earlier_cells, rows, height, width) = (earlier_cells + height * width, 0, 0, 0);
                    merged.push(Vec::new());
                }
                "table:table-row" => {
                    stop.check()?;
                    row_repeats = number(element, "table:number-rows-repeated");
                    (rows, columns, length) = (rows + row_repeats, 0, 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let repeats = number(element, "table:number-columns-repeated");
                    let spans =
                        ["table:number-rows-spanned", "table:number-columns-spanned"].map(|name| number(element, name));
                    if let Some(sheet) = merged.last_mut().filter(|_| spans[0] * spans[1] > 1) {
                        let top = rows.saturating_sub(row_repeats);
                        let end = ((top + spans[0] - 1) as u32, (columns + spans[1] - 1) as u32);
                        sheet.push(Dimensions { start: (top as u32, columns as u32), end });
                    }
                    columns += repeats;
                    copies = 0;
                    if element.contains("value") || element.contains("formula") {
                        (height, width, copies) = (rows, width.max(columns), repeats * row_repeats);
                    }
                }
                "text:s" => length = number(element, "text:c"),
                _ => length = 0,
            },
            Event::End(_) => length = 0,
            _ => {}
        }
        bytes = bytes.saturating_add(length.saturating_mul(copies));
        if earlier_cells.saturating_add(height.saturating_mul(width)) > MAX_ODS_CELLS || bytes > MAX_IN_ZIP {
            return Err(too_large(format!("it spans more than {MAX_ODS_CELLS} cells or {} MiB", MAX_IN_ZIP >> 20)));
        }
    }
}
