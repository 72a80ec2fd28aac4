"""Whatever form a table comes in, the results are those of the command on a file of it."""

from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
import pytest
import rhythm
import scipy.sparse
from conftest import Command, assert_same

SHEET = ("--group", "diet", "--covariate", "batch,age")


@pytest.mark.parametrize("name", ["detect", "compare"])
def test_gaps_groups_and_covariates_in_every_form(
    command: Command, table: pd.DataFrame, samples: pd.DataFrame, tmp_path: Path, name: str
) -> None:
    expected = command(name, table, "--samples", samples, *SHEET)
    analyse = getattr(rhythm, name)
    by_name: dict[str, Any] = {"group": "diet", "covariate": ["batch", "age"]}
    shuffled = samples.set_index("sample").sort_index()
    assert_same(analyse(table, samples=samples, **by_name), expected)
    assert_same(analyse(table.reset_index(), samples=shuffled, **by_name), expected)
    assert_same(analyse(table.astype("Float64"), samples=samples, **by_name), expected)
    assert_same(analyse(tmp_path / "1.tsv", samples=str(tmp_path / "3.tsv"), **by_name), expected)
    assert_same(
        analyse(anndata.AnnData(table.T, obs=samples.set_index("sample")), **by_name), expected
    )
    # A series is matched by its index, and any other sequence by its order.
    for own in (shuffled, samples):
        covariates = {"batch": own["batch"], "age": own["age"]}
        assert_same(
            analyse(table, times=own["time"], group=own["diet"], covariate=covariates), expected
        )

    expected["id"] = expected["id"].factorize()[0] + 1
    for order in "CF":
        assert_same(analyse(np.array(table, order=order), samples=samples, **by_name), expected)


def test_times_and_groups_come_from_the_names(
    command: Command, table: pd.DataFrame, samples: pd.DataFrame
) -> None:
    number = samples.groupby(["diet", "time"]).cumcount() + 1
    levels = [samples["diet"], "ZT" + samples["time"].astype(str), number]
    nested = table.set_axis(pd.MultiIndex.from_arrays(levels), axis=1)
    flat = table.set_axis(["_".join(map(str, name)) for name in nested.columns], axis=1)
    expected = command("detect", flat)
    assert set(expected["group"]) == {"chow", "fat"}
    assert_same(rhythm.detect(flat), expected)
    assert_same(rhythm.detect(nested), expected)
    unannotated = anndata.AnnData(flat.T, obs=pd.DataFrame({"rin": 9.0}, index=flat.columns))
    assert_same(rhythm.detect(unannotated), expected)


def test_the_column_of_times_is_named_and_a_sheet_replaces_obs(
    table: pd.DataFrame, samples: pd.DataFrame
) -> None:
    expected = rhythm.detect(table, samples=samples)
    obs = samples.set_index("sample").assign(harvest=lambda own: own["time"], time=0)
    data = anndata.AnnData(table.T, obs=obs)
    assert rhythm.detect(data, times="harvest").equals(expected)
    assert rhythm.detect(data, samples=samples).equals(expected)


def test_row_numbers_in_a_series_are_not_taken_for_names() -> None:
    made, halves = rhythm.simulate(rows=20), ["odd", "even"] * 12
    assert rhythm.detect(made, group=pd.Series(halves)).equals(rhythm.detect(made, group=halves))


def test_dates_and_durations_are_times() -> None:
    made = rhythm.simulate(rows=20).set_index("id")
    expected = rhythm.detect(made)
    durations = pd.timedelta_range("0h", periods=24, freq="2h")
    for times in (durations, pd.Timestamp("2024-01-01") + durations):
        assert rhythm.detect(made, times=times.to_numpy()).equals(expected)
        assert rhythm.detect(made.set_axis(times, axis=1)).equals(expected)
        assert rhythm.detect(made.set_axis(times, axis=1).T).equals(expected)
    assert rhythm.detect(made.T, time_column="").equals(expected)


def test_an_array_in_any_layout(command: Command) -> None:
    made = rhythm.simulate(rows=1500, ar1=0.4)
    expected = command("detect", made, "--method", "omnibus,jtk").drop(columns="id")
    values = made.iloc[:, 1:].to_numpy()
    backwards, spread = values[::-1].copy()[::-1], np.repeat(values, 2, axis=1)[:, ::2]
    for array in (np.ascontiguousarray(values), np.asfortranarray(values), backwards, spread):
        found = rhythm.detect(array, times=range(0, 48, 2), method=["omnibus", "jtk"])
        assert_same(found.drop(columns="id"), expected)


def test_counts_with_annotation_and_tallies(command: Command) -> None:
    made = (
        rhythm.simulate(noise="counts", rows=400, amplitude=(0.5, 1.5)).set_index("id").astype(int)
    )
    made.loc["__no_feature"] = 10**6
    symbols = pd.DataFrame({"symbol": [f"G{row}" for row in range(401)]}, index=made.index)
    expected = command("detect", symbols.join(made))
    assert expected["status"].iloc[-1] != "ok"
    assert_same(rhythm.detect(symbols.join(made)), expected)
    sparse = anndata.AnnData(var=symbols, obs=pd.DataFrame(index=made.columns))
    sparse.layers["counts"] = scipy.sparse.csr_matrix(made.T)
    assert_same(rhythm.detect(sparse, layer="counts"), expected)


def test_long_frames_and_words_for_gaps(command: Command) -> None:
    made = rhythm.simulate(rows=40)
    long = made.melt(id_vars="id", var_name="time")
    assert_same(rhythm.detect(long), command("detect", long))
    worded = made.astype({"4": object})
    worded.loc[3, "4"], worded.loc[4, "6"] = "Filtered", -999
    expected = command("detect", worded, "--missing", "Filtered", "--missing", "-999")
    assert list(expected["n"][2:6]) == [24, 23, 23, 24]
    assert_same(rhythm.detect(worded, missing=["Filtered", -999]), expected)


def test_period_and_its_groups(command: Command, tmp_path: Path) -> None:
    wells = rhythm.simulate(recording="luminescence", rows=8, rhythmic=1).set_index("id")
    plate = wells.T.rename_axis("time").rename(index=float)
    layout = pd.DataFrame({"well": wells.index, "line": ["wt", "mutant"] * 4})
    words = ("--from", "12", "--series", layout, "--group-results", tmp_path / "groups.tsv")
    expected = command("period", plate, *words)
    for form in (plate, wells):
        found = rhythm.period(form, from_=12, series=layout)
        assert_same(found, expected)
        assert_same(found.group_results(), pd.read_csv(tmp_path / "groups.tsv", sep="\t"))


def test_simulate_and_its_truth(command: Command, tmp_path: Path) -> None:
    words = "--rows 30 --period 22:26 --amplitude 1:2 --shape cosine,peak --gaps 0.1 --seed"
    expected = command("simulate", *words.split(), str(2**63 + 1), "--truth", tmp_path / "t.tsv")
    made = rhythm.simulate(
        rows=30,
        period=(22, 26),
        amplitude=(1, 2),
        shape=["cosine", "peak"],
        gaps=0.1,
        seed=2**63 + 1,
    )
    assert_same(made, expected)
    assert_same(made.truth(), pd.read_csv(tmp_path / "t.tsv", sep="\t"))


def test_power_from_a_pilot(command: Command) -> None:
    pilot = rhythm.simulate(rows=300)
    words = "--times 0,4,...,44 --rows 2000 --amplitude 1,2 --planned-only"
    expected = command("power", *words.split(), "--pilot", pilot)
    found = rhythm.power(
        times=np.arange(0, 48, 4), rows=2000, amplitude=[1, 2], planned_only=True, pilot=pilot
    )
    assert_same(found, expected)


def test_fitted_values(command: Command, tmp_path: Path) -> None:
    made = rhythm.simulate(rows=20)
    command("detect", made, "--fitted", tmp_path / "fitted.tsv")
    assert_same(rhythm.detect(made).fitted(), pd.read_csv(tmp_path / "fitted.tsv", sep="\t"))
