//! Wu et al. (2014): five methods with their published p-values, and beside them RAIN, eJTK and
//! the default.

mod cases;
mod liver;
mod published;
mod simulated;

use rhythm::{
    Detector, Findings, Setup,
    methods::{Arser, Cosopt, Ejtk, Fisher, Haystack, Jtk, Omnibus, Rain},
    ndarray::ArrayView2,
    null::Calibration,
};

use crate::{Data, Page, Result};

/// The methods, in the order that [`detect`] returns them.
const METHODS: [&str; 8] = [
    "Fisher's G",
    "COSOPT",
    "JTK_CYCLE",
    "ARSER",
    "HAYSTACK",
    "RAIN",
    "eJTK",
    "Default",
];
const FISHER: usize = 0;
const COSOPT: usize = 1;
const JTK: usize = 2;
const ARSER: usize = 3;
const HAYSTACK: usize = 4;
const DEFAULT: usize = 7;

/// The methods that the paper compares.
const IN_THE_PAPER: std::ops::RangeToInclusive<usize> = ..=HAYSTACK;

fn detect(setup: &Setup, values: ArrayView2<'_, f64>) -> Result<Vec<Findings>> {
    let published: [&dyn Detector; DEFAULT] = [
        &Fisher::new(),
        &Cosopt::new(),
        &Jtk::new(),
        &Arser::new(),
        &Haystack::new(),
        &Rain::new(),
        &Ejtk::new(),
    ];
    let mut findings = Calibration::published()
        .run(&published, setup, values)?
        .findings;
    findings.extend(
        Calibration::new()
            .run(&[&Omnibus::new()], setup, values)?
            .findings,
    );
    Ok(findings)
}

/// A sampling pattern: its name, the number of samples, and the hours between them.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Pattern(&'static str, usize, f64);

const HOURLY: Pattern = Pattern("1 h/2 days", 48, 1.0);
const TWO_HOURLY: Pattern = Pattern("2 h/2 days", 24, 2.0);
const FOUR_HOURLY: Pattern = Pattern("4 h/2 days", 12, 4.0);
const ONE_DAY: Pattern = Pattern("2 h/1 day", 12, 2.0);
const PATTERNS: [Pattern; 4] = [HOURLY, TWO_HOURLY, FOUR_HOURLY, ONE_DAY];

pub(crate) fn fill(page: &mut Page, data: &Data) -> Result<()> {
    liver::fill(page, data)?;
    let study = cases::Study::run()?;
    page.set("published", published::table(&study))?;
    simulated::fill(page, &study)
}
