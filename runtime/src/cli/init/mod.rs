//! `gradus init`: a first study, with its cases and dependencies.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use gradus_core::ModelName;
use serde::Serialize;
use toml_edit::{Item, Value};

use super::manifest::Manifest;
use super::output::{Answer, write_notes};
use super::root::{Root, shown};
use crate::error::{Error, ErrorKind};
use crate::files;
use crate::report::text::safe;

const CHECKED: &str = include_str!("checked.rs.in");
const JUDGED: &str = include_str!("judged.rs.in");
const BOT: &str = include_str!("bot.rs.in");
const CASES: &str = include_str!("cases.csv");
/// Git would otherwise change the line breaks inside cells on Windows, and with them the prompts that were recorded.
const ATTRIBUTES: &str = "evals/** -text";
const DEFAULT_NAME: &str = "evals";

/// Add a working study, its cases and its dependencies to a crate
///
/// The study passes `cargo test` with no key, because code checks its answers until you name a judge. No file is
/// overwritten, and Cargo.toml and .gitattributes are only added to.
#[derive(Args)]
#[command(after_help = "Examples:
  gradus init
  gradus init --git https://example.com/gradus.git
  gradus init --name judged --judge openai:MODEL")]
pub(super) struct Command {
    /// Depend on the copy of gradus in this folder [default: the one that this command was built from]
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    path: Option<PathBuf>,
    /// Depend on gradus from this Git repository
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// Have this model judge the answers, which takes its key or its server
    #[arg(long, value_name = "PROVIDER:MODEL", value_parser = model)]
    judge: Option<String>,
    /// The test's file is tests/NAME.rs
    #[arg(long, default_value = DEFAULT_NAME, value_parser = name)]
    name: String,
    #[command(flatten)]
    root: Root,
}

fn model(text: &str) -> Result<String, String> {
    ModelName::parse(text).map(|_| text.to_owned())
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.chars().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == '_');
    is_plain.then(|| text.to_owned()).ok_or("use small letters, digits and `_`, starting with a letter")
}

#[derive(Serialize)]
struct Started {
    created: Vec<String>,
    dependencies: Vec<&'static str>,
    judge: Option<String>,
    test: String,
    notes: Vec<String>,
}

impl Command {
    pub fn run(&self) -> Result<impl Answer, Error> {
        let (root, name) = (self.root.find()?, &self.name);
        let manifest = Manifest::read(&root)?;
        if manifest.package("edition").is_none_or(|edition| edition.as_str() == Some("2015")) {
            let message = "a study needs Rust 2018 or later; add `edition = \"2024\"` under `[package]`";
            return Err(Error::in_file(ErrorKind::Setting, &manifest.path, message));
        }
        let cases = format!("evals/{}.csv", if name == DEFAULT_NAME { "cases" } else { name });
        let new_files = [
            (root.join(format!("tests/{name}.rs")), self.study(&cases)),
            (root.join(cases), CASES.to_owned()),
        ];
        let same_test = root.join(format!("tests/{name}/main.rs"));
        let mut needed = new_files.iter().map(|(path, _)| path).chain([&same_test]);
        if let Some(taken) = needed.find(|path| path.symlink_metadata().is_ok()) {
            let message =
                "it is there already, so nothing was changed; for another study, pass `--name NAME`";
            return Err(Error::in_file(ErrorKind::Setting, taken, message));
        }

        let (mut dependencies, mut notes) = (Vec::new(), Vec::new());
        if !manifest.depends_on("gradus") {
            dependencies.push(("gradus", self.source(&root, &mut notes)?));
        } else if self.path.is_some() || self.git.is_some() {
            notes.push("The crate already depends on gradus, and that was left as it is.".to_owned());
        }
        if !manifest.depends_on("serde") {
            let source = [("version", "1".into()), ("features", Value::from_iter(["derive"]))];
            dependencies.push(("serde", Value::from_iter(source)));
        }
        let is_found = manifest.package("autotests").and_then(Item::as_bool) != Some(false);
        let text = manifest.with(&dependencies, (!is_found).then_some(name))?;

        let unwritten = |path: &Path, cause| {
            Error::in_file(ErrorKind::Storage, path, format!("cannot be written: {cause}; check its folder"))
        };
        for (path, content) in &new_files {
            create(path, content).map_err(|cause| unwritten(path, cause))?;
        }
        if !(dependencies.is_empty() && is_found) {
            let path = manifest.path.canonicalize().unwrap_or(manifest.path);
            files::replace(&path, |out| out.write_all(text.as_bytes()))
                .map_err(|cause| unwritten(&path, cause))?;
        }
        let attributes = root.join(".gitattributes");
        if add_line(&attributes, ATTRIBUTES).map_err(|cause| unwritten(&attributes, cause))? {
            notes.push(format!(
                "`{ATTRIBUTES}` was added to .gitattributes, so that Git leaves line endings alone."
            ));
        }
        Ok(Started {
            created: new_files.iter().map(|(path, _)| shown(path)).collect(),
            dependencies: dependencies.into_iter().map(|(name, _)| name).collect(),
            judge: self.judge.clone(),
            test: format!("cargo test --test {name}"),
            notes,
        })
    }

    fn study(&self, cases: &str) -> String {
        let template = if self.judge.is_some() { JUDGED } else { CHECKED };
        let judge = format!("{:?}", self.judge.as_deref().unwrap_or_default());
        template.replace("$CASES", cases).replace("$JUDGE", &judge) + BOT
    }

    /// What follows `gradus =` in the manifest.
    fn source(&self, root: &Path, notes: &mut Vec<String>) -> Result<Value, Error> {
        let source = |key: &str, value: &str| Value::from_iter([(key, value)]);
        if let Some(url) = &self.git {
            return Ok(source("git", url));
        }
        let given = self.path.clone().unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
        let is_gradus = |folder: &PathBuf| {
            Manifest::read(folder).is_ok_and(|it| it.package("name").and_then(Item::as_str) == Some("gradus"))
        };
        let Some(folder) = [given.clone(), given.join("runtime")].into_iter().find(is_gradus) else {
            let message =
                "there is no copy of gradus here; pass `--path` with its folder, or `--git` with its URL";
            return Err(Error::in_file(ErrorKind::Setting, &given, message));
        };
        // Cargo reads a relative path from the manifest's folder.
        let is_here = std::env::current_dir().is_ok_and(|here| here == root);
        let folder = if is_here { folder } else { std::path::absolute(&folder).unwrap_or(folder) };
        if self.path.is_none() {
            notes.push(format!(
                "Cargo.toml points at {}, which other machines lack. For CI, change it to a `git` URL.",
                folder.display()
            ));
        }
        Ok(source("path", &folder.to_string_lossy()))
    }
}

fn create(path: &Path, content: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    std::fs::File::create_new(path)?.write_all(content.as_bytes())
}

/// False if the file has the line already.
fn add_line(path: &Path, line: &str) -> std::io::Result<bool> {
    let old = if path.exists() { std::fs::read(path)? } else { Vec::new() };
    let old = String::from_utf8_lossy(&old);
    if old.lines().any(|known| known.split_whitespace().eq(line.split_whitespace())) {
        return Ok(false);
    }
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let before = if old.is_empty() || old.ends_with('\n') { "" } else { ending };
    write!(std::fs::File::options().create(true).append(true).open(path)?, "{before}{line}{ending}")?;
    Ok(true)
}

impl Answer for Started {}

impl fmt::Display for Started {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Created {}.", safe(&self.created.join(" and ")))?;
        if !self.dependencies.is_empty() {
            writeln!(f, "Added {} to the dev-dependencies.", self.dependencies.join(" and "))?;
        }
        writeln!(f, "\nRun `{}`. The bot in that test is a stand-in: put your own in its place.", self.test)?;
        match &self.judge {
            Some(judge) => writeln!(f, "`gradus doctor --call {}` tries the judge first.", safe(judge))?,
            None => writeln!(f, "No model is called yet: code checks each answer until you name a judge.")?,
        }
        write_notes(f, &self.notes)
    }
}
