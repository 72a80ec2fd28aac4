//! From the numbers chosen in a header to its times: signs, units, days and replicates.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Settings, TimeUnit, Times, calendar,
    candidate::{Candidate, adjust_members, choose, doubt},
    distinct, rounding,
    token::{Dash, Token, tokens},
};
use crate::{Problem, names, numbers};

/// The names that hold a time.
pub(crate) struct Reading {
    /// Their places among the names given.
    pub(crate) indices: Vec<usize>,
    pub(crate) times: Times,
    /// What is left of each without its time.
    pub(crate) remainders: Vec<String>,
}

/// Reads the times with no help from the user.
pub(crate) fn read_names(names: &[&str]) -> Result<Reading, Problem> {
    read_header(names, Settings::default())
}

/// Reads the times, or says why there are none.
pub(crate) fn read_header(names: &[&str], settings: Settings) -> Result<Reading, Problem> {
    let indices: Vec<usize> = (0..names.len())
        .filter(|&at| calendar::is_date(names[at]))
        .collect();
    let numbered = names.iter().filter(|name| names::is_numbered(name)).count();
    if indices.len() < 2 || 2 * indices.len() <= numbered {
        let mut reading = read_numbers(names, true).map_err(Problem::NoTimes)?;
        reading
            .times
            .add_labelled_days(&mut reading.remainders, settings, "as the names say")?;
        return Ok(reading);
    }
    let dates: Vec<&str> = indices.iter().map(|&at| names[at]).collect();
    Ok(Reading {
        times: calendar::read(&dates, settings.dates).map_err(|(_, problem)| problem)?,
        remainders: vec![String::new(); indices.len()],
        indices,
    })
}

/// Reads the numbers that stand where a time would, even if they only count, as in `T1`, `T2`.
pub(crate) fn read_counters(names: &[&str]) -> Option<Reading> {
    read_numbers(names, false).ok()
}

fn read_numbers(given: &[&str], doubting: bool) -> Result<Reading, String> {
    let given: Vec<String> = given.iter().map(|n| numbers::plain_digits(n)).collect();
    let names = without_copy_marks(&given);
    let all: Vec<Vec<Token>> = names.iter().map(|name| tokens(name)).collect();
    if names.is_empty() {
        return Err("no column holds numbers".to_owned());
    }
    let Some(mut chosen) = choose(&all) else {
        return Err(format!(
            "nothing in {} is marked as one, as in 4, ZT4 or 4h",
            names::list(&given)
        ));
    };
    let doubt = doubt(&chosen, &names).or_else(|| doubt_signs(&chosen));
    if let Some(doubt) = doubt.filter(|_| doubting) {
        let doubted = names::list(chosen.tokens.iter().map(|&(index, _)| &given[index]));
        return Err(format!("the numbers in {doubted} {doubt}"));
    }
    adjust_members(&mut chosen, &names, &all);

    let numbered = numbered_replicate(&chosen);
    let mut times = times(&chosen, &names, numbered.is_some());
    let copy = chosen
        .tokens
        .iter()
        .position(|&(at, _)| given[at] != names[at]);
    if let Some(at) = numbered.or(copy) {
        let (name, time) = (
            names::excerpt(&given[chosen.tokens[at].0]),
            times.values[at],
        );
        times
            .notes
            .push(format!("`{name}` is read as a replicate at time {time}"));
    }
    let numbers_all =
        numbered.is_some() && chosen.tokens.iter().all(|(_, t)| !t.decimals.is_empty());
    let remainder = |&(index, token): &(usize, &Token)| {
        let number = if numbers_all { &*token.decimals } else { "" };
        format!("{}_{number}", remainder(&names[index], token))
    };
    Ok(Reading {
        indices: chosen.tokens.iter().map(|&(index, _)| index).collect(),
        times,
        remainders: chosen.tokens.iter().map(remainder).collect(),
    })
}

/// The names as they were before R or pandas made them unique, unless they may be tenths.
fn without_copy_marks(given: &[String]) -> Vec<String> {
    let originals = names::originals(given);
    let copies = given
        .iter()
        .zip(&originals)
        .filter(|(name, original)| name != original);
    let copied: BTreeSet<&String> = copies.clone().map(|(_, original)| original).collect();
    let ends_in_decimals = |name: &&String| {
        let (whole, decimals) = name.rsplit_once('.').unwrap_or_default();
        whole.ends_with(|c: char| c.is_ascii_digit()) && decimals.parse::<u32>().is_ok()
    };
    let are_most = copied.len() >= 2 && 2 * copied.len() >= names::classes(&originals).len();
    let may_be_tenths = copies.clone().any(|(name, _)| name.ends_with(".9"));
    if copied.iter().any(ends_in_decimals) || are_most && !may_be_tenths {
        return originals;
    }
    given.to_vec()
}

/// Whether a dash or R's point before a number only parts it from the word, and is no minus.
fn dashes_part(chosen: &Candidate<'_>) -> bool {
    chosen.tokens.iter().all(|(_, t)| t.dash != Dash::None)
        || (chosen.tokens.iter()).any(|(_, t)| t.dash == Dash::Unclear && t.value == 0.0)
}

/// `WT_ZT-4`, `WT_ZT-8` beside `KO_ZT4`, `KO_ZT8` are more likely two spellings than a mirror image.
fn doubt_signs(chosen: &Candidate<'_>) -> Option<&'static str> {
    let with = |dash| {
        distinct(
            chosen
                .tokens
                .iter()
                .filter(|(_, t)| t.dash == dash)
                .map(|(_, t)| t.value),
        )
    };
    let mirrored = !dashes_part(chosen) && with(Dash::Unclear) == with(Dash::None);
    mirrored.then_some("may or may not be negative")
}

fn times(chosen: &Candidate<'_>, names: &[String], decimals_count: bool) -> Times {
    let mut sizes: Vec<f64> = chosen.tokens.iter().map(|(_, token)| token.value).collect();
    let as_clock = clock_with_points(chosen).filter(|_| !decimals_count);
    if let Some(hours) = &as_clock {
        sizes.clone_from(hours);
    }
    let dashes_part = dashes_part(chosen);
    let signed = |(&size, (_, token)): (&f64, &(usize, &Token))| {
        let size = if decimals_count { size.trunc() } else { size };
        match token.dash {
            Dash::Minus => (-size, token.unit),
            Dash::Unclear if !dashes_part => (-size, token.unit),
            _ => (size, token.unit),
        }
    };
    let signed: Vec<_> = sizes.iter().zip(&chosen.tokens).map(signed).collect();
    let texts = chosen
        .tokens
        .iter()
        .map(|&(at, token)| &names[at][token.span.clone()]);
    let mut times = Times::in_one_unit(&signed, texts);
    times.unit = times
        .unit
        .or_else(|| TimeUnit::spelt_in(&names[chosen.tokens[0].0]));
    if as_clock.is_some() {
        times
            .notes
            .push("the digits after each point are read as minutes".to_owned());
    }
    times
}

/// R turns `08:30` into `X08.30`. Gives the hours, if only that reading has even steps.
fn clock_with_points(chosen: &Candidate<'_>) -> Option<Vec<f64>> {
    let hours = |(_, token): &(usize, &Token)| {
        let minutes: f64 = token
            .decimals
            .parse()
            .ok()
            .filter(|_| token.decimals.len() == 2)?;
        (minutes < 60.0).then(|| token.value.trunc() + minutes / 60.0)
    };
    let hours: Vec<f64> = chosen.tokens.iter().map(hours).collect::<Option<_>>()?;
    let steps = distinct(hours.iter().copied());
    let as_written = distinct(chosen.tokens.iter().map(|(_, token)| token.value));
    (steps.len() > 3 && rounding::is_even(&steps) && !rounding::is_even(&as_written))
        .then_some(hours)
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

fn remainder(name: &str, token: &Token) -> String {
    let (before, after) = (&name[..token.span.start], &name[token.span.end..]);
    let before = before.strip_suffix('-').unwrap_or(before);
    let after = after.strip_prefix('-').unwrap_or(after);
    // ZT beside CT, or LD beside DD, are two kinds of lighting.
    let lighting = ["zt", "ct", "ld", "dd", "ll"].contains(&&*token.prefix);
    let lighting = if lighting { &token.prefix } else { "" }.to_uppercase();
    format!("{before}_{lighting}_{after}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(header: &str) -> Result<Times, Problem> {
        Ok(read_names(&header.split('|').collect::<Vec<_>>())?.times)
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
            ("D1_CT0|D1_CT12|D2_CT0|CT12d3", &[0.0, 12.0, 24.0, 60.0]),
            ("day1_T0|day1_T8|day1_T16|day2_T0", &[0.0, 8.0, 16.0, 24.0]),
            ("DD1_CT0|DD1_CT12|DD2_CT0", &[0.0, 12.0, 24.0]),
            (
                "2024-02-29_ZT0|2024-02-29_ZT12|2024-03-01_ZT0",
                &[0.0, 12.0, 24.0],
            ),
            ("D1_ZT0|D1_ZT12|D2_ZT24", &[0.0, 12.0, 24.0]),
            ("ZT.8|ZT.4|ZT0|ZT4", &[-8.0, -4.0, 0.0, 4.0]),
            ("ZT.0|ZT.4|ZT.8", &[0.0, 4.0, 8.0]),
            (
                "X0|X0.1|X0.5|X0.5.1|X2|X2.1",
                &[0.0, 0.0, 0.5, 0.5, 2.0, 2.0],
            ),
            ("X02.00|X02.30|X03.00|X03.30", &[2.0, 2.5, 3.0, 3.5]),
            ("8.00|8.50|9.00|9.50", &[8.0, 8.5, 9.0, 9.5]),
            ("2024-01-01|2024-01-01 12:00|2024-01-02", &[0.0, 12.0, 24.0]),
            ("20:00:00|1.00:00:00|1.04:00:00", &[20.0, 24.0, 28.0]),
            ("12am|8 AM|12:30 PM|4pm", &[0.0, 8.0, 12.5, 16.0]),
            ("08:00|12:30", &[8.0, 12.5]),
            ("length|0|4|8|5utr_length", &[0.0, 4.0, 8.0]),
        ];
        for (header, times) in cases {
            assert_eq!(read(header).unwrap().values, *times, "{header}");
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
            "a 2024-01-01 00:00|a 2024-01-01 12:00|a 2024-01-02 00:00",
            "WT_ZT.4|WT_ZT.8|KO_ZT4|KO_ZT8",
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
