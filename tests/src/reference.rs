//! R's fits, and how far a fit is from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gradus::analysis::{Family, Fit, FitOptions, Ratings};
use serde::Deserialize;

/// One model as R fitted it.
#[derive(Debug, Deserialize)]
pub struct Reference {
    /// The table's file, if it was simulated.
    #[serde(default)]
    pub file: String,
    /// The formula.
    pub formula: String,
    /// The number of quadrature nodes, if it was simulated.
    #[serde(default)]
    pub nodes: usize,
    n: usize,
    log_likelihood: f64,
    estimate: BTreeMap<String, f64>,
    std_error: BTreeMap<String, f64>,
    sd: BTreeMap<String, f64>,
    #[serde(default)]
    satterthwaite_df: BTreeMap<String, f64>,
    #[serde(default)]
    type2_anova: Vec<Anova>,
}

#[derive(Debug, Deserialize)]
struct Anova {
    #[serde(rename = "_row")]
    term: String,
    #[serde(rename = "NumDF")]
    numerator_df: usize,
    #[serde(rename = "DenDF")]
    denominator_df: f64,
    #[serde(rename = "F value")]
    f: f64,
    #[serde(rename = "Pr(>F)")]
    p_value: f64,
}

/// The largest gaps between a fit and R's.
#[derive(Debug)]
pub struct Gaps {
    /// In the estimates and standard deviations.
    pub estimates: f64,
    /// How much lower the log-likelihood is.
    pub log_likelihood: f64,
    /// In the standard errors, degrees of freedom and F statistics, relative to R's.
    pub errors: f64,
    /// In the p-values of the F tests.
    pub p_values: f64,
}

impl Gaps {
    /// Whether the fit counts as R's.
    pub fn are_small(&self) -> bool {
        self.estimates <= 2e-3 && self.log_likelihood <= 1e-2 && self.errors <= 0.02 && self.p_values <= 1e-3
    }
}

impl Reference {
    /// The fits in a file, by name.
    pub fn read(path: &Path) -> BTreeMap<String, Self> {
        #[derive(Deserialize)]
        struct File {
            fits: BTreeMap<String, Reference>,
        }
        serde_json::from_slice::<File>(&std::fs::read(path).expect("R's fits"))
            .expect("R's fits as JSON")
            .fits
    }

    /// Compares a fit, which must have the same ratings and names.
    pub fn gaps(&self, fit: &Fit) -> Gaps {
        let shape = (fit.ratings, fit.coefficients.len(), fit.deviations.len());
        assert_eq!(shape, (self.n, self.estimate.len(), self.sd.len()), "{fit:#?}");
        let coefficient =
            |name: &str| fit.coefficient(name).unwrap_or_else(|| panic!("no {name} in {fit:#?}"));
        let deviation = |name: &str| fit.deviation(name).unwrap_or_else(|| panic!("no {name} in {fit:#?}"));
        let mut absolute: Vec<f64> =
            self.estimate.iter().map(|(name, r)| coefficient(name).estimate - r).collect();
        absolute.extend(self.sd.iter().map(|(name, r)| deviation(name) - r));
        let mut ratios: Vec<f64> =
            self.std_error.iter().map(|(name, r)| coefficient(name).standard_error / r).collect();
        ratios.extend(self.satterthwaite_df.iter().map(|(name, r)| coefficient(name).df / r));
        let mut p_values = Vec::new();
        for r in &self.type2_anova {
            let test = fit.test(&r.term).expect("a test of each term");
            assert_eq!(test.numerator_df, r.numerator_df);
            ratios.extend([test.f / r.f, test.denominator_df / r.denominator_df]);
            p_values.push(test.p_value - r.p_value);
        }
        let largest = |gaps: Vec<f64>| gaps.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0);
        Gaps {
            estimates: largest(absolute),
            log_likelihood: self.log_likelihood - fit.log_likelihood.expect("a fitted model"),
            errors: largest(ratios.into_iter().map(|ratio| ratio - 1.0).collect()),
            p_values: largest(p_values),
        }
    }
}

/// A model of a public set of ratings.
pub struct PublicFit {
    /// Its name among R's fits.
    pub name: &'static str,
    /// The rows that it uses.
    pub ratings: Ratings,
    /// Its formula.
    pub formula: &'static str,
    /// Its family and method.
    pub options: FitOptions,
}

/// The folder of public data sets that `GRADUS_TEST_DATA` names.
pub fn public_folder() -> PathBuf {
    std::env::var_os("GRADUS_TEST_DATA").expect("GRADUS_TEST_DATA names the folder of public data").into()
}

/// Seven models of SummEval, LLM-Rubric, EVOUNA and HANNA.
pub fn public_fits() -> Vec<PublicFit> {
    let read = |file| Ratings::read(public_folder().join(file)).expect("a public set");
    let experts =
        read("summeval/human_ratings.csv").filter("rater_kind", |kind| kind == "expert").expect("a column");
    let graded = |grade: &str| ["1", "2", "3", "4"].contains(&grade);
    let dialogues = read("llm-rubric/synth_human_ratings.csv").filter("Q0", graded).expect("a column");
    let (answers, stories) = (read("evouna/nq_answers.csv"), read("hanna/llm_ratings.csv"));
    let [ordinal, binary, numeric] = [Family::Ordinal, Family::Binary, Family::Numeric].map(FitOptions::new);
    let (by_document, by_question) =
        ("coherence ~ system + (1|doc_id)", "human_correct ~ system + (1|question_id)");
    [
        ("ordinal_one_term", &experts, by_document, ordinal.clone()),
        ("ordinal_quadrature", &experts, by_document, ordinal.clone().quadrature(15)),
        ("ordinal_nested", &experts, "coherence ~ system + (1|doc_id) + (1|doc_id:system)", ordinal.clone()),
        ("ordinal_crossed", &dialogues, "Q0 ~ system + (1|topic_id) + (1|annotator_id)", ordinal),
        ("binary_laplace", &answers, by_question, binary.clone()),
        ("binary_quadrature", &answers, by_question, binary.quadrature(25)),
        ("numeric_factorial", &stories, "relevance ~ judge * eval_prompt + (1|story_id)", numeric),
    ]
    .map(|(name, ratings, formula, options)| PublicFit { name, ratings: ratings.clone(), formula, options })
    .into()
}
