use gradus::check::{Checked, all, any};

use super::Is::{self, Broken, Fail, Pass, Undecided};
use super::{expect, expect_saying, outcome};

const EACH: [Is; 4] = [Pass, Fail, Undecided, Broken];

fn checked(is: Is) -> Checked {
    match is {
        Pass => Checked::pass("right"),
        Fail => Checked::fail("wrong"),
        Undecided => Checked::undecided("unclear"),
        Broken => Checked::broken("outage"),
    }
}

#[test]
fn truth_tables() {
    let table = |combine: fn(Checked, Checked) -> Checked| {
        EACH.map(|left| EACH.map(|right| outcome(&combine(checked(left), checked(right)))))
    };
    let and = [
        [Pass, Fail, Undecided, Broken],
        [Fail, Fail, Fail, Broken],
        [Undecided, Fail, Undecided, Broken],
        [Broken; 4],
    ];
    let or = [
        [Pass, Pass, Undecided, Broken],
        [Pass, Fail, Undecided, Broken],
        [Undecided, Undecided, Undecided, Broken],
        [Broken; 4],
    ];
    assert_eq!(table(|left, right| left.and(right)), and);
    assert_eq!(table(|left, right| left.or(right)), or);
    let each = |change: fn(Checked) -> Checked| EACH.map(|is| outcome(&change(checked(is))));
    assert_eq!(each(|check| !check), [Fail, Pass, Undecided, Broken]);
}

#[test]
fn no_expression_turns_broken_or_undecided_into_a_pass() {
    fn expression(random: &mut fastrand::Rng, depth: u32, leaves: &mut Vec<Is>) -> Checked {
        let choice = if depth == 0 { 0 } else { random.u8(0..8) };
        if choice == 0 {
            let leaf = [Pass, Pass, Pass, Fail, Fail, Fail, Undecided, Broken][random.usize(0..8)];
            leaves.push(leaf);
            return checked(leaf);
        }
        let mut part = || expression(random, depth - 1, leaves);
        match choice {
            1 | 2 => !part(),
            3 | 4 => part().and(part()),
            _ => part().or(part()),
        }
    }
    let mut random = fastrand::Rng::with_seed(10);
    for _ in 0..5000 {
        let mut leaves = Vec::new();
        let result = expression(&mut random, 4, &mut leaves);
        assert_eq!(result.is_broken(), leaves.contains(&Broken), "{leaves:?}");
        assert!(!(result.passed() && leaves.contains(&Undecided)), "{leaves:?}");
    }
    expect(Undecided, !checked(Fail).and(checked(Undecided)));
    expect(Undecided, checked(Fail).and(checked(Undecided)).or(true));
}

#[test]
fn nothing_to_combine_is_broken() {
    expect(Broken, all([true; 0]));
    expect(Broken, !any([true; 0]));
}

#[test]
fn explanations_come_from_the_checks_that_decided_and_stay_short() {
    assert_eq!(
        all([Checked::fail("a"), Checked::pass("b"), false.into(), Checked::fail("c")]).explanation(),
        "a; c"
    );
    expect_saying(Fail, all((0..1000).map(|n| Checked::fail(n.to_string()))), "0; 1; 2; 3; 4; and 995 more");
    assert_eq!(Checked::fail("é".repeat(100_000)).explanation().chars().count(), 1001);
}
