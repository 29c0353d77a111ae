//! Spreadsheets, as one CSV table a sheet.
