//! The waveforms of HAYSTACK's built-in library, some of which the omnibus detector uses too.

use std::f64::consts::TAU;

/// A waveform from 0 to 1 whose peak, or the middle of whose top, is at hour 0 of 24.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Cosine,
    HalfWave,
    /// The hours of the rise, the top and the fall.
    Trapezoid(f64, f64, f64),
}

pub(crate) const SPIKE: Shape = Shape::Trapezoid(4.0, 0.0, 4.0);
pub(crate) const WIDE_SPIKE: Shape = Shape::Trapezoid(8.0, 0.0, 8.0);
pub(crate) const BOX: Shape = Shape::Trapezoid(4.0, 8.0, 4.0);
pub(crate) const FAST_RISE: Shape = Shape::Trapezoid(4.0, 0.0, 20.0);
pub(crate) const FAST_FALL: Shape = Shape::Trapezoid(20.0, 0.0, 4.0);
pub(crate) const NOTCH: Shape = Shape::Trapezoid(4.0, 16.0, 4.0);

/// Each shape is tried at this many phases.
pub(crate) const PHASES: usize = 24;

pub(crate) const LIBRARY: [(&str, Shape); 15] = [
    ("cosine", Shape::Cosine),
    ("sine", Shape::HalfWave),
    ("rigid", Shape::Trapezoid(12.0, 0.0, 12.0)),
    ("spike", SPIKE),
    ("wide_spike", WIDE_SPIKE),
    ("box1", Shape::Trapezoid(4.0, 4.0, 4.0)),
    ("box2", BOX),
    ("box3", Shape::Trapezoid(4.0, 12.0, 4.0)),
    ("asym_rigid1", Shape::Trapezoid(8.0, 0.0, 16.0)),
    ("asym_rigid2", Shape::Trapezoid(16.0, 0.0, 8.0)),
    ("saw1", FAST_RISE),
    ("saw2", FAST_FALL),
    ("asym_spike1", Shape::Trapezoid(4.0, 0.0, 8.0)),
    ("asym_spike2", Shape::Trapezoid(8.0, 0.0, 4.0)),
    ("notch", NOTCH),
];

impl Shape {
    /// The value this many turns after the peak.
    pub(crate) fn at(self, turns: f64) -> f64 {
        match self {
            Self::Cosine => (1.0 + (TAU * turns).cos()) / 2.0,
            Self::HalfWave => (TAU * turns).cos().max(0.0),
            Self::Trapezoid(rise, top, fall) => {
                let after = 24.0 * (turns - turns.floor());
                let falling = 1.0 - (after - top / 2.0) / fall;
                let rising = 1.0 - (24.0 - after - top / 2.0) / rise;
                falling.max(rising).clamp(0.0, 1.0)
            }
        }
    }
}
