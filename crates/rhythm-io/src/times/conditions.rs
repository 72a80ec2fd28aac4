//! Tells from what is left of the sample names whether they are replicates or conditions.

use std::collections::{BTreeSet, HashMap};

use super::distinct;
use crate::{Problem, names};

/// More labels than this, none of them replicated, are individuals.
const MOST_UNREPLICATED: usize = 4;

/// No real name has more parts, and a hostile one then costs little.
const MOST_PARTS: usize = 16;

/// The fewest distinct times that make a time course.
const COURSE: usize = 3;

/// Whether a word, in lower case, only announces the number of a replicate or an accession.
pub(super) fn counts_replicates(word: &str) -> bool {
    let short = [
        "", "r", "s", "br", "i", "ii", "iii", "iv", "gsm", "srr", "day",
    ];
    let lettered = word.len() == 4 && word.starts_with("rep");
    short.contains(&word) || lettered || names::is_replicate(word)
}

/// Whether a remainder such as `_rep2` or `b` holds nothing but the mark of a replicate.
pub(super) fn only_counts(remainder: &str) -> bool {
    let counts = |word: &String| word.len() == 1 || counts_replicates(word);
    names::words(remainder).iter().all(counts)
}

fn parts(remainder: &str) -> Vec<String> {
    let chars: Vec<char> = remainder.chars().collect();
    let alphanumeric = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    // The signs of Per2-/- and Dex+ are part of the label.
    let spaced = chars.iter().enumerate().map(|(at, &c)| match c {
        '-' if at > 0 && alphanumeric(at - 1) && alphanumeric(at + 1) => ' ',
        '+' | '-' | '/' => c,
        _ if c.is_alphanumeric() => c,
        _ => ' ',
    });
    let spaced: String = spaced.collect();
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn stem(part: &str) -> String {
    part.replace(|c: char| c.is_ascii_digit(), "")
}

fn number(part: &str) -> Option<f64> {
    part.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

/// One label a sample, if the names show several conditions whose times overlap.
pub(crate) fn find(remainders: &[String], times: &[f64]) -> Result<Option<Vec<String>>, Problem> {
    let parts: Vec<Vec<String>> = remainders.iter().map(|name| parts(name)).collect();
    let stems: BTreeSet<String> = parts
        .iter()
        .flatten()
        .map(|p| stem(p).to_lowercase())
        .collect();
    let letters = ('a'..='z').map(String::from);
    let letters: Vec<String> = letters
        .take_while(|l| l == "a" || stems.contains(l))
        .collect();
    let is_word = |stem: &String| {
        let stem = stem.to_lowercase();
        !(counts_replicates(&stem) || letters.contains(&stem) && letters.len() > 1)
    };
    let words = |parts: &Vec<String>| parts.iter().map(|p| stem(p)).filter(is_word).collect();
    let mut labels: Vec<Vec<String>> = parts.iter().map(words).collect();

    for class in by_label(&labels) {
        let slots = parts[class[0]].len();
        if class.iter().any(|&sample| parts[sample].len() != slots) {
            continue;
        }
        let own_times: Vec<f64> = class.iter().map(|&sample| times[sample]).collect();
        let mut own: Vec<Vec<String>> = class.iter().map(|&s| labels[s].clone()).collect();
        let column = |slot: usize| class.iter().map(|&s| parts[s][slot].clone()).collect();
        for column in (0..slots.min(MOST_PARTS)).map(column) {
            refine(&mut own, column, &own_times);
        }
        for (sample, label) in class.into_iter().zip(own) {
            labels[sample] = label;
        }
    }
    label_courses(&labels, times)
}

fn by_label(labels: &[Vec<String>]) -> Vec<Vec<usize>> {
    names::classes(labels.iter().map(|words| words.join("_").to_lowercase()))
}

/// Adds one part of the names to the labels, if it is shared by all or sets conditions apart.
fn refine(labels: &mut [Vec<String>], column: Vec<String>, times: &[f64]) {
    let stems = column.iter().map(|part| stem(part)).collect();
    let is_shared = column.iter().all(|part| *part == column[0]);
    let sets_apart = |levels: &Vec<String>| is_shared || are_conditions(levels, labels, times);
    let levels = [column, stems].into_iter().find(sets_apart);
    for (label, level) in labels.iter_mut().zip(levels.unwrap_or_default()) {
        match label.iter().position(|word| *word == stem(&level)) {
            Some(at) => label[at] = level,
            None if is_shared => {}
            None => label.push(level),
        }
    }
}

/// Whether parts such as `18C`, `25C` or `A`, `B` divide the samples further. Those that run
/// 1, 2, 3 or a, b, c count replicates, unless each has replicates of its own.
fn are_conditions(levels: &[String], labels: &[Vec<String>], times: &[f64]) -> bool {
    let classes = names::classes(labels.iter().zip(levels));
    if classes.len() == names::classes(labels).len() || !all_courses(&classes, times) {
        return false;
    }
    let numbers = distinct(levels.iter().filter_map(|level| number(level)));
    let in_turn = numbers.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
    // The number in Per1KO names a gene.
    let inside = |level: &String| {
        level
            .trim_matches(char::is_numeric)
            .contains(char::is_numeric)
    };
    let counts = (in_turn || numbers[0] == 1.0) && !levels.iter().any(inside);
    let unlike_individuals = !counts && classes.len() <= MOST_UNREPLICATED;
    let replicated = is_replicated(&classes, times);
    match &*stem(&levels[0]).to_lowercase() {
        "" => replicated && !counts,
        "day" => unlike_individuals,
        word if counts_replicates(word) => false,
        word => replicated || unlike_individuals || names::is_condition(word),
    }
}

fn times_of(class: &[usize], times: &[f64]) -> Vec<f64> {
    distinct(class.iter().map(|&sample| times[sample]))
}

fn all_courses(classes: &[Vec<usize>], times: &[f64]) -> bool {
    classes.iter().all(|c| times_of(c, times).len() >= COURSE)
}

fn is_replicated(classes: &[Vec<usize>], times: &[f64]) -> bool {
    classes.iter().any(|c| times_of(c, times).len() < c.len())
}

/// Whether a few names differ from all the rest, as `amplitude_24h` does among `0h`, `4h`, `8h`.
/// An untreated start, as in `control_0h`, belongs to the course.
fn has_strays(classes: &[Vec<usize>], times: &[f64]) -> bool {
    let start = times.iter().copied().fold(f64::INFINITY, f64::min);
    let (main, few): (Vec<_>, Vec<_>) =
        classes.iter().partition(|c| 4 * c.len() >= 3 * times.len());
    !main.is_empty()
        && few
            .into_iter()
            .flatten()
            .any(|&sample| times[sample] > start)
}

fn label_courses(labels: &[Vec<String>], times: &[f64]) -> Result<Option<Vec<String>>, Problem> {
    let classes = by_label(labels);
    let mut courses: Vec<Vec<f64>> = classes.iter().map(|c| times_of(c, times)).collect();
    courses.retain(|course| course.len() >= COURSE);
    courses.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let overlap = courses.windows(2).any(|c| c[1][0] < c[0][c[0].len() - 1]);
    let individuals = classes.len() > MOST_UNREPLICATED && !is_replicated(&classes, times);
    if !(overlap && !individuals || courses.len() == 1 && has_strays(&classes, times)) {
        return Ok(None);
    }
    let mut uses = HashMap::<&String, usize>::new();
    for class in &classes {
        for word in labels[class[0]].iter().collect::<BTreeSet<_>>() {
            *uses.entry(word).or_default() += 1;
        }
    }
    let name = |class: &Vec<usize>| {
        let own = labels[class[0]]
            .iter()
            .filter(|word| uses[word] < classes.len());
        match own.map(String::as_str).collect::<Vec<_>>().join("_") {
            name if name.is_empty() => "unlabelled".to_owned(),
            name => name,
        }
    };
    let class_names: Vec<String> = classes.iter().map(name).collect();
    if courses.len() < classes.len() {
        return Err(Problem::UnevenConditions(names::list(&class_names)));
    }
    let mut groups = vec![String::new(); times.len()];
    for (class, name) in classes.iter().zip(&class_names) {
        class
            .iter()
            .for_each(|&sample| groups[sample].clone_from(name));
    }
    Ok(Some(groups))
}

#[cfg(test)]
mod tests {
    use crate::times::read_names;

    /// The groups found when each pattern is sampled at 0, 8 and 16.
    fn groups(patterns: &str) -> Vec<String> {
        let expand = |p: &str| ["0", "8", "16"].map(|time| p.replace('@', time));
        let names: Vec<String> = patterns.split(' ').flat_map(expand).collect();
        let reading = read_names(&names.iter().map(String::as_str).collect::<Vec<_>>()).unwrap();
        let mut groups = super::find(&reading.remainders, &reading.times)
            .unwrap()
            .unwrap_or_default();
        groups.dedup();
        groups
    }

    #[test]
    fn replicates_are_one_group() {
        for patterns in [
            "ZT@_1 ZT@_2",
            "ZT@ ZT@_rep2",
            "liver_ZT@_a liver_ZT@_b",
            "WT1_ZT@ WT2_ZT@",
            "WT4_ZT@ WT5_ZT@",
            "ZT@_r1_L001 ZT@_r2_L001",
            "mouse17_CT@ mouse23_CT@",
            "@h_repA @h_repB",
        ] {
            assert_eq!(groups(patterns), [""; 0], "{patterns}");
        }
    }

    #[test]
    fn numbered_conditions_stay_apart_beside_a_shorter_name() {
        let patterns = "WT_ZT@ Per1_KO_ZT@_1 Per1_KO_ZT@_2 Per2_KO_ZT@_1 Per2_KO_ZT@_2";
        assert_eq!(groups(patterns), ["WT", "Per1_KO", "Per2_KO"]);
    }

    #[test]
    fn a_stray_name_is_refused_but_an_untreated_start_is_not() {
        let find = |names: [&str; 5]| {
            let reading = read_names(&names).unwrap();
            super::find(&reading.remainders, &reading.times)
        };
        assert!(find(["0h", "6h", "12h", "18h", "amplitude_24h"]).is_err());
        assert_eq!(
            find(["none_0h", "dex_6h", "dex_12h", "dex_18h", "dex_24h"]).unwrap(),
            None
        );
    }

    #[test]
    fn conditions_are_told_apart() {
        for (patterns, expected) in [
            ("liver_WT_ZT@ liver_KO_ZT@", ["WT", "KO"]),
            ("WT1_ZT@ WT2_ZT@ KO1_ZT@ KO2_ZT@", ["WT", "KO"]),
            ("WT-ZT@-a WT-ZT@-b KO-ZT@-a KO-ZT@-b", ["WT", "KO"]),
            ("ZT@_M ZT@_F", ["M", "F"]),
            ("WT_@h Per2_@h", ["WT", "Per2"]),
            ("Per1KO_@h Per2KO_@h", ["Per1KO", "Per2KO"]),
            ("ZT@ CT@", ["ZT", "CT"]),
            ("18C_@h 25C_@h", ["18C", "25C"]),
            ("A_ZT@_1 A_ZT@_2 B_ZT@_1 B_ZT@_2", ["A", "B"]),
            ("cond1_ZT@ cond2_ZT@", ["cond1", "cond2"]),
            ("Dex+_ZT@ Dex-_ZT@", ["Dex+", "Dex-"]),
            ("ZT@ KO_ZT@", ["unlabelled", "KO"]),
        ] {
            assert_eq!(groups(patterns), expected, "{patterns}");
        }
    }
}
