//! Looks for many texts in one pass, by Aho and Corasick's method.
//!
//! The crate of that name reports every match, and there can be far more of those than bytes.

/// Up to this many texts are found faster one by one.
const FEW: usize = 8;
pub(super) const START: usize = 0;

/// For each needle, whether it stands in the text.
pub(super) fn found_in(text: &str, needles: &[String]) -> Vec<bool> {
    if needles.len() <= FEW {
        return needles.iter().map(|needle| text.contains(needle.as_str())).collect();
    }
    let automaton = Automaton::new(needles);
    let mut reached = vec![false; automaton.states.len()];
    reached[START] = true;
    let mut state = START;
    for byte in text.bytes() {
        state = automaton.step(state, byte);
        let mut suffix = state;
        while !reached[suffix] {
            reached[suffix] = true;
            suffix = automaton.states[suffix].fallback;
        }
    }
    automaton.ends.iter().map(|&end| reached[end]).collect()
}

/// A tree of the needles' prefixes. Its state is the longest of them that the text so far ends in.
pub(super) struct Automaton {
    states: Vec<State>,
    /// The state of each whole needle.
    pub ends: Vec<usize>,
}

/// `START` stands for no child or no sibling.
#[derive(Default)]
struct State {
    byte: u8,
    child: usize,
    sibling: usize,
    /// The longest other prefix that this one ends in.
    fallback: usize,
}

impl Automaton {
    pub fn new(needles: &[String]) -> Self {
        let mut automaton = Self { states: vec![State::default()], ends: vec![START; needles.len()] };
        // A byte of every needle at a time, since a fallback is shorter than its state and must be there first.
        let mut growing: Vec<usize> = (0..needles.len()).collect();
        let mut depth = 0;
        while !growing.is_empty() {
            growing.retain(|&index| depth < needles[index].len());
            for &index in &growing {
                automaton.ends[index] =
                    automaton.grow(automaton.ends[index], needles[index].as_bytes()[depth]);
            }
            depth += 1;
        }
        automaton
    }

    pub fn step(&self, mut state: usize, byte: u8) -> usize {
        loop {
            match self.child(state, byte) {
                Some(child) => return child,
                None if state == START => return START,
                None => state = self.states[state].fallback,
            }
        }
    }

    fn child(&self, parent: usize, byte: u8) -> Option<usize> {
        let mut child = self.states[parent].child;
        while child != START && self.states[child].byte != byte {
            child = self.states[child].sibling;
        }
        (child != START).then_some(child)
    }

    fn grow(&mut self, parent: usize, byte: u8) -> usize {
        if let Some(child) = self.child(parent, byte) {
            return child;
        }
        let fallback = if parent == START { START } else { self.step(self.states[parent].fallback, byte) };
        let child = self.states.len();
        self.states.push(State { byte, child: START, sibling: self.states[parent].child, fallback });
        self.states[parent].child = child;
        child
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_what_the_standard_library_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |longest| (0..random.usize(..longest)).map(|_| random.char('a'..='c')).collect();
        for _ in 0..500 {
            let (haystack, needles): (String, Vec<String>) = (text(60), (0..20).map(|_| text(7)).collect());
            let expected: Vec<bool> = needles.iter().map(|needle| haystack.contains(needle)).collect();
            assert_eq!(super::found_in(&haystack, &needles), expected, "{needles:?} in {haystack}");
        }
    }
}
