"""Matching the matrix's gene ids to those of gene sets and networks."""

import re
from collections.abc import Collection, Container, Hashable, Iterable

import pandas as pd

from .._labels import list_some, make_unique, unmarked
from .._types import GeneIds
from ..results import Biclusters

NO_ID = frozenset({"", "-", "--", "---", "?", "NA"})
"""What BioGRID, Affymetrix, Firehose and R write in place of an id."""

# As in P1;P2, A /// B, MSTRG.1|GN01 and GN01 (900100). UniProt's sp| and tr| name a database.
_BETWEEN_NAMES = re.compile(r"(?:^|;)(?:sp|tr)\||[;|,]|///?| \(|\)$")
_VERSIONED_ENSEMBL = re.compile(r"(ENS[A-Z]*\d{11})\.\d+")
_LEAST_MATCHED_SHARE = 0.05


def plain_id(label: Hashable) -> str:
    """Return the text by which an id is compared. An Ensembl id's version changes between releases, so it is cut."""
    text = str(int(label) if isinstance(label, float) and label.is_integer() else label).strip()
    if text.endswith(".0") and text[:-2].isdecimal():  # as pandas writes the numbers of a column that has gaps
        return text[:-2]
    versioned = text.startswith("ENS") and _VERSIONED_ENSEMBL.fullmatch(text)
    return versioned[1] if versioned else text


def ids_of(labels: Iterable[Hashable]) -> list[str]:
    """Return each label's id, so that ``A#2`` is ``A`` where it repeats an ``A``."""
    ids = [plain_id(label) for label in labels]
    present = set(ids)
    return [base if (base := plain_id(unmarked(text))) in present else text for text in ids]


def translated(genes: Collection[Hashable], gene_ids: GeneIds) -> list[str | None]:
    """Return what the mapping gives for each row, by its label or else by its id, and None where it has nothing."""
    given = pd.Series(gene_ids)
    labels = make_unique(given.index)
    known = {plain_id(label): plain_id(new) for label, new in zip(labels, given, strict=True) if pd.notna(new)}
    names = (known.get(plain_id(label)) or known.get(id_) for label, id_ in zip(genes, ids_of(genes), strict=True))
    return [None if name in NO_ID else name for name in names]


def matched_ids(genes: Collection[Hashable], gene_ids: GeneIds | None, known: Container[str]) -> pd.Index:
    """Return the id by which each row is compared with the `known` ids.

    A row that `gene_ids` does not translate keeps its own. So do all rows if more of their own ids are known, since
    the same mapping may serve to name the genes, or for another file.
    """
    own = ids_of(genes)
    choices = [own]
    if gene_ids is not None:
        names = translated(genes, gene_ids)
        if _renumbers(own, names):
            choices = [[name or f"row {id_}" for name, id_ in zip(names, own, strict=True)]]
        else:
            choices.insert(0, [name or id_ for name, id_ in zip(names, own, strict=True)])
    matched = [[id_ if id_ in known else _known_name(id_, known) for id_ in ids] for ids in choices]
    return pd.Index(max(matched, key=lambda ids: sum(id_ in known for id_ in ids)), dtype=object)


def spellings(genes: Collection[Hashable], gene_ids: GeneIds | None) -> set[str]:
    """Return every id by which `matched_ids` could know one of the rows."""
    ids = {*ids_of(genes), *([] if gene_ids is None else filter(None, translated(genes, gene_ids)))}
    return ids.union(*map(_names_in, ids))


def _renumbers(ids: list[str], names: list[str | None]) -> bool:
    """Whether numbers are mapped to other numbers. Probe 1017 is then not gene 1017, even if it has no name."""
    pairs = [(id_, name) for id_, name in zip(ids, names, strict=True) if name]
    return 2 * sum(id_ != name and id_.isdecimal() and name.isdecimal() for id_, name in pairs) > len(pairs)


def _names_in(id_: str) -> list[str]:
    if not _BETWEEN_NAMES.search(id_):
        return []
    return [name for part in _BETWEEN_NAMES.split(unmarked(id_)) if (name := plain_id(part)) not in NO_ID]


def _known_name(id_: str, known: Container[str]) -> str:
    """One row is one measurement, so it stands for only the first of its names that is known."""
    return next((name for name in _names_in(id_) if name in known), id_)


def require_biclusters(found: object) -> None:
    if not isinstance(found, Biclusters):
        raise TypeError(
            f"expected the result of bicluster() or msbe(), such as analysis.biclusters, not {type(found).__name__}"
        )


def require_match(genes: Collection[str], known: Collection[str], n_matched: int, source: str) -> None:
    """Refuse two lists that share almost nothing, as ids of different kinds or species do."""
    if n_matched > 0 and n_matched >= _LEAST_MATCHED_SHARE * min(len(genes), len(known)):
        return
    folded = {id_.casefold() for id_ in known}
    if sum(gene.casefold() in folded for gene in genes) > 2 * n_matched:
        advice = "Many differ only in case, as human and mouse symbols do"
    else:
        advice = "Both need the same kind of id, from the same species"
    raise ValueError(
        f"{n_matched} of {len(genes)} gene ids occur in {source}: the genes are named like {list_some(genes, 3)}, "
        f"and those in {source} like {list_some(known, 3)}. {advice}"
    )


def match_note(genes: pd.Index, unmatched: pd.Index, source: str) -> str:
    rest = f"; {len(unmatched)} do not ({list_some(unmatched, 3)})" if len(unmatched) else ""
    return f"{len(genes) - len(unmatched)} of {len(genes)} distinct gene ids occur in {source}{rest}."
