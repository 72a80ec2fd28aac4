use clap::Args;
use rayon::ThreadPoolBuilder;

/// The option that every command takes.
#[derive(Args, Clone, Copy)]
pub struct Threads {
    /// Threads to use; results do not depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// A pool of that size, yet to be built.
    pub fn pool(self) -> ThreadPoolBuilder {
        ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from))
    }
}
