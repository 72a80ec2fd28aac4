//! Numbers as people like to read them.

/// `value` to `digits` significant digits, without trailing zeros; `NA` for NaN.
///
/// ```
/// use rhythm_report::rounded;
///
/// assert_eq!(rounded(0.1 + 0.2, 3), "0.3");
/// assert_eq!(rounded(1.2345e-9, 2), "1.2e-9");
/// ```
pub fn rounded(value: f64, digits: usize) -> String {
    match significant(value, digits) {
        value if value.is_nan() => "NA".to_owned(),
        value if value == 0.0 || (1e-3..1e6).contains(&value.abs()) => format!("{}", value + 0.0),
        value => format!("{value:e}"),
    }
}

/// A whole number with its thousands set apart.
///
/// ```
/// assert_eq!(rhythm_report::count(1_045_101), "1,045,101");
/// ```
pub fn count(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// The float that prints as `value` to `digits` significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    let decimals = digits.clamp(1, 17) - 1;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}
