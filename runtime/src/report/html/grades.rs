//! Each criterion's grades, as a stacked bar for each configuration.

use super::Tone;
use crate::report::saved::{Distribution, GradeCounts, listed_grades};
use crate::rubric::{Criterion, Scale};

/// How much of a bar one character takes on a phone, in percent.
const CHARACTER: f64 = 2.5;
/// A longer scale's legend names only the grades that were given.
const WHOLE_LEGEND: usize = 6;

/// How one column of a distribution is drawn.
pub(super) struct Swatch {
    pub name: String,
    pub tone: Tone,
    /// `None` for trials without a grade.
    pub opacity: Option<f64>,
    pub in_legend: bool,
}

/// A part of a bar. Its place and width are percentages.
pub(super) struct Segment<'a> {
    pub swatch: &'a Swatch,
    pub count: usize,
    pub x: f64,
    pub width: f64,
    pub fits_its_name: bool,
}

/// Failures are red and passes green, and both are stronger towards the ends of the scale.
pub(super) fn swatches(criterion: &Criterion, distribution: &Distribution) -> Vec<Swatch> {
    let (listed, size) = (listed_grades(&criterion.scale).unwrap_or_default(), distribution.grades.len());
    // A band has no one answer.
    let passes: Vec<Option<bool>> = (0..size).map(|index| criterion.passes(listed.get(index)?)).collect();
    let mut swatches = Vec::new();
    for (index, (name, own)) in distribution.grades.iter().zip(&passes).enumerate() {
        let alike = |others: &[Option<bool>]| others.iter().filter(|other| *other == own).count() as f64;
        let (tone, strength) = match own {
            Some(false) => (Tone::Bad, alike(&passes[index..]) / alike(&passes)),
            Some(true) => (Tone::Good, alike(&passes[..=index]) / alike(&passes)),
            None if matches!(criterion.scale, Scale::Nominal(_)) => {
                ([Tone::Plain, Tone::Odd, Tone::Faint][index % 3], 1.0 / (index / 3 + 1) as f64)
            }
            None => (Tone::Plain, alike(&passes[..=index]) / alike(&passes)),
        };
        // A bare number would be read as a count.
        let is_number = name.starts_with(|first: char| first == '-' || first.is_numeric());
        let name = if is_number { format!("at {name}") } else { name.clone() };
        let in_legend = size <= WHOLE_LEGEND || distribution.uses(index);
        swatches.push(Swatch { name, tone, opacity: Some(0.08 + 0.47 * strength), in_legend });
    }
    for (name, tone) in
        [("not applicable", Tone::Faint), ("unscored", Tone::Doubt), ("system error", Tone::Odd)]
    {
        let in_legend = distribution.uses(swatches.len());
        swatches.push(Swatch { name: name.to_owned(), tone, opacity: None, in_legend });
    }
    swatches
}

pub(super) fn segments<'a>(swatches: &'a [Swatch], counts: &GradeCounts) -> Vec<Segment<'a>> {
    let total = counts.columns().fold(0, usize::saturating_add);
    let (mut segments, mut x) = (Vec::new(), 0.0);
    for (swatch, count) in swatches.iter().zip(counts.columns()).filter(|(_, count)| *count > 0) {
        let width = 100.0 * count as f64 / total as f64;
        let fits_its_name = width >= CHARACTER * swatch.name.chars().count() as f64;
        segments.push(Segment { swatch, count, x, width, fits_its_name });
        x += width;
    }
    segments
}
