use std::panic::{self, AssertUnwindSafe};

use crate::{Failure, Threads, failure::explain};

/// Each piece of work has a new pool, since one that lasted would hang in a forked process, such
/// as a worker of `multiprocessing` or `mclapply`.
pub(super) fn on_threads<T: Send>(
    threads: Threads,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> Result<T, Failure> {
    let pooled = || threads.pool().build()?.install(work);
    let done = panic::catch_unwind(AssertUnwindSafe(pooled));
    done.map_err(|_| Failure::bug("rhythm stopped on a fault of its own"))?
        .map_err(explain)
}
