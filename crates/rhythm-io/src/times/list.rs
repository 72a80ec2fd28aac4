use rhythm_core::Design;

use crate::{Error, Problem, limits, names};

/// Reads a comma list of times. `...` continues the step of the two times before it.
///
/// ```
/// assert_eq!(rhythm_io::parse_times("-1,0,4,...,16")?, [-1.0, 0.0, 4.0, 8.0, 12.0, 16.0]);
/// assert!(rhythm_io::parse_times("0,4,...,15").is_err());
/// # Ok::<(), rhythm_io::Error>(())
/// ```
///
/// # Errors
/// If an item is not a finite number, or the steps of `...` miss the time after it.
pub fn parse_times(list: &str) -> Result<Vec<f64>, Error> {
    let (mut times, mut continues) = (Vec::<f64>::new(), false);
    for item in list.trim().trim_end_matches(',').split(',').map(str::trim) {
        if item == "..." {
            continues = true;
            continue;
        }
        let time = item.parse().ok().filter(|time: &f64| time.is_finite());
        let time = time.ok_or_else(|| Problem::NotATime(names::excerpt(item)))?;
        if std::mem::take(&mut continues) {
            fill_up_to(&mut times, time)?;
        }
        times.push(time);
    }
    if continues {
        return Err(Problem::BadEllipsis.into());
    }
    Ok(times)
}

fn fill_up_to(times: &mut Vec<f64>, end: f64) -> Result<(), Problem> {
    let [.., before, last] = times[..] else {
        return Err(Problem::BadEllipsis);
    };
    let exact = (end - last) / (last - before);
    let steps = exact.round();
    if !(steps >= 1.0 && (exact - steps).abs() < 1e-6) {
        return Err(Problem::BadEllipsis);
    }
    let count = times.len().saturating_add(steps as usize);
    limits::check("samples", count, Design::MAX_SAMPLES)?;
    times.extend((1..steps as usize).map(|step| last + (end - last) * step as f64 / steps));
    Ok(())
}
