//! One criterion's grades in a run, as a table of ratings.

use std::collections::HashMap;

use gradus_core::suggestion;

use super::{Columns, Family, FitOptions, Measure, Ratings};
use crate::rubric::{Criterion, Grade, Scale};
use crate::run::{PlainScore, Run};
use crate::{Error, ErrorKind};

pub(super) struct Grades<'a> {
    pub run: &'a Run,
    pub index: usize,
    pub criterion: &'a Criterion,
    pub family: Family,
    /// For each trial: a number, an ordinal level's position, or 1 for a binary pass.
    pub values: Vec<Option<f64>>,
    /// The grades of a binary or an ordinal scale that some trial has, each with its value.
    pub given: Vec<(Grade, f64)>,
    /// Each case's unit of evidence: the position of the first case of its cluster, or its own.
    pub units: Vec<usize>,
    pub unscored: usize,
    pub not_applicable: usize,
    pub system_failures: usize,
}

impl<'a> Grades<'a> {
    /// `None` if the criterion's grades have no order.
    pub fn new(run: &'a Run, index: usize) -> Option<Self> {
        let criterion = run.criteria.get(index)?;
        let (family, worst) = match &criterion.scale {
            Scale::Binary => (Family::Binary, 0.0),
            Scale::Ordinal(_) => (Family::Ordinal, 0.0),
            scale => (Family::Numeric, *scale.range()?.start()),
        };
        let value = |grade: &Grade| match &criterion.scale {
            Scale::Binary => criterion.merit(grade),
            Scale::Ordinal(levels) => levels
                .iter()
                .position(|level| Grade::from(level.value) == *grade)
                .map(|position| position as f64),
            scale => scale.value(grade),
        };
        let (mut not_applicable, mut system_failures) = (0, 0);
        let values: Vec<Option<f64>> = (run.outlines())
            .map(|trial| match trial.score(index) {
                _ if trial.is_unknown() => None,
                PlainScore::SystemFailed => {
                    system_failures += 1;
                    Some(worst)
                }
                PlainScore::Unscored(_) => None,
                PlainScore::Graded(grade) => {
                    not_applicable += usize::from(*grade == Grade::NotApplicable);
                    value(grade)
                }
            })
            .collect();
        let unscored = values.iter().filter(|value| value.is_none()).count() - not_applicable;
        let mut given = Vec::new();
        if family != Family::Numeric {
            for grade in criterion.scale.grades(usize::MAX).unwrap_or_default() {
                if let Some(value) = value(&grade).filter(|value| values.contains(&Some(*value))) {
                    given.push((grade, value));
                }
            }
        }
        let mut firsts = HashMap::new();
        let cases = run.cases.iter().enumerate();
        let units = cases
            .map(|(at, case)| case.cluster.as_ref().map_or(at, |name| *firsts.entry(name).or_insert(at)));
        Some(Self {
            run,
            index,
            criterion,
            family,
            values,
            given,
            units: units.collect(),
            unscored,
            not_applicable,
            system_failures,
        })
    }

    /// Each grade that was given, and whether it counts towards this share.
    pub fn counted_by(&self, share: &Measure) -> impl Iterator<Item = (&Grade, bool)> {
        let least = match (share, &self.criterion.scale) {
            (Measure::ShareAtLeast(name), Scale::Ordinal(levels)) => {
                levels.iter().take_while(|level| level.name != *name).count() as f64
            }
            _ => 1.0,
        };
        self.given.iter().map(move |(grade, value)| (grade, *value >= least))
    }

    pub fn table(&self) -> Result<(Ratings, Columns, FitOptions), Error> {
        let (run, trials) = (self.run, self.run.outlines());
        let unclaimed = |name: &str| {
            let mut name = name.to_owned();
            while run.factors.iter().any(|factor| factor.name == name) {
                name.push('_');
            }
            name
        };
        let [grade, case, cluster] = ["grade", "case", "cluster"].map(unclaimed);
        let mut options = FitOptions::new(self.family).beside_table();
        let mut table = if let Scale::Ordinal(levels) = &self.criterion.scale {
            if let Some(pass) = self.criterion.pass.first() {
                options = options.at_least(self.criterion.scale.name(pass));
            }
            let names = levels.iter().map(|level| level.name.clone()).collect();
            Ratings::new().coded(
                &grade,
                names,
                self.values.iter().map(|value| value.map(|it| it as usize)),
            )?
        } else {
            let text = |value: &Option<f64>| value.map(|value| value.to_string()).unwrap_or_default();
            Ratings::new().column(&grade, self.values.iter().map(text))?
        };
        let ids: Vec<String> = run.cases.iter().map(|case| case.id.clone()).collect();
        table = table.coded(&case, ids.clone(), trials.clone().map(|trial| Some(trial.case)))?;
        for (position, factor) in run.factors.iter().enumerate() {
            let levels =
                trials.clone().map(|trial| Some(run.configurations[trial.configuration].levels()[position]));
            table = table.coded(&factor.name, factor.levels.clone(), levels)?;
        }
        let mut columns = Columns::new(&grade, &case, run.factors.iter().map(|factor| &factor.name));
        if run.cases.iter().any(|case| case.cluster.is_some()) {
            table = table.coded(&cluster, ids, trials.map(|trial| Some(self.units[trial.case])))?;
            columns = columns.cluster(&cluster);
        }
        Ok((table, columns, options))
    }
}

impl Ratings {
    /// One criterion's grades, for a model of your own, with a row for each trial.
    ///
    /// The columns are `grade`, `case`, each factor, and `cluster` if cases have one. Where a factor has one of
    /// those names, the other column's ends in `_`. A failed system takes the worst grade, and a trial that met an
    /// outage has none.
    pub fn of_run(run: &Run, criterion: &str) -> Result<Self, Error> {
        let refuse = |message: String| Error::new(ErrorKind::Definition, message);
        let index = run.criterion(criterion).ok_or_else(|| {
            let repair = suggestion(criterion, run.criteria.iter().map(|criterion| &criterion.name));
            refuse(format!("there is no criterion `{criterion}`; {repair}"))
        })?;
        let grades = Grades::new(run, index).ok_or_else(|| {
            refuse(format!("`{criterion}` is nominal, and no model here fits it; choose another"))
        })?;
        Ok(grades.table()?.0)
    }
}
