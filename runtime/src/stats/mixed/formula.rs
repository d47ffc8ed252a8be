//! R's model formulas, with categorical factors and random intercepts.

use gradus_core::excerpt;

use crate::sorting::Sorting;
use crate::{Error, ErrorKind};

const MOST_TERMS: usize = 1024;
const DEEPEST: usize = 16;
const MOST_GROUPS: usize = 32;

#[derive(Debug, PartialEq)]
pub(super) struct Formula {
    pub grade: String,
    /// The columns of the fixed terms, in order of first mention.
    pub factors: Vec<String>,
    /// Each term's factors by position, with main effects first, as R orders them.
    pub terms: Vec<Vec<usize>>,
    /// The columns of each random intercept.
    pub groups: Vec<Vec<String>>,
}

/// Terms as sorted positions in `Parser::names`. The intercept is implied.
type Terms = Vec<Vec<usize>>;

/// A column's name as a formula must spell it.
pub(super) fn quoted(name: &str) -> String {
    let plain = name.starts_with(is_name_start) && name.chars().all(is_name_part);
    if plain { name.to_owned() } else { format!("`{name}`") }
}

fn is_name_start(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { text, rest: text, names: Vec::new(), groups: Vec::new() };
        let grade = parser.name()?;
        parser.expect("~", "after the grade's column, as in `grade ~ prompt + (1|case)`")?;
        let mut terms = parser.sum(0)?;
        if !parser.rest.trim().is_empty() {
            return Err(
                parser.refuse("expected `+` or the end; put a name with spaces or signs in backticks")
            );
        }
        if parser.names.iter().chain(parser.groups.iter().flatten()).any(|name| *name == grade) {
            let message = format!("the formula has `{grade}` on both sides; remove it from the right");
            return Err(Error::new(ErrorKind::Definition, message));
        }
        terms.order_by_key(Vec::len);
        let used: Vec<usize> =
            (0..parser.names.len()).filter(|name| terms.iter().any(|term| term.contains(name))).collect();
        terms.iter_mut().flatten().for_each(|name| *name = used.partition_point(|other| other < name));
        let factors = used.iter().map(|&name| parser.names[name].clone()).collect();
        Ok(Self { grade, factors, terms, groups: parser.groups })
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    names: Vec<String>,
    groups: Vec<Vec<String>>,
}

impl<'a> Parser<'a> {
    fn refuse(&self, message: &str) -> Error {
        let at = self.text.len() - self.rest.trim_start().len();
        let (_, column, shown) = excerpt(self.text, &(at..at));
        Error::new(ErrorKind::Definition, format!("the formula, at character {column}: {message}\n{shown}"))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str, place: &str) -> Result<(), Error> {
        if self.eat(token) { Ok(()) } else { Err(self.refuse(&format!("expected `{token}` {place}"))) }
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn name(&mut self) -> Result<String, Error> {
        if self.eat("`") {
            let name = self.take(|next| next != '`');
            return self.expect("`", "to close the name").map(|()| name.to_owned());
        }
        self.rest = self.rest.trim_start();
        if !self.rest.starts_with(is_name_start) {
            return Err(self.refuse("expected a column's name; put one that starts otherwise in backticks"));
        }
        let name = self.take(is_name_part);
        if self.rest.starts_with('(') {
            return Err(
                self.refuse("functions are not supported; name a column, which is read as categories")
            );
        }
        Ok(name.to_owned())
    }

    fn sum(&mut self, depth: usize) -> Result<Terms, Error> {
        let mut terms = Vec::new();
        let mut adding = !self.eat("-");
        loop {
            if self.rest.trim_start().starts_with(if adding { '0' } else { '1' }) {
                return Err(self.refuse("the intercept cannot be removed; leave this out"));
            }
            if !(adding && depth == 0 && (self.eat("1") || self.random()?)) {
                let next = self.product(depth)?;
                if adding {
                    terms = self.union(terms, next)?;
                } else {
                    terms.retain(|term| !next.contains(term));
                }
            }
            adding = self.eat("+");
            if !adding && !self.eat("-") {
                return Ok(terms);
            }
        }
    }

    /// Reads `(1|a)`, `(1|a:b)` or `(1|a/b)`, if one is next.
    fn random(&mut self) -> Result<bool, Error> {
        let start = self.rest;
        if !(self.eat("(") && self.eat("1") && self.eat("|")) {
            self.rest = start;
            return Ok(false);
        }
        let mut outer = Vec::new();
        loop {
            let mut columns = vec![self.name()?];
            while self.eat(":") {
                columns.push(self.name()?);
            }
            columns.append(&mut outer);
            self.groups.push(columns.clone());
            if self.groups.len() > MOST_GROUPS {
                return Err(self.refuse(&format!("more than {MOST_GROUPS} random terms; remove some")));
            }
            outer = columns;
            if !self.eat("/") {
                return self.expect(")", "to close the random term").map(|()| true);
            }
        }
    }

    fn product(&mut self, depth: usize) -> Result<Terms, Error> {
        let mut terms = self.interaction(depth)?;
        loop {
            let added = if self.eat("*") {
                let right = self.interaction(depth)?;
                [right.clone(), self.cross(&terms, &right)?].concat()
            } else if self.eat("/") {
                let right = self.interaction(depth)?;
                self.cross(&[terms.concat()], &right)?
            } else {
                return Ok(terms);
            };
            terms = self.union(terms, added)?;
        }
    }

    fn interaction(&mut self, depth: usize) -> Result<Terms, Error> {
        let mut terms = self.power(depth)?;
        while self.eat(":") {
            let right = self.power(depth)?;
            terms = self.cross(&terms, &right)?;
        }
        Ok(terms)
    }

    fn power(&mut self, depth: usize) -> Result<Terms, Error> {
        let base = self.atom(depth)?;
        let mut terms = base.clone();
        if self.eat("^") {
            self.rest = self.rest.trim_start();
            let order = self.take(|next| next.is_ascii_digit()).parse().ok().filter(|order| *order > 0);
            let order: usize =
                order.ok_or_else(|| self.refuse("expected an order, as in `(a + b + c)^2`"))?;
            for _ in 1..order.min(self.names.len()) {
                terms = self.cross(&base, &terms)?;
            }
        }
        Ok(terms)
    }

    fn atom(&mut self, depth: usize) -> Result<Terms, Error> {
        if self.rest.trim_start().starts_with('(') {
            if self.rest.split([')', '`']).next().is_some_and(|inside| inside.contains('|')) {
                return Err(self.refuse(
                    "a random term must be an intercept, added by itself; for an effect that differs by case, \
                     write `+ (1|case) + (1|case:factor)`",
                ));
            }
            if depth == DEEPEST {
                return Err(self.refuse("too many nested brackets; remove some"));
            }
            self.eat("(");
            let terms = self.sum(depth + 1)?;
            return self.expect(")", "to close the bracket").map(|()| terms);
        }
        let name = self.name()?;
        let position = self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
            self.names.push(name);
            self.names.len() - 1
        });
        Ok(vec![vec![position]])
    }

    fn cross(&self, left: &[Vec<usize>], right: &[Vec<usize>]) -> Result<Terms, Error> {
        let joined = left.iter().flat_map(|left| {
            right.iter().map(move |right| {
                let mut term = [&left[..], right].concat();
                term.sort_unstable();
                term.dedup();
                term
            })
        });
        self.union(Vec::new(), joined)
    }

    fn union(&self, mut terms: Terms, more: impl IntoIterator<Item = Vec<usize>>) -> Result<Terms, Error> {
        let mut seen: std::collections::HashSet<_> = terms.iter().cloned().collect();
        terms.extend(more.into_iter().filter(|term| !term.is_empty() && seen.insert(term.clone())));
        if terms.len() > MOST_TERMS {
            return Err(self.refuse("too many terms; limit the interactions, as in `(a + b + c)^2`"));
        }
        Ok(terms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_those_of_r() {
        // attr(terms(formula), "term.labels")
        for (right, expected) in [
            ("1", ""),
            ("a * b * c", "a b c a:b a:c b:c a:b:c"),
            ("(a + b + c)^2", "a b c a:b a:c b:c"),
            ("b:a + a + b", "a b b:a"),
            ("a / b", "a a:b"),
            ("a * b * c - a:b:c - b:c", "a b c a:b a:c"),
            ("(a + b):c + (1|case)", "a:c b:c"),
        ] {
            let formula = Formula::parse(&format!("y ~ {right}")).unwrap();
            let name = |term: &Vec<usize>| {
                term.iter().map(|&factor| formula.factors[factor].as_str()).collect::<Vec<_>>().join(":")
            };
            assert_eq!(formula.terms.iter().map(name).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn nested_groups_are_named_as_lme4_names_them() {
        let formula = Formula::parse("`the grade` ~ ( 1 | topic/case ) + (1|case:`top k`)").unwrap();
        assert_eq!(formula.groups, [vec!["topic"], vec!["case", "topic"], vec!["case", "top k"]]);
    }
}
