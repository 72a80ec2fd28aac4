"""Data frames of results, and the pages and plots that a notebook shows of them."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from . import _native

if TYPE_CHECKING:
    from ._native import _Columns


@dataclass(frozen=True)
class Plot:
    """An SVG figure. It shows itself in a notebook."""

    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to an .svg file."""
        _save(path, self.svg, ".svg")

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True)
class Report:
    """One HTML page that needs no network. It shows itself in a notebook."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to an .html file."""
        _save(path, self.html, ".html", ".htm")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="Report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 700px; border: 0" srcdoc="{html.escape(self.html)}">'
            "</iframe>"
        )


def _save(path: str | os.PathLike[str], text: str, *extensions: str) -> None:
    if Path(path).suffix.lower() not in extensions:
        raise ValueError(f"the name of this file must end in {extensions[0]}")
    Path(path).write_text(text, encoding="utf-8")


def data_frame(columns: _Columns) -> pd.DataFrame:
    """The names are set last, since those of replicates may repeat."""
    cells = (pd.Series(own, dtype="str") if isinstance(own, list) else own for _, own in columns)
    frame = pd.DataFrame(dict(enumerate(cells)), copy=False)
    frame.columns = pd.Index([name for name, _ in columns])
    return frame


class Results(pd.DataFrame):
    """A data frame with the command's columns, which also knows how it came about.

    Whatever is selected, copied or unpickled from it is a plain data frame.
    """

    _internal_names_set = pd.DataFrame._internal_names_set | {"_findings", "_lines"}  # type: ignore[attr-defined]
    _findings: _native.Findings
    _lines: list[str]

    @classmethod
    def _of(cls, columns: _Columns, findings: _native.Findings, lines: list[str]) -> Self:
        results = cls(data_frame(columns), copy=False)
        results._findings, results._lines = findings, lines
        return results

    @property
    def summary(self) -> str:
        """What was read as what, what was done and found, and what limits the results."""
        return "\n".join(self._lines)

    def _repr_html_(self) -> str:
        table = pd.DataFrame._repr_html_(self) or f"<pre>{html.escape(repr(self))}</pre>"  # type: ignore[attr-defined]
        return f'{table}<pre style="white-space: pre-wrap">{html.escape(self.summary)}</pre>'

    def __reduce__(self) -> tuple[Any, ...]:
        return (pd.DataFrame, (pd.DataFrame(self),))


class Reported(Results):
    """Results that have a report."""

    def report(self) -> Report:
        """The page that the command writes with `--report`."""
        return Report(self._findings.report())


class Plotted(Reported):
    """Results for the rows of a table."""

    def plot_rows(self, *names: object) -> Plot:
        """Plot the values and fitted curves of the rows with these ids, or else gene symbols."""
        return Plot(self._findings.plot([str(name) for name in names]))


class Detection(Plotted):
    """The results of `detect`: one line for each row, method and group."""

    def fitted(self) -> pd.DataFrame:
        """The fitted value of each row at each sample, on the scale that was tested."""
        return data_frame(self._findings.second_table())


class Periods(Plotted):
    """The results of `period`: one line for each series."""

    def group_results(self) -> pd.DataFrame:
        """Each group's means, and their differences from the reference."""
        return data_frame(self._findings.second_table())


class Simulation(Results):
    """The table that `simulate` made, which the other functions take as it is."""

    def truth(self) -> pd.DataFrame:
        """Each row's shape, period, peak time and amplitude."""
        return data_frame(self._findings.second_table())
