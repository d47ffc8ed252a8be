//! Prose as words and punctuation.

use super::written::comparison;

const NEGATIONS: &[&str] = &["not", "never", "cannot", "hardly", "nor", "refuse", "hesitate", "decline"];
const CONJUNCTIONS: &[&str] = &["so", "therefore", "thus", "hence", "but", "and", "because", "since", "yet"];

/// A word, a number, a punctuation mark or a line break.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub quoted: bool,
}

impl Word<'_> {
    pub fn is(&self, words: &[&str]) -> bool {
        is_among(self.text, words)
    }

    pub fn is_punctuation(&self) -> bool {
        !self.text.starts_with(in_word)
    }

    pub fn ends_a_sentence(&self) -> bool {
        self.is(&["\n", ".", "!", "?", "。", "…"])
    }

    pub fn ends_a_clause(&self) -> bool {
        self.ends_a_sentence() || self.is(&[",", ";", "-", "–", "—", "("]) || self.is(CONJUNCTIONS)
    }

    pub fn is_negation(&self) -> bool {
        self.is(NEGATIONS) || self.text.ends_with("n't") || self.text.ends_with("n’t")
    }

    /// Its value, if it is a number in digits or a small one in English.
    pub fn number(&self) -> Option<f64> {
        number(self.text)
    }
}

pub(super) fn number(text: &str) -> Option<f64> {
    const SPELT: [&str; 11] =
        ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return text.parse().ok();
    }
    let mut spelt = SPELT.into_iter().zip(0..).chain([("hundred", 100)]);
    spelt.find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, value)| f64::from(value))
}

/// Whatever the case, and whichever the apostrophe.
pub(super) fn is_among(word: &str, words: &[&str]) -> bool {
    if !word.is_ascii() && word.contains('’') {
        return is_among(&word.replace('’', "'"), words);
    }
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) fn in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Spacing, emphasis and quotation marks.
pub(super) fn is_dressing(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\u{a0}' | '*' | '`' | '"' | '\'' | '“' | '”' | '‘' | '’' | '\\')
}

/// The words of a text, without its markup. `I'd`, `4.5`, `10-point` and `A > B` are one word each.
pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word<'_>> = Vec::new();
    let (mut quotes, mut previous, mut word_start) = (Quotes::default(), ' ', None);
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        let mut end = offset + character.len_utf8();
        if word_start.is_none()
            && let Some((_, rest)) = comparison(&text[offset..])
        {
            end = text.len() - rest.len();
            characters.find(|(at, _)| at + 1 == end);
        }
        let after = &text[end..];
        let joins = match character {
            '\'' | '’' | '-' | '–' => in_word(previous) && after.starts_with(in_word),
            '.' | ',' => previous.is_ascii_digit() && after.starts_with(|next: char| next.is_ascii_digit()),
            _ => in_word(character),
        };
        let is_markup = is_dressing(character) || character.is_whitespace() || "#[]<>{}".contains(character);
        match (word_start, words.last_mut()) {
            (Some(start), Some(word)) if joins => word.text = &text[start..end],
            _ if is_markup && character != '\n' => word_start = None,
            _ => {
                words.push(Word { text: &text[offset..end], offset, quoted: quotes.open() });
                word_start = joins.then_some(offset);
            }
        }
        quotes.pass(character, after);
        previous = character;
    }
    words
}

/// The words after the last one that `ends` something, as far back as one sentence can be expected to go.
pub(super) fn since<'a, 'b>(words: &'a [Word<'b>], ends: fn(&Word<'b>) -> bool) -> &'a [Word<'b>] {
    let length = words.iter().rev().take(40).take_while(|word| !ends(word)).count();
    &words[words.len() - length..]
}

/// Whether the current line is inside a quotation.
#[derive(Default)]
pub(super) struct Quotes {
    begun: bool,
    block: bool,
    double: bool,
    single: bool,
    code: bool,
    after_word: bool,
}

impl Quotes {
    pub fn open(&self) -> bool {
        self.block || self.double || self.single || self.code
    }

    pub fn pass(&mut self, character: char, after: &str) {
        match character {
            '\n' => return *self = Self::default(),
            '>' if !self.begun => self.block = true,
            '"' => self.double = !self.double,
            '“' | '”' => self.double = character == '“',
            '`' => self.code = !self.code,
            // An apostrophe follows a letter; an opening quotation mark does not.
            '\'' | '‘' if !self.after_word && !self.single => self.single = true,
            '\'' | '’' if !after.starts_with(in_word) => self.single = false,
            _ => {}
        }
        self.begun |= !character.is_whitespace();
        self.after_word = in_word(character);
    }
}
