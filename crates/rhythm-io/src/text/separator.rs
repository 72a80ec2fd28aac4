use std::collections::BTreeMap;

use super::Dialect;
use crate::numbers;

const LINES: usize = 40;

/// Of the usual separators, the one that gives the most numbers in lines of equal length. Tabs
/// are hardly ever part of a cell, so they win wherever most lines have them.
pub(super) fn find(head: &[u8]) -> Dialect {
    let dialect = |separator| Dialect {
        separator,
        short_lines: false,
    };
    let lines = head.split(|byte| b"\r\n".contains(byte));
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    let tabs: Vec<bool> = lines.take(LINES).map(|l| l.contains(&b'\t')).collect();
    if 2 * tabs.iter().filter(|&&has| has).count() > tabs.len() {
        return dialect(b'\t');
    }
    // Among equals the last is chosen.
    let candidates = [b' ', b',', b';', b'\t'].map(dialect);
    let best = candidates.into_iter().max_by_key(|&d| score(d, head));
    best.unwrap_or(candidates[1])
}

/// The numbers in the lines of the best length, and whether most lines are parted at all.
fn score(dialect: Dialect, head: &[u8]) -> (usize, bool) {
    let mut numbers_by_length = BTreeMap::<usize, usize>::new();
    let (mut lines, mut parted) = (0, 0);
    // Reading from memory cannot fail, and neither can this visitor.
    let _ = dialect.visit(head, 1, |line| {
        lines += 1;
        if line.len() > 1 {
            let cells = 0..line.len().min(LINES);
            let numbers = cells.filter(|&at| numbers::is_number(line.bytes(at)));
            *numbers_by_length.entry(line.len()).or_default() += numbers.count();
            parted += 1;
        }
        Ok(lines < LINES)
    });
    let numbers = numbers_by_length.into_values().max().unwrap_or(0);
    (numbers, 2 * parted > lines)
}

#[cfg(test)]
mod tests {
    #[test]
    fn is_not_misled_by_marks_inside_cells() {
        let cases = [
            ("id;0;0,5;1\na;1,5;2,5;3,5\nb;1,5;2,5;3,5\n", b';'),
            ("id,go,0,4\na,x;y;z,1,2\nb,x;y;z,3,4\n", b','),
            ("id\tstart\t0\na\t1;2;3;4;5\t7\nb\t1;2;3;4;5\t8\n", b'\t'),
            ("id, 0, 4\na, 1, 2\n", b','),
            ("\"0\" \"4\"\n\"a\" 1 2\n", b' '),
            ("sample;time\ns1;0,5\n", b';'),
            ("sample,time\nliver a,ZT0\n", b','),
        ];
        for (text, separator) in cases {
            assert_eq!(super::find(text.as_bytes()).separator, separator, "{text}");
        }
    }
}
