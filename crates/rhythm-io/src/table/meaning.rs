//! What the values stand for.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use rhythm_core::Table;

use crate::names;

/// What a table's values are, for [`TableReader::value_kind`](crate::TableReader::value_kind).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    /// Each value stands as it is.
    Plain,
    /// A zero means that nothing was detected, and becomes a gap.
    Intensities,
    /// qPCR cycle thresholds, which fall by 1 as the template doubles. They are negated, which
    /// gives log2 expression up to a constant. Zeros become gaps, unless they are differences.
    CycleThresholds,
}

/// A name that may say what the values are.
#[derive(Clone, Debug)]
pub(super) enum Clue {
    /// The name of the column that holds them.
    Column(String),
    /// A title, a corner cell, or a part of every sample's name. There `CT` is circadian time.
    Caption(String),
}

/// What counting programs add to their lists of genes: HTSeq, then STAR.
#[rustfmt::skip]
const TALLIES: [&str; 9] = [
    "no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique",
    "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous",
];

/// Empties the rows that tally unassigned reads. They keep their places, for joins by position.
pub(super) fn blank_tallies(table: &mut Table) -> Option<String> {
    let is_tally =
        |id: &str| TALLIES.contains(&id.trim_start_matches("X__").trim_start_matches('_'));
    let mut found = Vec::new();
    for row in 0..table.ids().len() {
        if is_tally(&table.ids()[row]) {
            table.values_mut().row_mut(row).fill(f64::NAN);
            found.push(table.ids()[row].clone());
        }
    }
    (!found.is_empty()).then(|| {
        format!(
            "not tested, since they tally reads and are not genes: {}",
            names::list(found)
        )
    })
}

/// How many of the values pass a test, in whatever layout they lie.
pub(super) fn count(values: ArrayView2<'_, f64>, test: impl Fn(f64) -> bool + Sync) -> usize {
    let rows = (1_usize << 16).div_ceil(values.ncols().max(1));
    let parts: Vec<_> = values.axis_chunks_iter(Axis(0), rows).collect();
    let passing =
        |part: &ArrayView2<'_, f64>| part.fold(0, |sum, &value| sum + usize::from(test(value)));
    parts.par_iter().map(passing).sum()
}

/// Makes the values what the methods expect, and says what was done.
pub(super) fn settle(
    table: &mut Table,
    clues: &[Clue],
    given: Option<ValueKind>,
) -> (ValueKind, Vec<String>) {
    let may_be_cycles = |(Clue::Column(text) | Clue::Caption(text)): &Clue| names_cycles(text);
    // Most tables are settled by this one quick look.
    let values = table.values();
    let is_plain = || {
        count(values, |value| value == 0.0) == 0
            || 100 * count(values, |value| value > 0.0 && value < Sizes::BOUNDS[0]) >= values.len()
    };
    if given.is_none() && !clues.iter().any(may_be_cycles) && is_plain() {
        return (ValueKind::Plain, Vec::new());
    }
    let sizes = Sizes::of(values);
    let kind = given.unwrap_or_else(|| recognise(&sizes, clues));
    let mut notes = Vec::new();
    let zeros_are_gaps = match kind {
        ValueKind::Plain => false,
        ValueKind::Intensities => true,
        ValueKind::CycleThresholds => sizes.are_cycles(),
    };
    if zeros_are_gaps && sizes.zeros > 0 {
        table
            .values_mut()
            .mapv_inplace(|value| if value == 0.0 { f64::NAN } else { value });
        notes.push(format!(
            "zero is taken to mean not detected, which makes {}; --values plain keeps the zeros",
            names::plural(sizes.zeros, "gap")
        ));
    }
    if kind == ValueKind::CycleThresholds {
        table.values_mut().mapv_inplace(|value| -value);
        notes.push(
            "the values are cycle thresholds, and are negated so that a peak is one of \
                    expression; --values plain leaves them as they are"
                .to_owned(),
        );
    }
    (kind, notes)
}

fn recognise(sizes: &Sizes, clues: &[Clue]) -> ValueKind {
    let says_cycles = |clue: &Clue| match clue {
        Clue::Column(name) => names_cycles(name) && (sizes.are_cycles() || names_difference(name)),
        Clue::Caption(text) => names_cycles(&text.replace("CT", "")) && sizes.are_cycles(),
    };
    let says_intensity = |(Clue::Column(text) | Clue::Caption(text)): &Clue| {
        let words = [
            "intensity",
            "intensities",
            "lfq",
            "baq",
            "ibaq",
            "abundance",
            "area",
        ];
        names::words(text)
            .iter()
            .any(|word| words.contains(&&**word))
    };
    if clues.iter().any(says_cycles) {
        ValueKind::CycleThresholds
    } else if sizes.zeros > 0 && sizes.keep_clear_of_zero(clues.iter().any(says_intensity)) {
        ValueKind::Intensities
    } else {
        ValueKind::Plain
    }
}

/// Whether a name is that of `Ct` or `ΔCq`, and not of what is worked out from them, as `2^-ddCt`.
pub(super) fn names_cycles(name: &str) -> bool {
    let words = names::words(name);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&&**word));
    let is_cycles = |word: &String| {
        let word = word
            .trim_start_matches("delta")
            .trim_start_matches(['d', 'δ']);
        ["ct", "cq", "cт", "cp", "crt"].contains(&word)
    };
    let is_derived = has(&[
        "fold",
        "rq",
        "expression",
        "relative",
        "neg",
        "minus",
        "sd",
        "se",
        "dev",
        "time",
    ]) || name.contains('^')
        || name
            .trim_start_matches(['X', '('])
            .starts_with(['-', '−', '2', '.'])
        || name.starts_with("40");
    let is_spelt = has(&["threshold"]) && has(&["cycle", "cycles"]) || name.contains("C(t)");
    (is_spelt || words.iter().any(is_cycles)) && !is_derived
}

fn names_difference(name: &str) -> bool {
    name.contains('∆')
        || names::words(name)
            .iter()
            .any(|word| word.starts_with(['d', 'δ']))
}

/// How many values lie in each range that tells the kinds apart.
struct Sizes {
    zeros: usize,
    negative: usize,
    positive: usize,
    has_fractions: bool,
    /// The positive ones below each of [`Sizes::BOUNDS`].
    below: [usize; 4],
}

impl Sizes {
    const BOUNDS: [f64; 4] = [10.0, 45.5, 100.0, 1e4];

    fn of(values: ArrayView2<'_, f64>) -> Self {
        Self {
            zeros: count(values, |value| value == 0.0),
            negative: count(values, |value| value < 0.0),
            positive: count(values, |value| value > 0.0),
            has_fractions: values.iter().any(|value| value.fract() > 0.0),
            below: Self::BOUNDS.map(|bound| count(values, |value| value > 0.0 && value < bound)),
        }
    }

    /// Whether the values lie where a run of 45 cycles puts them. Ribosomal RNA may come earlier.
    fn are_cycles(&self) -> bool {
        let [ten, last_cycle, ..] = self.below;
        self.negative == 0 && 2 * ten < self.positive && 20 * last_cycle >= 19 * self.positive
    }

    /// Whether hardly a value comes near zero, so that the zeros cannot be measurements. Counts
    /// and activity have their ones and twos. Logarithms of intensities lie between 10 and 45.
    fn keep_clear_of_zero(&self, named_intensities: bool) -> bool {
        let [ten, most_logs, hundred, ten_thousand] = self.below;
        let are_rare = |count: usize| 100 * count < self.positive;
        let are_large = are_rare(hundred) && 2 * ten_thousand < self.positive;
        let are_logs =
            most_logs == self.positive && self.has_fractions && 2 * self.zeros < self.positive;
        self.negative == 0 && (are_large || are_rare(ten) && (named_intensities || are_logs))
    }
}
