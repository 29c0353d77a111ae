//! An xlsx or ods file as one CSV text for each sheet.

mod grid;
mod merged;
mod ods;

use crate::error::{Error, Result};
use crate::stop::Stop;
use calamine::{Ods, Reader, SheetType, SheetVisible, Xlsx};
use grid::Grid;
use std::fmt::Display;
use std::io::{Cursor, Read};
use zip::ZipArchive;

/// For all that a zip file holds. A million rows of a dozen columns come to about this much XML.
pub const MAX_IN_ZIP: u64 = 512 << 20;
/// Of all sheets as CSV. One string can stand in a million cells, so a small file can mean a huge table.
const MAX_TEXT: usize = 256 << 20;
const XLSX_PART: &str = "xl/workbook.xml";
const ODS_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

#[derive(Default)]
pub struct Workbook {
    /// Those that can be seen and are not empty, in order.
    pub sheets: Vec<Sheet>,
    /// The names of the hidden ones. Whoever asks may not know what they hold, so they are not read.
    pub hidden: Vec<String>,
}

pub struct Sheet {
    pub name: String,
    pub csv: String,
}

/// `bytes` are the whole file.
pub fn is_workbook(bytes: &[u8]) -> bool {
    let has_sheets = |mut archive: Archive| archive.index_for_name(XLSX_PART).is_some() || is_ods(&mut archive);
    bytes.starts_with(b"PK") && ZipArchive::new(Cursor::new(bytes)).is_ok_and(has_sheets)
}

fn is_ods(archive: &mut Archive) -> bool {
    let mut start = [0; ODS_TYPE.len()];
    archive.by_name("mimetype").is_ok_and(|mut part| part.read_exact(&mut start).is_ok()) && start == ODS_TYPE
}

pub fn read(bytes: &[u8], stop: &Stop) -> Result<Workbook> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    if is_ods(&mut archive) {
        let merged = ods::survey(&mut archive, stop)?;
        return read_sheets(Ods::new(Cursor::new(bytes)).map_err(unreadable)?, |book, name, grid| {
            let range = book.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                grid.push(top + row as u32, left + column as u32, value, stop)?;
            }
            let place = book.sheet_names().iter().position(|known| known == name);
            grid.spread(place.and_then(|place| merged.get(place)).map_or(&[], Vec::as_slice))
        });
    }
    read_sheets(Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, |book, name, grid| {
        let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            grid.push(row, column, &cell.get_value().clone().into(), stop)?;
        }
        drop(cells);
        // Looking for them reads the sheet again.
        if grid.has_holes() { grid.spread(&book.merge_cells_by_sheet_name(name).map_err(unreadable)?) } else { Ok(()) }
    })
}

fn read_sheets<'a, Book: Reader<Cursor<&'a [u8]>>>(
    mut book: Book,
    read: impl Fn(&mut Book, &str, &mut Grid) -> Result<()>,
) -> Result<Workbook> {
    let listed = book.sheets_metadata().to_vec();
    let (mut workbook, mut room) = (Workbook::default(), MAX_TEXT);
    for sheet in listed.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if sheet.visible != SheetVisible::Visible {
            workbook.hidden.push(sheet.name);
            continue;
        }
        let mut grid = Grid::new(room);
        read(&mut book, &sheet.name, &mut grid)?;
        let csv = grid.into_csv()?;
        room = room.saturating_sub(csv.len());
        workbook.sheets.extend((!csv.is_empty()).then_some(Sheet { name: sheet.name, csv }));
    }
    Ok(workbook)
}

fn unreadable(why: impl Display) -> Error {
    Error::usage(format!("cannot read the workbook: {why}"))
}

fn too_large(why: impl Display) -> Error {
    unreadable(why).hint("save the sheet as CSV, which may have any size")
}
