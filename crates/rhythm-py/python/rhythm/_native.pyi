from collections.abc import Callable
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = ["Findings", "Frame", "__version__", "options", "run"]
__version__: str

_Columns: TypeAlias = list[tuple[str, NDArray[np.float64] | NDArray[np.int64] | list[str | None]]]

@final
class Frame:
    def __new__(
        cls,
        names: list[str],
        numbers: NDArray[np.float64],
        texts: list[tuple[int, str, list[str]]],
    ) -> Frame: ...

@final
class Findings:
    def second_table(self) -> _Columns: ...
    def report(self) -> str: ...
    def plot(self, names: list[str]) -> str: ...

def run(
    command: str,
    options: dict[str, object],
    sheets: list[tuple[str, Frame]],
    say: Callable[[str], None],
) -> tuple[_Columns, Findings]: ...
def options(command: str) -> list[tuple[str, str]]: ...
