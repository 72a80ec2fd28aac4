//! Tab-separated names give finite times or an error, whatever their order.

#![no_main]

use rhythm::io::{TableReader, parse_times, times_from_names};
use rhythm_fuzz::{checked, source, use_one_thread};

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |header: &str| {
    let mut names: Vec<&str> = header.split('\t').collect();
    let forwards = times_from_names(&names).ok();
    if let Some(times) = &forwards {
        assert_eq!(times.len(), names.len());
        assert!(times.iter().flatten().all(|time| time.is_finite()));
    }
    names.reverse();
    let mut backwards = times_from_names(&names).ok();
    backwards.iter_mut().for_each(|times| times.reverse());
    assert_eq!(backwards, forwards);

    let table = format!("id\t{header}\na{}\n", "\t1".repeat(names.len()));
    checked(TableReader::new().read(source(table.as_bytes())));
    assert!(parse_times(header).iter().flatten().all(|time| time.is_finite()));
});
