//! What the report and the marking page share: one file that can reach nothing, and runs only our script.

use std::io::{self, Write};

use serde::Serialize;

use super::export::Escaping;
use super::text::Markup;

pub(super) struct Page<'a> {
    pub title: &'a str,
    pub style: &'static str,
    pub script: &'static str,
    /// What lets our style and script run. It is a hash of the page's texts, so none of them can hold it.
    pub nonce: blake3::Hash,
}

impl Page<'_> {
    pub fn write<W: Write>(
        &self,
        out: &mut W,
        data: &impl Serialize,
        body: impl FnOnce(&mut W) -> io::Result<()>,
    ) -> io::Result<()> {
        let nonce = &self.nonce.to_hex()[..32];
        write!(
            out,
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{}</title>
<style nonce="{nonce}">
{}{}</style>
</head>
<body>
"#,
            Markup(self.title),
            include_str!("page.css"),
            self.style
        )?;
        body(out)?;
        write!(out, r#"<script type="application/json" id="data">"#)?;
        Escaping::write(data, out)?;
        write!(
            out,
            "</script>\n<script type=\"module\" nonce=\"{nonce}\">\n{}{}</script>\n</body>\n</html>\n",
            include_str!("page.js"),
            self.script
        )
    }
}
