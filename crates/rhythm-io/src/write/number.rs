const DIGITS: usize = 10;

/// Appends `number` with [`DIGITS`] significant digits and no trailing zeros. The standard
/// formatter would take longer than the rest of a run's writing.
pub(super) fn write(out: &mut Vec<u8>, number: f64) {
    let mut buffer = itoa::Buffer::new();
    let whole = number as i32;
    if f64::from(whole) == number {
        return out.extend_from_slice(buffer.format(whole).as_bytes());
    }
    if number < 0.0 {
        out.push(b'-');
    }
    if number.is_infinite() {
        return out.extend_from_slice(b"Inf");
    }
    let (digits, exponent) = decimal(number.abs());
    let digits = buffer.format(digits).as_bytes();
    let (whole, suffix) = match exponent {
        0..=9 => (exponent as usize + 1, None),
        -4..0 => {
            out.extend_from_slice(&b"0.000"[..(1 - exponent) as usize]);
            (0, None)
        }
        _ => (1, Some(exponent)),
    };
    let (before, after) = digits.split_at(whole);
    out.extend_from_slice(before);
    if let Some(last) = after.iter().rposition(|&digit| digit != b'0') {
        if whole > 0 {
            out.push(b'.');
        }
        out.extend_from_slice(&after[..=last]);
    }
    if let Some(exponent) = suffix {
        out.push(b'e');
        out.extend_from_slice(buffer.format(exponent).as_bytes());
    }
}

/// The first [`DIGITS`] digits of a positive number, and the power of ten of the first.
fn decimal(size: f64) -> (u64, i32) {
    const END: u64 = 10_u64.pow(DIGITS as u32);
    // Scaling these in one step would overflow.
    if size < 1e-280 {
        let (digits, exponent) = decimal(size * 1e100);
        return (digits, exponent - 100);
    }
    // floor(binary exponent · log10 2) is the decimal exponent or one less.
    let mut exponent = (((size.to_bits() >> 52) as i32 - 1023) * 78_913) >> 18;
    // Rounding up the very largest numbers would make them read back as infinite.
    let mut scaled = size.min(1.797_693_134e308) * 10_f64.powi(DIGITS as i32 - 1 - exponent);
    while scaled + 0.5 >= END as f64 {
        (scaled, exponent) = (scaled / 10.0, exponent + 1);
    }
    ((scaled + 0.5) as u64, exponent)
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

    #[test]
    fn rounds_across_a_power_of_ten_and_at_the_extremes() {
        let numbers = [
            0.999_999_999_99,
            9.999_999_999_9e-5,
            3e9,
            5e-324,
            f64::MAX,
            f64::NEG_INFINITY,
        ];
        let expected = [
            "1",
            "0.0001",
            "3000000000",
            "4.940656458e-324",
            "1.797693134e308",
            "-Inf",
        ];
        assert_eq!(numbers.map(text), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn keeps_ten_digits(digits in -10.0..10.0_f64, exponent in prop_oneof![-12..12, -307..307]) {
            let number = digits * 10_f64.powi(exponent);
            let written = text(number);
            prop_assert!((written.parse::<f64>().unwrap() - number).abs() <= 5.1e-10 * number.abs());
            let mantissa = written.split('e').next().unwrap().replace(['-', '.'], "");
            prop_assert!(mantissa.trim_matches('0').len() <= 10, "{written}");
        }
    }
}
