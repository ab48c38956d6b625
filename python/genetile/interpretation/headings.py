"""What the heading of a sample annotation says about it."""

import re

import pandas as pd

_BATCH_WORDS = {"batch", "lane", "plate", "run", "flowcell", "chip", "slide", "platform", "instrument", "operator"}
_SUBJECTS = "patient|donor|subject|individual|participant|animal|mouse"
_NUMBERED = "[ ._]?(id|no|number)?"
_SUBJECT_HEADING = re.compile(f"({_SUBJECTS}){_NUMBERED}", re.IGNORECASE)
_GROUP_HEADING = re.compile(f"({_SUBJECTS}|cluster|group|replicate|{'|'.join(_BATCH_WORDS)}){_NUMBERED}", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def words_of(heading: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(heading)]


def is_batch(heading: str) -> bool:
    return not _BATCH_WORDS.isdisjoint(words_of(heading))


def is_subject(heading: str) -> bool:
    return bool(_SUBJECT_HEADING.fullmatch(heading))


def names_groups(column: pd.Series) -> bool:
    """Whether numbers in this column name groups, so that their order means nothing."""
    heading = str(column.name)
    # Under a longer heading only repeated numbers do, since a run order is a trend.
    return bool(_GROUP_HEADING.fullmatch(heading)) or (is_batch(heading) and 2 * column.nunique() <= column.count())
