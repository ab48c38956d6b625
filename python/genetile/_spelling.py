"""Naming an option in a message: as a keyword in Python, and as a flag on the command line.

Only what passes through `spell` depends on the interface, so text from the user is never changed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Speller = Callable[[str, object], str]

NO_VALUE = object()


class Verbatim(str):
    """An example value, which is shown without quotes."""

    def __repr__(self) -> str:
        return str(self)


NAME = Verbatim("NAME")


def as_keyword(option: str, value: object) -> str:
    keyword = option.rpartition(".")[2]
    return keyword if value is NO_VALUE else f"{keyword}={value!r}"


# Not a context variable, since the threads that read a file have to see it too.
_speller: Speller = as_keyword


def spell(option: str, value: object = NO_VALUE) -> str:
    """Return ``min_genes`` or ``min_genes=5`` in Python, and ``--min-genes`` or ``--min-genes 5`` in a command.

    Where two steps have a keyword in common, `option` starts with the step, as in ``enrichment.significance``.
    """
    return _speller(option, value)


@contextmanager
def spelled_by(speller: Speller) -> Iterator[None]:
    global _speller
    earlier, _speller = _speller, speller
    try:
        yield
    finally:
        _speller = earlier
