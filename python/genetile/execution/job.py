"""A search in independent units, which can be scanned anywhere and in any order."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from .._matrix import Values
from .._progress import Report

Result = TypeVar("Result", covariant=True)

Scanned = Generator[tuple[range, np.ndarray], None, None]
"""Ranges of units, each with its records."""


class Job(Protocol[Result]):
    """What the core offers. `finish` takes the records of all units, joined in unit order, however they were split."""

    @property
    def n_units(self) -> int: ...
    def scan(self, begin: int, end: int, n_threads: int, report: Report | None, /) -> np.ndarray: ...
    def finish(self, records: np.ndarray, n_threads: int, report: Report | None, /) -> Result: ...


MakeJob = Callable[[Values, Mapping[str, Any], int, Report | None], Job[Result]]
"""A module-level function of ``(values, options, n_threads, report)``."""


@dataclass(frozen=True)
class Search(Generic[Result]):
    """All that decides a job's result. Unlike the job, it can be pickled."""

    method: str
    """The name that a checkpoint records."""
    make_job: MakeJob[Result]
    values: Values
    options: Mapping[str, Any]

    def start(self, n_threads: int, report: Report | None) -> Job[Result]:
        return self.make_job(self.values, self.options, n_threads, report)
