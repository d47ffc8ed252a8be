//! Whether the crate's files can be read, and still fit each other.

use std::path::{Path, PathBuf};

use super::{Area, Diagnosis, Status};
use crate::cli::cache::contents;
use crate::cli::manifest::Manifest;
use crate::cli::root::{entries, shown};
use crate::cli::saved::find::SavedStudy;
use crate::error::Error;
use crate::gate::{Baseline, BaselinePlace, History};
use crate::media::{Media, MediaFolder};
use crate::report::text::counted;
use crate::run::Run;
use crate::settings::SettingsFile;
use crate::store::store_folder;
use crate::store::{Cache, Recording};

pub(super) fn manifest(root: &Path, diagnosis: &mut Diagnosis) {
    let root_name = root.display();
    match Manifest::read(root) {
        Ok(manifest) if manifest.depends_on("gradus") => {
            diagnosis.add(Area::Crate, Status::Ok, format!("{root_name} depends on gradus"));
        }
        Ok(_) => {
            diagnosis.add(
                Area::Crate,
                Status::Note,
                format!("{root_name} does not depend on gradus; run `gradus init`"),
            );
        }
        Err(error) => diagnosis.add(Area::Crate, Status::Note, error),
    }
}

pub(super) fn stored(root: &Path, diagnosis: &mut Diagnosis) {
    if root.join("gradus.toml").exists() {
        diagnosis
            .checked(Area::Settings, SettingsFile::read(root).map(|_| "gradus.toml is sound".to_owned()));
    }
    diagnosis.checked(Area::Cache, cache(root));
    let recordings = committed(root, "recordings");
    if recordings.is_empty() {
        let detail =
            "none in evals/recordings; for CI to replay model calls, run `GRADUS_MODE=record cargo test`";
        diagnosis.add(Area::Recordings, Status::Note, detail);
    }
    for path in recordings {
        diagnosis
            .checked(Area::Recordings, sound_recording(&path).map(|()| format!("{} is sound", shown(&path))));
    }
    let mut baselines = committed(root, "baselines");
    baselines.retain(|path| !path.to_string_lossy().ends_with(BaselinePlace::OUTPUTS_ENDING));
    for study in SavedStudy::all(root) {
        match Run::open(&study.runs[0]) {
            Ok(run) => {
                diagnosis.add(
                    Area::Runs,
                    Status::Ok,
                    format!("{} has {}", study.name, counted(study.runs.len(), "saved run")),
                );
                for BaselinePlace { grades: path, .. } in BaselinePlace::all(root, &run.declared) {
                    baselines.retain(|other| *other != path);
                    baseline(&path, Some(&run), diagnosis);
                }
            }
            // The next run takes its place.
            Err(error) => diagnosis.add(Area::Runs, Status::Note, error),
        }
    }
    baselines.iter().for_each(|path| baseline(path, None, diagnosis));
    let histories = entries(&root.join("evals").join("baselines"));
    for folder in
        histories.iter().filter(|path| path.extension() == Some(BaselinePlace::HISTORY_EXTENSION.as_ref()))
    {
        diagnosis
            .checked(Area::Baselines, History::read(folder).map(|_| format!("{} is sound", shown(folder))));
    }
}

fn committed(root: &Path, folder: &str) -> Vec<PathBuf> {
    let mut paths = entries(&root.join("evals").join(folder));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths
}

fn cache(root: &Path) -> Result<String, Error> {
    let cache = Cache::new(&store_folder(root));
    cache.check()?;
    cache.ready()?;
    let (size, path) = (cache.size()?, shown(cache.path()));
    Ok(match size.bytes {
        0 => format!("none yet, and {path} can be written"),
        bytes => format!("{path} is sound, and holds {}", contents(size.entries, bytes)),
    })
}

fn baseline(path: &Path, latest: Option<&Run>, diagnosis: &mut Diagnosis) {
    let name = shown(path);
    let (status, detail) = match (Baseline::read(path), latest) {
        (Err(error), _) => (Status::Problem, error.to_string()),
        (Ok(None), _) => (Status::Problem, format!("{name} is missing; restore it, or run `gradus accept`")),
        (Ok(Some(baseline)), Some(run)) if !baseline.judge_changes(&run.fingerprint).is_empty() => {
            let changes = baseline.judge_changes(&run.fingerprint).join(", and ");
            (Status::Note, format!("{name} does not compare with the latest run, because {changes}"))
        }
        (Ok(Some(_)), _) => (Status::Ok, format!("{name} is sound")),
    };
    diagnosis.add(Area::Baselines, status, detail);
}

fn sound_recording(path: &Path) -> Result<(), Error> {
    MediaFolder::beside(path).remember();
    let recording = Recording::read(path, "")?;
    let mut media = recording.iter().flat_map(Recording::responses).flat_map(Media::in_json);
    media.try_for_each(|media| media.bytes().map(drop))
}
