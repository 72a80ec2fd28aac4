use std::io::Write;

const DIGITS: i32 = 10;

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = {
    let mut powers = [1.0; 23];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10.0;
        index += 1;
    }
    powers
};

/// Appends `number` with [`DIGITS`] significant digits and no trailing zeros.
pub(super) fn write(out: &mut Vec<u8>, number: f64) {
    if number == 0.0 {
        out.push(b'0');
    } else if let Some(rounded) = round(number.abs()) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(rounded.copysign(number));
        out.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
    } else if number.is_infinite() {
        out.extend_from_slice(if number > 0.0 { b"Inf" } else { b"-Inf" });
    } else {
        let text = format!("{number:.*e}", DIGITS as usize - 1);
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let digits = digits.trim_end_matches('0').trim_end_matches('.');
        write!(out, "{digits}e{exponent}").expect("writing to memory cannot fail");
    }
}

/// A whole number over an exact power of ten is the `f64` nearest to that decimal, so its shortest
/// form has no stray digits. `None` where no exact power serves.
fn round(size: f64) -> Option<f64> {
    let binary_exponent = (size.to_bits() >> 52) as i32 - 1023;
    // floor(binary_exponent · log10 2): the decimal exponent, or one less.
    let exponent = (binary_exponent * 78_913) >> 18;
    let shift = usize::try_from(DIGITS - 1 - exponent).ok()?;
    let overshoots = size * POWERS.get(shift)? >= POWERS[DIGITS as usize];
    let scale = POWERS[shift.checked_sub(usize::from(overshoots))?];
    Some((size * scale + 0.5) as i64 as f64 / scale)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    fn text(number: f64) -> String {
        let mut out = Vec::new();
        super::write(&mut out, number);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn writes_short_forms() {
        let numbers = [24.0, -0.0, 0.1 + 0.2, -2.0 / 3.0, 1.5e-9, 2.5e-300, 1e300];
        let expected = [
            "24",
            "0",
            "0.3",
            "-0.6666666667",
            "1.5e-9",
            "2.5e-300",
            "1e300",
        ];
        assert_eq!(numbers.map(text), expected);
    }

    proptest! {
        #[test]
        fn keeps_ten_digits(digits in -10.0..10.0_f64, exponent in -30..30) {
            let number = digits * 10_f64.powi(exponent);
            let written = text(number);
            prop_assert!((written.parse::<f64>().unwrap() - number).abs() <= 5.1e-10 * number.abs());
            let mantissa = written.split('e').next().unwrap().replace(['-', '.'], "");
            prop_assert!(mantissa.trim_matches('0').len() <= 10, "{written}");
        }
    }
}
