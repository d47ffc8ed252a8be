//! How a delimited file is written, which only all of its records together can show.

use crate::table::decimal::DecimalMarks;
use crate::table::record::Record;

pub(super) struct Conventions {
    /// Where a space follows every delimiter, in the header too, it is part of the delimiter.
    padded: bool,
    /// A comma between columns cannot be a decimal mark.
    marks: Option<DecimalMarks>,
}

fn is_padded(text: &str) -> bool {
    text.is_empty() || text.starts_with(' ')
}

impl Conventions {
    pub fn under(names: &[String], delimiter: char) -> Self {
        Self {
            padded: names.len() > 1 && names.iter().skip(1).all(|name| is_padded(name)),
            marks: (delimiter != ',').then(|| DecimalMarks::new(names.len(), delimiter)),
        }
    }

    pub fn depend_on_records(&self) -> bool {
        self.padded || self.marks.is_some()
    }

    pub fn learn(&mut self, record: &Record) {
        self.padded = self.padded && record.fields.iter().skip(1).all(|(_, cell)| is_padded(&cell.source));
        if let Some(marks) = &mut self.marks {
            marks.learn(record);
        }
    }

    pub fn apply(&self, mut record: Record) -> Record {
        for (_, cell) in record.fields.iter_mut().skip(1).filter(|_| self.padded) {
            cell.source.drain(..cell.source.len().min(1));
        }
        if let Some(marks) = &self.marks {
            marks.classify(&mut record);
        }
        record
    }
}
