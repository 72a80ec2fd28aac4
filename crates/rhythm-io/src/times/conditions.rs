//! Tells from what is left of the sample names whether they are replicates or conditions.

use std::collections::{BTreeSet, HashMap};

use super::distinct;
use crate::{
    Problem,
    names::{self, MOST_PARTS},
};

/// More numbered labels than this, none of them replicated, are individuals, as `m17` and `m23`.
const MOST_UNREPLICATED: usize = 4;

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
    let digit = |at: usize| chars.get(at).is_some_and(char::is_ascii_digit);
    // The signs of Per2-/-, Dex+, 18°C and 0.5µM are part of the label.
    let spaced = chars.iter().enumerate().map(|(at, &c)| match c {
        '-' if at > 0 && alphanumeric(at - 1) && alphanumeric(at + 1) => ' ',
        '.' if at > 0 && digit(at - 1) && digit(at + 1) => c,
        _ if "_.,;:|#=()[]{}\"".contains(c) => ' ',
        _ => c,
    });
    let spaced: String = spaced.collect();
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn stem(part: &str) -> String {
    part.replace(|c: char| c.is_ascii_digit() || c == '.', "")
}

fn number(part: &str) -> Option<f64> {
    part.replace(|c: char| !c.is_ascii_digit(), "").parse().ok()
}

/// Tells a word from the mark of a replicate, such as `rep2`, or `b` in a run of letters.
fn word_test(parts: &[Vec<String>]) -> impl Fn(&str) -> bool + use<> {
    let stems: BTreeSet<String> = parts
        .iter()
        .flatten()
        .map(|p| stem(p).to_lowercase())
        .collect();
    let letters = ('a'..='z').map(String::from);
    let letters: Vec<String> = letters
        .take_while(|l| l == "a" || stems.contains(l))
        .collect();
    move |part| {
        let stem = stem(part).to_lowercase();
        // Without a number, R and S are resistant and susceptible.
        let counts = counts_replicates(&stem) && !["R", "S"].contains(&part);
        !(counts || letters.contains(&stem) && letters.len() > 1)
    }
}

/// The labels that differ among samples of one group, so that nothing is pooled in silence. One
/// that stays at one time names an individual.
pub(crate) fn pooled(
    remainders: &[String],
    times: &[f64],
    groups: Option<&[String]>,
) -> Vec<String> {
    let parts: Vec<Vec<String>> = remainders.iter().map(|name| parts(name)).collect();
    let is_word = word_test(&parts);
    let at_one_time = names::classes(times.iter().map(|time| time.to_bits()));
    let most_replicates = at_one_time.iter().map(Vec::len).max().unwrap_or(0) as f64;
    let is_label = |part: &&String| match &*stem(part).to_lowercase() {
        "" => number(part).is_some_and(|number| number > most_replicates),
        stem => stem == "day" || is_word(part) || part.len() == 1,
    };
    let mut labels = BTreeSet::new();
    for group in names::classes((0..times.len()).map(|at| groups.map(|groups| &groups[at]))) {
        let mut bearers = HashMap::<&String, BTreeSet<usize>>::new();
        for &sample in &group {
            for part in parts[sample].iter().take(MOST_PARTS).filter(is_label) {
                bearers.entry(part).or_default().insert(sample);
            }
        }
        bearers.retain(|_, own| {
            own.len() < group.len() && distinct(own.iter().map(|&at| times[at])).len() > 1
        });
        labels.extend(bearers.into_keys().cloned());
    }
    labels.into_iter().collect()
}

/// One label a sample, if the names show several conditions whose times overlap.
pub(crate) fn find(remainders: &[String], times: &[f64]) -> Result<Option<Vec<String>>, Problem> {
    let parts: Vec<Vec<String>> = remainders.iter().map(|name| parts(name)).collect();
    let is_word = word_test(&parts);
    let words = |parts: &Vec<String>| {
        parts
            .iter()
            .filter(|p| is_word(p))
            .map(|p| stem(p))
            .collect()
    };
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
    if classes.len() == names::classes(labels).len()
        || !all_courses(&classes, times)
        || !overlap(&names::classes(levels), times)
    {
        return false;
    }
    // `mouse` beside `rat` counts nothing.
    let is_kind = |level: &String| {
        names::is_replicate(level)
            && !names::is_numbered(level)
            && !level.to_lowercase().contains("rep")
    };
    if levels.iter().all(is_kind) {
        return true;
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
        "day" | "d" if !in_turn => true,
        word if counts_replicates(word) => false,
        // A temperature or a dose.
        unit if levels[0].starts_with(char::is_numeric)
            && (unit.len() > 1 || unit == "c" && !counts) =>
        {
            true
        }
        word => replicated || unlike_individuals || names::is_condition(word),
    }
}

fn times_of(class: &[usize], times: &[f64]) -> Vec<f64> {
    distinct(class.iter().map(|&sample| times[sample]))
}

fn all_courses(classes: &[Vec<usize>], times: &[f64]) -> bool {
    classes.iter().all(|c| times_of(c, times).len() >= COURSE)
}

/// Whether two classes each have a time course, and one starts before the other ends.
pub(crate) fn overlap(classes: &[Vec<usize>], times: &[f64]) -> bool {
    let mut courses: Vec<Vec<f64>> = classes.iter().map(|c| times_of(c, times)).collect();
    courses.retain(|course| course.len() >= COURSE);
    courses.sort_by(|a, b| a[0].total_cmp(&b[0]));
    courses.windows(2).any(|c| c[1][0] < c[0][c[0].len() - 1])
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
    let courses = classes
        .iter()
        .filter(|c| times_of(c, times).len() >= COURSE)
        .count();
    let individuals = classes.len() > MOST_UNREPLICATED.max(2 * courses);
    if !(overlap(&classes, times) && !individuals || courses == 1 && has_strays(&classes, times)) {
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
    if courses < classes.len() {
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
        let mut groups = super::find(&reading.remainders, &reading.times.values)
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
            super::find(&reading.remainders, &reading.times.values)
        };
        assert!(find(["0h", "6h", "12h", "18h", "amplitude_24h"]).is_err());
        assert_eq!(
            find(["none_0h", "dex_6h", "dex_12h", "dex_18h", "dex_24h"]).unwrap(),
            None
        );
    }

    #[test]
    fn any_number_of_labels_stay_apart() {
        for labels in ["gut eye ear fat skin lung", "0nM 1nM 10nM 100nM 1000nM"] {
            let labels: Vec<&str> = labels.split(' ').collect();
            assert_eq!(groups(&(labels.join("_ZT@ ") + "_ZT@")), labels);
        }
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
            ("18°C_ZT@ 19°C_ZT@", ["18°C", "19°C"]),
            ("1µM_ZT@ 0.5µM_ZT@", ["1µM", "0.5µM"]),
            ("♂_ZT@ ♀_ZT@", ["♂", "♀"]),
            ("肝_ZT@ 心_ZT@", ["肝", "心"]),
            ("mouse1_ZT@ mouse2_ZT@ rat1_ZT@ rat2_ZT@", ["mouse", "rat"]),
            ("R_ZT@ S_ZT@", ["R", "S"]),
            ("day1_ZT@ day14_ZT@", ["day1", "day14"]),
            ("A_ZT@_1 A_ZT@_2 B_ZT@_1 B_ZT@_2", ["A", "B"]),
            ("cond1_ZT@ cond2_ZT@", ["cond1", "cond2"]),
            ("Dex+_ZT@ Dex-_ZT@", ["Dex+", "Dex-"]),
            ("ZT@ KO_ZT@", ["unlabelled", "KO"]),
        ] {
            assert_eq!(groups(patterns), expected, "{patterns}");
        }
    }
}
