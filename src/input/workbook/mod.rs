//! An xlsx or ods file as one CSV text for each sheet.

use crate::error::{Error, Result};
use crate::stop::Stop;
use calamine::{Data, ExcelDateTime, Ods, Reader, SheetType, SheetVisible, Xlsx};
use quick_xml::events::{BytesStart, Event};
use std::collections::BTreeSet;
use std::fmt::{Display, Write};
use std::io::{BufReader, Cursor, Read};
use zip::ZipArchive;

/// A million rows of a dozen columns come to about this much XML.
const MAX_UNPACKED: u64 = 512 << 20;
/// Of all sheets as CSV. One string can stand in a million cells, so a small file can mean a huge table.
const MAX_TEXT: usize = 256 << 20;
/// calamine holds every cell between the corners of an ods sheet, in some 60 bytes each.
const MAX_ODS_CELLS: u64 = 10_000_000;
const XLSX_PART: &str = "xl/workbook.xml";
const ODS_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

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

/// Those that are not empty, in order, but with hidden ones last.
pub fn sheets(bytes: &[u8], stop: &Stop) -> Result<Vec<Sheet>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    check_unpacked_size(&mut archive)?;
    if is_ods(&mut archive) {
        check_ods_size(&mut archive, stop)?;
        return read_sheets(Ods::new(Cursor::new(bytes)).map_err(unreadable)?, |book, name, grid| {
            let range = book.worksheet_range(name).map_err(unreadable)?;
            range.used_cells().try_for_each(|(row, column, value)| grid.push(row as u32, column as u32, value, stop))
        });
    }
    read_sheets(Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, |book, name, grid| {
        let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            grid.push(row, column, &cell.get_value().clone().into(), stop)?;
        }
        Ok(())
    })
}

fn read_sheets<'a, Book: Reader<Cursor<&'a [u8]>>>(
    mut book: Book,
    read: impl Fn(&mut Book, &str, &mut Grid) -> Result<()>,
) -> Result<Vec<Sheet>> {
    let mut listed = book.sheets_metadata().to_vec();
    listed.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    listed.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    let (mut sheets, mut room) = (Vec::new(), MAX_TEXT);
    for sheet in listed {
        let mut grid = Grid { room, ..Grid::default() };
        read(&mut book, &sheet.name, &mut grid)?;
        let csv = grid.into_csv()?;
        room = room.saturating_sub(csv.len());
        let name = if sheet.visible == SheetVisible::Visible { sheet.name } else { format!("{} (hidden)", sheet.name) };
        sheets.extend((!csv.is_empty()).then_some(Sheet { name, csv }));
    }
    Ok(sheets)
}

fn unreadable(why: impl Display) -> Error {
    Error::usage(format!("cannot read the workbook: {why}"))
}

fn too_large(why: impl Display) -> Error {
    unreadable(why).hint("save the sheet as CSV, which may have any size")
}

/// The `zip` crate fails on a part that is larger than it says, so a test of the stated sizes is enough.
fn check_unpacked_size(archive: &mut Archive) -> Result<()> {
    let mut size = 0_u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(index).map_err(unreadable)?.size());
    }
    if size > MAX_UNPACKED {
        return Err(too_large(format!("it unpacks to more than {} MiB", MAX_UNPACKED >> 20)));
    }
    Ok(())
}

/// An ods file can say in a few bytes that a cell or a row stands there a million times.
fn check_ods_size(archive: &mut Archive, stop: &Stop) -> Result<()> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").map_err(unreadable)?));
    xml.config_mut().expand_empty_elements = true;
    let number = |element: &BytesStart, name: &str| {
        let attribute = element.try_get_attribute(name).ok().flatten();
        attribute.map_or(1, |attribute| attribute.value.parse::<u32>().map_or(u64::from(u32::MAX), u64::from))
    };
    let (mut earlier_cells, mut bytes, mut buffer) = (0_u64, 0_u64, Vec::new());
    // Where the sheet has got to, the far corner of its values, and how often the present row and cell repeat.
    let (mut rows, mut columns, mut height, mut width, mut row_repeats, mut copies) = (0_u64, 0_u64, 0, 0, 1, 1_u64);
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).map_err(unreadable)?;
        let mut length = event.len() as u64;
        match &event {
            Event::Eof => return Ok(()),
            Event::Start(element) => match element.name().into_inner() {
                "table:table" => (earlier_cells, rows, height, width) = (earlier_cells + height * width, 0, 0, 0),
                "table:table-row" => {
                    stop.check()?;
                    row_repeats = number(element, "table:number-rows-repeated");
                    (rows, columns, length) = (rows + row_repeats, 0, 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let repeats = number(element, "table:number-columns-repeated");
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
        if earlier_cells.saturating_add(height.saturating_mul(width)) > MAX_ODS_CELLS || bytes > MAX_UNPACKED {
            return Err(too_large(format!("it spans more than {MAX_ODS_CELLS} cells or {} MiB", MAX_UNPACKED >> 20)));
        }
    }
}

/// The cells of a sheet that hold something. Empty rows and columns take no room, however many there are.
#[derive(Default)]
struct Grid {
    /// The row, the column, and where in `text` it starts and ends.
    cells: Vec<[u32; 4]>,
    text: String,
    room: usize,
}

impl Grid {
    fn push(&mut self, row: u32, column: u32, value: &Data, stop: &Stop) -> Result<()> {
        let start = self.text.len();
        write_cell(&mut self.text, value);
        if self.text.len() > start {
            self.cells.push([row, column, start as u32, self.text.len() as u32]);
        }
        if self.cells.len().is_multiple_of(1024) {
            stop.check()?;
        }
        self.check_room(self.cells.len())
    }

    fn check_room(&self, separators: usize) -> Result<()> {
        if self.text.len() + separators > self.room {
            return Err(too_large(format!("its cells come to more than {} MiB", MAX_TEXT >> 20)));
        }
        Ok(())
    }

    /// Any run of empty rows becomes one, since it sets a title or a footnote apart.
    fn into_csv(mut self) -> Result<String> {
        self.cells.sort_by_key(|[row, column, ..]| (*row, *column));
        self.cells.dedup_by_key(|[row, column, ..]| (*row, *column));
        let mut columns = BTreeSet::new();
        columns.extend(self.cells.iter().map(|[_, column, ..]| *column));
        let rows = || self.cells.chunk_by(|one, next| one[0] == next[0]);
        self.check_room(rows().count() * columns.len())?;
        let (mut csv, mut previous) = (String::new(), None);
        for row in rows() {
            if previous.replace(row[0][0]).is_some_and(|previous| previous + 1 < row[0][0]) {
                csv += &(",".repeat(columns.len() - 1) + "\n");
            }
            let mut cells = row.iter().peekable();
            for column in &columns {
                if let Some([.., start, end]) = cells.next_if(|cell| cell[1] == *column) {
                    csv += &self.text[*start as usize..*end as usize];
                }
                csv.push(',');
            }
            csv.pop();
            csv.push('\n');
        }
        Ok(csv)
    }
}

fn write_cell(csv: &mut String, value: &Data) {
    let _ = match value {
        // Any other separator is quoted too, so that the commas are not in doubt.
        Data::String(text) if text.contains([',', ';', '\t', '|', '"', '\\', '\n', '\r']) => {
            write!(csv, "\"{}\"", text.replace('"', "\"\""))
        }
        Data::Float(number) if *number != 0.0 && !(1e-7..1e16).contains(&number.abs()) => write!(csv, "{number:e}"),
        Data::DateTime(moment) => write_moment(csv, moment),
        Data::DateTimeIso(text) => write!(csv, "{}", text.trim_end_matches("T00:00:00").replace('T', " ")),
        // `PT13H05M00S`
        Data::DurationIso(text) => write!(csv, "{}", text.replace(['P', 'T', 'S'], "").replace(['H', 'M'], ":")),
        other => write!(csv, "{other}"),
    };
}

/// A date, a time of day, both, or a duration in hours.
fn write_moment(csv: &mut String, moment: &ExcelDateTime) -> std::fmt::Result {
    const MILLISECONDS_A_DAY: f64 = 86_400_000.0;
    let days = moment.as_f64();
    let (hours, minutes, seconds, milliseconds) = if moment.is_duration() || days < 1.0 {
        let total = (days.abs() * MILLISECONDS_A_DAY).round() as u64;
        csv.extend((days < 0.0).then_some('-'));
        (total / 3_600_000, total / 60_000 % 60, total / 1000 % 60, total % 1000)
    } else {
        let (year, month, day, hours, minutes, seconds, milliseconds) = moment.to_ymd_hms_milli();
        write!(csv, "{year:04}-{month:02}-{day:02}")?;
        if (hours, minutes, seconds, milliseconds) == (0, 0, 0, 0) {
            return Ok(());
        }
        csv.push(' ');
        (hours.into(), minutes.into(), seconds.into(), milliseconds.into())
    };
    write!(csv, "{hours:02}:{minutes:02}:{seconds:02}")?;
    if milliseconds > 0 { write!(csv, ".{milliseconds:03}") } else { Ok(()) }
}
