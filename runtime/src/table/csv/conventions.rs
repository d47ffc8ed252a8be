//! How a delimited file is written, which only all of its records together can show.

use super::needs_quotes;
use crate::table::decimal::DecimalMarks;
use crate::table::fault::Fault;
use crate::table::record::Record;

pub(super) struct Conventions {
    /// Where a space follows every delimiter, in the header too, it is part of the delimiter.
    padded: bool,
    header_is_padded: bool,
    /// A comma between columns cannot be a decimal mark.
    marks: Option<DecimalMarks>,
}

fn is_padded(text: &str) -> bool {
    text.is_empty() || text.starts_with(' ')
}

impl Conventions {
    pub fn under(names: &[String], delimiter: char) -> Self {
        let padded = names.len() > 1 && names.iter().skip(1).all(|name| is_padded(name));
        Self {
            padded,
            header_is_padded: padded,
            marks: (delimiter != ',').then(|| DecimalMarks::new(names.len(), delimiter)),
        }
    }

    pub fn depend_on_records(&self) -> bool {
        self.padded || self.marks.is_some()
    }

    pub fn learn(&mut self, record: &Record) {
        // A quoted cell can have no space before it.
        let agrees = |cell: &str| is_padded(cell) || needs_quotes(cell);
        self.padded = self.padded && record.fields.iter().skip(1).all(|(_, cell)| agrees(&cell.source));
        if let Some(marks) = &mut self.marks {
            marks.learn(record);
        }
    }

    pub fn apply(&self, mut record: Record) -> Record {
        for (name, cell) in record.fields.iter_mut().skip(1).filter(|(_, cell)| cell.source.starts_with(' '))
        {
            if self.padded {
                cell.source.remove(0);
            } else if self.header_is_padded && record.doubt.is_none() {
                let cause = "the space before this cell is read as text, since some cells have none";
                let message = format!("{cause}; remove the spaces after the delimiters, the header's too");
                record.doubt = Some(Fault::in_field(record.line, name, message));
            }
        }
        if let Some(marks) = &self.marks {
            marks.classify(&mut record);
        }
        record
    }
}
