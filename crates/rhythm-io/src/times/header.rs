//! From the numbers chosen in a header to its times: signs, units, days and replicates.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    TimeUnit,
    candidate::{Candidate, adjust_members, choose, doubt},
    distinct, in_one_unit,
    token::{Dash, Token, tokens},
};
use crate::{names, numbers};

/// The names that hold a time.
pub(crate) struct Reading {
    /// Their places among the names given.
    pub(crate) indices: Vec<usize>,
    pub(crate) times: Vec<f64>,
    pub(crate) unit: Option<TimeUnit>,
    /// What is left of each without its time.
    pub(crate) remainders: Vec<String>,
    pub(crate) notes: Vec<String>,
}

/// Reads the times, or says why there are none.
pub(crate) fn read_names(names: &[&str]) -> Result<Reading, String> {
    let names: Vec<String> = names.iter().map(|n| numbers::plain_digits(n)).collect();
    let all: Vec<Vec<Token>> = names.iter().map(|name| tokens(name)).collect();
    if names.is_empty() {
        return Err("no column holds numbers".to_owned());
    }
    let Some(mut chosen) = choose(&all) else {
        return Err(format!(
            "nothing in {} is marked as one, as in 4, ZT4 or 4h",
            names::list(&names)
        ));
    };
    if let Some(doubt) = doubt(&chosen, &names) {
        let doubted = names::list(chosen.tokens.iter().map(|&(index, _)| &names[index]));
        return Err(format!("the numbers in {doubted} {doubt}"));
    }
    adjust_members(&mut chosen, &names, &all);

    let mut notes = Vec::new();
    let mut values: Vec<f64> = chosen.tokens.iter().map(|(_, token)| token.value).collect();
    if let Some(at) = numbered_replicate(&chosen) {
        values.iter_mut().for_each(|value| *value = value.trunc());
        let name = names::excerpt(&names[chosen.tokens[at].0]);
        notes.push(format!(
            "`{name}` is read as a replicate at time {}",
            values[at]
        ));
    }
    let dashes_part = chosen.tokens.iter().all(|(_, t)| t.dash != Dash::None)
        || (chosen.tokens.iter()).any(|(_, t)| t.dash == Dash::Unclear && t.value == 0.0);
    let signed = |(value, (_, token)): (&f64, &(usize, &Token))| match token.dash {
        Dash::Minus => (-value, token.unit),
        Dash::Unclear if !dashes_part => (-value, token.unit),
        _ => (*value, token.unit),
    };
    let signed: Vec<_> = values.iter().zip(&chosen.tokens).map(signed).collect();
    let (mut times, unit) = in_one_unit(&signed);
    let unit = unit.or_else(|| TimeUnit::spelt_in(&names[chosen.tokens[0].0]));
    if unit == Some(TimeUnit::Hours) && add_days(&mut times, &chosen, &all) {
        notes.push("each day in the names adds 24 hours to the times".to_owned());
    }
    Ok(Reading {
        indices: chosen.tokens.iter().map(|&(index, _)| index).collect(),
        times,
        unit,
        remainders: remainders(&chosen, &names),
        notes,
    })
}

/// R and pandas turn repeated names into `4`, `4.1`, `4.2`, and people write `ZT4.1`, `ZT4.2`.
/// Gives the place of one such name, if the header is of this kind.
fn numbered_replicate(chosen: &Candidate<'_>) -> Option<usize> {
    let mut endings = BTreeMap::<i64, BTreeSet<usize>>::new();
    let mut example = None;
    for (at, (_, token)) in chosen.tokens.iter().enumerate() {
        let ending = match &*token.decimals {
            "" => 0,
            digits if digits.starts_with('0') => return None,
            digits => digits.parse().ok()?,
        };
        example = example.or((ending > 0).then_some(at));
        endings
            .entry(token.value as i64)
            .or_default()
            .insert(ending);
    }
    let most = endings.values().map(BTreeSet::len).max()?;
    let highest = *endings.values().flatten().max()?;
    let repeated = endings.values().filter(|set| set.len() > 1).count();
    let adjoin = (endings.keys()).any(|&whole| endings.contains_key(&whole.saturating_add(1)));
    let tenths = highest == 9 && adjoin;
    let counts = highest <= most && repeated >= 2 && 2 * repeated >= endings.len();
    example.filter(|_| counts && !tenths)
}

/// Turns `day2_ZT4` into 28 hours, if the days follow one another and the hours start anew.
fn add_days(times: &mut [f64], chosen: &Candidate<'_>, all: &[Vec<Token>]) -> bool {
    let day = |&(index, time): &(usize, &Token)| {
        let is_day = |t: &&Token| t.unit == Some(TimeUnit::Days) && t.span != time.span;
        all[index].iter().find(is_day).map(|token| token.value)
    };
    let Some(days) = chosen.tokens.iter().map(day).collect::<Option<Vec<f64>>>() else {
        return false;
    };
    let calendar = distinct(days.iter().copied());
    let applies = calendar.len() > 1
        && calendar.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
        && times.iter().all(|time| (0.0..=24.0).contains(time));
    if applies {
        for (time, day) in times.iter_mut().zip(days) {
            *time += 24.0 * (day - calendar[0]);
        }
    }
    applies
}

fn remainders(chosen: &Candidate<'_>, names: &[String]) -> Vec<String> {
    let remainder = |&(index, token): &(usize, &Token)| {
        let (before, after) = (
            &names[index][..token.span.start],
            &names[index][token.span.end..],
        );
        let before = before.strip_suffix('-').unwrap_or(before);
        let after = after.strip_prefix('-').unwrap_or(after);
        // ZT beside CT, or LD beside DD, are two kinds of lighting.
        let lighting = ["zt", "ct", "ld", "dd", "ll"].contains(&&*token.prefix);
        let lighting = if lighting { &token.prefix } else { "" }.to_uppercase();
        format!("{before}_{lighting}_{after}")
    };
    chosen.tokens.iter().map(remainder).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(header: &str) -> Result<Reading, String> {
        read_names(&header.split('|').collect::<Vec<_>>())
    }

    #[test]
    fn finds_the_time_among_other_numbers() {
        let cases: &[(&str, &[f64])] = &[
            ("0|4|-2.5|0,5|1e1", &[0.0, 4.0, -2.5, 0.5, 10.0]),
            ("1|2|3|4", &[1.0, 2.0, 3.0, 4.0]),
            ("X.4|X0|X4", &[-4.0, 0.0, 4.0]),
            ("ZT00|zt04|ZT 8|ZT_12|WTZT16", &[0.0, 4.0, 8.0, 12.0, 16.0]),
            ("ZT-2|ZT0|ZT2", &[-2.0, 0.0, 2.0]),
            ("ZT-0|ZT-4|ZT-8", &[0.0, 4.0, 8.0]),
            ("wt-2h-1|wt-6h-1", &[2.0, 6.0]),
            ("CT0.Rep1|CT0.Rep2|CT3.Rep1", &[0.0, 0.0, 3.0]),
            ("HFD_ZT8_2|HFD_ZT12_1", &[8.0, 12.0]),
            (
                "Per2_GSM77_ZT4_S9_L001|Per2_GSM78_ZT8_S10_L001",
                &[4.0, 8.0],
            ),
            ("recov_2min|recov_18min", &[2.0, 18.0]),
            ("0|30min|1h|1h30|2 hours", &[0.0, 0.5, 1.0, 1.5, 2.0]),
            ("0.5h|1,5h|2p5h", &[0.5, 1.5, 2.5]),
            ("rep1.4h|rep1.8h", &[4.0, 8.0]),
            ("CT1_0h|CT2_0h|CT1_4h|CT2_4h", &[0.0, 0.0, 4.0, 4.0]),
            ("24h_T0|24h_T4|24h_T8", &[0.0, 4.0, 8.0]),
            (
                "0a|0b|0c|0d|4a|4b|4c|4d",
                &[0.0, 0.0, 0.0, 0.0, 4.0, 4.0, 4.0, 4.0],
            ),
            ("ZT0_M|ZT4d|ZT8m", &[0.0, 4.0, 8.0]),
            ("X0|X0.1|X4|X4.1", &[0.0, 0.0, 4.0, 4.0]),
            ("ZT0.1|ZT0.2|ZT4.1|ZT4.2", &[0.0, 0.0, 4.0, 4.0]),
            ("0|0.5|1|1.5", &[0.0, 0.5, 1.0, 1.5]),
            ("day1_ZT0|day1_ZT12|day2_ZT0", &[0.0, 12.0, 24.0]),
            ("12am|8 AM|12:30 PM|4pm", &[0.0, 8.0, 12.5, 16.0]),
            ("08:00|12:30", &[8.0, 12.5]),
            ("length|0|4|8|5utr_length", &[0.0, 4.0, 8.0]),
        ];
        for (header, times) in cases {
            assert_eq!(read(header).unwrap().times, *times, "{header}");
        }
    }

    #[test]
    fn other_numbers_are_not_times() {
        for header in [
            "GSM968833|GSM968834|GSM968835",
            "sample_7|sample_8|sample_12",
            "S1|S2|S3",
            "T1|T2|T3|T4",
            "T0|T1|T2|T3",
            "X1|X2|X3",
            "V2|V3|V4",
            "1_liver|2_liver|3_liver",
            "968833|968834|968840",
            "20240101_a|20240105_a",
            "subject1|subject5|OCT4|EXTRACT9",
            "2-Jan|5-Jan|9-Jan",
            "3_liver|7_liver|12_liver",
            "2024-01-01 00:00|2024-01-01 12:00|2024-01-02 00:00",
            "0h|0_5h|1h|1_5h",
        ] {
            assert!(read(header).is_err(), "{header}");
        }
    }

    #[test]
    fn keeps_the_unit() {
        assert_eq!(read("0|5min|10min").unwrap().unit, Some(TimeUnit::Minutes));
        assert_eq!(read("t0m|t5m|t10m").unwrap().unit, Some(TimeUnit::Minutes));
        assert_eq!(
            read("0 (min)|5 (min)").unwrap().unit,
            Some(TimeUnit::Minutes)
        );
        assert_eq!(read("0|5|10").unwrap().unit, None);
    }
}
