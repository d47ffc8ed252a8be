//! What `gradus fit` answers.

use std::fmt;

use serde::Serialize;

use crate::analysis::{Basis, Diagnosis, Estimate, Family, Fit, Measure, Method, TermTest};
use crate::cli::output::{Answer, write_notes};
use crate::cli::ratings::figure::{decimal, span};
use crate::report::text::{counted, safe, table};

/// Beyond this many rows, a table is left to `--json`.
const MOST_ROWS: usize = 40;

#[derive(Serialize)]
pub(super) struct Fitted {
    #[serde(flatten)]
    pub fit: Fit,
    pub notes: Vec<String>,
}

impl Answer for Fitted {
    // A fit carries its own version.
    fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self)
    }
}

impl fmt::Display for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { fit, notes } = self;
        heading(f, fit)?;
        let tests = |tests: &[TermTest]| -> Vec<[String; 4]> {
            let row = |it: &TermTest| {
                let freedom = format!("{}, {:.1}", it.numerator_df, it.denominator_df);
                [safe(&it.term), decimal(it.f), freedom, p(it.p_value)]
            };
            tests.iter().map(row).collect()
        };
        section(f, ["test of proportional odds", "F", "df", "p"], tests(&fit.shape_tests).into_iter())?;
        for own in if fit.cuts.is_empty() { std::slice::from_ref(fit) } else { &fit.cuts } {
            if !fit.cuts.is_empty() {
                writeln!(f, "\nThe {}, from its own model", measure(own))?;
                caveats(f, own)?;
            }
            section(f, ["test", "F", "df", "p"], tests(&own.tests).into_iter())?;
            comparisons(f, own)?;
        }
        if !fit.cuts.is_empty() && !fit.coefficients.is_empty() {
            writeln!(f, "\nThe cumulative logit model, which averages over the cuts")?;
        }
        let coefficients = fit.coefficients.iter().map(|it| {
            [
                safe(&it.name),
                decimal(it.estimate),
                decimal(it.standard_error),
                it.p_value.map(p).unwrap_or_default(),
            ]
        });
        section(f, ["coefficient", "estimate", "std. error", "p"], coefficients)?;
        let deviations =
            fit.deviations.iter().map(|it| [safe(&it.group), it.levels.to_string(), decimal(it.sd)]);
        section(f, ["random term", "levels", "std. deviation"], deviations)?;
        write_notes(f, notes)
    }
}

fn measure(fit: &Fit) -> String {
    match &fit.measure {
        Measure::Mean => "mean grade".to_owned(),
        Measure::ShareTrue => "share that pass".to_owned(),
        Measure::ShareAtLeast(grade) => format!("share at {} or better", safe(grade)),
    }
}

fn comparisons(f: &mut fmt::Formatter<'_>, fit: &Fit) -> fmt::Result {
    let bounds = |it: Estimate| span(Some([it.lower, it.upper]));
    let predictions = fit.predictions.iter().map(|it| {
        let levels: Vec<String> =
            it.levels.iter().map(|(factor, level)| format!("{factor}={level}")).collect();
        let name = if levels.is_empty() { "all".to_owned() } else { safe(&levels.join(", ")) };
        let best = if it.could_be_best { "yes" } else { "no" };
        [name, decimal(it.estimate.value), bounds(it.estimate), best.to_owned()]
    });
    section(f, [&measure(fit), "estimate", "95% interval", "could be best"], predictions)?;
    let contrasts = fit.contrasts.iter().map(|it| {
        let name = safe(&format!("{}: {} -> {}", it.factor, it.from, it.to));
        [name, decimal(it.difference.value), bounds(it.difference), p(it.adjusted_p_value)]
    });
    section(f, ["contrast", "difference", "joint 95% interval", "adjusted p"], contrasts)
}

fn heading(f: &mut fmt::Formatter<'_>, fit: &Fit) -> fmt::Result {
    let model = match fit.family {
        Family::Ordinal => "cumulative logit",
        Family::Binary => "logistic",
        Family::Numeric => "linear",
    };
    let method = match fit.method {
        Method::Laplace => "the Laplace approximation".to_owned(),
        Method::Quadrature(nodes) => format!("quadrature with {nodes} nodes"),
        Method::Reml => "REML".to_owned(),
    };
    writeln!(f, "{}", safe(&fit.formula))?;
    let left_out =
        if fit.missing > 0 { format!(", {} left out", counted(fit.missing, "row")) } else { String::new() };
    writeln!(
        f,
        "  {} in {}{left_out}",
        counted(fit.ratings, "rating"),
        counted(fit.units, "independent unit")
    )?;
    if let Some(likelihood) = fit.log_likelihood {
        writeln!(f, "  a {model} model by {method}, with log-likelihood {likelihood:.2}")?;
    }
    caveats(f, fit)
}

fn caveats(f: &mut fmt::Formatter<'_>, fit: &Fit) -> fmt::Result {
    match fit.basis {
        Basis::Model => {}
        Basis::CaseMeans => {
            writeln!(f, "  the comparisons rest on each unit's average, and not on the model")?
        }
        Basis::Nothing => writeln!(f, "  nothing can be compared")?,
    }
    // The notes say where the gaps are.
    let mut said = fit.diagnoses.iter().filter(|diagnosis| !matches!(diagnosis, Diagnosis::Missing { .. }));
    said.try_for_each(|diagnosis| writeln!(f, "  {}", safe(&diagnosis.to_string())))
}

fn section<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> fmt::Result {
    match rows.len() {
        0 => Ok(()),
        1..=MOST_ROWS => {
            writeln!(f)?;
            let rows = [headings.map(str::to_owned)].into_iter().chain(rows);
            table(f, &rows.map(Vec::from).collect::<Vec<_>>())
        }
        count => writeln!(f, "\n{}: {count} rows, which `--json` gives", headings[0]),
    }
}

fn p(value: f64) -> String {
    if value < 0.001 { "< 0.001".to_owned() } else { decimal(value) }
}
