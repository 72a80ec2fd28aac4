//! Whatever a sheet holds, each sample keeps its own values.

#![no_main]

use rhythm::io::{CovariateKind, SampleSheet, TableReader};
use rhythm_fuzz::{checked, source, use_one_thread};

const WIDE: &str = "id,s1,s2,s3,s4\ng,1,2,3,4\n";
const LONG: &str = "id,sample,value\ng,s1,1\ng,s2,2\ng,s3,3\ng,s4,4\n";

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let Ok(sheet) = SampleSheet::read(source(bytes)) else {
        return;
    };
    let last = sheet.columns().last().unwrap().clone();
    let plain = TableReader::new().sheet(sheet);
    let adjusted = plain.clone().covariate(&last, CovariateKind::Auto);
    for reader in [plain.clone().group(last), adjusted, plain] {
        for table in [WIDE, LONG] {
            let Some(dataset) = checked(reader.read(source(table.as_bytes()))) else {
                continue;
            };
            for (name, value) in dataset.table.sample_names().iter().zip(dataset.table.values()) {
                assert_eq!(*name, format!("s{value}"));
            }
        }
    }
});
