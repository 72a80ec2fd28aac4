"""Times rhythm beside MetaCycle and NumPy, and prints the tables of docs/performance.md.

Needs NumPy, SciPy, threadpoolctl and an Rscript that has MetaCycle. It takes under ten minutes.
"""

import argparse
import gzip
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # It is read when NumPy loads.

import numpy as np
import threadpoolctl

import vectorised
from vectorised import Array

HERE = Path(__file__).resolve().parent
RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[1] / "target")) / "release"
ROWS = 45_101
HOURS = np.arange(48.0)
FIVE = "fisher,cosopt,jtk,arser,haystack"
PEERS = {"jtk": "JTK", "arser": "ARS", "lomb-scargle": "LS"}
NUMPY = [vectorised.fisher, vectorised.haystack, vectorised.cosopt, vectorised.cosinor]

# Started from this small process, the command's peak memory is its own.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def output(*command: object, threads: int = 1) -> str:
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    words = [str(word) for word in command]
    return subprocess.check_output(words, env=environment, text=True, stderr=subprocess.DEVNULL)


def least_seconds(work: Callable[..., object], *arguments: object) -> float:
    times: list[float] = []
    while len(times) < 2 or (len(times) < 15 and sum(times) < 2):
        start = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def in_turns(first: Callable[[], float], second: Callable[[], float]) -> tuple[float, float]:
    """The least of each of two timings, taken in turns so that a busy spell hits both."""
    pairs = [(first(), second()) for _ in range(4)]
    return min(pair[0] for pair in pairs), min(pair[1] for pair in pairs)


def simulated(hours: Array, rows: int) -> Array:
    """AR(1) noise of mixed coefficients, with a cosine in a quarter of the rows."""
    generator = np.random.default_rng(1)
    noise, coefficients = generator.standard_normal((len(hours), rows)), generator.random(rows) / 2
    for sample in range(1, len(hours)):
        noise[sample] += coefficients * noise[sample - 1]
    amplitudes = generator.uniform(0.5, 4, rows) * (generator.random(rows) < 0.25)
    waves = np.cos(2 * np.pi * (hours[:, None] / 24 + generator.random(rows)))
    return np.ascontiguousarray((10 + noise + amplitudes * waves).T)


def show(header: str, lines: Iterable[str]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for line in lines:
        print(f"| {line} |", flush=True)


def ratio(work: str, theirs: float, ours: float) -> str:
    times = f"{theirs / ours:,.0f}" if theirs > 100 * ours else f"{theirs / ours:.2f}"
    micros = [f"{1e6 * seconds / ROWS:,.{0 if seconds > 5 else 2}f}" for seconds in (theirs, ours)]
    return f"{work} | {micros[0]} | {micros[1]} | **{times}**"


class Bench:
    def __init__(self, folder: Path, table: Array, rscript: str) -> None:
        self.folder, self.table, self.rscript = folder, table, rscript
        self.by_samples = {n: self.save(HOURS[:: 48 // n], table[:, :: 48 // n]) for n in (12, 24)}
        self.full = self.by_samples[48] = self.save(HOURS, table)

    def save(self, hours: Array, table: Array) -> Path:
        path = self.folder / f"{len(list(self.folder.iterdir()))}.tsv"
        header = "\t".join(["id", *(f"{hour:.4f}" for hour in hours)])
        formats = ["g%d"] + ["%.5g"] * len(hours)
        numbered = np.column_stack([np.arange(len(table)), table])
        np.savetxt(path, numbered, formats, "\t", header=header, comments="")
        return path

    def library(self, path: Path, method: str, work: str = "fit", threads: int = 1) -> float:
        return float(output(RELEASE / "stopwatch", path, method, work, threads=threads))

    def measure(self, path: Path, options: str, threads: int = 2) -> tuple[float, float]:
        """The least wall time of `rhythm detect`, and its peak memory in MB."""
        command = [RELEASE / "rhythm", "detect", path, "-o", self.folder / "out.tsv"]
        runs: list[tuple[float, float]] = []
        while not runs or (len(runs) < 7 and sum(run[0] for run in runs) < 6):
            words = [*command, "--threads", threads, *options.split()]
            seconds, kilobytes = output(sys.executable, "-c", MEASURE, *words).split()
            runs.append((float(seconds), float(kilobytes) / 1024))
        return min(runs)

    def seconds(self, path: Path, options: str = "", threads: int = 2) -> float:
        return self.measure(path, options, threads)[0]

    def beside_metacycle(self) -> Iterable[str]:
        theirs = {}
        for method, name in PEERS.items():
            for n, path in self.by_samples.items():
                rows = 3020 if method == "jtk" and n < 48 else 520
                each = float(output(self.rscript, HERE / "metacycle.R", path, name, rows))
                theirs[method, n] = ROWS * each
                ours = self.library(path, method)
                yield ratio(f"`{method}`, {n} samples, in memory", ROWS * each, ours)
        for method in ("jtk", "arser"):
            ours = self.seconds(self.full, f"--method {method} --background none", 1)
            yield ratio(f"`{method}`, file to file", theirs[method, 48], ours)
        three = sum(theirs[method, 48] for method in PEERS)
        yield ratio("All defaults, two threads", three, self.seconds(self.full))
        ours = self.seconds(self.full, f"--method {FIVE}")
        yield ratio("Five methods, calibrated, two threads", three, ours)

    def beside_limma(self, counts: Path, rscript: str) -> Iterable[str]:
        theirs = output(rscript, HERE / "limma.R", counts).split()
        ours = self.seconds(counts, threads=1)
        for name, seconds in zip(
            ("limma-voom", "sva, then limma"), map(float, theirs), strict=True
        ):
            yield f"{name} | {seconds:.2f} | {ours:.2f} | **{seconds / ours:.1f}**"

    def beside_numpy(self) -> Iterable[str]:
        for function in [*NUMPY, vectorised.fourier]:
            method = function.__name__
            self.check_agreement(method, function(HOURS, self.table[:500])["statistic"])
            theirs = partial(least_seconds, function, HOURS, self.table)
            ours = partial(self.library, self.full, method, "ar1" if method == "fourier" else "fit")
            yield ratio(f"`{method}`", *in_turns(theirs, ours))

    def check_agreement(self, method: str, theirs: Array) -> None:
        options = ["--method", method, "--background", "none"]
        text = output(RELEASE / "rhythm", "detect", self.save(HOURS, self.table[:500]), *options)
        ours = np.genfromtxt(io.StringIO(text), delimiter="\t", names=True)["statistic"]
        if np.isclose(ours, theirs, rtol=0.01, equal_nan=True).mean() < 0.97:
            raise RuntimeError(f"NumPy's {method} does not compute what rhythm's does")

    def two_threads(self) -> Iterable[str]:
        for method in ("omnibus", "jtk", "arser"):
            one, two = (partial(self.library, self.full, method, "fit", count) for count in (1, 2))
            yield ratio(f"`{method}`, in memory", *in_turns(one, two))
        for name, options in (("All defaults", ""), ("Five methods", f"--method {FIVE}")):
            one, two = (partial(self.seconds, self.full, options, count) for count in (1, 2))
            yield ratio(f"{name}, file to file", *in_turns(one, two))

    def growth(self) -> Iterable[str]:
        generator = np.random.default_rng(2)
        gaps = np.where(generator.random(self.table.shape) < 0.2, np.nan, self.table)
        unequal = np.arange(0.0, 48, 3).repeat([2, 3, 4, 3] * 4)
        uneven = HOURS + generator.uniform(-0.45, 0.45, 48)
        scattered, dense = np.sort(generator.uniform(0, 72, 150)), np.arange(2000) / 6
        cases = {
            "45,101 × 48": self.full,
            "Ten times the rows": self.save(HOURS, np.tile(self.table, (10, 1))),
            "20% missing": self.save(HOURS, gaps),
            "Unequal replicates": self.save(unequal, simulated(unequal, ROWS)),
            "Uneven times": self.save(uneven, simulated(uneven, ROWS)),
            "20,000 × 150, uneven": self.save(scattered, simulated(scattered, 20_000)),
            "500 × 2,000": self.save(dense, simulated(dense, 500)),
            "10 × 48": self.save(HOURS, self.table[:10]),
        }
        for name, path in cases.items():
            seconds, megabytes = self.measure(path, "")
            five = self.seconds(path, f"--method {FIVE}")
            yield f"{name} | {seconds:.2f} | {megabytes:.0f} | {five:.2f}"
        seconds, megabytes = self.measure(self.full, "--draws 200")
        yield f"45,101 × 48, `--draws 200` | {seconds:.2f} | {megabytes:.0f} | "

    def kernels(self) -> Iterable[str]:
        one = self.save(HOURS, self.table[:1])
        for method in ["omnibus", *FIVE.split(","), "fourier", "cosinor", "lomb-scargle"]:
            score, fit = (self.library(self.full, method, work) for work in ("score", "fit"))
            alone = 1e3 * self.library(one, method)
            yield f"`{method}` | {1e6 * score / ROWS:.2f} | {1e6 * fit / ROWS:.2f} | {alone:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rscript", default="Rscript", help="an Rscript that has MetaCycle")
    parser.add_argument("--table", type=Path, help="48 hourly samples, as .tsv.gz; else simulated")
    parser.add_argument("--counts", type=Path, help="counts with headers such as CT4_1, for limma")
    parser.add_argument("--limma", default="Rscript", help="an Rscript that has edgeR and sva")
    arguments = parser.parse_args()
    if arguments.table:
        with gzip.open(arguments.table, "rt") as file:
            real = np.loadtxt(file, skiprows=1, usecols=range(1, 49))
        table = np.resize(real, (ROWS, 48))
    else:
        table = simulated(HOURS, ROWS)
    build = ["cargo", "build", "--release", "-p", "rhythm-cli", "-p", "rhythm-benches"]
    subprocess.run(build, cwd=HERE, check=True)

    square = np.ones((1500, 1500))
    peak = 1500**3 / least_seconds(np.matmul, square, square) / 1e9
    kernel = threadpoolctl.threadpool_info()[0].get("architecture")
    print(f"NumPy {np.__version__}, BLAS kernel {kernel}: {peak:.1f} multiply-adds a nanosecond.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), table, arguments.rscript)
        columns = "rhythm, µs a row | Times faster"
        show(f"Work | MetaCycle, µs a row | {columns}", bench.beside_metacycle())
        if arguments.counts:
            lines = bench.beside_limma(arguments.counts, arguments.limma)
            show("Peer | In memory, s | rhythm, file to file, s | Times faster", lines)
        show(f"Method | NumPy, µs a row | {columns}", bench.beside_numpy())
        show("Work | One thread, µs a row | Two | Times faster", bench.two_threads())
        show("Table | Defaults, s | Peak memory, MB | Five methods, s", bench.growth())
        show("Method | Score, µs a row | Fit, µs a row | One series with plan, ms", bench.kernels())


if __name__ == "__main__":
    main()
