//! A division of the ratings into classes.

/// Each rating's class. The classes are numbered from 0, and none is empty.
#[derive(Clone, Debug)]
pub(super) struct Partition {
    pub codes: Vec<u32>,
    pub count: usize,
}

impl Partition {
    pub fn whole(ratings: usize) -> Self {
        Self { codes: vec![0; ratings], count: ratings.min(1) }
    }

    pub fn discrete(ratings: usize) -> Self {
        Self { codes: (0..ratings as u32).collect(), count: ratings }
    }

    /// One class for each distinct key, in the keys' order.
    pub fn by_key(keys: &[u64]) -> Self {
        let bound = keys.iter().max().map_or(0, |most| most + 1);
        if bound <= 8 * keys.len() as u64 {
            let mut ranks = vec![0_u32; bound as usize];
            keys.iter().for_each(|&key| ranks[key as usize] = 1);
            let mut count = 0;
            for rank in &mut ranks {
                (*rank, count) = (count, count + *rank);
            }
            return Self {
                codes: keys.iter().map(|&key| ranks[key as usize]).collect(),
                count: count as usize,
            };
        }
        let mut distinct = keys.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let codes = keys.iter().map(|key| distinct.partition_point(|other| other < key) as u32).collect();
        Self { codes, count: distinct.len() }
    }

    /// The combinations that occur, with `other` changing fastest.
    pub fn cross(&self, other: &Self) -> Self {
        let key = |(&own, &others): (&u32, &u32)| u64::from(own) * other.count as u64 + u64::from(others);
        Self::by_key(&self.codes.iter().zip(&other.codes).map(key).collect::<Vec<_>>())
    }

    pub fn cross_all<'a>(ratings: usize, parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().fold(Self::whole(ratings), |crossed, part| crossed.cross(part))
    }

    /// One rating of each class.
    pub fn examples(&self) -> Vec<usize> {
        let mut examples = vec![0; self.count];
        self.codes.iter().enumerate().for_each(|(rating, &class)| examples[class as usize] = rating);
        examples
    }

    pub fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.count];
        self.codes.iter().for_each(|&class| sizes[class as usize] += 1.0);
        sizes
    }

    /// Whether each class lies within one class of `other`.
    pub fn is_within(&self, other: &Self) -> bool {
        self.count >= other.count && {
            let examples = self.examples();
            let mut pairs = self.codes.iter().zip(&other.codes);
            pairs.all(|(&own, &others)| other.codes[examples[own as usize]] == others)
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.count == other.count && self.is_within(other)
    }
}
