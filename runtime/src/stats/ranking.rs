//! Bradley-Terry strengths, with errors clustered by case.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::{Interval, is_confidence, quantile};

const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-10;

/// One meeting of two contestants.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Game {
    pub case: usize,
    pub first: usize,
    pub second: usize,
    /// The first's part of the win, from 0 to 1. `None` if it is not known.
    pub score: Option<f64>,
}

/// Why no finite strengths fit the games.
#[derive(Debug)]
pub(crate) enum Unfit {
    /// These contestants never met the rest.
    Disconnected(Vec<usize>),
    /// These contestants won every game against the rest.
    Separated(Vec<usize>),
}

pub(crate) struct Strength {
    pub estimate: f64,
    pub standard_error: Option<f64>,
    pub interval: Option<Interval>,
    pub rank: usize,
    pub ranks: RangeInclusive<usize>,
}

/// Each contestant's strength in log-odds, about a mean of zero.
///
/// Games without a score are left out of the estimates. A contestant's lower bound and worst rank count its
/// own as lost, and its upper bound and best rank count them as won.
pub(crate) fn strengths(contestants: usize, games: &[Game], confidence: f64) -> Result<Vec<Strength>, Unfit> {
    check_linked(contestants, games)?;
    let fit = Fit::new(contestants, games);
    let cases_of = |own: usize| {
        let played =
            games.iter().filter(|game| game.score.is_some() && (game.first == own || game.second == own));
        played.map(|game| game.case).collect::<BTreeSet<_>>().len()
    };
    let fewest_cases = (0..contestants).map(cases_of).min().unwrap_or(0);
    let t = |confidence| {
        (fewest_cases >= 2 && is_confidence(confidence))
            .then(|| quantile::student(fewest_cases as f64 - 1.0, confidence))
    };
    // A rank rests on a comparison with each rival, so they share the error (Bonferroni).
    let t = t(confidence).zip(t(1.0 - (1.0 - confidence) / (contestants as f64 - 1.0)));

    let strength = |own: usize| {
        let estimate = fit.strengths[own];
        let rank = 1 + fit.strengths.iter().filter(|&&other| other > estimate + 1e-8).count();
        let Some((t, t_of_ranks)) = t else {
            return Strength { estimate, standard_error: None, interval: None, rank, ranks: 1..=contestants };
        };
        let (lost, won) =
            (Fit::assuming(contestants, games, own, 0.0), Fit::assuming(contestants, games, own, 1.0));
        let (worst, best) = (lost.as_ref().unwrap_or(&fit), won.as_ref().unwrap_or(&fit));
        let beats = |fit: &Fit, one: usize, other: usize| {
            fit.strengths[one] - fit.strengths[other] > t_of_ranks * fit.error(&[(one, 1.0), (other, -1.0)])
        };
        let rivals = || (0..contestants).filter(|&rival| rival != own);
        let above = rivals().filter(|&rival| beats(best, rival, own)).count();
        let below = rivals().filter(|&rival| beats(worst, own, rival)).count();
        Strength {
            estimate,
            standard_error: Some(fit.clustered[own][own].max(0.0).sqrt()),
            interval: Some(Interval {
                lower: worst.strengths[own] - t * worst.error(&[(own, 1.0)]),
                upper: best.strengths[own] + t * best.error(&[(own, 1.0)]),
            }),
            rank,
            ranks: rank.min(1 + above)..=rank.max(contestants - below),
        }
    };
    Ok((0..contestants).map(strength).collect())
}

/// Ford's condition: however the contestants are split, each side has taken something from the other.
fn check_linked(contestants: usize, games: &[Game]) -> Result<(), Unfit> {
    let mut took = vec![vec![false; contestants]; contestants];
    for game in games {
        took[game.first][game.second] |= game.score.is_some_and(|score| score > 0.0);
        took[game.second][game.first] |= game.score.is_some_and(|score| score < 1.0);
    }
    let closed_group = |start: usize, linked: &dyn Fn(usize, usize) -> bool| {
        let (mut group, mut waiting) = (BTreeSet::from([start]), vec![start]);
        while let Some(member) = waiting.pop() {
            waiting.extend((0..contestants).filter(|&other| linked(member, other) && group.insert(other)));
        }
        (group.len() < contestants).then(|| Vec::from_iter(group))
    };
    let smallest = |linked: &dyn Fn(usize, usize) -> bool| {
        (0..contestants).filter_map(|start| closed_group(start, linked)).min_by_key(Vec::len)
    };
    if let Some(group) = smallest(&|one, other| took[one][other] || took[other][one]) {
        return Err(Unfit::Disconnected(group));
    }
    smallest(&|member, other| took[other][member]).map_or(Ok(()), |group| Err(Unfit::Separated(group)))
}

type Matrix = Vec<Vec<f64>>;

struct Fit {
    strengths: Vec<f64>,
    /// The strengths' covariance if the games were independent.
    independent: Matrix,
    /// Their sandwich covariance by case.
    clustered: Matrix,
}

impl Fit {
    /// The fit with `score` for `own` in each of its unknown games. `None` if it has none.
    fn assuming(contestants: usize, games: &[Game], own: usize, score: f64) -> Option<Self> {
        let assumed = |game: &Game| match game.score {
            None if game.first == own => Some(score),
            None if game.second == own => Some(1.0 - score),
            _ => None,
        };
        games.iter().find_map(assumed)?;
        let games: Vec<Game> =
            games.iter().map(|game| Game { score: game.score.or(assumed(game)), ..*game }).collect();
        Some(Self::new(contestants, &games))
    }

    fn new(contestants: usize, games: &[Game]) -> Self {
        let mut strengths = vec![0.0; contestants];
        let mut independent = Vec::new();
        for _ in 0..MAX_STEPS {
            let mut surplus = vec![0.0; contestants];
            // The constant pins the strengths' mean, which the games leave free, and is taken out again below.
            let pin = 1.0 / contestants as f64;
            let mut information = vec![vec![pin; contestants]; contestants];
            for (game, score, chance) in expectations(games, &strengths) {
                for (own, rival, sign) in [(game.first, game.second, 1.0), (game.second, game.first, -1.0)] {
                    surplus[own] += sign * (score - chance);
                    information[own][own] += chance * (1.0 - chance);
                    information[own][rival] -= chance * (1.0 - chance);
                }
            }
            independent = inverse(information);
            independent.iter_mut().flatten().for_each(|entry| *entry -= pin);
            let step = product(&independent, &surplus);
            let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
            for (strength, part) in strengths.iter_mut().zip(step) {
                *strength += part / longest.max(1.0);
            }
            if longest < TOLERANCE {
                break;
            }
        }

        let mut surpluses: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (game, score, chance) in expectations(games, &strengths) {
            let surplus = surpluses.entry(game.case).or_insert_with(|| vec![0.0; contestants]);
            surplus[game.first] += score - chance;
            surplus[game.second] -= score - chance;
        }
        let correction = surpluses.len() as f64 / (surpluses.len() as f64 - 1.0);
        let mut clustered = vec![vec![0.0; contestants]; contestants];
        for surplus in surpluses.values() {
            let influence = product(&independent, surplus);
            for (row, one) in clustered.iter_mut().zip(&influence) {
                row.iter_mut().zip(&influence).for_each(|(entry, other)| *entry += correction * one * other);
            }
        }
        Self { strengths, independent, clustered }
    }

    /// The greater standard error of a weighted sum of strengths: the sandwich is zero when all cases agree.
    fn error(&self, terms: &[(usize, f64)]) -> f64 {
        let variance = |covariance: &Matrix| -> f64 {
            let row = |&(row, one): &(usize, f64)| -> f64 {
                terms.iter().map(|&(column, other)| one * other * covariance[row][column]).sum()
            };
            terms.iter().map(row).sum()
        };
        variance(&self.independent).max(variance(&self.clustered)).sqrt()
    }
}

/// Each scored game, with its score and the score that `strengths` expect.
fn expectations<'a>(games: &'a [Game], strengths: &'a [f64]) -> impl Iterator<Item = (&'a Game, f64, f64)> {
    let chance = |game: &Game| 1.0 / (1.0 + (strengths[game.second] - strengths[game.first]).exp());
    games.iter().filter_map(move |game| Some((game, game.score?, chance(game))))
}

fn product(matrix: &Matrix, vector: &[f64]) -> Vec<f64> {
    matrix.iter().map(|row| row.iter().zip(vector).map(|(entry, part)| entry * part).sum()).collect()
}

/// Gauss-Jordan in place. A positive definite matrix needs no pivoting.
fn inverse(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut lead = std::mem::take(&mut matrix[pivot]);
        let scale = std::mem::replace(&mut lead[pivot], 1.0);
        lead.iter_mut().for_each(|entry| *entry /= scale);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&lead).for_each(|(entry, lead)| *entry -= factor * lead);
        }
        matrix[pivot] = lead;
    }
    matrix
}
