//! A judge and one person who grade the same answers.

use gradus::audit::{Agreement, Marked, Metric};
use gradus::rubric::{Criterion, Grade, Scale};
use gradus::stats::Interval;

use super::{Misses, draw};

/// The chance that an answer in a cluster repeats the grades of the cluster's first.
const REPEATED: f64 = 0.7;

/// What the judge does when it does not give the person's grade.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It gives the grade of some other answer.
    Guesses,
    /// It gives the top grade.
    Flatters,
    /// It gives a neighbouring grade.
    Slips,
}

/// One simulated setting.
#[derive(Clone, Copy, Debug)]
pub struct Grading {
    /// How many answers are marked.
    pub marks: usize,
    /// Four levels, of which the upper two pass, instead of two.
    pub ordinal: bool,
    /// The share that the person passes.
    pub passing: f64,
    /// Whether cases have one to five answers that mostly repeat each other, instead of one.
    pub clustered: bool,
    /// How the judge errs.
    pub fault: Fault,
    /// The true kappa.
    pub kappa: f64,
}

/// The judge's level, and the person's.
type Levels = (usize, usize);

impl Grading {
    /// Every combination of size, scale, pass rate, clustering and fault, at one true `kappa`.
    pub fn all(kappa: f64, faults: &[Fault]) -> Vec<Self> {
        let setting = |bits: u8, fault| Self {
            marks: if bits & 8 == 0 { 30 } else { 100 },
            ordinal: bits & 4 != 0,
            passing: if bits & 2 == 0 { 0.5 } else { 0.9 },
            clustered: bits & 1 != 0,
            fault,
            kappa,
        };
        (0..16).flat_map(|bits| faults.iter().map(move |&fault| setting(bits, fault))).collect()
    }

    /// How a claim that kappa is at least `threshold` fares: by gradus, and by the clustered Wald interval.
    pub fn claim_kappa(&self, threshold: f64, runs: usize) -> (Misses, Misses) {
        let (criterion, chances) = (self.criterion(), self.chances());
        let mut random = fastrand::Rng::with_seed(6);
        let (mut gradus, mut usual) = (Misses::default(), Misses::default());
        for _ in 0..runs {
            let cases = self.sample(&chances, &mut random);
            let measured = self.agreement(&criterion, &cases).measure(Metric::Kappa);
            gradus.count(measured.and_then(|measured| measured.interval), threshold, runs);
            usual.count(wald(&cases), threshold, runs);
        }
        (gradus, usual)
    }

    /// How the bounds on `metric` fare against its value on 100,000 answers in the true proportions.
    pub fn bound(&self, metric: Metric, runs: usize) -> Misses {
        let criterion = self.criterion();
        let criterion = if metric == Metric::Icc { criterion.equal_steps() } else { criterion };
        let chances = self.chances();
        let everyone =
            chances.iter().flat_map(|&(levels, chance)| vec![vec![levels]; (chance * 1e5).round() as usize]);
        let everyone = self.agreement(&criterion, &Vec::from_iter(everyone));
        let truth = *everyone.measure(metric).expect("the metric suits the scale").estimate.start();
        let (mut random, mut misses) = (fastrand::Rng::with_seed(6), Misses::default());
        for _ in 0..runs {
            let measured = self.agreement(&criterion, &self.sample(&chances, &mut random)).measure(metric);
            // A bound that rests on a true value at the end of the range is no miss.
            let interval = measured.and_then(|measured| measured.interval);
            misses.count(
                interval
                    .map(|Interval { lower, upper }| Interval { lower: lower - 1e-9, upper: upper + 1e-9 }),
                truth,
                runs,
            );
        }
        misses
    }

    fn criterion(&self) -> Criterion {
        let levels = Scale::ordinal([("Bad", 0, ""), ("Poor", 1, ""), ("Fair", 2, ""), ("Good", 3, "")]);
        if self.ordinal {
            Criterion::new("grade", "", levels).pass(2)
        } else {
            Criterion::new("grade", "", Scale::Binary)
        }
    }

    /// The chance of each pair of levels, with the fault as frequent as gives the true kappa.
    fn chances(&self) -> Vec<(Levels, f64)> {
        let (fail, pass) = (1.0 - self.passing, self.passing);
        let person = if self.ordinal {
            vec![fail / 2.0, fail / 2.0, pass / 2.0, pass / 2.0]
        } else {
            vec![fail, pass]
        };
        let top = person.len() - 1;
        let at_rate = |rate: f64| {
            let chance = |judge: usize, mark: usize| {
                let faulty = match self.fault {
                    Fault::Guesses => person[judge],
                    Fault::Flatters => f64::from(judge == top),
                    Fault::Slips => {
                        f64::from(judge.abs_diff(mark) == 1)
                            / if mark.is_multiple_of(top) { 1.0 } else { 2.0 }
                    }
                };
                ((judge, mark), person[mark] * (rate * faulty + (1.0 - rate) * f64::from(judge == mark)))
            };
            Vec::from_iter((0..=top).flat_map(|judge| (0..=top).map(move |mark| chance(judge, mark))))
        };
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..50 {
            let rate = f64::midpoint(low, high);
            *(if kappa(&at_rate(rate)).0 > self.kappa { &mut low } else { &mut high }) = rate;
        }
        at_rate(low)
    }

    fn sample(&self, chances: &[(Levels, f64)], random: &mut fastrand::Rng) -> Vec<Vec<Levels>> {
        let (mut cases, mut left) = (Vec::new(), self.marks);
        while left > 0 {
            let size = if self.clustered { random.usize(1..=5).min(left) } else { 1 };
            let mut case = vec![draw(chances, random); size];
            for levels in &mut case[1..] {
                if random.f64() > REPEATED {
                    *levels = draw(chances, random);
                }
            }
            left -= size;
            cases.push(case);
        }
        cases
    }

    fn agreement(&self, criterion: &Criterion, cases: &[Vec<Levels>]) -> Agreement {
        let grade = |level: usize| {
            Some(if self.ordinal { Grade::from(level as i32) } else { Grade::from(level == 1) })
        };
        let rated = cases.iter().enumerate().flat_map(|(case, answers)| {
            answers
                .iter()
                .map(move |&(judge, mark)| Marked::new(case.to_string(), grade(judge), [grade(mark)]))
        });
        Agreement::with_judge(criterion, &Vec::from_iter(rated), 0.95).expect("the grades are on the scale")
    }
}

/// Cohen's kappa, and the influence on it of one answer.
fn kappa(shares: &[(Levels, f64)]) -> (f64, impl Fn(Levels) -> f64 + use<>) {
    let (mut judge, mut person, mut agreed) = ([0.0; 4], [0.0; 4], 0.0);
    for &((row, column), share) in shares {
        judge[row] += share;
        person[column] += share;
        agreed += share * f64::from(row == column);
    }
    let chance: f64 = judge.iter().zip(person).map(|(judge, person)| judge * person).sum();
    let kappa = (agreed - chance) / (1.0 - chance);
    let influence = move |(row, column): Levels| {
        let on_chance = person[row] + judge[column] - 2.0 * chance;
        (f64::from(row == column) - agreed - (1.0 - kappa) * on_chance) / (1.0 - chance)
    };
    (kappa, influence)
}

fn wald(cases: &[Vec<Levels>]) -> Option<Interval> {
    let answers = cases.concat();
    if answers.iter().all(|&(judge, mark)| judge == answers[0].1 && mark == judge) {
        return None;
    }
    let share = 1.0 / answers.len() as f64;
    let (kappa, influence) = kappa(&Vec::from_iter(answers.iter().map(|&levels| (levels, share))));
    let of_case =
        |case: &Vec<Levels>| case.iter().map(|&levels| share * influence(levels)).sum::<f64>().powi(2);
    let margin = 1.644_854 * cases.iter().map(of_case).sum::<f64>().sqrt();
    Some(Interval { lower: kappa - margin, upper: kappa + margin })
}
