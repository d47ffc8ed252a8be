//! Finds the encoding of a file of text.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::decode::{BLOCK, Bytes};

pub(super) fn of(bytes: &mut dyn Bytes) -> io::Result<&'static Encoding> {
    if let Some((marked, _)) = Encoding::for_bom(bytes.fill_buf()?) {
        return Ok(marked);
    }
    let mut runs = Runs::default();
    each_block(bytes, |block| runs.count(block))?;
    if runs.are_utf_8() {
        return Ok(UTF_8);
    }
    // chardetng takes one short Western file in nine for another code page: `£5` becomes `Ł5`.
    if !runs.other_script {
        return Ok(WINDOWS_1252);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    each_block(bytes, |block| _ = detector.feed(block, false))?;
    detector.feed(&[], true);
    Ok(detector.guess(None, Utf8Detection::Deny))
}

/// Visits the whole file, in blocks that end between words.
fn each_block(bytes: &mut dyn Bytes, mut visit: impl FnMut(&[u8])) -> io::Result<()> {
    bytes.rewind()?;
    let mut block = Vec::new();
    while bytes.take(BLOCK as u64).read_to_end(&mut block)? > 0 {
        while let Some(&byte) = bytes.fill_buf()?.first().filter(|byte| **byte >= b'A') {
            block.push(byte);
            bytes.consume(1);
        }
        visit(&block);
        block.clear();
    }
    Ok(())
}

/// The runs of bytes that are not ASCII.
#[derive(Default)]
struct Runs {
    utf_8: u64,
    by_chance: u64,
    other: u64,
    /// Whether one is an accent or a quotation mark in UTF-8, which Windows-1252 would show as `Ã©` or `â€œ`.
    western_utf_8: bool,
    /// Whether one is longer than in Western words, or has a byte that Windows-1252 lacks.
    other_script: bool,
}

impl Runs {
    fn count(&mut self, block: &[u8]) {
        if block.is_ascii() {
            return;
        }
        let mut follows_letter = false;
        for run in block.chunk_by(|left, right| left.is_ascii() == right.is_ascii()) {
            if run[0].is_ascii() {
                follows_letter = run.last().is_some_and(u8::is_ascii_alphabetic);
            } else if follows_letter && is_utf_8_by_chance(run) {
                self.by_chance += 1;
            } else if str::from_utf8(run).is_ok() {
                self.utf_8 += 1;
                self.western_utf_8 |= matches!(run, [0xC2 | 0xC3, ..] | [0xE2, 0x80, ..]);
            } else {
                self.other += 1;
                self.other_script |=
                    run.len() > 3 || run.iter().any(|byte| b"\x81\x8D\x8F\x90\x9D".contains(byte));
            }
        }
    }

    /// A file that is partly UTF-8 counts, so that it is refused at its first stray byte and not garbled whole.
    fn are_utf_8(&self) -> bool {
        self.other + self.by_chance == 0
            || self.utf_8 > self.other
            || (self.western_utf_8 && !self.other_script)
    }
}

/// Whether the end of a Western word would be a stray letter of another script in UTF-8, as `ß…` is N'Ko's `߅`.
fn is_utf_8_by_chance(run: &[u8]) -> bool {
    const ELLIPSIS: u8 = 0x85;
    matches!(run, [0xD4..=0xDF, 0x80..=0xBF] | [0xC9..=0xD3, ELLIPSIS])
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use super::*;

    const WESTERN: &str = "café|naïve|£5|€20 a month|It’s “fine” – really…|25 °C|\
        ½ cup|m²|© 2024 Acme™|± 3 µm|§ 12|Où est la gare ?|\
        Ça dépend|Noël à Paris|un cœur brisé|L’été dernier|crème brûlée|À bientôt|\
        Größe|Müller|Straße|Übermäßig schön|„Hallo“ sagte er|¿Dónde está?|\
        ¡Sí!|mañana|El niño pequeño|1º de mayo|São Paulo|informação|\
        Não é possível|avô e avó|perché|così è|città|più tardi|\
        lunedì|però|België|ideeën|geïnd|Malmö|\
        på återseende|blåbær|København|Ærø|hyvää päivää|Þórður|\
        Ísland er fallegt|això és|col·lecció|Zoë|¥300|3 × 4 ÷ 2|\
        Škoda|5€|Ø 12 mm|• one • two|20°C|£1–£2|\
        5µg|AÇÃO|«oui»";

    #[test]
    fn short_files_in_western_languages_are_windows_1252() {
        for first in WESTERN.split('|') {
            for second in WESTERN.split('|').chain(["plain"]) {
                let text = format!("question,answer\r\nOne?,{first}\r\nTwo?,{second}\r\n");
                let bytes = WINDOWS_1252.encode(&text).0;
                assert_eq!(of(&mut Cursor::new(bytes)).unwrap(), WINDOWS_1252, "{text}");
            }
        }
    }
}
