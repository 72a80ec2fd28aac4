"""What Python users expect of a package: exceptions, interrupts, threads, types and notebooks."""

import _thread
import doctest
import html
import logging
import multiprocessing
import pickle
import threading
import tracemalloc
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import rhythm
from rhythm import _native, _options

TIMES = np.arange(0, 48, 2)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"perod": 24}, TypeError, "no option `perod`\nhint: there is `period`"),
        ({"period": (28, 20)}, ValueError, "invalid value '28:20' for `period`"),
        ({"harmonics": 2}, ValueError, '`harmonics` needs method="cosinor"'),
        ({"times": None}, ValueError, 'give the times with times="0,4,...,44"'),
        ({"times": TIMES[1:]}, ValueError, "expected 24 times"),
        ({"group": ["a", "b"] * 3}, ValueError, "expected 24 entries, one for each sample"),
        ({"group": ["a", None] * 12}, ValueError, "line 2, column 1: `group` has no value"),
        ({"group": {"a", "b"}}, TypeError, "cannot take a set"),
        ({"output": pd.DataFrame({"a": [1]})}, ValueError, "cannot take this kind of value"),
        ({"fitted": True}, ValueError, "`fitted` takes the name of a file"),
        ({"times": None, "samples": "absent.csv"}, FileNotFoundError, "absent.csv"),
    ],
)
def test_mistakes_raise_exceptions(
    options: dict[str, Any], kind: type[Exception], message: str
) -> None:
    # pandas numbers these columns 0, 1, 2, which must not be taken for hours.
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(5, 24)))
    with pytest.raises(kind, match=message):
        rhythm.detect(frame, **{"times": TIMES, **options})


def test_a_list_beside_a_sheet_in_another_order_is_refused(
    table: pd.DataFrame, samples: pd.DataFrame
) -> None:
    expected = rhythm.detect(table, samples=samples, group="diet")
    assert rhythm.detect(table, samples=samples, group=list(samples["diet"])).equals(expected)
    by_diet = samples.sort_values("diet")
    with pytest.raises(ValueError, match="could follow either"):
        rhythm.detect(table, samples=by_diet, group=by_diet["diet"])


def test_a_word_among_numbers_is_found() -> None:
    made = rhythm.simulate(rows=9).astype({"4": object})
    made.loc[2, "4"] = "high"
    with pytest.raises(ValueError, match="line 3, column 4: `high` is neither a number"):
        rhythm.detect(made)


def test_another_thread_runs_meanwhile_and_can_interrupt(tmp_path: Path) -> None:
    made = rhythm.simulate(rows=2000)
    threading.Timer(0.3, _thread.interrupt_main).start()
    # These draws would take many minutes, and the timer needs the GIL to go off.
    with pytest.raises(KeyboardInterrupt):
        rhythm.detect(made, method="arser", draws=500_000, output=tmp_path / "results.tsv")
    assert len(rhythm.detect(made.head(10))) == 10
    assert not list(tmp_path.iterdir())


def calls(seed: int) -> int:
    return int((rhythm.detect(rhythm.simulate(seed=seed))["q"] < 0.05).sum())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_after_a_fork() -> None:
    expected = calls(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(calls, [2]).get(timeout=120) == expected


@pytest.mark.parametrize("order", ["C", "F"])
def test_an_array_is_read_in_place_and_never_changed(order: str) -> None:
    values = np.array(np.random.default_rng(1).normal(size=(400, 2000)), order=order)
    before, options = values.copy(), {"method": "cosinor", "background": "none", "period": 24}
    tracemalloc.start()
    found = rhythm.detect(values, times=np.arange(2000), standardise=True, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 4
    np.testing.assert_array_equal(values, before)
    # The results hold the array itself, so they can tell that it is no longer what they describe.
    values[0, 0] += 1
    with pytest.raises(ValueError, match="has changed"):
        found.plot_rows(1)


def test_plots_and_reports_show_in_a_notebook(
    table: pd.DataFrame, samples: pd.DataFrame, tmp_path: Path
) -> None:
    named = table.assign(symbol=["<b>Dbp", *(f"G{row}" for row in range(1, 300))])
    for analyse in (rhythm.detect, rhythm.compare):
        found = analyse(named, samples=samples, group="diet")
        figure = ElementTree.fromstring(found.plot_rows("<b>Dbp", table.index[5])._repr_svg_())
        assert {"cosine_001 <b>Dbp", "chow", "fat"} <= set(figure.itertext())
        report = found.report()
        assert html.unescape(report._repr_html_().split('srcdoc="')[1].split('"')[0]) == report.html
        assert "groups from `diet`" in found._repr_html_()
    report.save(tmp_path / "report.html")
    assert "Changes of rhythm" in (tmp_path / "report.html").read_text()
    with pytest.raises(ValueError, match="no row is called `Dbp`"):
        found.plot_rows("Dbp")


def test_results_behave_as_a_plain_frame(caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "rhythm"):
        found = rhythm.detect(rhythm.simulate(rows=30).set_index("id").iloc[:, :6:2], period=12)
    assert found.summary.splitlines() == caplog.messages[1:]
    assert type(found[found["n"] > 0]) is pd.DataFrame
    assert pickle.loads(pickle.dumps(found)).equals(found)
    assert found["n"].dtype == np.int64
    assert not found["model"].str.contains("x", na=False).any()


@pytest.mark.parametrize("name", ["detect", "compare", "period", "simulate", "power"])
def test_the_types_and_docstrings_name_the_commands_options(name: str) -> None:
    typed = getattr(_options, f"{name.title()}Options").__annotations__
    assert {option.rstrip("_") for option in typed} == {
        option for option, _ in _native.options(name)
    }
    assert all(f"\n    {option}\n" in getattr(rhythm, name).__doc__ for option in typed)


def test_the_example_in_the_docstring() -> None:
    assert doctest.testmod(rhythm) == (0, 3)
