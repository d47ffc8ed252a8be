//! The random order in which a study that may stop early takes its cases.

use super::Case;
use crate::sorting::Sorting;

/// Where a unit of evidence stands in an order. Two share a rank only by a collision of hashes, and are then run together.
pub(crate) type Rank = u64;

/// Each unit's rank is a hash of its name, so a cluster stays whole, and a deleted case still has its place.
pub(crate) struct Order {
    seed: String,
    /// By the case's position.
    ranks: Vec<Rank>,
}

impl Order {
    pub fn new(seed: &str, cases: &[Case]) -> Self {
        let mut order = Self { seed: seed.to_owned(), ranks: Vec::new() };
        order.ranks = cases.iter().map(|case| order.rank_of(case)).collect();
        order
    }

    pub fn rank(&self, case: usize) -> Rank {
        self.ranks[case]
    }

    /// For a case that the study may no longer have.
    pub fn rank_of(&self, case: &Case) -> Rank {
        let mut head = [0; 8];
        blake3::Hasher::new()
            .update(self.seed.as_bytes())
            .update(case.unit().as_bytes())
            .finalize_xof()
            .fill(&mut head);
        Rank::from_be_bytes(head)
    }

    /// The positions of the cases, in this order.
    pub fn cases(&self) -> Vec<usize> {
        let mut positions: Vec<usize> = (0..self.ranks.len()).collect();
        positions.order_by_key(|case| self.ranks[*case]);
        positions
    }
}
