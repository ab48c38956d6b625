"""The `progress` option of heavy calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

Report = Callable[[str, int, int], object]
Progress = bool | Report

_QUIET_SECONDS = 0.5


class _Bars:
    """Shows one bar on stderr for the current phase, once that has lasted long enough to need it."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None
        self._phase: tuple[str, int] | None = None

    def __call__(self, phase: str, done: int, total: int) -> None:
        if self._bar is None or self._phase != (phase, total):
            from tqdm import tqdm

            self.close()
            self._phase = (phase, total)
            layout = "{l_bar}{bar}| {elapsed}<{remaining}"
            self._bar = tqdm(desc=phase, total=total, leave=False, delay=_QUIET_SECONDS, bar_format=layout)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def reporting(progress: Progress) -> Iterator[Report | None]:
    """Turn True into bars and False into None. A callable is passed on, and gets ``(phase, done, total)``."""
    if callable(progress):
        yield progress
    elif progress:
        bars = _Bars()
        try:
            yield bars
        finally:
            bars.close()
    else:
        yield None
