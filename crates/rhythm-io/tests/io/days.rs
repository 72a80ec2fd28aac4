//! Dates, clocks and days.

use rhythm_io::{Problem, Restarts, SampleSheet, Source, TableReader, TimeUnit};

use crate::{assert_says, lines, read, read_with, row, times};

const TWO_DAYS: [f64; 8] = [0.0, 6.0, 12.0, 18.0, 24.0, 30.0, 36.0, 42.0];

/// Eight lines, six hours apart, from their day, their hour and a value.
fn two_days(header: &str, line: impl Fn(usize, usize, usize) -> String) -> String {
    lines(header, 8, |at| line(at / 4 + 1, at % 4 * 6, at * at))
}

#[test]
fn every_way_of_giving_the_day_makes_one_course() {
    for text in [
        two_days("Timestamp,a", |d, h, v| {
            format!("2024-03-0{d} {h:02}:00,{v}")
        }),
        two_days("Date,Time,a", |d, h, v| format!("2{d}/03/2024,{h}:00,{v}")),
        two_days("Nr,Date,Time,a", |d, h, v| {
            format!("{},{d} Mar 24,{h}:00:00,{v}", 4 * d + h / 6)
        }),
        two_days("date,clock,a,b", |d, h, v| format!("2024-03-0{d},{h}:00,{v},0")),
        "day,1,1,1,1,2,2,2,2\nZT,0,6,12,18,0,6,12,18\na,0,1,4,9,16,25,36,49\n".to_owned(),
        ",Day 1,,,,Day 2\nid,0,6,12,18,0,6,12,18\na,0,1,4,9,16,25,36,49\n".to_owned(),
        ",2024-02-29,,,,2024-03-01\nid,0:00,6:00,12:00,18:00,0:00,6:00,12:00,18:00\na,0,1,4,9,16,25,36,49\n".to_owned(),
        two_days("day,hour,a", |d, h, v| format!("{d},{h},{v}")),
        two_days("gene,ZT,Day,value", |d, h, v| format!("a,{h},D{d},{v}")),
        two_days("Time,a", |_, h, v| format!("{h}:00,{v}")),
        two_days("Time,1", |_, h, v| format!("{h}:00:00,{v}")),
        two_days("Time,lights,a,b", |_, h, v| {
            format!("{h}:00,{},{v},0", ["on", "off"][h / 12])
        }),
        two_days("sample,Time,a,b", |d, h, v| format!("s{d}{h},{h}:00,{v},0")),
        two_days("Time,a", |d, h, v| format!("{}.{h:02}:00:00,{v}", d - 1)),
    ] {
        let dataset = read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(times(&dataset), TWO_DAYS, "{text}");
        assert_eq!(
            row(&dataset, 0),
            [0.0, 1.0, 4.0, 9.0, 16.0, 25.0, 36.0, 49.0],
            "{text}"
        );
        assert_eq!(dataset.groups, None, "{text}");
    }
}

#[test]
fn a_sheet_s_day_column_counts_unless_it_is_asked_for() {
    let sheet = two_days("sample,ZT,day", |d, h, v| format!("s{v},{h},{d}"));
    let sheet = SampleSheet::read(Source::new("sheet", sheet.as_bytes())).unwrap();
    let table = "id,s0,s1,s4,s9,s16,s25,s36,s49\ng,1,2,3,4,5,6,7,8\n";
    let reader = TableReader::new().sheet(sheet);
    assert_eq!(times(&read_with(reader.clone(), table)), TWO_DAYS);
    assert_eq!(times(&read_with(reader.group("day"), table))[7], 18.0);
}

#[test]
fn days_in_names_keep_their_groups_whole() {
    let name = |at: usize| {
        format!(
            "{}_D{}_CT{}_{}",
            ["WT", "KO"][at / 16],
            at / 8 % 2 + 1,
            at / 2 % 4 * 6,
            at % 2 + 1
        )
    };
    let names: Vec<String> = (0..32).map(name).collect();
    let dataset =
        read(format!("id,{}\ng{}\n", names.join(","), ",1".repeat(32)).as_bytes()).unwrap();
    assert_eq!(dataset.table.design().distinct_times(), TWO_DAYS);
    assert_says(&dataset, "WT (16 samples), KO (16 samples)");
}

#[test]
fn a_line_that_is_absent_shifts_no_day() {
    let line = |at: usize| format!("g{},{}:00,{}", at / 8, at % 4 * 6, at % 8);
    let text = lines("id,time,value", 24, line).replace("g1,6:00,1\n", "");
    let values = row(&read(text.as_bytes()).unwrap(), 1);
    assert!(values[1].is_nan() && values[5] == 5.0, "{values:?}");
}

#[test]
fn times_that_start_again_are_refused_until_they_are_explained() {
    for text in [
        "id,ZT0,ZT6,ZT12,ZT18,ZT0,ZT6,ZT12,ZT18\ng,1,2,3,4,5,6,7,8\n".to_owned(),
        "id,X0,X6,X12,X18,X0.1,X6.1,X12.1,X18.1\ng,1,2,3,4,5,6,7,8\n".to_owned(),
        two_days("id,time,value", |_, h, v| format!("g,{h},{v}")),
        two_days("ZT,a,b", |_, h, v| format!("{h},{v},0")),
    ] {
        let error = read(text.as_bytes()).unwrap_err();
        assert!(
            matches!(error.problem(), Problem::TimesRestart(_)),
            "{error}"
        );
        let with = |restarts| read_with(TableReader::new().restarts(restarts), &text);
        assert_eq!(times(&with(Restarts::Days)), TWO_DAYS);
        assert_eq!(times(&with(Restarts::Replicates))[..3], [0.0, 0.0, 6.0]);
    }
}

#[test]
fn runs_that_cannot_be_days_are_replicates() {
    for header in [
        "0_a,8_a,16_a,0_b,8_b,16_b",
        "0,16,32,0,16,32",
        "ZT0.1,ZT8.1,ZT16.1,ZT0.2,ZT8.2,ZT16.2",
    ] {
        let dataset = read(format!("id,{header}\ng,1,2,3,4,5,6\n").as_bytes()).unwrap();
        assert_eq!(row(&dataset, 0), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0], "{header}");
    }
}

#[test]
fn minutes_and_seconds_are_not_hours() {
    for text in [
        "Time,a\nmm:ss,cps\n0:00,1\n0:30,2\n1:00,3\n",
        "Time (mm:ss),a\n0:00,1\n0:30,2\n1:00,3\n",
        "Time (min:s),0:00,0:30,1:00\na,1,2,3\n",
    ] {
        let dataset = read(text.as_bytes()).unwrap();
        assert_eq!(
            (times(&dataset), dataset.unit),
            (&[0.0, 0.5, 1.0][..], Some(TimeUnit::Minutes))
        );
    }
}

#[test]
fn a_monitor_file_has_32_channels_and_gaps_where_it_failed() {
    let line = |at: usize| {
        let (day, hour, status) = (
            3 + (at + 1) / 4,
            (at + 1) % 4 * 6,
            if at == 2 { 51 } else { 1 },
        );
        let channels: String = (0..32)
            .map(|channel| format!("\t{}", channel + at))
            .collect();
        format!(
            "{}\t{day} Mar 21\t{hour:02}:00:00\t{status}{}{channels}",
            70 + at,
            "\t0".repeat(6)
        )
    };
    let dataset = read(lines("", 5, line).as_bytes()).unwrap();
    assert_eq!(times(&dataset), TWO_DAYS[1..6].to_vec());
    assert_eq!(dataset.table.ids()[31], "channel_32");
    assert_eq!(
        format!("{:?}", row(&dataset, 31)),
        "[31.0, 32.0, NaN, 34.0, 35.0]"
    );
    assert_says(&dataset, "first midnight");
}
