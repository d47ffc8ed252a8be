//! A text whose memory is given back as it is read, so that a large file and its records are never both held whole.

/// Giving back moves the rest, so it is done only for a fair part of it.
const PARTS: usize = 4;

pub(super) struct Dwindling {
    text: String,
    read: usize,
}

impl Dwindling {
    pub fn new(text: String) -> Self {
        Self { text, read: 0 }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.read..]
    }

    /// Takes all but the last `left` bytes as read.
    pub fn leave(&mut self, left: usize) {
        self.read = self.text.len() - left;
        if self.read > self.text.len() / PARTS {
            self.text.drain(..std::mem::take(&mut self.read));
            self.text.shrink_to_fit();
        }
    }

    /// Its lines, ended by LF, CRLF or CR.
    pub fn into_lines(mut self) -> impl Iterator<Item = String> {
        std::iter::from_fn(move || {
            let rest = Some(self.rest()).filter(|rest| !rest.is_empty())?;
            let (line, after) = rest
                .split_at(rest.bytes().position(|byte| byte == b'\r' || byte == b'\n').unwrap_or(rest.len()));
            let (line, left) =
                (line.to_owned(), after.len().saturating_sub(if after.starts_with("\r\n") { 2 } else { 1 }));
            self.leave(left);
            Some(line)
        })
    }
}
