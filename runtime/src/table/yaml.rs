//! Rewrites YAML as JSON with every value on its old line, so that both have one set of layouts and messages.
//! A YAML loader would settle that `1.10` is a number before the user's field could ask for text.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, Span, StrInput, Tag};
use serde_json::Value;

use super::decode::Text;
use super::fault::{Fault, excerpt};
use super::json::{self, MAX_DEPTH, Members, Syntax};
use super::record::{Content, Record};
use super::yaml_cell::spelled;

/// A few lines of aliases of aliases can stand for terabytes.
const MAX_COPIED_MIB: usize = 128;

pub(super) fn content(mut text: Text) -> Result<Content, Fault> {
    let mut yaml = String::new();
    while let Some(line) = text.next_line()? {
        yaml.extend([&line, "\n"]);
    }
    let mut translator = Translator {
        parser: Parser::new_from_str(&yaml),
        lines: yaml.lines().collect(),
        doubt: None,
        json: String::new(),
        line: 1,
        anchors: HashMap::new(),
        copied: 0,
    };
    let json = translator.documents()?.into_bytes();
    let text = Text::in_encoding(Box::new(Cursor::new(json)), encoding_rs::UTF_8)?;
    let Content { header, mut records } = json::document(text, Syntax::Yaml)?;
    let mut doubt = translator.doubt;
    Ok(Content::new(header, move || {
        Ok(records
            .next()
            .transpose()?
            .map(|record| Record { doubt: record.doubt.or(doubt.take()), ..record }))
    }))
}

struct Translator<'a> {
    parser: Parser<'a, StrInput<'a>>,
    lines: Vec<&'a str>,
    doubt: Option<Fault>,
    json: String,
    /// The line that `json` has reached.
    line: u64,
    /// The JSON of each anchored value, on one line.
    anchors: HashMap<usize, String>,
    /// The bytes that anchors and aliases have taken.
    copied: usize,
}

impl<'a> Translator<'a> {
    /// Of several documents, each is a record.
    fn documents(&mut self) -> Result<String, Fault> {
        let mut count = 0;
        loop {
            match self.next_event()? {
                Event::StreamEnd => break,
                Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd => {}
                Event::Scalar(text, ..) if matches!(&*text, "" | "~") => {}
                Event::Scalar(..) => {
                    return Err(Syntax::Yaml.fault(self.line, "this is one text, and no records"));
                }
                event => {
                    if count > 0 {
                        self.json.push(',');
                    }
                    self.value(event, 0)?;
                    count += 1;
                }
            }
        }
        Ok(if count > 1 { format!("[{}]", self.json) } else { std::mem::take(&mut self.json) })
    }

    fn next_event(&mut self) -> Result<Event<'a>, Fault> {
        let parsed = self.parser.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        let (event, span) = parsed.map_err(|error| {
            let fix = "check the indentation, and quote any text that holds `: ` or starts with a sign";
            Fault::new(error.marker().line() as u64, format!("{}; {fix}", error.info().escape_debug()))
        })?;
        if let (Event::Scalar(_, ScalarStyle::Plain, ..), None) = (&event, &self.doubt) {
            self.doubt = self.cut_short(span.end);
        }
        while self.line < span.start.line() as u64 {
            self.json.push('\n');
            self.line += 1;
        }
        Ok(event)
    }

    /// A comment has a space after its `#`, so `order #12` was meant as text.
    fn cut_short(&self, end: Marker) -> Option<Fault> {
        // A longer line is no person's, and would be searched for each of its scalars.
        let line = self
            .lines
            .get(end.line().checked_sub(1)?)
            .filter(|line| line.len() < 5_000 && line.contains('#'))?;
        let (offset, _) = line.char_indices().nth(end.col())?;
        let comment = line[offset..].trim_start();
        if !comment.strip_prefix('#')?.starts_with(char::is_alphanumeric) {
            return None;
        }
        let fix = "quote the whole value, or put a space after the `#`";
        Some(Fault::new(
            end.line() as u64,
            format!("`{}` is a comment, and no part of the value; {fix}", excerpt(comment)),
        ))
    }

    fn value(&mut self, event: Event<'a>, depth: usize) -> Result<(), Fault> {
        // The records can be three levels down.
        if depth > MAX_DEPTH + 3 {
            return Err(Fault::new(
                self.line,
                format!("the value is nested over {MAX_DEPTH} deep; flatten it"),
            ));
        }
        let start = self.json.len();
        let anchor = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text = self.tag(tag.as_deref())? == Some("str") || style != ScalarStyle::Plain;
                self.json += &if is_text { Value::from(text).to_string() } else { spelled(&text) };
                anchor
            }
            Event::SequenceStart(anchor, tag) => {
                self.tag(tag.as_deref())?;
                self.sequence(depth)?;
                anchor
            }
            Event::MappingStart(anchor, tag) => {
                self.tag(tag.as_deref())?;
                self.mapping(depth)?;
                anchor
            }
            Event::Alias(anchor) if self.anchors.contains_key(&anchor) => {
                self.count_copy(self.anchors[&anchor].len())?;
                self.json += &self.anchors[&anchor];
                return Ok(());
            }
            _ => return Err(Fault::new(self.line, "an alias is inside the value that it names; remove it")),
        };
        if anchor != 0 {
            self.count_copy(self.json.len() - start)?;
            self.anchors.insert(anchor, self.json[start..].replace('\n', ""));
        }
        Ok(())
    }

    fn sequence(&mut self, depth: usize) -> Result<(), Fault> {
        self.json.push('[');
        let mut separator = "";
        loop {
            let event = self.next_event()?;
            if event == Event::SequenceEnd {
                self.json.push(']');
                return Ok(());
            }
            self.json += std::mem::replace(&mut separator, ",");
            self.value(event, depth + 1)?;
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<(), Fault> {
        self.json.push('{');
        let (mut keys, mut inherited) = (HashSet::new(), Vec::new());
        loop {
            match self.next_event()? {
                Event::MappingEnd => break,
                Event::Scalar(key, ScalarStyle::Plain, ..) if key == "<<" => {
                    inherited.extend(self.merged(depth)?)
                }
                Event::Scalar(key, ..) => {
                    self.key(&key, &mut keys);
                    let event = self.next_event()?;
                    self.value(event, depth + 1)?;
                }
                _ => {
                    return Err(Fault::new(
                        self.line,
                        "a key is not text; quote any value that starts with `{` or `[`",
                    ));
                }
            }
        }
        for (key, json) in inherited {
            if !keys.contains(&key) {
                self.key(&key, &mut keys);
                self.json += &json;
            }
        }
        self.json.push('}');
        Ok(())
    }

    fn key(&mut self, key: &str, earlier: &mut HashSet<String>) {
        let separator = if earlier.is_empty() { "" } else { "," };
        self.json += &format!("{separator}{}:", Value::from(key));
        earlier.insert(key.to_owned());
    }

    /// The keys and the values of the mappings after `<<`.
    fn merged(&mut self, depth: usize) -> Result<Vec<(String, String)>, Fault> {
        let (event, start) = (self.next_event()?, self.json.len());
        self.value(event, depth + 1)?;
        let json = self.json.split_off(start);
        self.json.extend(json.matches('\n'));
        let mappings: Vec<Members<'_>> = serde_json::from_str(&json)
            .or_else(|_| serde_json::from_str(&json).map(|mapping| vec![mapping]))
            .map_err(|_| Fault::new(self.line, "`<<` merges mappings; give it one, or a list of them"))?;
        let members = mappings.into_iter().flat_map(|Members(members)| members);
        Ok(members.map(|(key, value)| (key, value.get().replace('\n', ""))).collect())
    }

    /// The name of one of YAML's own tags. Another, such as `!include`, means what only its program knows.
    fn tag<'t>(&self, tag: Option<&'t Tag>) -> Result<Option<&'t str>, Fault> {
        match tag {
            Some(tag) if !tag.is_yaml_core_schema() => {
                let tag = excerpt(&format!("{}{}", tag.handle, tag.suffix));
                Err(Fault::new(
                    self.line,
                    format!("the tag `{tag}` is not known; write the value itself, or quote it"),
                ))
            }
            tag => Ok(tag.map(|tag| tag.suffix.as_str())),
        }
    }

    fn count_copy(&mut self, bytes: usize) -> Result<(), Fault> {
        self.copied += bytes;
        if self.copied > MAX_COPIED_MIB << 20 {
            let message = format!(
                "the aliases expand to over {MAX_COPIED_MIB} MiB; keep shared text in the study's code"
            );
            return Err(Fault::new(self.line, message));
        }
        Ok(())
    }
}
