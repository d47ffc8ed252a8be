//! Reads a list or a map as Python prints it, which is how pandas writes one in a cell.

use std::str::Chars;

/// The JSON for `['one', None]`. It is not checked, beyond its strings.
pub(crate) fn python_as_json(text: &str) -> Option<String> {
    let mut json = String::new();
    let mut rest = text.trim_start();
    if !rest.starts_with(['[', '{']) {
        return None;
    }
    while let Some(start) = rest.find(['\'', '"']) {
        let (between, mut chars) = (&rest[..start], rest[start..].chars());
        // NumPy puts only white space between an array's strings.
        if !between.is_empty() && between.trim().is_empty() {
            json.push(',');
        }
        json += &with_json_words(between);
        json += &serde_json::to_string(&string(&mut chars)?).ok()?;
        rest = chars.as_str();
    }
    Some(json + &with_json_words(rest))
}

fn with_json_words(code: &str) -> String {
    code.replace("True", "true").replace("False", "false").replace("None", "null").replace("nan", "null")
}

fn string(chars: &mut Chars<'_>) -> Option<String> {
    let (quote, mut text) = (chars.next()?, String::new());
    loop {
        match chars.next()? {
            '\\' => text.push(escaped(chars)?),
            char if char == quote => return Some(text),
            char => text.push(char),
        }
    }
}

fn escaped(chars: &mut Chars<'_>) -> Option<char> {
    let digits = match chars.next()? {
        char @ ('\\' | '\'' | '"') => return Some(char),
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return None,
    };
    char::from_u32(u32::from_str_radix(&chars.take(digits).collect::<String>(), 16).ok()?)
}
