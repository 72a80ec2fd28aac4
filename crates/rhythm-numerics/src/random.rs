//! Random numbers that depend on the seed and on what they are for, never on the thread.
//!
//! Normal numbers come from the transform of Box & Muller (1958), on vectors. One at a time, they
//! took nearly half of the Fourier score's calibration.

use fearless_simd::u64x8;
use ndarray::{Array2, s};
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::lanes::*;

/// The root of a tree of generators.
#[derive(Clone, Copy, Debug)]
pub struct Stream(pub u64);

impl Stream {
    /// One of the streams below this one.
    #[must_use]
    pub fn branch(self, index: u64) -> Self {
        Self(self.generator().random::<u64>().wrapping_add(index))
    }

    /// The generator of one of this stream's numbered draws. Seeding scrambles the sum.
    pub fn leaf(self, index: usize) -> impl Rng + use<> {
        Xoshiro256PlusPlus::seed_from_u64(
            self.0
                .wrapping_mul(0xD134_2543_DE82_EF95)
                .wrapping_add(index as u64),
        )
    }

    fn generator(self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.0)
    }
}

/// One row of `count` numbers from each generator, so that any row can be made again alone.
pub fn normal_rows(
    generators: impl ExactSizeIterator<Item = impl Rng>,
    count: usize,
) -> Array2<f64> {
    let (rows, pairs) = (generators.len(), count.div_ceil(2));
    let mut words = Vec::with_capacity(rows * pairs + LANES);
    for mut generator in generators {
        words.extend((0..pairs).map(|_| generator.next_u64()));
    }
    let table = table_of(words, rows, 2 * pairs);
    if count == 2 * pairs {
        table
    } else {
        table.slice(s![.., ..count]).to_owned()
    }
}

/// A table from one generator.
pub fn normal_table(generator: &mut impl Rng, (rows, count): (usize, usize)) -> Array2<f64> {
    let words = (0..(rows * count).div_ceil(2)).map(|_| generator.next_u64());
    table_of(words.collect(), rows, count)
}

fn table_of(mut words: Vec<u64>, rows: usize, count: usize) -> Array2<f64> {
    words.resize(words.len().next_multiple_of(LANES), 0);
    let mut normals = dispatch!(level(), simd => transform(simd, &words));
    normals.truncate(rows * count);
    Array2::from_shape_vec((rows, count), normals).expect("a word gives two numbers")
}

/// Each word's high 40 bits give a radius, of at most 7.5, and the others an angle.
#[simd]
fn transform<S: Simd>(simd: S, words: &[u64]) -> Vec<f64> {
    const HALF_STEP: f64 = 0.5 / (1_u64 << 40) as f64;
    let one = 1_f64.to_bits();
    let mut normals = Vec::with_capacity(2 * words.len());
    for &words in words.as_chunks::<LANES>().0 {
        let words = u64x8::load_array(simd, words);
        let uniform = Lanes::from_bits(words >> 24 << 12 | one) - (1.0 - HALF_STEP);
        let (cos, sin) = cos_sin(Lanes::from_bits(words << 40 >> 12 | one));
        let radius = (ln(uniform) * -2.0).sqrt();
        let (low, high) = (radius * cos).interleave(radius * sin);
        normals.extend_from_slice([low.to_array(), high.to_array()].as_flattened());
    }
    normals
}

#[cfg(test)]
mod tests {
    use crate::special::normal_tail;

    use super::*;
    use Stream;

    #[test]
    fn numbers_are_normal_and_independent() {
        let table = normal_rows((0..400_000).map(|row| Stream(1).leaf(row)), 5);
        for z in [-4.0, -3.0, -1.0, 0.0, 0.5, 2.0, 3.5] {
            let expected = normal_tail(z) * table.len() as f64;
            let found = table.iter().filter(|&&normal| normal > z).count() as f64;
            let sd = (expected * normal_tail(-z)).sqrt();
            assert!((found - expected).abs() < 4.0 * sd, "{z}: {found}");
        }
        // The squares would show a dependence between the two numbers of one word.
        for values in [table.clone(), (table.pow2() - 1.0) / 2_f64.sqrt()] {
            let error = values.t().dot(&values) / 400_000.0 - Array2::<f64>::eye(5);
            assert!(error.iter().all(|error| error.abs() < 0.02), "{error}");
        }
    }

    #[test]
    fn a_row_does_not_depend_on_its_neighbours() {
        let rows =
            |range: std::ops::Range<usize>| normal_rows(range.map(|row| Stream(1).leaf(row)), 7);
        assert_eq!(rows(0..9).row(5), rows(5..6).row(0));
    }
}
