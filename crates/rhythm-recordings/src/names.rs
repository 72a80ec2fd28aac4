//! Groups that the names of the series show.

/// Each series' group, if at least half of the names show one: they repeat, or differ only in a
/// number at the end, after a `_`, `-`, `.`, `#` or space.
///
/// ```
/// use rhythm_recordings::groups_in_names;
///
/// assert_eq!(groups_in_names(&["wt_1", "wt_2", "per 1"]).unwrap(), ["wt", "wt", "per"]);
/// assert_eq!(groups_in_names(&["dose 1", "dose 1", "dose 2"]).unwrap(), ["dose 1", "dose 1", "dose 2"]);
/// assert_eq!(groups_in_names(&["Cry1", "Cry2", "A1"]), None);
/// ```
pub fn groups_in_names(names: &[impl AsRef<str>]) -> Option<Vec<&str>> {
    let whole: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    let stems: Vec<&str> = whole.iter().map(|name| stem(name)).collect();
    [whole, stems]
        .into_iter()
        .find(|labels| mostly_repeat(labels))
}

fn mostly_repeat(labels: &[&str]) -> bool {
    let mut sorted = labels.to_vec();
    sorted.sort_unstable();
    let lone = sorted
        .chunk_by(|a, b| a == b)
        .filter(|run| run.len() == 1)
        .count();
    !labels.is_empty() && 2 * lone <= labels.len()
}

fn stem(name: &str) -> &str {
    let without_number = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let stem = without_number.trim_end_matches(['_', '-', '.', '#', ' ']);
    let is_numbered = stem.len() < without_number.len() && without_number.len() < name.len();
    if is_numbered && !stem.is_empty() {
        stem
    } else {
        name
    }
}
