//! Eight rows, turned on their side.

use fearless_simd::f64x4;
use ndarray::{ArrayView2, Axis, aview1};

use super::{lanes::*, observed};
use rhythm_types::{Design, Error, Status};

/// The least that a row must have to be tested.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    /// Observed values.
    pub values: usize,
    /// Distinct times with a value.
    pub times: usize,
}

impl Needs {
    /// What any row must have.
    pub const LEAST: Self = Self::times(observed::FEWEST_TIMES);

    /// A value at each of this many times.
    pub const fn times(times: usize) -> Self {
        Self {
            values: times,
            times,
        }
    }
}

/// Up to [`LANES`] rows in time order, each scaled by a power of two to a size near 1.
///
/// Lanes that hold no testable row are given harmless values, so kernels need no special cases.
///
/// ```
/// use rhythm_numerics::{batch::Batch, lanes::*};
///
/// let design = rhythm_types::Design::new([12.0, 0.0, 6.0, 18.0])?;
/// dispatch!(level(), simd => {
///     let batch = Batch::of_row(simd, &design, &[9.0, 1.0, f64::NAN, 2.0])?;
///     assert_eq!((batch.count[0], batch.mask[1][0]), (3.0, 0.0));
///     assert_eq!(batch.centred[0][0] * batch.scale[0], -3.0);
/// });
/// # Ok::<(), rhythm_types::Error>(())
/// ```
pub struct Batch<S: Simd> {
    /// The instruction set.
    pub simd: S,
    /// The scaled values, NaN in gaps. Ties and order are exactly those of the input.
    pub raw: Vec<Lanes<S>>,
    /// The scaled values less their mean, 0 in gaps.
    pub centred: Vec<Lanes<S>>,
    /// 1 for a value, 0 for a gap.
    pub mask: Vec<Lanes<S>>,
    /// The number of values.
    pub count: Lanes<S>,
    /// The mean of the scaled values.
    pub mean: Lanes<S>,
    /// The sum of squares of `centred`.
    pub squares: Lanes<S>,
    /// What each row was divided by.
    pub scale: [f64; LANES],
    /// Whether each row can be tested.
    pub status: [Status; LANES],
    /// The number of values in each row as given, tested or not.
    pub given: [usize; LANES],
    /// Whether `mask` is 1 throughout.
    pub complete: bool,
    /// Whether `mask` may differ from the last batch's, so that what depends on it is stale.
    pub new_mask: bool,
}

impl<S: Simd> ExtractToken for Batch<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<S: Simd> Batch<S> {
    /// Room for rows of `samples` values.
    pub fn new(simd: S, samples: usize) -> Self {
        Self {
            simd,
            raw: zeros(simd, samples),
            centred: zeros(simd, samples),
            mask: zeros(simd, samples),
            count: splat(simd, 0.0),
            mean: splat(simd, 0.0),
            squares: splat(simd, 0.0),
            scale: [1.0; LANES],
            status: [Status::Ok; LANES],
            given: [0; LANES],
            complete: false,
            new_mask: true,
        }
    }

    /// One row in every lane, for trying out a kernel's steps. [`kernel::plan`](crate::kernel::plan)
    /// loads the batches of a table.
    ///
    /// # Errors
    /// Unless there is one value a sample.
    pub fn of_row(simd: S, design: &Design, values: &[f64]) -> Result<Self, Error> {
        let row = aview1(values).insert_axis(Axis(0));
        design.check_columns(row)?;
        let mut batch = Self::new(simd, design.samples());
        batch.load(design, Needs::LEAST, row, 0);
        Ok(batch)
    }

    /// Takes in the rows from `first` on. Lanes past the last row repeat it.
    #[inline(always)]
    pub fn load(&mut self, design: &Design, needs: Needs, rows: ArrayView2<'_, f64>, first: usize) {
        load(self.simd, self, design, needs, rows, first);
    }

    /// Multiplies `raw`, which holds `count` values, by `factor`, and derives the other fields.
    #[simd]
    pub fn centre(&mut self, simd: S, count: Lanes<S>, factor: Lanes<S>) {
        let complete = count.simd_eq(self.raw.len() as f64).all_true();
        self.new_mask = !(complete && self.complete);
        self.complete = complete;
        if self.new_mask {
            for (mask, value) in self.mask.iter_mut().zip(&self.raw) {
                *mask = only(!value.is_nan(), splat(simd, 1.0));
            }
        }
        let [mut sum, mut rest, mut squares, mut other_squares] = [splat(simd, 0.0); 4];
        for value in &mut self.raw {
            *value *= factor;
            sum += only(value.simd_eq(*value), *value);
        }
        let mean = sum / count;
        for (centred, &value) in self.centred.iter_mut().zip(&self.raw) {
            *centred = only(value.simd_eq(value), value - mean);
            rest += *centred;
            // Two sums take turns, so that one multiplication need not wait for the last.
            (squares, other_squares) = (other_squares, centred.mul_add(*centred, squares));
        }
        squares += other_squares;
        // What rounding left of the mean matters only to rows that are far from 0.
        let matters = (rest * rest).simd_gt(squares * count * 1e-24);
        let rest = only(matters, rest / count);
        if matters.any_true() {
            add_multiple(&mut self.centred, -rest, &self.mask);
        }
        (self.count, self.mean) = (count, mean + rest);
        self.squares = (squares - rest * rest * count).max(0.0);
    }

    /// The number of distinct times at which each row has a value.
    #[inline(always)]
    fn times_seen(&self, design: &Design) -> Lanes<S> {
        let mut seen = splat(self.simd, 0.0);
        for replicates in design.replicates() {
            let mut any = splat(self.simd, 0.0);
            for value in &self.raw[replicates.clone()] {
                any = any.max(only(!value.is_nan(), splat(self.simd, 1.0)));
            }
            seen += any;
        }
        seen
    }
}

#[simd]
fn load<S: Simd>(
    simd: S,
    batch: &mut Batch<S>,
    design: &Design,
    needs: Needs,
    rows: ArrayView2<'_, f64>,
    first: usize,
) {
    let samples = design.samples();
    transpose(simd, design, rows, first, &mut batch.raw);

    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let infinity = splat(simd, f64::INFINITY);
    let (mut low, mut high, mut count) = (infinity, -infinity, zero);
    for &value in &batch.raw {
        let known = value.simd_eq(value);
        low = low.min(known.select(value, infinity));
        high = high.max(known.select(value, -infinity));
        count += only(known, one);
    }
    let times = if design.has_replicates() {
        batch.times_seen(design)
    } else {
        count
    };
    let enough = count.simd_ge(needs.values as f64) & times.simd_ge(needs.times as f64);
    let size = high.abs().max(low.abs());
    let ordinary = size.simd_gt(1e-100) & size.simd_lt(1e100) & (high - low).simd_gt(size * 1e-10);
    batch.given = std::array::from_fn(|lane| count[lane] as u32 as usize);
    if (enough & ordinary).all_true() {
        let scale = Lanes::from_bits(size.to_bits() & f64::INFINITY.to_bits());
        (batch.status, batch.scale) = ([Status::Ok; LANES], scale.to_array());
        return batch.centre(simd, count, scale.recip());
    }
    for lane in 0..LANES {
        batch.status[lane] =
            observed::status(enough.to_bitmask() >> lane & 1 == 1, low[lane], high[lane]);
        batch.scale[lane] = observed::power_of_two(size[lane]);
        if batch.status[lane] != Status::Ok {
            (count[lane], batch.scale[lane]) = (samples as f64, 1.0);
            for (index, value) in batch.raw.iter_mut().enumerate() {
                value[lane] = (index * index % 251) as f64;
            }
        }
    }

    batch.centre(simd, count, Lanes::load_array(simd, batch.scale).recip());
}

/// Puts each sample of the rows from `first` on into one vector.
#[inline(always)]
fn transpose<S: Simd>(
    simd: S,
    design: &Design,
    rows: ArrayView2<'_, f64>,
    first: usize,
    out: &mut [Lanes<S>],
) {
    let (samples, mut done) = (design.samples(), 0);
    let whole = rows
        .as_slice()
        .and_then(|flat| flat.get(first * samples..(first + LANES) * samples));
    if let Some(flat) = whole.filter(|_| design.is_in_time_order()) {
        for out in out.as_chunks_mut::<4>().0 {
            let (mut halves, tile) = ([[f64x4::splat(simd, 0.0); 4]; 2], &flat[done..]);
            for (half, rows) in halves.iter_mut().zip([tile, &tile[4 * samples..]]) {
                let (a, b) = (
                    f64x4::from_slice(simd, &rows[..4]),
                    f64x4::from_slice(simd, &rows[samples..][..4]),
                );
                let (c, d) = (
                    f64x4::from_slice(simd, &rows[2 * samples..][..4]),
                    f64x4::from_slice(simd, &rows[3 * samples..][..4]),
                );
                let (ac, bd) = (a.interleave(c), b.interleave(d));
                ((half[0], half[1]), (half[2], half[3])) =
                    (ac.0.interleave(bd.0), ac.1.interleave(bd.1));
            }
            for (sample, out) in out.iter_mut().enumerate() {
                *out = halves[0][sample].combine(halves[1][sample]);
            }
            for line in 0..4 {
                prefetch(flat.as_ptr_range().end.wrapping_add(LANES * (done + line)));
            }
            done += 4;
        }
    }
    for lane in (0..LANES).filter(|_| done < samples) {
        let row = rows.row((first + lane).min(rows.nrows() - 1));
        for (out, &column) in out[done..].iter_mut().zip(&design.order()[done..]) {
            out[lane] = row[column];
        }
    }
}

/// Starts to fetch a line of the next batch, which saves a tenth of a quick method's time.
#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables)]
fn prefetch(address: *const f64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is only a hint.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
}
