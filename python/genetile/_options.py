"""Checks for the options that many functions share. Ranges particular to an algorithm are checked in the core."""

import secrets
from collections.abc import Iterable
from numbers import Integral, Real

from ._resources import cpu_quota
from ._spelling import spell


def whole_number(name: str, value: object, *, least: int = 0, most: int = 2**32 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{spell(name)} must be a whole number, not {value!r}")
    if not least <= int(value) <= most:
        raise ValueError(f"{spell(name)} must be between {least} and {most}, not {value}")
    return int(value)


def real_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{spell(name)} must be a number, not {value!r}")
    return float(value)


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    allowed = list(choices)
    if not isinstance(value, str) or value not in allowed:
        raise ValueError(f"{spell(name)} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value


def resolve_seed(seed: int | None) -> int:
    """Return the seed, or draw one for the result to record."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, most=2**63 - 1)


def resolve_threads(n_threads: int | None) -> int:
    """Return the count for the core, to which 0 means every CPU that this process may run on."""
    return (cpu_quota() or 0) if n_threads is None else whole_number("n_threads", n_threads, least=1, most=1024)
