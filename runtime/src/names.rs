//! Names as people type them.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

/// A name in Unicode's composed form. macOS and some forms write `ë` as `e` and a separate accent.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(name) }
}

/// The same name with its accents apart.
pub(crate) fn decomposed(name: &str) -> Cow<'_, str> {
    DecomposingNormalizerBorrowed::new_nfd().normalize(name)
}

/// A name without its case and spacing: ` Gold Answer` is `gold_answer`. Case digests depend on it.
pub(crate) fn folded(name: &str) -> String {
    if name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
        return name.to_owned();
    }
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_").replace('-', "_")
}

/// Whether two names are the same but for case and spacing.
pub(crate) fn same_name(left: &str, right: &str) -> bool {
    // Most names differ in their first letter, and this runs for every cell of a table.
    let first = |name: &str| name.bytes().next().filter(u8::is_ascii_alphanumeric).map(|byte| byte | 0x20);
    left == right
        || (first(left).zip(first(right)).is_none_or(|(left, right)| left == right)
            && folded(&composed(left)) == folded(&composed(right)))
}

/// Where `name` is among `names`: as spelt, or else as the only one that is the same but for case and spacing.
pub(crate) fn position<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    names.clone().position(|known| known == name).or_else(|| {
        let mut alike = names.enumerate().filter(|(_, known)| same_name(known, name));
        alike.next().filter(|_| alike.next().is_none()).map(|(position, _)| position)
    })
}
