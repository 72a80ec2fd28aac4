use rayon::prelude::*;

use crate::Error;

const BLOCKS_PER_THREAD: usize = 8;
const MOST_BLOCKS: usize = 96;

/// Sends each block through `work` on the pool's threads and hands the results to `consume` in
/// order. The two serial ends overlap the work, and only a few blocks are in memory at once.
pub(crate) fn run<I: Send, O: Send>(
    mut blocks: impl Iterator<Item = Result<I, Error>> + Send,
    work: impl Fn(I) -> Result<O, Error> + Sync,
    mut consume: impl FnMut(O) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let batch = MOST_BLOCKS.min(BLOCKS_PER_THREAD * rayon::current_num_threads());
    let mut waiting: Vec<Result<I, Error>> = blocks.by_ref().take(batch).collect();
    let mut done: Vec<Result<O, Error>> = Vec::new();
    while !(waiting.is_empty() && done.is_empty()) {
        let (next, worked) = rayon::join(
            || {
                done.into_iter().try_for_each(|result| consume(result?))?;
                Ok::<_, Error>(blocks.by_ref().take(batch).collect())
            },
            || {
                let each = waiting.into_par_iter().with_max_len(1);
                each.map(|block| work(block?)).collect()
            },
        );
        (waiting, done) = (next?, worked);
    }
    Ok(())
}
