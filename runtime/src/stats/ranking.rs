//! Bradley-Terry strengths, with errors clustered by case.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use ndarray::Array2;

use super::{Interval, is_confidence, quantile};

const MAX_STEPS: usize = 200;
const TOLERANCE: f64 = 1e-10;
/// Refitting everyone for each contestant takes time as the fourth power of their number. Among more than this,
/// one contestant's games move its rivals little, and only its own strength is refitted.
const MOST_REFITTED: usize = 40;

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
    let mut schedules = vec![Vec::new(); contestants];
    for &game in games {
        schedules[game.first].push(game);
        let score = game.score.map(|score| 1.0 - score);
        schedules[game.second].push(Game { first: game.second, second: game.first, score, ..game });
    }
    let cases_of = |schedule: &Vec<Game>| {
        let played = schedule.iter().filter(|game| game.score.is_some());
        played.map(|game| game.case).collect::<BTreeSet<_>>().len()
    };
    let fewest_cases = schedules.iter().map(cases_of).min().unwrap_or(0);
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
        let [lost, won] = [0.0, 1.0].map(|score| match contestants {
            _ if schedules[own].iter().all(|game| game.score.is_some()) => None,
            ..=MOST_REFITTED => Some(Fit::assuming(contestants, games, own, score)),
            _ => Some(fit.moving_only(own, &schedules[own], score)),
        });
        let (worst, best) = (lost.as_ref().unwrap_or(&fit), won.as_ref().unwrap_or(&fit));
        let beats = |fit: &Fit, one: usize, other: usize| {
            fit.strengths[one] - fit.strengths[other] > t_of_ranks * fit.error(&[(one, 1.0), (other, -1.0)])
        };
        let rivals = || (0..contestants).filter(|&rival| rival != own);
        let above = rivals().filter(|&rival| beats(best, rival, own)).count();
        let below = rivals().filter(|&rival| beats(worst, own, rival)).count();
        Strength {
            estimate,
            standard_error: Some(fit.clustered[(own, own)].max(0.0).sqrt()),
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
    // For each contestant, those whom it met, and those who took something from it.
    let (mut met, mut takers) = (vec![Vec::new(); contestants], vec![Vec::new(); contestants]);
    for game in games {
        let Some(score) = game.score else { continue };
        for (own, rival, part) in [(game.first, game.second, score), (game.second, game.first, 1.0 - score)] {
            met[own].push(rival);
            if part < 1.0 {
                takers[own].push(rival);
            }
        }
    }
    if let Some(group) = smallest_closed_group(met) {
        return Err(Unfit::Disconnected(group));
    }
    smallest_closed_group(takers).map_or(Ok(()), |group| Err(Unfit::Separated(group)))
}

/// The fewest contestants, short of all, from whom no link leads to the rest.
fn smallest_closed_group(mut links: Vec<Vec<usize>>) -> Option<Vec<usize>> {
    for others in &mut links {
        others.sort_unstable();
        others.dedup();
    }
    let mut smallest: Option<Vec<usize>> = None;
    for start in 0..links.len() {
        let too_many = smallest.as_ref().map_or(links.len(), Vec::len);
        let (mut group, mut is_member, mut searched) = (vec![start], vec![false; links.len()], 0);
        is_member[start] = true;
        while searched < group.len() && group.len() < too_many {
            for &other in &links[group[searched]] {
                if !is_member[other] {
                    is_member[other] = true;
                    group.push(other);
                }
            }
            searched += 1;
        }
        if group.len() < too_many {
            group.sort_unstable();
            smallest = Some(group);
        }
    }
    smallest
}

struct Fit {
    strengths: Vec<f64>,
    /// The strengths' covariance if the games were independent.
    independent: Rc<Array2<f64>>,
    /// Their sandwich covariance by case.
    clustered: Rc<Array2<f64>>,
}

impl Fit {
    /// The fit with `score` for `own` in each of its unknown games.
    fn assuming(contestants: usize, games: &[Game], own: usize, score: f64) -> Self {
        let assumed = |game: &Game| match game.score {
            None if game.first == own => Some(score),
            None if game.second == own => Some(1.0 - score),
            known => known,
        };
        let games: Vec<Game> = games.iter().map(|game| Game { score: assumed(game), ..*game }).collect();
        Self::new(contestants, &games)
    }

    /// The same with every rival held still. `own` is first in each game of its `schedule`. The errors stay those
    /// of the known games, which are fewer.
    fn moving_only(&self, own: usize, schedule: &[Game], score: f64) -> Self {
        let games: Vec<Game> =
            schedule.iter().map(|game| Game { score: game.score.or(Some(score)), ..*game }).collect();
        let mut strengths = self.strengths.clone();
        for _ in 0..MAX_STEPS {
            let (mut surplus, mut information) = (0.0, 0.0);
            for (_, score, chance) in expectations(&games, &strengths) {
                surplus += score - chance;
                information += chance * (1.0 - chance);
            }
            let step = surplus / information;
            strengths[own] += step.clamp(-1.0, 1.0);
            if step.abs() < TOLERANCE {
                break;
            }
        }
        Self { strengths, independent: Rc::clone(&self.independent), clustered: Rc::clone(&self.clustered) }
    }

    fn new(contestants: usize, games: &[Game]) -> Self {
        let mut strengths = vec![0.0; contestants];
        let mut inverse = Vec::new();
        // The constant pins the strengths' mean, which the games leave free, and is taken out again below.
        let pin = 1.0 / contestants as f64;
        for _ in 0..MAX_STEPS {
            let mut surplus = vec![0.0; contestants];
            let mut information = vec![vec![pin; contestants]; contestants];
            for (game, score, chance) in expectations(games, &strengths) {
                for (own, rival, sign) in [(game.first, game.second, 1.0), (game.second, game.first, -1.0)] {
                    surplus[own] += sign * (score - chance);
                    information[own][own] += chance * (1.0 - chance);
                    information[own][rival] -= chance * (1.0 - chance);
                }
            }
            inverse = invert(information);
            let step = product(&inverse, &surplus);
            // Only the gaps within games are limited, or the far ends of a ladder would never be reached.
            let gaps = expectations(games, &strengths).map(|(game, ..)| step[game.first] - step[game.second]);
            let longest = gaps.fold(0.0, |longest, gap| gap.abs().max(longest));
            for (strength, part) in strengths.iter_mut().zip(step) {
                *strength += part / longest.max(1.0);
            }
            if longest < TOLERANCE {
                break;
            }
        }
        let independent = Array2::from_shape_fn((contestants, contestants), |(i, j)| inverse[i][j] - pin);
        let clustered = independent.dot(&scatter_by_case(games, &strengths)).dot(&independent);
        Self { strengths, independent: Rc::new(independent), clustered: Rc::new(clustered) }
    }

    /// The greater standard error of a weighted sum of strengths: the sandwich is zero when all cases agree.
    fn error(&self, terms: &[(usize, f64)]) -> f64 {
        let variance = |covariance: &Array2<f64>| -> f64 {
            let row = |&(row, one): &(usize, f64)| -> f64 {
                terms.iter().map(|&(column, other)| one * other * covariance[(row, column)]).sum()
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

/// The covariance of the contestants' surpluses over what `strengths` expect, measured on the cases.
fn scatter_by_case(games: &[Game], strengths: &[f64]) -> Array2<f64> {
    let mut surpluses: BTreeMap<(usize, usize), f64> = BTreeMap::new();
    for (game, score, chance) in expectations(games, strengths) {
        *surpluses.entry((game.case, game.first)).or_default() += score - chance;
        *surpluses.entry((game.case, game.second)).or_default() -= score - chance;
    }
    let surpluses = Vec::from_iter(surpluses);
    let (mut scatter, mut cases) = (Array2::zeros((strengths.len(), strengths.len())), 0.0);
    for case in surpluses.chunk_by(|((left, _), _), ((right, _), _)| left == right) {
        cases += 1.0;
        for &((_, row), one) in case {
            for &((_, column), other) in case {
                scatter[(row, column)] += one * other;
            }
        }
    }
    scatter * (cases / (cases - 1.0))
}

fn product(matrix: &[Vec<f64>], vector: &[f64]) -> Vec<f64> {
    matrix.iter().map(|row| row.iter().zip(vector).map(|(entry, part)| entry * part).sum()).collect()
}

/// Gauss-Jordan in place. A positive definite matrix needs no pivoting.
fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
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
