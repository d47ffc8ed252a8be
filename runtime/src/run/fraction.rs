//! Two-level fractional designs. A set of factors is a bit mask, and multiplying two effects is their xor.

use serde::{Deserialize, Serialize};

use super::Factor;
use crate::sorting::{Sorting, grouped};

/// What a fractional design can and cannot tell apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fraction {
    /// One in this many configurations is run.
    pub denominator: u32,
    /// The number of factors in the shortest interaction that is constant: the highest that this size allows.
    pub resolution: u32,
    /// Interactions, such as `a:b:c`, whose products make up the defining relation.
    pub generators: Vec<String>,
    /// Each set of main effects and two-factor interactions that cannot be told apart.
    pub aliases: Vec<Vec<String>>,
}

/// The fraction, and a test of whether a configuration's levels are in it.
///
/// `check_fraction` must have passed. The configuration with every factor at its first level is always in.
pub(super) fn choose(factors: &[Factor], denominator: u32) -> (Fraction, impl Fn(&[usize]) -> bool + use<>) {
    let count = factors.len() as u32;
    let added = denominator.ilog2();
    let generators =
        (3..=count).rev().find_map(|resolution| search(count - added, added, resolution)).unwrap_or_default();
    let words = relation(&generators);
    let name = |effect: &u32| {
        let members = factors.iter().enumerate().filter(|(index, _)| effect >> index & 1 == 1);
        members.map(|(_, factor)| factor.name.as_str()).collect::<Vec<_>>().join(":")
    };
    let mut effects: Vec<u32> = (1..1 << count).filter(|effect: &u32| effect.count_ones() <= 2).collect();
    effects.order_by_key(|effect| effect.count_ones());
    let class = |effect: &u32| words.iter().map(|word| word ^ effect).min().unwrap_or(*effect);
    let classes = grouped(effects.iter().map(|effect| (class(effect), name(effect))).collect());
    let fraction = Fraction {
        denominator,
        resolution: words.iter().skip(1).map(|word| word.count_ones()).min().unwrap_or(0),
        generators: generators.iter().map(name).collect(),
        aliases: classes.into_iter().map(|(_, class)| class).filter(|class| class.len() > 1).collect(),
    };
    let includes = move |levels: &[usize]| {
        let raised =
            levels.iter().enumerate().fold(0, |mask, (index, level)| mask | u32::from(*level == 1) << index);
        generators.iter().all(|generator| (generator & raised).count_ones() % 2 == 0)
    };
    (fraction, includes)
}

/// Every product of the generators, starting with the empty one.
fn relation(generators: &[u32]) -> Vec<u32> {
    generators.iter().fold(vec![0], |words, generator| {
        words.iter().copied().chain(words.iter().map(|word| word ^ generator)).collect()
    })
}

/// Generators that set `added` factors to interactions of the first `base`, with no word shorter than `resolution`.
fn search(base: u32, added: u32, resolution: u32) -> Option<Vec<u32>> {
    fn extend(chosen: &mut Vec<u32>, candidates: &[u32], base: u32, added: u32, resolution: u32) -> bool {
        if chosen.len() as u32 == added {
            return true;
        }
        let (words, factor) = (relation(chosen), 1 << (base + chosen.len() as u32));
        let fits = |interaction: &u32| {
            words.iter().all(|word| (word ^ interaction ^ factor).count_ones() >= resolution)
        };
        let fitting: Vec<u32> = candidates.iter().copied().filter(fits).collect();
        // The base factors are interchangeable, so the first generator need be tried only once for each length.
        let is_new =
            |index: &usize| *index == 0 || fitting[index - 1].count_ones() != fitting[*index].count_ones();
        let first = chosen.is_empty();
        (0..fitting.len()).filter(|index| !first || is_new(index)).any(|index| {
            chosen.push(fitting[index] | factor);
            extend(chosen, &fitting[index + 1..], base, added, resolution) || chosen.pop().is_none()
        })
    }
    let mut candidates: Vec<u32> = (1..1 << base).collect();
    candidates.order_by_key(|interaction| std::cmp::Reverse(interaction.count_ones()));
    let mut chosen = Vec::new();
    extend(&mut chosen, &candidates, base, added, resolution).then_some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn factors(count: usize) -> Vec<Factor> {
        ('a'..='z').take(count).map(|name| Factor::new(name, [0, 1])).collect()
    }

    /// The table of useful fractions in the NIST/SEMATECH e-Handbook of Statistical Methods, section 5.3.3.4.7.
    #[test]
    fn resolutions_are_those_of_the_published_table() {
        let table = [
            (3, 1, 3),
            (4, 1, 4),
            (5, 1, 5),
            (5, 2, 3),
            (6, 1, 6),
            (6, 2, 4),
            (6, 3, 3),
            (7, 1, 7),
            (7, 2, 4),
            (7, 3, 4),
            (7, 4, 3),
            (8, 1, 8),
            (8, 2, 5),
            (8, 3, 4),
            (8, 4, 4),
            (9, 2, 6),
            (9, 3, 4),
            (9, 4, 4),
            (9, 5, 3),
            (10, 3, 5),
            (10, 4, 4),
            (10, 5, 4),
            (10, 6, 3),
            (11, 4, 5),
            (11, 5, 4),
            (11, 6, 4),
            (11, 7, 3),
        ];
        for (count, added, resolution) in table {
            let (fraction, includes) = choose(&factors(count), 1 << added);
            assert_eq!(fraction.resolution, resolution, "2^({count}-{added})");
            let all = crate::run::configurations(&factors(count));
            assert_eq!(
                all.iter().filter(|configuration| includes(configuration.levels())).count(),
                1 << (count - added)
            );
        }
    }

    #[test]
    fn half_fractions_have_the_textbook_aliases() {
        assert_eq!(choose(&factors(3), 2).0.aliases, [["a", "b:c"], ["b", "a:c"], ["c", "a:b"]]);
        assert_eq!(choose(&factors(4), 2).0.aliases, [["a:b", "c:d"], ["a:c", "b:d"], ["b:c", "a:d"]]);
        assert!(choose(&factors(5), 2).0.aliases.is_empty());
    }
}
