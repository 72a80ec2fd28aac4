use std::fmt;

use rhythm_analysis::Outcome;
use rhythm_core::Findings;
use rhythm_io::Checksum;
use serde_json::{Map, Value, json};

/// What it takes to repeat a run, or to see why two runs disagree. It prints as JSON, and holds no
/// date, so that the records of two runs differ only where the runs did.
///
/// ```
/// # use {rhythm_analysis::Analysis, rhythm_core::DEFAULT_SEED, rhythm_export::Record};
/// # use rhythm_io::{Source, TableReader};
/// let text = "id,0,4,8,12,16,20\nDbp,1,3,4,3,1,0\n";
/// let (source, checksum) = Source::new("liver.csv", text.as_bytes()).with_checksum();
/// let table = TableReader::new().read(source)?.table;
/// let outcome = Analysis::new().run(table.values(), table.design())?;
///
/// let record = Record::new(&[outcome], DEFAULT_SEED).input("liver.csv", &checksum);
/// assert!(record.to_string().contains(r#""tests": 1"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Record {
    seed: u64,
    analyses: Vec<Value>,
    inputs: Vec<Value>,
    options: Map<String, Value>,
    reading: Vec<String>,
}

impl Record {
    /// The version, the seed, and for each outcome its times, periods, transform, background and
    /// numbers of tests.
    pub fn new(outcomes: &[Outcome], seed: u64) -> Self {
        Self {
            seed,
            analyses: outcomes.iter().map(analysis).collect(),
            inputs: Vec::new(),
            options: Map::new(),
            reading: Vec::new(),
        }
    }

    /// Adds a file that has been read.
    pub fn input(mut self, name: &str, checksum: &Checksum) -> Self {
        self.inputs
            .push(json!({ "file": name, "sha256": checksum.sha256() }));
        self
    }

    /// Adds a setting.
    pub fn option(mut self, name: &str, value: &str) -> Self {
        self.options.insert(name.to_owned(), value.into());
        self
    }

    /// Adds the reader's [`summary`](rhythm_io::Dataset::summary).
    pub fn reading(mut self, summary: &[String]) -> Self {
        self.reading.extend_from_slice(summary);
        self
    }
}

fn analysis(outcome: &Outcome) -> Value {
    let method = |findings: &Findings| {
        json!({
            "method": findings.method(),
            "rows": findings.fits().len(),
            "tests": findings.tested(),
            "notes": findings.notes().iter().map(ToString::to_string).collect::<Value>(),
        })
    };
    json!({
        "group": outcome.group(),
        "times": outcome.setup().design().times(),
        "period": outcome.setup().periods().to_string(),
        "transform": outcome.transform().transform().name(),
        "size_factors": outcome.transform().size_factors(),
        "preparation": outcome.prepared().steps,
        "background": outcome.background(),
        "draws": outcome.draws(),
        "methods": outcome.findings().iter().map(method).collect::<Value>(),
    })
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let record = json!({
            "program": "rhythm",
            "version": env!("CARGO_PKG_VERSION"),
            "inputs": self.inputs,
            "options": self.options,
            "reading": self.reading,
            "seed": self.seed,
            "analyses": self.analyses,
        });
        writeln!(f, "{record:#}")
    }
}
