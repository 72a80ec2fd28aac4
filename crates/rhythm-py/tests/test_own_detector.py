"""A function of a block of rows as a detector."""

import numpy as np
import pandas as pd
import pytest
import rhythm
from numpy.typing import NDArray

Array = NDArray[np.float64]


def fourier(rows: Array, times: Array) -> Array:
    return np.abs(np.nan_to_num(rows) @ np.exp(2j * np.pi * times / 24))


@pytest.mark.parametrize("ar1", [0, 0.5])
def test_its_p_values_are_calibrated_whatever_the_scale_of_a_row(ar1: float) -> None:
    nulls = rhythm.simulate(rows=8000, rhythmic=0, ar1=ar1).set_index("id")
    scales = np.exp(np.random.default_rng(1).normal(0, 1, (8000, 1)))
    found = rhythm.detect(nulls * scales, method=fourier)
    assert set(found["method"]) == {"fourier"}
    assert 0.035 < (found["p"] < 0.05).mean() < 0.065


def test_its_score_is_the_statistic_and_it_finds_the_rhythms() -> None:
    made = rhythm.simulate(rows=200)
    found = rhythm.detect(made, method=fourier, background="permutation")
    values = made.iloc[:, 1:].to_numpy()
    centred = values - values.mean(axis=1, keepdims=True)
    expected = fourier(centred / values.std(axis=1, ddof=1, keepdims=True), np.arange(0.0, 48, 2))
    np.testing.assert_allclose(found["statistic"], expected)
    assert (found["q"][made.truth()["rhythmic"] == 1] < 0.05).mean() > 0.9


def test_it_gets_groups_and_covariates_and_no_untestable_row(
    table: pd.DataFrame, samples: pd.DataFrame
) -> None:
    def strict(rows: Array, times: Array) -> Array:
        assert rows.shape[1] == len(times) == 24
        np.testing.assert_allclose(np.nanstd(rows, axis=1, ddof=1), 1)
        return fourier(rows, times)

    options = {"samples": samples, "group": "diet", "covariate": "batch"}
    found = rhythm.detect(table, method=["cosinor", strict], **options)
    lines = found[found["group"] == "fat"].pivot(index="id", columns="method")
    assert lines["status"]["strict"].equals(lines["status"]["cosinor"])
    assert lines["p"].corr(method="spearman").iloc[0, 1] > 0.8
    assert found.equals(rhythm.detect(table, method=["cosinor", strict], threads=1, **options))


def test_two_functions_are_told_apart() -> None:
    made = rhythm.simulate(rows=100)
    found = rhythm.detect(
        made, method={"day": fourier, "half": lambda rows, t: fourier(rows, 2 * t)}
    )
    calls = (found["q"] < 0.05).groupby(found["method"]).sum()
    assert calls["day"] > 15 and calls["half"] < 3
    assert rhythm.detect(made, method=[fourier, fourier])["method"].nunique() == 2


def test_power_takes_it_too() -> None:
    assert rhythm.power(method=fourier, rows=4000, amplitude=2, planned_only=True)["found"][0] > 0.9


def test_its_mistakes_come_back_as_exceptions() -> None:
    made = rhythm.simulate(rows=20)
    with pytest.raises(ZeroDivisionError):
        rhythm.detect(made, method=lambda rows, times: 1 / 0)
    with pytest.raises(ValueError, match="one score a row, but gave 24 for 20"):
        rhythm.detect(made, method=lambda rows, times: rows.sum(axis=0))
    with pytest.raises(TypeError, match="must return numbers"):
        rhythm.detect(made, method=lambda rows, times: ["high"] * len(rows))
