//! Sorting and grouping that share one compiled sort.
//!
//! The standard library compiles its sort again for each closure, and its `BTreeMap` for each pair of types. That came to
//! a quarter of the code in a user's build of this crate. Use `sort` itself for plain values, and where time matters.

use std::cmp::Ordering;

/// Stable, as `sort_by` and `sort_by_key` are.
pub(crate) trait Sorting<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_positions(self.len(), &|one, other| compare(&self[one], &self[other]));
        rearrange(sources, &mut |one, other| self.swap(one, other));
    }
}

/// Each key with its values in the order given, from the lowest key.
pub(crate) fn grouped<K: Ord, V>(mut pairs: Vec<(K, V)>) -> Vec<(K, Vec<V>)> {
    pairs.order_by(|(one, _), (other, _)| one.cmp(other));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

/// Each value once, from the lowest.
pub(crate) fn distinct<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.order_by(T::cmp);
    values.dedup();
    values
}

fn sorted_positions(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_by(|one, other| compare(*one, *other));
    positions
}

/// Brings to each place the item that `sources` names for it, one cycle at a time.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn each_gives_what_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let pairs: Vec<(u8, usize)> = (0..length).map(|position| (random.u8(..9), position)).collect();
            let (mut ours, mut theirs) = (pairs.clone(), pairs.clone());
            ours.order_by_key(|pair| pair.0);
            theirs.sort_by_key(|pair| pair.0);
            assert_eq!(ours, theirs);

            let mut groups: BTreeMap<u8, Vec<usize>> = BTreeMap::new();
            pairs.iter().for_each(|(key, value)| groups.entry(*key).or_default().push(*value));
            assert_eq!(grouped(pairs.clone()), Vec::from_iter(groups));
            let keys: Vec<u8> = pairs.iter().map(|pair| pair.0).collect();
            assert_eq!(distinct(keys.clone()), Vec::from_iter(BTreeSet::from_iter(keys)));
        }
    }
}
