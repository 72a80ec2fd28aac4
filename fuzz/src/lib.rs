//! What the fuzz targets share.

use rhythm::io::{Dataset, Error, Source};

/// Keeps all work on the fuzzer's thread, so that coverage is repeatable.
pub fn use_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    pool.use_current_thread().build_global().unwrap();
}

/// Bytes under the name that [`checked`] expects.
pub fn source(bytes: &[u8]) -> Source<'_> {
    Source::new("input", bytes)
}

/// Checks that an error names its file, or that a table is consistent.
pub fn checked(read: Result<Dataset, Error>) -> Option<Dataset> {
    let named = |error: &Error| assert!(error.to_string().starts_with("input"), "{error}");
    let dataset = read.inspect_err(named).ok()?;
    let design = dataset.table.design();
    assert!(!dataset.table.ids().is_empty());
    assert!(design.order().is_sorted(), "the samples are in time order");
    if let Some(groups) = &dataset.groups {
        assert_eq!(groups.len(), design.samples());
    }
    Some(dataset)
}
