//! JSON kept as text, so that its keys stay in order.

/// Removes the white space between the tokens of valid JSON.
pub(super) fn compact(json: &str) -> String {
    let mut compacted = String::with_capacity(json.len());
    let (mut in_string, mut escaped) = (false, false);
    for character in json.chars() {
        if in_string || !character.is_ascii_whitespace() {
            compacted.push(character);
        }
        in_string ^= character == '"' && !escaped;
        escaped = character == '\\' && !escaped;
    }
    compacted
}

/// `value` as JSON, in a buffer that need not grow for a usual prompt.
pub(super) fn encoded(value: &impl serde::Serialize) -> serde_json::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(4096);
    serde_json::to_writer(&mut json, value).map(|()| json)
}
