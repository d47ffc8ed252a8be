//! The runtime's imports run one way, and the manual's links lead somewhere.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => {
            [path.with_extension("rs"), path].into_iter().filter(|path| path.is_file()).take(1).collect()
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
}

#[test]
fn each_module_uses_only_those_above_it_in_the_architecture() {
    let page = read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page
        .split("## The runtime")
        .nth(1)
        .unwrap()
        .lines()
        .filter_map(|row| row.strip_prefix("| `")?.split(" | ").next());
    let order: Vec<&str> = rows.flat_map(words).filter(|word| !word.is_empty()).collect();
    assert_eq!((order[0], order.len()), ("printable", 25));
    // What `crate::Name` stands for, by the crate's `pub use` lines.
    let front = read_to_string(root().join("runtime/src/lib.rs")).unwrap();
    let exports: Vec<Vec<&str>> = front
        .split("pub use ")
        .skip(1)
        .map(|line| words(line.split(';').next().unwrap()).collect())
        .collect();
    let module_of = |name: &str| {
        let module =
            exports.iter().find(|line| !name.is_empty() && line.contains(&name)).map_or(name, |line| line[0]);
        order.iter().position(|known| *known == module)
    };
    for (position, module) in order.iter().enumerate() {
        let sources = files(root().join("runtime/src").join(module));
        assert!(!sources.is_empty(), "there is no module `{module}`");
        for file in sources {
            let text = read_to_string(&file).unwrap_or_default();
            let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for path in code.split("crate::").skip(1) {
                let names: Vec<&str> = match path.strip_prefix('{') {
                    Some(group) => words(group.split('}').next().unwrap()).collect(),
                    None => words(path).take(1).collect(),
                };
                let later = names.into_iter().find(|name| module_of(name) > Some(position));
                assert_eq!(later, None, "in {}", file.display());
            }
        }
    }
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), "")
    };
    let mut pages = files(root().join("docs"));
    pages.extend(["README.md", "examples/README.md"].map(|page| root().join(page)));
    for page in pages.iter().filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = read_to_string(page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {}", page.display());
        }
    }
}

/// Under `cargo test` that field is empty, so a pass over it would find nothing amiss.
#[test]
fn only_the_run_module_reads_the_trials_of_a_run_directly() {
    let source = root().join("runtime/src");
    for file in files(source.clone()).into_iter().filter(|file| !file.starts_with(source.join("run"))) {
        let code: String = read_to_string(&file).unwrap_or_default().split_whitespace().collect();
        assert!(!code.contains("run.trials") && !code.contains(".trials_of("), "{}", file.display());
    }
}
