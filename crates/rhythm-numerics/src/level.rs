//! The choice of instruction set.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best instruction set of this processor, or a lower one named in `RHYTHM_SIMD`.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        match std::env::var("RHYTHM_SIMD").as_deref() {
            Ok("baseline") => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
            _ => best,
        }
    });
    *LEVEL
}

/// Evaluates `$work` with `$simd` as the token of an instruction set. Unlike `fearless_simd`'s own
/// macro it leaves out SSE4.2, which few processors stop at and which adds a third to the build.
/// [`lanes`](crate::lanes) has an example.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::fearless_simd::Level::Avx512($simd) => $work,
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::fearless_simd::Level::Avx2($simd) => $work,
            #[cfg(target_arch = "x86_64")]
            level => {
                let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
                $work
            }
            #[cfg(not(target_arch = "x86_64"))]
            level => $crate::lanes::fearless_simd::dispatch!(level, $simd => $work),
        }
    };
}
