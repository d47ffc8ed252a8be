//! What is said of each factor, so that it agrees with its own figures and with the claims beside it.

use serde::Serialize;

use super::claimed::ClaimedChange;
use super::grades::Grades;
use super::{ALPHA, Contrast, Family, Fit, Measure, Standing, TermTest};

/// What is said of one factor's effect on one measure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FactorEffect {
    /// The model's test of the factor.
    pub test: TermTest,
    /// What the figures are of.
    pub measure: Measure,
    /// What follows from the test, the figures and the claims together.
    pub conclusion: Conclusion,
    /// How many pairs of its levels are compared.
    pub pairs: usize,
    /// How many of those differ clearly.
    pub pairs_told_apart: usize,
    /// The pair that is stated. It has an odds ratio only if the factor matters.
    pub clearest: Option<Contrast>,
    /// A claim on that pair whose bounds point another way than the model.
    pub dissent: Option<Dissent>,
    /// The pairs on which a claim that asks the same question dissents.
    #[serde(skip)]
    pub(crate) overruled: Vec<Contrast>,
}

/// Whether a factor changes a measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Conclusion {
    /// It does.
    Matters,
    /// It shifts an ordinal scale's grades as a whole, but not clearly this share of them.
    ShiftsGrades,
    /// The test, the interval and the claims do not all agree.
    MayMatter,
    /// None of them shows a change.
    Unclear,
    /// The graded trials differ, but the unscored ones could undo that.
    HangsOnUnscored,
}

/// A claim that shows a change where the model finds none, or allows none where the model finds one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Dissent {
    /// The claim as it was written.
    pub claim: String,
    /// Whether its bounds show a change.
    pub shows_change: bool,
    /// Whether it is on the same measure and the same trials. Its interval is then the only one that is stated.
    pub same_question: bool,
}

/// One pair of a factor's levels, and what is known of it.
struct LevelPair<'a> {
    contrast: &'a Contrast,
    /// Whether its own interval leaves out zero.
    is_clear: bool,
    dissent: Option<Dissent>,
}

impl LevelPair<'_> {
    fn is_overruled(&self) -> bool {
        self.dissent.as_ref().is_some_and(|dissent| dissent.same_question)
    }

    fn is_told_apart(&self) -> bool {
        match &self.dissent {
            Some(dissent) if dissent.same_question => dissent.shows_change,
            _ => self.is_clear,
        }
    }

    /// The lower, the more a reader needs to hear of it.
    fn precedence(&self) -> u8 {
        match self.dissent {
            _ if self.is_told_apart() => 0,
            Some(_) => 1,
            None => 2,
        }
    }
}

/// Each factor's effect. One that changes the shape of the grades has an effect at each cut.
pub(super) fn factor_effects(grades: &Grades, fit: &Fit, claimed: &[&ClaimedChange]) -> Vec<FactorEffect> {
    let mut effects = Vec::new();
    for (position, factor) in grades.run.factors.iter().enumerate() {
        let own: Vec<&ClaimedChange> = claimed.iter().copied().filter(|it| it.factor == position).collect();
        if fit.shape_change(&factor.name).is_none() {
            effects.extend(effect(grades, fit, &factor.name, &own));
            continue;
        }
        for cut in &fit.cuts {
            let mut on_cut = own.clone();
            on_cut.retain(|change| change.direction_of(&cut.measure, grades).is_some());
            effects.extend(effect(grades, cut, &factor.name, &on_cut));
        }
    }
    effects
}

fn effect(grades: &Grades, fit: &Fit, factor: &str, claimed: &[&ClaimedChange]) -> Option<FactorEffect> {
    let test = fit.test(factor)?;
    let stands_out = test.p_value < ALPHA;
    let mut pairs = Vec::new();
    for contrast in fit.contrasts.iter().filter(|contrast| contrast.factor == factor) {
        let level = |configuration: usize| grades.run.configurations[configuration].level(factor);
        let mut on_pair = claimed.to_vec();
        on_pair
            .retain(|it| level(it.earlier) == Some(&contrast.from) && level(it.later) == Some(&contrast.to));
        let is_clear = contrast.difference.lower > 0.0 || contrast.difference.upper < 0.0;
        let dissent = dissent(grades, &fit.measure, contrast, &on_pair, stands_out, is_clear);
        pairs.push(LevelPair { contrast, is_clear, dissent });
    }
    let clearest = pairs.iter().min_by(|left, right| {
        left.precedence()
            .cmp(&right.precedence())
            .then(left.contrast.p_value.total_cmp(&right.contrast.p_value))
    });
    let has_other_cuts = fit.family == Family::Ordinal && grades.given.len() > 2;
    let conclusion = match clearest {
        None if stands_out => Conclusion::Matters,
        Some(pair)
            if pair.is_clear
                && pair.dissent.is_none()
                && unscored_could_undo(grades, &fit.measure, pair.contrast) =>
        {
            Conclusion::HangsOnUnscored
        }
        Some(pair) if pair.is_told_apart() && (stands_out || pair.is_overruled()) => Conclusion::Matters,
        Some(pair) if stands_out && !pair.is_clear && has_other_cuts => Conclusion::ShiftsGrades,
        Some(pair) if stands_out || pair.is_clear || pair.dissent.is_some() => Conclusion::MayMatter,
        _ => Conclusion::Unclear,
    };
    let stated = |pair: &LevelPair| Contrast {
        odds_ratio: pair
            .contrast
            .odds_ratio
            .filter(|_| conclusion == Conclusion::Matters && stands_out && pair.is_clear),
        ..pair.contrast.clone()
    };
    Some(FactorEffect {
        test: test.clone(),
        measure: fit.measure.clone(),
        conclusion,
        pairs: pairs.len(),
        pairs_told_apart: pairs.iter().filter(|pair| pair.is_told_apart()).count(),
        clearest: clearest.map(stated),
        dissent: clearest.and_then(|pair| pair.dissent.clone()),
        overruled: pairs
            .iter()
            .filter(|pair| pair.is_overruled())
            .map(|pair| pair.contrast.clone())
            .collect(),
    })
}

/// Whether some grades for the unscored trials would leave no difference. Those are seldom a random few.
fn unscored_could_undo(grades: &Grades, measure: &Measure, contrast: &Contrast) -> bool {
    let range = grades.criterion.scale.range().filter(|_| *measure == Measure::Mean).unwrap_or(0.0..=1.0);
    let ends = |level: &str, value: f64| {
        let (mut graded, mut unscored) = (0.0, 0.0);
        for (trial, own) in grades.run.outlines().zip(&grades.values) {
            if grades.run.configurations[trial.configuration].level(&contrast.factor) != Some(level) {
                continue;
            }
            if own.is_some() {
                graded += 1.0;
            } else if trial.grade(grades.index).is_none() {
                unscored += 1.0;
            }
        }
        [range.start(), range.end()].map(|end| (value * graded + end * unscored) / (graded + unscored))
    };
    let ([old_low, old_high], [new_low, new_high]) =
        (ends(&contrast.from, contrast.from_value), ends(&contrast.to, contrast.to_value));
    grades.unscored > 0 && new_low <= old_high && old_low <= new_high
}

/// The claim on this pair that disagrees most directly with the model, whose test of the factor `stands_out` or not.
fn dissent(
    grades: &Grades,
    measure: &Measure,
    contrast: &Contrast,
    claimed: &[&ClaimedChange],
    stands_out: bool,
    is_clear: bool,
) -> Option<Dissent> {
    let (run, difference) = (grades.run, contrast.difference.value);
    let any_shows = claimed.iter().any(|change| change.direction != 0.0);
    let mut dissents = Vec::new();
    for change in claimed {
        let (direction, shows_change) = (change.direction_of(measure, grades), change.direction != 0.0);
        // A claim weighs each cluster the same, and the table each case, so the two can even differ in sign.
        let is_opposed = shows_change && direction.is_some_and(|direction| direction * difference <= 0.0);
        let same_question =
            direction.is_some() && !is_opposed && change.takes_every_case() && run.factors.len() == 1;
        let disagrees = if change.is_overall(run) {
            // Another criterion may be the cause, unless this one went the same way.
            change.direction * difference > 0.0 && !(stands_out && is_clear)
        } else if shows_change {
            is_opposed || !(stands_out && is_clear)
        } else if same_question {
            is_clear
        } else {
            stands_out && !any_shows && (is_clear || direction.is_none())
        };
        if disagrees {
            dissents.push(Dissent { claim: change.claim.text.clone(), shows_change, same_question });
        }
    }
    dissents.into_iter().min_by_key(|dissent| (!dissent.same_question, !dissent.shows_change))
}

/// Keeps a factor from being called unclear when it is all that keeps a configuration from being the best.
pub(super) fn allow_for_best(effects: &mut [FactorEffect], measure: &Measure, standings: &[Standing]) {
    let Some(top) = standings.iter().max_by(|left, right| left.quality.value.total_cmp(&right.quality.value))
    else {
        return;
    };
    for behind in standings.iter().filter(|standing| !standing.could_be_best) {
        let differs = |effect: &&mut FactorEffect| {
            let factor = &effect.test.term;
            effect.measure == *measure
                && top.configuration.level(factor) != behind.configuration.level(factor)
        };
        let causes: Vec<&mut FactorEffect> = effects.iter_mut().filter(differs).collect();
        if causes.iter().all(|effect| effect.conclusion == Conclusion::Unclear) {
            for effect in causes {
                effect.conclusion = Conclusion::MayMatter;
            }
        }
    }
}
