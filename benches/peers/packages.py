"""Time `detect` through the command and through both packages, which must be installed.

Usage: python packages.py TABLE.tsv. The table has one column of ids, and hours as its other names.
"""

import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import rhythm
from numpy.typing import NDArray

REPEATS = 9
IN_R = """
table <- read.delim(commandArgs(TRUE)[1], check.names = FALSE)
fourier <- function(rows, times) Mod(rows %*% exp(2i * pi * times / 24))
least <- function(...) {
  run <- function() system.time(suppressMessages(rhythm::detect(...)))[["elapsed"]]
  min(replicate(as.integer(commandArgs(TRUE)[2]), run()))
}
cat(least(table), least(table[1:10, ]), least(table, method = fourier))
"""


def fourier(rows: NDArray[np.float64], times: NDArray[np.float64]) -> NDArray[np.float64]:
    scores: NDArray[np.float64] = np.abs(rows @ np.exp(2j * np.pi * times / 24))
    return scores


def least(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=REPEATS))


def command(table: Path, folder: Path) -> float:
    words = ["rhythm", "detect", str(table), "-o", str(folder / "results.tsv")]
    return least(lambda: subprocess.run(words, check=True, stderr=subprocess.DEVNULL))


def main(path: Path, folder: Path) -> None:
    table = pd.read_csv(path, sep="\t")
    table.head(10).to_csv(folder / "ten.tsv", sep="\t", index=False)
    (folder / "time.R").write_text(IN_R)
    in_r = subprocess.check_output(["Rscript", folder / "time.R", path, str(REPEATS)], text=True)
    seconds = {
        "The command, file to file": [command(path, folder), command(folder / "ten.tsv", folder)],
        "Python, frame to frame": [
            least(lambda: rhythm.detect(table)),
            least(lambda: rhythm.detect(table.head(10))),
            least(lambda: rhythm.detect(table, method=fourier)),
        ],
        "R, frame to frame": [float(word) for word in in_r.split()],
    }
    for name, own in seconds.items():
        print(f"| {name} |", " | ".join(f"{time:.2f}" for time in own), "|")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
