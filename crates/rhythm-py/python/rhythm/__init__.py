"""Find the rhythmic series among many noisy time courses, with calibrated p-values.

>>> import rhythm
>>> results = rhythm.detect(rhythm.simulate(rows=100))
>>> results.loc[results.q < 0.05, ["id", "peak_time", "amplitude"]].shape[1]
3

Each function is the command of the same name. An option such as `--fdr-level 0.1` is the argument
`fdr_level=0.1`, and has the same default.
"""

from __future__ import annotations

import logging
import textwrap
from collections.abc import Callable, Mapping
from keyword import iskeyword
from typing import TypeVar, Unpack

import pandas as pd

from . import _native
from ._frames import from_pandas, table_input
from ._native import __version__
from ._options import (
    CompareOptions,
    DetectOptions,
    Detector,
    PeriodOptions,
    PowerOptions,
    SimulateOptions,
    Table,
)
from ._results import Detection, Periods, Plot, Plotted, Report, Reported, Results, Simulation
from ._values import plain

__all__ = [
    "Detection",
    "Detector",
    "Periods",
    "Plot",
    "Plotted",
    "Report",
    "Reported",
    "Results",
    "Simulation",
    "__version__",
    "compare",
    "detect",
    "period",
    "power",
    "simulate",
]

_log = logging.getLogger("rhythm")
_Results = TypeVar("_Results", bound=Results)
_Function = TypeVar("_Function", bound=Callable[..., Results])


def _with_options(function: _Function) -> _Function:
    """End the docstring with the command's own help for each option."""
    entries = (
        f"    {name}{'_' * iskeyword(name)}\n{textwrap.indent(textwrap.fill(text, 88), ' ' * 8)}"
        for name, text in _native.options(function.__name__)
    )
    own = (function.__doc__ or "").rstrip()
    function.__doc__ = "\n".join([own, "", "    Options", "    -------", *entries])
    return function


@_with_options
def detect(
    table: Table, *, layer: str | None = None, **options: Unpack[DetectOptions]
) -> Detection:
    """Find which rows are rhythmic, with what period, peak time and amplitude.

    `table` is a data frame or an array with one series a row, an AnnData object with one sample
    an observation (`layer` chooses its values), or the path of a file. Times and groups come from
    the names of the columns, from `times` and `group` with one entry a sample, or from a frame of
    `samples`. Call a row rhythmic if its `q` is below 0.05.

    `method` also takes a function `f(rows, times)` that returns one score a row, larger for more
    rhythmic. Its rows have mean 0 and standard deviation 1, with NaN for a gap, and its p-values
    are calibrated like those of any other method.
    """
    return _analyse(Detection, "detect", table, layer, options)


@_with_options
def compare(
    table: Table, *, layer: str | None = None, **options: Unpack[CompareOptions]
) -> Plotted:
    """Find which rhythms differ between groups.

    The table, times and groups are given as for `detect`. `q_rhythm` is for a change of amplitude
    or peak time, `q_baseline` for a change of level, and `call` says what became of the rhythm.
    """
    return _analyse(Plotted, "compare", table, layer, options)


@_with_options
def period(table: Table, *, layer: str | None = None, **options: Unpack[PeriodOptions]) -> Periods:
    """Measure period, peak time and damping in long recordings of luminescence or activity.

    The table is given as for `detect`, or with a column of times and one column a series.
    """
    return _analyse(Periods, "period", table, layer, options)


@_with_options
def simulate(**options: Unpack[SimulateOptions]) -> Simulation:
    """Make a table with known answers: a column `id`, and one column a sample."""
    return _run(Simulation, "simulate", _plain(options, None), [])


@_with_options
def power(*, layer: str | None = None, **options: Unpack[PowerOptions]) -> Reported:
    """Estimate what a planned design can detect, beside others of equal cost.

    `found` is the share of rhythms called, and `false_share` the share of calls that are false.
    A `pilot` is any table that `detect` takes.
    """
    others: dict[str, object] = dict(options)
    pilot = others.pop("pilot", None)
    if pilot is None:
        return _run(Reported, "power", _plain(others, None), [])
    return _analyse(Reported, "power", pilot, layer, others, ("pilot", "pilot_samples"))


def _analyse(
    kind: type[_Results],
    command: str,
    table: object,
    layer: str | None,
    options: Mapping[str, object],
    names: tuple[str, str] = ("table", "samples"),
) -> _Results:
    """`names` are the options that take the table and its sheet."""
    given, options, sheets = table_input(table, layer), dict(options), []
    samples = options.get(names[1])
    if samples is None and given.about_samples is not None:
        sheets.append(("obs", from_pandas(given.about_samples)))
    # Columns without names can only be matched by their order.
    if given.is_unnamed and isinstance(samples, pd.DataFrame):
        sheets.append((names[1], from_pandas(samples)))
        del options[names[1]]
    return _run(kind, command, {names[0]: given.table, **_plain(options, given.names)}, sheets)


def _plain(options: Mapping[str, object], samples: list[str] | None) -> dict[str, object]:
    return {name: plain(name, own, samples) for name, own in options.items() if own is not None}


def _run(
    kind: type[_Results],
    command: str,
    options: dict[str, object],
    sheets: list[tuple[str, _native.Frame]],
) -> _Results:
    lines: list[str] = []

    def say(line: str) -> None:
        lines.append(line)
        is_note = line.split("] ", 1)[-1].startswith("note: ")
        _log.log(logging.WARNING if is_note else logging.INFO, "%s", line)

    return kind._of(*_native.run(command, options, sheets, say), lines)
