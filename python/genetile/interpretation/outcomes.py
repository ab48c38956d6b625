"""Times to an event, which are censored where the event was not seen."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._labels import list_some
from .._spelling import spell
from .._types import SurvivalColumns
from .ids import plain_id
from .subjects import first_samples, is_of_subjects, member_subjects, subject_codes, subject_column, subject_means

_EVENT_WORDS = {"1", "true", "yes", "y", "event", "dead", "death", "died", "deceased", "relapse", "relapsed"}
_CENSORED_WORDS = {"0", "false", "no", "n", "no event", "censored", "alive", "living"}
_ENDPOINTS = r"(?<![a-z])(?:os|pfs|dfs|rfs|dss|efs|dmfs|pfi|dfi)(?![a-z])"
_TIME_HEADING = re.compile(
    rf"surviv|follow|futime|(?:time|days|months|years).to(?!.birth)|^(?:time|days|months|years)$|{_ENDPOINTS}",
    re.IGNORECASE,
)
_EVENT_HEADING = re.compile(rf"event|censor|death|dead|died|vital|fustat|^status$|surviv|{_ENDPOINTS}", re.IGNORECASE)
_NO_EVENT_HEADING = re.compile(r"censor|alive|living|surviv(?:e|or|ing)", re.IGNORECASE)


@dataclass(frozen=True)
class Outcomes:
    """The time and event of each subject. A sample is its own subject, unless `subject_heading` names a column."""

    names: tuple[str, str]
    times: np.ndarray
    events: np.ndarray
    known: np.ndarray
    """Which samples have a time and an event."""
    subjects: np.ndarray
    """A code for the subject of each such sample."""
    subject_heading: str | None

    def members(self, masks: np.ndarray) -> np.ndarray:
        """Turn biclusters x samples into biclusters x subjects."""
        return member_subjects(masks[:, self.known], self.subjects)

    def means(self, scores: np.ndarray) -> np.ndarray:
        return subject_means(scores[:, self.known], self.subjects)


def read_outcomes(annotations: pd.DataFrame | None, survival: SurvivalColumns) -> Outcomes:
    """Take the outcomes from annotations that have been joined to the samples."""
    names = [name.strip() for name in survival.split(",")] if isinstance(survival, str) else survival
    if not isinstance(names, Sequence) or len(names) != 2:
        raise ValueError(f"{spell('survival')} must name two annotations, the time and the event, not {survival!r}")
    columns = {} if annotations is None else {str(name): column for name, column in annotations.items()}
    time, event = map(str, names)
    if absent := [name for name in (time, event) if name not in columns]:
        raise ValueError(
            f"{spell('survival')} must name sample annotations, but there is no {list_some(absent)}; "
            f"the samples have {list_some(columns, 20) or 'none'}"
        )
    times, events = _times(time, columns[time]), _events(event, columns[event])
    known = ~np.isnan(times + events)
    if not (events[known] == 1).any():
        raise ValueError(f"no sample has both a time in {time!r} and an event in {event!r}")
    times, events = times[known], events[known]
    subjects = None if annotations is None else subject_column(annotations[known])
    if subjects is not None and all(is_of_subjects(pd.Series(each), subjects) for each in (times, events)):
        codes, heading = subject_codes(subjects), str(subjects.name)
    else:
        codes, heading = np.arange(len(times)), None
    firsts = first_samples(codes)
    return Outcomes((time, event), times[firsts], events[firsts] == 1, known, codes, heading)


def censored_times(columns: Mapping[str, pd.Series]) -> dict[str, str]:
    """Return the columns whose headings show them to be times to an event, each with its likeliest event column."""
    events = [name for name, column in columns.items() if _EVENT_HEADING.search(name) and _holds_events(column)]
    times = [name for name, column in columns.items() if _TIME_HEADING.search(name) and column.dtype == float]
    return {time: max(events, key=lambda event: event[:2] == time[:2]) for time in times if events}


def _holds_events(column: pd.Series) -> bool:
    """A `status` may just as well be infected or control. R's survival package writes 1 and 2."""
    words = {*_words(_written(column)).values()}
    return len(words) == 2 and (str(column.name).lower() != "status" or words <= _EVENT_WORDS | _CENSORED_WORDS | {"2"})


def _words(text: pd.Series) -> dict[str, str]:
    # cBioPortal writes 1:DECEASED and 0:LIVING.
    return {value: value.partition(":")[0].lower() for value in text.dropna().unique()}


def _written(column: pd.Series) -> pd.Series:
    text = column.astype(object).map(plain_id, na_action="ignore")
    return text.where(text != "")


def _times(name: str, column: pd.Series) -> np.ndarray:
    text = _written(column)
    times = pd.to_numeric(text, errors="coerce").to_numpy(dtype=float)
    if (wrong := text.notna() & ~(np.isfinite(times) & (times >= 0))).any():
        sample, value = next(text[wrong].items())
        raise ValueError(f"the time {name!r} of sample {str(sample)!r} is {value!r}, not a number from 0 up")
    return times


def _events(name: str, column: pd.Series) -> np.ndarray:
    text = _written(column)
    words = _words(text)
    if _NO_EVENT_HEADING.search(name) and not {"censored", "alive", "living"} & {*words.values()}:
        raise ValueError(
            f"{name!r} could mark either the events or the censored samples; "
            "give a column named event, with 1 for an event and 0 for a censored time"
        )
    if unknown := [value for value, word in words.items() if word not in _EVENT_WORDS | _CENSORED_WORDS]:
        raise ValueError(
            f"the event {name!r} holds {list_some(unknown, 3)}; write 1 for an event and 0 for a censored time"
        )
    return text.map({value: float(word in _EVENT_WORDS) for value, word in words.items()}).to_numpy(dtype=float)
