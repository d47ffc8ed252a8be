//! How a study's judges compare.

use serde::{Deserialize, Serialize};

use super::audit::Measurement;
use crate::audit::{Metric, Rival, Rivalry, SelfPreference, is_an_error_rate};
use crate::gate::{Results, Swap};
use crate::model::Spent;
use crate::report::text::{counted, safe};
use crate::run::Run;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct RivalrySummary {
    pub judges: Vec<RivalSummary>,
    pub yardsticks: Vec<YardstickSummary>,
    /// The name of the cheapest judge that is good enough.
    pub cheapest: Option<String>,
    /// How many claims were judged again under each.
    pub claims: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct YardstickSummary {
    pub criterion: String,
    pub metric: Metric,
    pub margin: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct RivalSummary {
    pub name: String,
    pub model: String,
    pub spent: Spent,
    /// These two have an entry for each yardstick.
    pub agreement: Vec<Option<Measurement>>,
    pub differences: Vec<Option<Measurement>>,
    pub good_enough: bool,
    /// How the study's conclusions would differ under it.
    pub changes: Vec<String>,
    pub self_preferences: Vec<SelfPreferenceSummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::report) struct SelfPreferenceSummary {
    pub criterion: String,
    pub against_people: bool,
    pub units: usize,
    pub excess: Measurement,
}

impl RivalrySummary {
    pub fn of(rivalry: &Rivalry, Results { run, swaps, .. }: &Results) -> Self {
        let changes = |swap: Option<&Swap>| Some(swap?.changes_from(swaps.first()?));
        let judges = rivalry.judges.iter().enumerate().map(|(position, judge)| RivalSummary {
            changes: changes(swaps.get(position)).unwrap_or_default(),
            ..RivalSummary::of(judge, rivalry, run)
        });
        let yardsticks = rivalry.yardsticks.iter().map(|it| YardstickSummary {
            criterion: run.criteria[it.criterion].name.clone(),
            metric: it.metric,
            margin: it.margin,
        });
        Self {
            judges: judges.collect(),
            yardsticks: yardsticks.collect(),
            cheapest: rivalry.cheapest.map(|judge| rivalry.judges[judge].name.clone()),
            claims: swaps.first().map_or(0, |swap| swap.claims.len()),
        }
    }

    /// A heading, and a row for each judge.
    pub fn cost_table(&self) -> Vec<Vec<String>> {
        let row = |RivalSummary { name, model, spent, .. }: &RivalSummary| {
            let cost = if spent.unpriced == 0 { format!("{:.4}", spent.cost) } else { "unknown".to_owned() };
            let latency = format!("{:.2} s", spent.latency.as_secs_f64() / spent.calls.max(1) as f64);
            vec![name.clone(), safe(model), spent.calls.to_string(), cost, latency]
        };
        let heading =
            ["judge", "model", "calls", "cost of a run", "latency of a call"].map(str::to_owned).into();
        [heading].into_iter().chain(self.judges.iter().map(row)).collect()
    }

    /// For the yardstick at this position: a heading, and a row for each judge.
    pub fn agreement_table(&self, position: usize) -> Vec<Vec<String>> {
        let yardstick = &self.yardsticks[position];
        let first = self.judges.first().map_or("", |judge| &judge.name);
        let row = |judge: &RivalSummary| {
            let [agreement, difference] = judge.figures(position);
            let cells = [agreement, difference].map(|it| it.map_or("-".to_owned(), |it| it.to_string()));
            let word = difference.map_or("", |difference| yardstick.word(difference));
            [judge.name.clone()].into_iter().chain(cells).chain([word.to_owned()]).collect()
        };
        let heading = vec![
            yardstick.title(),
            "with people".to_owned(),
            format!("difference from {first}"),
            String::new(),
        ];
        [heading].into_iter().chain(self.judges.iter().map(row)).collect()
    }

    /// Which judge to take, whether the conclusions depend on it, and who favours their own.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![self.choice()];
        for RivalSummary { name, changes, .. } in self.judges.iter().filter(|judge| !judge.changes.is_empty())
        {
            sentences.push(format!("Under `{name}`, {}.", changes.join(", and ")));
        }
        if sentences.len() == 1 && self.claims > 0 {
            sentences.push(format!(
                "Every judge leads to the same conclusions, on {}.",
                counted(self.claims, "claim")
            ));
        }
        for judge in &self.judges {
            sentences.extend(
                judge.self_preferences.iter().map(|found| format!("{}.", found.sentence(&judge.name))),
            );
        }
        sentences
    }

    fn choice(&self) -> String {
        let mut margins: Vec<String> = self.yardsticks.iter().map(|it| it.margin.to_string()).collect();
        margins.dedup();
        let within = format!("shown to be within {} of the best", margins.join(" and "));
        let good =
            Vec::from_iter(self.judges.iter().filter(|judge| judge.good_enough).map(|judge| &judge.name));
        match (&self.cheapest, good.as_slice()) {
            _ if self.yardsticks.is_empty() => "Without marks, nothing says which judge is right.".to_owned(),
            (_, []) => format!("No judge is {within}; that takes more marks, and none left blank."),
            (Some(name), [_]) => format!("`{name}` is the only judge that is {within}."),
            (Some(name), _) => format!("`{name}` is the cheapest judge that is {within}."),
            (None, _) => {
                format!(
                    "{} are {within}. The cheapest is unknown, for lack of `prices` or because calls failed.",
                    gradus_core::listed(good, "and")
                )
            }
        }
    }
}

impl YardstickSummary {
    pub fn title(&self) -> String {
        format!("{}({})", self.metric, self.criterion)
    }

    /// Whether a difference shows a judge to be better than the first, or worse.
    pub fn is_better(&self, difference: Measurement) -> Option<bool> {
        difference.is_above_zero().map(|is_above| is_above != is_an_error_rate(self.metric))
    }

    pub fn word(&self, difference: Measurement) -> &'static str {
        match self.is_better(difference) {
            Some(true) => "better",
            Some(false) => "worse",
            None => "no clear difference",
        }
    }
}

impl RivalSummary {
    fn of(judge: &Rival, rivalry: &Rivalry, run: &Run) -> Self {
        let agreement = rivalry.yardsticks.iter().map(|yardstick| {
            let measured = judge.with_people.get(yardstick.criterion)?.as_ref()?.measure(yardstick.metric)?;
            Some(Measurement::from(&measured))
        });
        let preference = |found: &SelfPreference| SelfPreferenceSummary {
            criterion: run.criteria[found.criterion].name.clone(),
            against_people: found.against_people,
            units: found.units,
            excess: (&found.excess).into(),
        };
        Self {
            name: judge.name.clone(),
            model: judge.model.clone(),
            spent: judge.spent,
            agreement: agreement.collect(),
            differences: judge.differences.iter().map(|it| it.as_ref().map(Measurement::from)).collect(),
            good_enough: judge.is_good_enough,
            changes: Vec::new(),
            self_preferences: judge.self_preferences.iter().map(preference).collect(),
        }
    }

    /// Its agreement and its difference from the first judge, by the yardstick at this position.
    pub fn figures(&self, position: usize) -> [Option<Measurement>; 2] {
        [&self.agreement, &self.differences].map(|all| all.get(position).copied().flatten())
    }
}

impl SelfPreferenceSummary {
    pub fn is_shown(&self) -> bool {
        self.excess.is_above_zero() == Some(true)
    }

    pub fn sentence(&self, judge: &str) -> String {
        let Self { criterion, excess, units, .. } = self;
        let others = if self.against_people { "people" } else { "the other judges" };
        let finding = if self.is_shown() { "favours" } else { "is not shown to favour" };
        format!(
            "`{judge}` {finding} its own model's answers on `{criterion}`, beside {others}: {excess} (n = {units})"
        )
    }
}
