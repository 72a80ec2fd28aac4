//! Any bytes give a table or an error, and the same one when saved as UTF-16.

#![no_main]

use rhythm::io::{Dataset, TableReader};
use rhythm_fuzz::{checked, source, use_one_thread};

fn contents(dataset: Dataset) -> String {
    format!("{:?}", (dataset.table, dataset.groups, dataset.unit))
}

libfuzzer_sys::fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    let read = |bytes| checked(TableReader::new().read(source(bytes))).map(contents);
    let plain = read(bytes);
    checked(TableReader::new().times([0.0, 8.0, 16.0]).missing("-9").read(source(bytes)));

    let is_text = |text: &&str| !text.starts_with(['\u{feff}', 'P']) && !text.contains(['\0', '\u{fffd}']);
    if let Some(text) = str::from_utf8(bytes).ok().filter(is_text) {
        let wide = format!("\u{feff}{text}");
        let wide: Vec<u8> = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(&wide), plain);
    }
});
