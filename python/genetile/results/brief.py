"""The summary of an analysis, cut down for display."""

from collections.abc import Callable
from typing import Any

import pandas as pd


def brief(summary: pd.DataFrame) -> pd.DataFrame:
    """Return the main columns as short text, for a terminal or a notebook."""
    if "top_term_direction" in summary:
        terms = zip(summary["top_term_direction"].fillna(""), summary["top_term"], strict=True)
        summary = summary.assign(top_term=[f"{way}: {term}" if way else term for way, term in terms])
    shown = [name for name in _BRIEF if name in summary and summary[name].notna().any()]
    return pd.DataFrame({name: summary[name].map(_BRIEF[name], na_action="ignore") for name in shown}).fillna("")


def brief_p_value(p: float) -> str:
    return "<1e-300" if p <= 1e-300 else f"{p:.2g}"


def _shortened(text: str) -> str:
    return text if len(text) <= 48 else text[:45] + "..."


_BRIEF: dict[str, Callable[[Any], str]] = {
    "n_genes": str,
    "n_samples": str,
    "direction": str,
    "p_value": brief_p_value,
    "stability": "{:.2f}".format,
    "leading_genes": lambda genes: _shortened(", ".join(genes.split(", ")[:3])),
    "top_term": _shortened,
    "top_annotation": _shortened,
    "follows_batch": _shortened,
    "hazard_ratio": "{:.2f}".format,
}
