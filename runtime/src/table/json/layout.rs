//! Finds the records in a document that is an object: under one of its keys, or one under each.

use gradus_core::listed;

use super::Syntax;
use super::container::{Container, expect_end, peek, value};
use crate::names::same_name;
use crate::table::decode::Text;
use crate::table::fault::{Fault, excerpt};

const KEYS_OF_RECORDS: [&str; 9] =
    ["cases", "examples", "tests", "test_cases", "data", "rows", "records", "items", "samples"];
/// Other tools keep these lists beside their cases.
const KEYS_OF_SETTINGS: [&str; 4] = ["evaluators", "report_evaluators", "providers", "prompts"];
const KEYS_OF_DEFAULTS: [&str; 6] =
    ["default", "defaults", "default_test", "defaultTest", "common", "shared"];

/// Opens the container of the records. The doubt is about another list that could have been it, or about defaults.
pub(super) fn open_records(text: &mut Text, syntax: Syntax) -> Result<(Container, Option<Fault>), Fault> {
    let Survey { usual, others, defaults, is_keyed } = Survey::of(text)?;
    text.rewind()?;
    let mut document = Container::open(text)?;
    let (key, unread) = match (&usual[..], &others[..]) {
        _ if is_keyed => return Ok((document, None)),
        ([key], unread) => (key, unread),
        ([], [key]) => (key, &[][..]),
        ([], []) => {
            return Err(syntax.fault(text.line, "this object holds no list of records"));
        }
        _ => {
            let keys = listed(usual.iter().chain(&others).map(|key| excerpt(key)), "and");
            return Err(Fault::of_file(format!("{keys} could each hold the records; keep one of them")));
        }
    };
    while document.next(text)? && document.key.as_ref() != Some(key) {
        skip(text)?;
    }
    let doubt = unread.first().map(|other| {
        let cause =
            format!("the records are those of `{}`, and `{}` is not read", excerpt(key), excerpt(other));
        Fault::of_file(format!("{cause}; move its records there, or remove it"))
    });
    let unapplied = defaults.map(|defaults| {
        let cause = format!("`{}` is not applied to the records", excerpt(&defaults));
        Fault::of_file(format!("{cause}; give each record those fields, unless it has them already"))
    });
    Ok((Container::open(text)?, doubt.or(unapplied)))
}

/// The keys that could hold the records.
#[derive(Default)]
struct Survey {
    usual: Vec<String>,
    others: Vec<String>,
    /// The key of an object that looks meant for every record.
    defaults: Option<String>,
    /// Whether the document is itself an object of records.
    is_keyed: bool,
}

impl Survey {
    fn of(text: &mut Text) -> Result<Self, Fault> {
        let (mut survey, mut document) = (Self::default(), Container::open(text)?);
        let (mut members, mut objects) = (0, 0);
        while document.next(text)? {
            let key = document.key.take().unwrap_or_default();
            let is_among = |keys: &[&str]| keys.iter().any(|known| same_name(known, &key));
            let opener = peek(text)?;
            let (is_list, holds_objects) = (opener == Some('['), skip(text)?);
            members += 1;
            objects += usize::from(opener == Some('{'));
            if is_among(&KEYS_OF_RECORDS) && (is_list || holds_objects) {
                survey.usual.push(key);
            } else if is_list && holds_objects && !is_among(&KEYS_OF_SETTINGS) {
                survey.others.push(key);
            } else if opener == Some('{') && is_among(&KEYS_OF_DEFAULTS) {
                survey.defaults = Some(key);
            }
        }
        expect_end(text)?;
        survey.is_keyed = objects == members && (members > 1 || survey.usual.is_empty());
        Ok(survey)
    }
}

/// Skips a value piece by piece, as it may be the whole table. True if it holds objects, and nothing else.
fn skip(text: &mut Text) -> Result<bool, Fault> {
    if !matches!(peek(text)?, Some('[' | '{')) {
        return value(text).map(|_| false);
    }
    let (mut container, mut items, mut objects) = (Container::open(text)?, 0, 0);
    while container.next(text)? {
        items += 1;
        objects += usize::from(value(text)?.starts_with('{'));
    }
    Ok(objects == items && items > 0)
}
