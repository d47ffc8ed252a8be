//! The outputs behind a baseline, in a committed file of their own, which is read only to regrade or replace it.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Baseline, Line, is_zero, judge_mark};
use crate::error::{Error, ErrorKind};
use crate::media::MediaFolder;
use crate::model::Role;
use crate::rubric::Criterion;
use crate::run::{Case, Run, SavedOutput};
use crate::store::{Format, unreadable_line};

const FORMAT: Format = Format {
    name: "gradus-outputs",
    version: 1,
    noun: "outputs of a baseline",
    repair: "restore the file from version control, or delete it and accept again with GRADUS_ACCEPT",
};

/// A baseline, with the outputs that it holds the grades of.
pub(crate) struct AcceptedOutputs {
    pub baseline: Baseline,
    pub head: OutputsHead,
    /// For each of the baseline's lines, one for each repeat.
    outputs: Vec<Vec<SavedOutput>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OutputsHead {
    judge: String,
    /// Those that the baseline was graded by.
    pub criteria: Vec<Criterion>,
    /// All but the judge.
    pub models: Vec<(Role, String)>,
    pub steering: Vec<String>,
    pub version: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct OutputsLine {
    case: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    configuration: String,
    trials: Vec<SavedOutput>,
    /// A hash of the baseline's line, so that no other outputs can pass for those that it graded.
    graded: String,
    /// An edited output would change the baseline when it is regraded.
    checksum: String,
    #[serde(default, skip_serializing_if = "is_zero")]
    revision: u32,
}

fn hash(value: &impl Serialize) -> String {
    crate::hash::short(blake3::hash(&serde_json::to_vec(value).unwrap_or_default()))
}

fn graded(line: &Line) -> String {
    hash(&(line.key(), &line.grades, &line.digest, &line.judge))
}

impl OutputsLine {
    fn latencies(&mut self) -> impl Iterator<Item = &mut Duration> {
        self.trials.iter_mut().flat_map(SavedOutput::latencies)
    }

    /// The latencies are set apart, or every accept would change every line.
    fn digest(&self) -> LineDigest {
        let mut trials = self.trials.clone();
        let latencies = trials.iter_mut().flat_map(SavedOutput::latencies).map(std::mem::take).collect();
        LineDigest { content_hash: hash(&(&self.graded, &trials)), revision: self.revision, latencies }
    }
}

/// A line without its texts.
struct LineDigest {
    content_hash: String,
    revision: u32,
    latencies: Vec<Duration>,
}

/// Gives the heads, of which a merge may have left several. `None` if there is no file.
fn read(path: &Path, mut each: impl FnMut(OutputsLine)) -> Result<Option<Vec<OutputsHead>>, Error> {
    let mut heads = Vec::new();
    let found = FORMAT.read(path, |_, text| {
        match serde_json::from_str(text) {
            Ok(line) => each(line),
            Err(cause) => heads.push(serde_json::from_str(text).map_err(|_| unreadable_line(&cause))?),
        }
        Ok(())
    })?;
    Ok(found.then_some(heads))
}

impl AcceptedOutputs {
    pub fn read(path: &Path, baseline: Baseline) -> Result<Self, Error> {
        MediaFolder::beside(path).remember();
        let positions: HashMap<String, usize> = baseline.lines.iter().map(graded).zip(0..).collect();
        let mut latest: Vec<Option<OutputsLine>> = baseline.lines.iter().map(|_| None).collect();
        let heads = read(path, |line| {
            if let Some(&position) = positions.get(&line.graded)
                && line.digest().content_hash == line.checksum
                && line.trials.len() == baseline.lines[position].repeats()
                && latest[position].as_ref().is_none_or(|known| line.revision > known.revision)
            {
                latest[position] = Some(line);
            }
        })?;
        let refuse = |cause: String| {
            let fix = "commit this file where the baseline was accepted, or check out the baseline's system with the \
                       new judge and accept again";
            Error::in_file(ErrorKind::Baseline, path, format!("{cause}; {fix}"))
        };
        let heads = heads.ok_or_else(|| refuse("the baseline's outputs are missing".to_owned()))?;
        let mut outputs = Vec::with_capacity(latest.len());
        for (found, line) in latest.into_iter().zip(&baseline.lines) {
            let lack = || {
                refuse(format!(
                    "the output that the baseline graded for case `{}` is not here, or was edited",
                    line.label()
                ))
            };
            outputs.push(found.ok_or_else(lack)?.trials);
        }
        let mark = judge_mark(&baseline.head.judge);
        let head = heads.into_iter().find(|head| head.judge == mark);
        let head =
            head.ok_or_else(|| FORMAT.damage(path, 2, "the line with the baseline's criteria is missing"))?;
        Ok(Self { baseline, head, outputs })
    }

    /// Writes the outputs of the run that `baseline` is of. A line that would say the same stays as it was.
    pub fn write(path: &Path, run: &Run, baseline: &Baseline) -> Result<(), Error> {
        run.keep_answers_beside(path)?;
        let mut earlier: HashMap<(String, String), LineDigest> = HashMap::new();
        read(path, |line| {
            let (digest, key) = (line.digest(), (line.case, line.configuration));
            if earlier.get(&key).is_none_or(|known| digest.revision > known.revision) {
                earlier.insert(key, digest);
            }
        })?;
        let head = OutputsHead {
            judge: judge_mark(&run.fingerprint),
            criteria: run.criteria.clone(),
            models: run.models.iter().filter(|(role, _)| *role != Role::Judge).cloned().collect(),
            version: run.declared.version.clone(),
            steering: run.steering.clone(),
        };
        let cases: HashMap<&String, usize> = run.cases.iter().map(|case| &case.id).zip(0..).collect();
        let configurations: HashMap<String, usize> =
            run.configurations.iter().map(ToString::to_string).zip(0..).collect();
        FORMAT.write(path, |out| {
            writeln!(out, "{}", serde_json::to_string(&head)?)?;
            for line in baseline.scattered() {
                let positions = run.positions_of(cases[&line.case], configurations[&line.configuration]);
                let mut new = OutputsLine {
                    case: line.case.clone(),
                    configuration: line.configuration.clone(),
                    trials: positions.map(|position| run.saved_output(position)).collect(),
                    graded: graded(line),
                    checksum: String::new(),
                    revision: 0,
                };
                let own = new.digest();
                let kept = match earlier.remove(&(line.case.clone(), line.configuration.clone())) {
                    Some(old) if old.content_hash == own.content_hash => old,
                    Some(old) => LineDigest { revision: old.revision.saturating_add(1), ..own },
                    None => own,
                };
                (new.revision, new.checksum) = (kept.revision, kept.content_hash);
                for (latency, kept) in new.latencies().zip(kept.latencies) {
                    *latency = kept;
                }
                writeln!(out, "{}", serde_json::to_string(&new)?)?;
            }
            Ok(())
        })
    }

    /// Each line's case as it was, its configuration, and its outputs.
    pub fn lines(&self) -> impl Iterator<Item = (Case, &str, &[SavedOutput])> {
        let lines = self.baseline.lines.iter().zip(&self.outputs);
        lines.map(|(line, outputs)| (line.as_case(), line.configuration.as_str(), outputs.as_slice()))
    }

    /// Those of the line at this position.
    pub fn outputs(&self, line: usize) -> &[SavedOutput] {
        &self.outputs[line]
    }
}
