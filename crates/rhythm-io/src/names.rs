//! What the name of a column says about it, and names in messages.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use unicode_normalization::UnicodeNormalization;

use crate::{Problem, Role, TimeUnit};

/// No real name has more parts, and a hostile one then costs little.
pub(crate) const MOST_PARTS: usize = 16;

#[rustfmt::skip]
const IDS: [&str; 16] = [
    "id", "gene", "probe", "symbol", "name", "protein", "transcript", "feature", "orf", "locus",
    "accession", "metabolite", "compound", "ensembl", "entrez", "series",
];

/// Numbers under these names tell individuals or batches apart, and measure nothing.
#[rustfmt::skip]
const REPLICATES: [&str; 29] = [
    "rep", "replicate", "biorep", "techrep", "repeat", "sample", "library", "subject", "subj",
    "individual", "participant", "patient", "person", "donor", "animal", "mouse", "rat", "fly",
    "plant", "cage", "litter", "batch", "block", "plate", "run", "lane", "chip", "array", "exp",
];

#[rustfmt::skip]
const CONDITIONS: [&str; 14] = [
    "group", "grp", "condition", "cond", "genotype", "geno", "treatment", "treat", "diet", "tissue",
    "sex", "strain", "dose", "cohort",
];

#[rustfmt::skip]
const VALUES: [&str; 13] = [
    "value", "expression", "expr", "count", "abundance", "intensity", "signal", "level",
    "measurement", "tpm", "fpkm", "cpm", "y",
];

/// Without the spaces, invisible characters and leftover quotation marks around it.
pub(crate) fn trim(text: &str) -> &str {
    let padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{200b}');
    let bare = text.trim_matches(padding);
    // The `csv` crate leaves the quotation marks of `a, "b"` in place.
    let quoted = bare.strip_prefix('"').and_then(|b| b.strip_suffix('"'));
    quoted.filter(|_| text.starts_with(' ')).unwrap_or(bare)
}

/// The words of `sampleID_2` are `sample` and `id`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_alphabetic() {
            match words.last_mut() {
                Some(word)
                    if previous.is_uppercase() || previous.is_alphabetic() && !c.is_uppercase() =>
                {
                    word.extend(c.to_lowercase());
                }
                _ => words.push(c.to_lowercase().collect()),
            }
        }
        previous = c;
    }
    words
}

/// Whether a word of the name is in the list, perhaps with a plural or `id` joined to it.
fn mentions(name: &str, list: &[&str]) -> bool {
    words(name).iter().any(|word| {
        let forms = ["", "s", "id", "name", "set"].map(|ending| word.strip_suffix(ending));
        forms.into_iter().flatten().any(|form| list.contains(&form))
    })
}

pub(crate) fn is_plain_id(name: &str) -> bool {
    ["id", "id_ref", "#id"]
        .iter()
        .any(|id| id.eq_ignore_ascii_case(name))
}

pub(crate) fn is_id(name: &str) -> bool {
    mentions(name, &IDS)
}

pub(crate) fn is_replicate(name: &str) -> bool {
    mentions(name, &REPLICATES)
}

pub(crate) fn is_condition(name: &str) -> bool {
    mentions(name, &CONDITIONS)
}

/// Whether numbers in such a column stand for classes. A dose or a `subject_age` is measured.
pub(crate) fn is_label(name: &str) -> bool {
    let counters = [
        "no", "nr", "num", "number", "code", "id", "site", "center", "centre",
    ];
    let labels = |word: &String| {
        word != "dose" && (is_replicate(word) || is_condition(word) || counters.contains(&&**word))
    };
    words(name).last().is_some_and(labels)
}

pub(crate) fn is_remark(name: &str) -> bool {
    mentions(name, &["remark", "note", "comment", "flag", "status"])
}

pub(crate) fn is_total(id: &str) -> bool {
    mentions(id, &["total", "sum"])
}

pub(crate) fn is_value(name: &str) -> bool {
    mentions(name, &VALUES)
}

/// How surely a column holds times: 3 for `time`, 2 for `time_h` or `ZT`, 1 for `hours` or `t`.
pub(crate) fn time_rank(name: &str) -> u8 {
    let words = words(name);
    let is_time = |word: &String| {
        ["time", "times", "timepoint", "timestamp", "datetime", "zt"].contains(&word.as_str())
    };
    match &words[..] {
        _ if is_numbered(name) => 0,
        _ if name.eq_ignore_ascii_case("time") => 3,
        _ if words.iter().any(is_time) => 2,
        [word] if ["ct", "t", "tp", "date"].contains(&word.as_str()) => 1,
        [first, ..] => u8::from(TimeUnit::from_word(first).is_some() && first.len() > 1),
        [] => 0,
    }
}

/// Whether a column holds the day or the date, as `Day` and `sampling_date` do.
pub(crate) fn is_day(name: &str) -> bool {
    let days = ["day", "days", "date"];
    let others = [
        "no",
        "number",
        "of",
        "sampling",
        "collection",
        "experiment",
        "study",
        "recording",
    ];
    let words = words(name);
    !is_numbered(name)
        && words.iter().any(|word| days.contains(&&**word))
        && words
            .iter()
            .all(|word| days.contains(&&**word) || others.contains(&&**word))
}

/// A name as R's `make.names` rewrites it, without regard to case: `4-a` is `X4.a`.
pub(crate) fn mangled(name: &str) -> String {
    #[rustfmt::skip]
    const RESERVED: [&str; 15] = [
        "if", "else", "repeat", "while", "function", "for", "in", "next", "break",
        "true", "false", "null", "inf", "nan", "na",
    ];
    let name: String = name.nfkc().flat_map(char::to_lowercase).collect();
    let mut chars = name.chars();
    let starts_well = match chars.next() {
        Some('.') => !chars.next().is_some_and(|c| c.is_ascii_digit()),
        first => first.is_none_or(char::is_alphabetic),
    };
    let start = if starts_well { "" } else { "x" };
    let end = if RESERVED.contains(&&*name) { "." } else { "" };
    format!(
        "{start}{}{end}",
        name.replace(|c: char| !c.is_alphanumeric() && c != '_', ".")
    )
}

/// R and pandas turn `a`, `a`, `a` into `a`, `a.1`, `a.2`. This turns them back.
pub(crate) fn originals(names: &[String]) -> Vec<String> {
    let all: HashSet<&str> = names.iter().map(String::as_str).collect();
    let has = |base: &str, copy: u32| all.contains(&*format!("{base}.{copy}"));
    let original = |name: &String| {
        let (base, ending) = name.rsplit_once('.')?;
        let copy: u32 = ending
            .parse()
            .ok()
            .filter(|_| !ending.starts_with(['0', '+']))?;
        let follows = has(base, 1) && (copy == 1 || has(base, copy - 1));
        (all.contains(base) && follows && !has(name, 1)).then(|| base.to_owned())
    };
    names
        .iter()
        .map(|name| original(name).unwrap_or_else(|| name.clone()))
        .collect()
}

/// The column with this name; failing that, in another letter case or as R rewrites it.
pub(crate) fn position(header: &[String], name: &str) -> Result<usize, Problem> {
    let exact = header.iter().position(|column| column == name);
    let loose = || header.iter().position(|c| mangled(c) == mangled(name));
    exact.or_else(loose).ok_or_else(|| Problem::NoColumn {
        name: name.to_owned(),
        found: list(header),
    })
}

/// As in "2 samples: `a`, `b`".
pub(crate) fn counted(names: &[String], noun: &str) -> String {
    format!("{}: {}", plural(names.len(), noun), list(names))
}

/// The column that the user named, or else the one whose name most surely means time. A day
/// serves only where nothing finer does.
pub(crate) fn time_column(header: &[String], named: Option<&str>) -> Result<usize, Problem> {
    if let Some(name) = named {
        return position(header, name);
    }
    let rank = |name: &String| (time_rank(name), !is_day(name));
    let best = header.iter().map(rank).max().filter(|best| best.0 > 0);
    let equals = (0..header.len()).filter(|&at| Some(rank(&header[at])) == best);
    only(header, &equals.collect::<Vec<_>>(), Role::Time)
}

/// The one candidate for a role.
pub(crate) fn only(header: &[String], candidates: &[usize], role: Role) -> Result<usize, Problem> {
    let found = match candidates {
        [only] => return Ok(*only),
        [] => list(header),
        several => list(several.iter().map(|&at| &header[at])),
    };
    Err(Problem::UnclearColumn { role, found })
}

pub(crate) fn is_numbered(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit())
}

/// A name with each number masked, so that `ZT4` and `ZT12.5` are alike.
pub(crate) fn shape(name: &str) -> String {
    let mut shape = String::new();
    for c in name.chars() {
        match c {
            '0'..='9' | '.' | ',' if shape.ends_with('0') => {}
            '0'..='9' => shape.push('0'),
            _ => shape.push(c),
        }
    }
    shape
}

/// Short and printable, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let visible = |c: char| if c.is_control() { '�' } else { c };
    let mut excerpt: String = text.chars().take(60).map(visible).collect();
    if text.chars().nth(60).is_some() {
        excerpt.push('…');
    }
    excerpt
}

pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Names for a message: all of a few, or the ends of many.
pub(crate) fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |name: &str| format!("`{}`", excerpt(name));
    let names: Vec<String> = names.into_iter().map(|name| quote(name.as_ref())).collect();
    match &names[..] {
        [] => "none".to_owned(),
        [a, b, c, .., z] if names.len() > 8 => format!("{a}, {b}, {c} … {z}"),
        few => few.join(", "),
    }
}

/// The indices of each distinct key, in order of first appearance.
pub(crate) fn classes<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> Vec<Vec<usize>> {
    let (mut codes, mut classes) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for (index, key) in keys.into_iter().enumerate() {
        let code = *codes.entry(key).or_insert(classes.len());
        classes.resize_with(classes.len().max(code + 1), Vec::new);
        classes[code].push(index);
    }
    classes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_columns_by_their_words() {
        assert_eq!(words("sampleID_2 (Liver)"), ["sample", "id", "liver"]);
        assert!(["geneSymbol", "Geneid", "Probes", "ID_REF"].map(is_id) == [true; 4]);
        assert!(!is_id("lipid") && !is_replicate("age"));
        let ranks = ["Time", "time_hoursawake", "Hours", "lifetime", "time4"].map(time_rank);
        assert_eq!(ranks, [3, 2, 1, 0, 0]);
    }
}
