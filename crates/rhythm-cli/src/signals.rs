//! Ends an interrupted run without leaving a temporary file.

/// Call it before any thread is started, since threads inherit what is blocked.
#[cfg(unix)]
pub(crate) fn watch() -> std::io::Result<()> {
    use nix::sys::signal::{SigSet, Signal, raise};

    let ignored = ignored();
    let watched: SigSet = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP]
        .into_iter()
        .filter(|&signal| ignored >> (signal as u32 - 1) & 1 == 0)
        .collect();
    watched.thread_block()?;
    std::thread::Builder::new().spawn(move || {
        if let Ok(signal) = watched.wait() {
            // A shell stops its loop only if the signal itself ended the process.
            rhythm::io::discard_unfinished(|| {
                let _ = watched.thread_unblock().and_then(|()| raise(signal));
                std::process::exit(128 + signal as i32)
            });
        }
    })?;
    Ok(())
}

/// A bit for each signal that the caller has us ignore, as `nohup` does. Linux delivers those to a
/// thread that waits for them, while the BSDs and macOS drop them.
#[cfg(unix)]
fn ignored() -> u128 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.unwrap_or(0)
}

#[cfg(not(unix))]
pub(crate) fn watch() -> std::io::Result<()> {
    let stop = || rhythm::io::discard_unfinished(|| std::process::exit(130));
    ctrlc::set_handler(stop).map_err(std::io::Error::other)
}
