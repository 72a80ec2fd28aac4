//! Which samples are one individual.

use rhythm_io::{Dataset, Source, TableReader};

use crate::read;

fn subjects(dataset: &Dataset) -> Option<Vec<Vec<usize>>> {
    dataset.table.design().subjects()?.classes()
}

/// The subjects of twelve samples: four at each of three times.
fn in_header(name: impl Fn(usize, usize) -> String) -> Option<Vec<Vec<usize>>> {
    let names: Vec<String> = (0..12).map(|at| name(at, at / 4 * 8)).collect();
    let text = format!("id,{}\ng{}\n", names.join(","), ",1".repeat(12));
    subjects(&read(text.as_bytes()).unwrap())
}

fn long(column: &str, label: impl Fn(usize) -> String) -> String {
    let line = |at| format!("g,{},{},1\n", label(at), at / 4 * 8);
    format!("id,{column},time,value\n") + &(0..12).map(line).collect::<String>()
}

fn pairs() -> Option<Vec<Vec<usize>>> {
    Some((0..6).map(|pair| vec![2 * pair, 2 * pair + 1]).collect())
}

#[test]
fn names_that_repeat_in_a_header_are_subjects() {
    assert_eq!(
        in_header(|at, time| format!("ZT{time}_m{}", at / 2)),
        pairs()
    );
    let animal = |at: usize| ["A", "B", "C", "D", "E", "F"][at / 2];
    let counted = |at, time| format!("ZT{time}_{}_{}", at + 1, animal(at));
    assert_eq!(in_header(counted), pairs());
}

#[test]
fn times_conditions_and_replicate_numbers_are_not_subjects() {
    let group = |at: usize| ["WT", "KO"][at % 2];
    assert_eq!(in_header(|_, time| format!("ZT{time}")), None);
    assert_eq!(in_header(|at, time| format!("ZT{time}_{}", at % 4)), None);
    assert_eq!(in_header(|at, time| format!("ZT{time}_S{at}_L001")), None);
    assert_eq!(
        in_header(|at, time| format!("{}_ZT{time}", group(at))),
        None
    );
    assert_eq!(
        in_header(|at, time| format!("{}_ZT{time}_{at}", group(at))),
        None
    );
    let numbered = long("sample", |at| format!("rep{}", at % 4));
    assert_eq!(subjects(&read(numbered.as_bytes()).unwrap()), None);
}

#[test]
fn wells_of_one_sample_in_a_long_table_are_a_subject() {
    for column in ["sample", "mouse"] {
        let dataset = read(long(column, |at| format!("m{}", at / 2)).as_bytes()).unwrap();
        assert_eq!(subjects(&dataset), pairs(), "{column}");
        assert!(dataset.summary.join("\n").contains("6 subjects"));
    }
}

#[test]
fn a_named_column_follows_subjects_over_time() {
    let text = long("who", |at| (at % 4).to_string());
    let reader = TableReader::new().subject("who");
    let dataset = reader.read(Source::new("table", text.as_bytes())).unwrap();
    assert_eq!(subjects(&dataset).unwrap()[1], [1, 5, 9]);
}
