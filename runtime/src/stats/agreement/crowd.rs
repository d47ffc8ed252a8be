//! The pairs among many ratings of one item, in a list that grows with the ratings and not with their square.

use super::Pair;

/// With up to this many different values, every two of them are listed.
const MOST_PAIRED_IN_FULL: usize = 32;
/// How many others each rating is paired with, where a statistic depends on more than one mean.
const PARTNERS: usize = 16;

/// What a statistic asks of two ratings, besides how often each value occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    Equal,
    WithinOne,
    SquaredDistance,
    /// Their places among all ratings, on a scale of a few levels.
    LevelRanks,
    /// Their places among all ratings, on a scale of any length.
    PointRanks,
}

impl Likeness {
    fn between(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Equal => f64::from(left == right),
            Self::WithinOne => within_one(left, right),
            _ => (left - right).powi(2),
        }
    }

    /// Its mean over every two of these ratings.
    fn mean(self, sorted: &[f64]) -> f64 {
        let count = sorted.len() as f64;
        if self == Self::SquaredDistance {
            let centre = sorted.iter().sum::<f64>() / count;
            return 2.0 * sorted.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0);
        }
        let mut alike = 0;
        for (position, &own) in sorted.iter().enumerate() {
            alike += sorted[position + 1..].partition_point(|&later| self.between(own, later) == 1.0);
        }
        2.0 * alike as f64 / (count * (count - 1.0))
    }
}

/// 1 if two ratings are at most one apart, and otherwise 0.
pub(crate) fn within_one(left: f64, right: f64) -> f64 {
    // The margin forgives a difference such as 2.2 - 1.2, which rounds to just over one.
    f64::from(left == right || (left - right).abs() <= 1.0 + 1e-9)
}

/// Every two of an item's `ratings`, both ways round, with `weight` shared evenly among them.
pub(crate) fn pairs_among(ratings: &[Option<f64>], weight: f64, likeness: Likeness) -> Vec<Pair> {
    let mut known: Vec<f64> = ratings.iter().flatten().copied().collect();
    known.sort_unstable_by(f64::total_cmp);
    let mut counts: Vec<(Option<f64>, usize)> =
        known.chunk_by(|left, right| left == right).map(|same| (Some(same[0]), same.len())).collect();
    let is_long = counts.len() > MOST_PAIRED_IN_FULL && likeness != Likeness::LevelRanks;
    let unknown = (None, ratings.len() - known.len());
    counts.push(unknown);

    let each = weight / (ratings.len() * (ratings.len() - 1)) as f64;
    let mut pairs = Vec::new();
    for &(left, lefts) in &counts {
        let partners = if is_long && left.is_some() { std::slice::from_ref(&unknown) } else { &counts };
        for &(right, rights) in partners {
            let meetings = lefts * rights - if left == right { lefts } else { 0 };
            if meetings > 0 {
                pairs.push(Pair { left, right, weight: each * meetings as f64 });
            }
        }
    }
    if is_long {
        for (shift, share) in shifts(&known, likeness) {
            let weight = each * (known.len() - 1) as f64 * share;
            for (left, right) in shifted(&known, shift) {
                pairs.push(Pair { left: Some(left), right: Some(right), weight });
            }
        }
    }
    pairs
}

/// Each rating with the one that is `shift` places after it, around a circle.
fn shifted(sorted: &[f64], shift: usize) -> impl Iterator<Item = (f64, f64)> {
    (0..sorted.len()).map(move |position| (sorted[position], sorted[(position + shift) % sorted.len()]))
}

/// A few shifts to stand for all of them, each with its share.
///
/// All the shifts together give every pair once, and each has every rating once on each side. So two whose
/// likeness lies on either side of the mean can be mixed to give that mean exactly. Ranks have no such mean, and
/// get shifts that are evenly spread.
fn shifts(sorted: &[f64], likeness: Likeness) -> Vec<(usize, f64)> {
    let count = sorted.len();
    if likeness == Likeness::PointRanks {
        let spread = |step: usize| 1 + (2 * step + 1) * (count - 1) / (2 * PARTNERS);
        return (0..PARTNERS).map(|step| (spread(step), 1.0 / PARTNERS as f64)).collect();
    }
    let mean = likeness.mean(sorted);
    let excess = |shift: usize| {
        let total: f64 = shifted(sorted, shift).map(|(left, right)| likeness.between(left, right)).sum();
        total / count as f64 - mean
    };
    let nearest = excess(1);
    for shift in (2..=count / 2).rev() {
        let other = excess(shift);
        if other * nearest < 0.0 {
            return vec![(1, other / (other - nearest)), (shift, nearest / (nearest - other))];
        }
    }
    vec![(1, 1.0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_times_the_ratings_make_at_most_ten_times_the_pairs() {
        let mut random = fastrand::Rng::with_seed(1);
        for likeness in [Likeness::WithinOne, Likeness::SquaredDistance, Likeness::PointRanks] {
            let [few, many] = [200, 2000].map(|count| {
                let ratings: Vec<_> = (0..count).map(|_| Some(10.0 * random.f64())).collect();
                pairs_among(&ratings, 1.0, likeness).len()
            });
            assert!(many <= 10 * few, "{likeness:?}: {few} and {many}");
        }
        let stars: Vec<_> = (0..2000).map(|_| Some(f64::from(random.u8(1..=5)))).collect();
        assert_eq!(pairs_among(&stars, 1.0, Likeness::LevelRanks).len(), 25);
    }
}
