use super::distinct;

/// The exact times behind rounded ones such as 0.33, 0.67, 1, if steps of a simple fraction
/// explain them all. Times that are even as they stand are left alone.
pub(crate) fn unround(times: &[f64]) -> Option<Vec<f64>> {
    let given = distinct(times.iter().copied());
    if given.len() < 4 || is_even(&given) {
        return None;
    }
    let slack: Vec<f64> = given.iter().map(|&time| slack(time)).collect();
    (2..=60).map(f64::from).find_map(|parts| {
        let exact = |time: f64| (time * parts).round() / parts;
        let near = |(&time, &slack): (&f64, &f64)| (exact(time) - time).abs() <= slack;
        let fits = given.iter().zip(&slack).all(near)
            && is_even(&given.iter().copied().map(exact).collect::<Vec<_>>());
        fits.then(|| times.iter().copied().map(exact).collect())
    })
}

/// How far the exact time may be from one written so: half its last digit, or a whole one where
/// it may have been cut off, as in 0.66.
fn slack(time: f64) -> f64 {
    let text = time.to_string();
    let decimals = text.split_once('.').map_or(0, |(_, digits)| digits.len());
    let share = if decimals > 1 { 0.9 } else { 0.5001 };
    (share * 0.1_f64.powi(decimals as i32)).max(1e-12 * time.abs())
}

/// Whether ascending times fill a good part of the grid of their smallest step.
pub(super) fn is_even(times: &[f64]) -> bool {
    let steps = times.windows(2).map(|pair| pair[1] - pair[0]);
    let step = steps.fold(f64::INFINITY, f64::min);
    let slot = |time: f64| (time - times[0]) / step;
    slot(times[times.len() - 1]) < 3.0 * times.len() as f64
        && times
            .iter()
            .all(|&time| (slot(time) - slot(time).round()).abs() < 1e-9)
}

#[cfg(test)]
mod tests {
    use super::unround;

    #[test]
    fn restores_simple_steps() {
        for (step, parts, decimals) in [
            (1, 3, 2),
            (1, 3, 1),
            (1, 4, 1),
            (1, 6, 2),
            (24, 7, 2),
            (5, 12, 3),
        ] {
            let slots = (0..30).filter(|slot| slot % 7 != 5);
            let exact: Vec<f64> = slots
                .map(|k| f64::from(k * step) / f64::from(parts))
                .collect();
            let round = |time: &f64| format!("{time:.decimals$}").parse().unwrap();
            let rounded: Vec<f64> = exact.iter().map(round).collect();
            assert_eq!(unround(&rounded), Some(exact), "{step}/{parts}");
        }
    }

    #[test]
    fn leaves_other_times_alone() {
        assert_eq!(unround(&[0.0, 0.3, 0.6, 0.9, 1.5]), None);
        assert_eq!(unround(&[0.0, 2.0, 5.0, 9.0, 11.0]), None);
        assert_eq!(unround(&[0.0, 3.9, 8.2, 12.1, 15.7]), None);
    }
}
