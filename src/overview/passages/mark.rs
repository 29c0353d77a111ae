//! What a line is to its document.

/// Sections of this level and above end with their page.
pub const WITHIN_PAGE: u16 = 10;
/// The level of a table, which lies inside every heading.
pub const TABLE: u16 = 1000;

/// What a line does to the sections around it. Sections of a higher level lie inside those of a lower one.
#[derive(Debug, PartialEq)]
pub enum Mark<'a> {
    Blank,
    /// Starts a section. `defines` is false unless `name` is that of something which a program defines here.
    Opens {
        level: u16,
        name: &'a str,
        defines: bool,
    },
    /// Ends the sections of this level and above.
    Closes(u16),
    /// A comment, which stays with what follows it.
    LeadsIn,
    /// One more line of the open table's header.
    Header,
    Page(u32),
    Plain,
}

impl<'a> Mark<'a> {
    pub fn heading(level: u16, name: &'a str) -> Self {
        Self::Opens { level, name, defines: false }
    }
}
