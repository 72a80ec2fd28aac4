use rhythm_core::Estimate;
use rhythm_io::Row;

/// Three cells for each estimate: its value, and the low and high ends of its interval.
pub(crate) fn push_estimates(
    cells: &mut Row<'_>,
    estimates: impl IntoIterator<Item = Option<Estimate>>,
) {
    for estimate in estimates {
        let interval = estimate.and_then(|estimate| estimate.interval);
        cells
            .push(estimate.map(|estimate| estimate.value))
            .push(interval.map(|interval| interval.low))
            .push(interval.map(|interval| interval.high));
    }
}
