"""The library's options, as they are typed on the command line."""

import shlex
from collections.abc import Mapping

import click

from .._spelling import NO_VALUE, as_keyword


def as_flag(flags: Mapping[str, click.Option], option: str, value: object) -> str:
    """Spell an option by its entry in `flags`, or as a keyword if it has none."""
    if value is False and f"no_{option}" in flags:
        return flags[f"no_{option}"].opts[-1]
    if (flag := flags.get(option)) is None:
        return as_keyword(option, value)
    if value is False and flag.secondary_opts:
        return flag.secondary_opts[0]
    if value is NO_VALUE or flag.is_flag:
        return flag.opts[-1]
    text = str(value)
    # A bare comma or full stop would read as part of the sentence.
    return f"{flag.opts[-1]} {repr(text) if text in ('.', ',') else shlex.quote(text)}"
