"""The values of options, in the few kinds that the engine takes."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from numbers import Integral, Real

import numpy as np
import pandas as pd

from ._frames import cells_of, from_pandas


def plain(option: str, value: object, samples: list[str] | None) -> object:
    """A flag, float, text, list, dictionary of lists, frame, or a name with a function."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if value is None or value is pd.NA or value is pd.NaT:
        return math.nan
    if isinstance(value, date | timedelta | np.datetime64 | np.timedelta64):
        return cells_of(pd.Index([value]))[0]
    # A seed may be too large for a float.
    if isinstance(value, Integral) and abs(int(value)) > 2**53:
        return str(value)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, pd.DataFrame):
        return from_pandas(value)
    if callable(value):
        return (getattr(value, "__name__", "function").strip("<>"), value)
    if isinstance(value, Mapping) and option == "method":
        if not all(map(callable, value.values())):
            raise TypeError("a dictionary of methods holds names with their functions")
        return [(str(name), function) for name, function in value.items()]
    if isinstance(value, Mapping):
        return {str(name): plain(option, cells, samples) for name, cells in value.items()}
    if isinstance(value, pd.Series) and not isinstance(value.index, pd.RangeIndex):
        value = _in_order_of(samples, value)
    # A set has no order, and bytes are no list of numbers.
    if isinstance(value, Iterable) and not isinstance(value, set | frozenset | bytes):
        return [plain(option, item, None) for item in value]
    raise TypeError(f"`{option}` cannot take a {type(value).__name__}")


def _in_order_of(samples: list[str] | None, cells: pd.Series[float]) -> Iterable[object]:
    """A series that is indexed by the names of the samples follows those, not its own order."""
    by_name = dict(zip(map(str, cells.index), cells, strict=True))
    named = [name for name in samples or [] if name in by_name]
    is_by_name = len(by_name) == len(cells) and len(named) > 1 and len(set(named)) == len(named)
    return [by_name[name] for name in named] if is_by_name else cells
