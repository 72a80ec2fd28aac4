"""The tests run an installed package, beside the command `rhythm` that is on the path."""

import io
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rhythm

Command = Callable[..., pd.DataFrame]


@pytest.fixture
def command(tmp_path: Path) -> Command:
    """Run the command, with each frame among its words saved as a file, and read its results."""

    def run(*words: str | Path | pd.DataFrame) -> pd.DataFrame:
        line = ["rhythm"]
        for number, word in enumerate(words):
            if isinstance(word, pd.DataFrame):
                path = tmp_path / f"{number}.tsv"
                word.to_csv(path, sep="\t", index=not isinstance(word.index, pd.RangeIndex))
                word = path
            line.append(str(word))
        done = subprocess.run(line, check=True, stdout=subprocess.PIPE)
        return pd.read_csv(io.BytesIO(done.stdout), sep="\t", keep_default_na=False, na_values="NA")

    return run


@pytest.fixture(scope="session")
def samples() -> pd.DataFrame:
    """Two diets at twelve times, with two batches and an age, in no useful order."""
    random = np.random.default_rng(1)
    sheet = pd.DataFrame(
        {
            "sample": [f"lib{number}" for number in range(48)],
            "time": np.tile(np.arange(0, 48, 4), 4),
            "diet": np.repeat(["chow", "fat"], 24),
            "batch": random.permutation(["early", "late"] * 24),
            "age": random.uniform(8, 20, 48).round(1),
        }
    )
    return sheet.iloc[random.permutation(48)].reset_index(drop=True)


@pytest.fixture(scope="session")
def table(samples: pd.DataFrame) -> pd.DataFrame:
    """Those samples' values, with gaps, an effect of batch, and two rows that cannot be tested."""
    made = rhythm.simulate(times="0,4,...,44", replicates=4, rows=300, gaps=0.05, ar1=0.3)
    frame = made.set_index("id").rename_axis("gene")
    frame.columns = samples.sort_values("time")["sample"].to_list()
    frame = frame[samples["sample"]] + 0.7 * (samples["batch"] == "late").to_numpy()
    frame.iloc[5], frame.iloc[6] = np.nan, 1.5
    return frame


def assert_same(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    """The command writes ten significant digits."""
    assert list(ours.columns) == list(theirs.columns)
    assert len(ours) == len(theirs) > 0
    for name in ours.columns:
        if ours[name].dtype.kind in "fi":
            np.testing.assert_allclose(ours[name], theirs[name], rtol=1e-9, err_msg=name)
        else:
            cells = [
                ["" if pd.isna(cell) else str(cell) for cell in own[name]] for own in (ours, theirs)
            ]
            assert cells[0] == cells[1], name
