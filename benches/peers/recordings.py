"""Times `rhythm period` beside pyBOAT, then whole commands on long tables.

    pip install --no-deps pyboat && pip install numpy scipy pandas matplotlib
    python benches/peers/recordings.py target/release/rhythm [TABLE ...]

Each further TABLE is run through `period` and `detect`. The comparison with pyBOAT is in processor
time on one thread. Ours includes reading the table and writing the results, and pyBOAT's does not.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "Agg"

ROWS = 300
# The kind of recording, its step in hours, and its number of samples.
SCENARIOS = [
    ("luminescence", 1 / 6, 720),
    ("luminescence", 2.0, 72),
    ("luminescence", 1.0, 72),
    ("activity", 0.5, 336),
]
METHODS = "damped-wave fisher cosopt jtk arser haystack fourier lomb-scargle chi-square".split()


@dataclass(frozen=True)
class Cost:
    """What one command took."""

    processor: float
    wall: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.processor:.2f} s of processor), {self.megabytes:.0f} MB"


def run(*command: str) -> Cost:
    """Run a command quietly, and measure it."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1e3)


def simulate(rhythm: str, table: Path, kind: str, step: float, samples: int, rows: int) -> None:
    """Write a table of rhythmic recordings."""
    times = f"0,{step!r},...,{step * (samples - 1)!r}"
    options = f"--recording {kind} --times {times} --rows {rows} --rhythmic 1 --period 21:30"
    run(rhythm, "simulate", *options.split(), "-o", str(table))


def pyboat_seconds(table: Path, step: float) -> float:
    """Detrend every row, and follow the ridge of its wavelet spectrum over 100 periods."""
    # A child's peak memory counts its parent's, so these load only after that is measured.
    import numpy as np
    from pyboat import WAnalyzer

    lines = table.read_text().splitlines()[1:]
    rows = np.array([line.split("\t")[1:] for line in lines], dtype=np.float64)
    analyzer = WAnalyzer(np.linspace(18, 34, 100), step)
    start = time.process_time()
    for row in rows:
        analyzer.compute_spectrum(analyzer.sinc_detrend(row, T_c=48), do_plot=False)
        analyzer.get_maxRidge()
    return time.process_time() - start


def main(rhythm: str, tables: list[str], scratch: Path) -> None:
    """Print every timing."""
    for given in tables:
        for command in ("period", "detect"):
            print(f"{command} {Path(given).name}: {run(rhythm, command, given)}", flush=True)
    for minutes in (1, 10, 60):
        simulate(rhythm, scratch, "luminescence", minutes / 60, 20_000, 10)
        for method in METHODS:
            cost = run(rhythm, "detect", str(scratch), "--method", method)
            print(f"10 x 20,000 every {minutes} min, {method}: {cost}", flush=True)
    for kind, step, samples in SCENARIOS:
        simulate(rhythm, scratch, kind, step, samples, ROWS)
        fit = (rhythm, "period", str(scratch), "--no-test", "--threads", "1")
        ours, theirs = min(run(*fit).processor for _ in range(3)), pyboat_seconds(scratch, step)
        print(
            f"{kind}, {samples} samples every {step:.2f} h: {1e3 * ours / ROWS:.2f} ms a series, "
            f"pyBOAT {1e3 * theirs / ROWS:.2f} ms, {theirs / ours:.0f} times",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2:], Path(folder) / "table.tsv")
