//! What the name of an output promises.

use std::path::Path;

use crate::{Error, Problem};

/// Extensions that name a format. Any other, such as `.txt` or `.out`, promises nothing.
#[rustfmt::skip]
const FORMATS: &[&str] = &[
    "tsv", "tab", "csv", "json", "jsonl", "ndjson", "xlsx", "html", "htm",
    "xls", "xlsm", "xlsb", "ods", "numbers", "xml", "yaml", "yml", "toml", "md",
    "parquet", "feather", "arrow", "h5", "hdf5", "h5ad", "rds", "rda", "rdata", "mat", "npy", "npz",
    "pkl", "sqlite", "db", "sav", "dta", "pdf", "svg", "png", "jpg", "jpeg", "doc", "docx", "odt",
    "gz", "gzip", "bgz", "tgz", "tar", "xz", "lzma", "lz", "lz4", "bz", "bz2", "zst", "zstd", "br",
    "z", "zip", "7z", "rar",
];

pub(super) fn is_gzip(path: &Path) -> bool {
    path.extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("gz"))
}

/// The format that a name promises, in lower case and apart from a last `.gz`.
pub(super) fn promised(path: &Path) -> Option<&'static str> {
    let plain = if is_gzip(path) {
        Path::new(path.file_stem()?)
    } else {
        path
    };
    let extension = plain.extension()?;
    let is_named = |format: &&str| extension.eq_ignore_ascii_case(format);
    FORMATS.iter().copied().find(is_named)
}

/// Checks that a name promises one of the `allowed` formats, or none. A further `.gz` is allowed.
///
/// ```
/// use rhythm_io::check_extension;
///
/// assert!(check_extension("report.html.gz", &["html"]).is_ok());
/// assert!(check_extension("report.pdf", &["html"]).is_err());
/// ```
///
/// # Errors
/// If it promises another.
pub fn check_extension(path: impl AsRef<Path>, allowed: &[&str]) -> Result<(), Error> {
    let path = path.as_ref();
    let Some(other) = promised(path).filter(|format| !allowed.contains(format)) else {
        return Ok(());
    };
    let problem = Problem::Format(format!(
        "this is not written as .{other}; use .{}, and add .gz to compress",
        allowed.join(" or .")
    ));
    Err(Error::from(problem).in_file(&path.to_string_lossy()))
}
