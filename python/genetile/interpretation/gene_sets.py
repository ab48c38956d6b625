"""Named sets of genes: from a mapping, a GMT file, a table of pairs, or Gene Ontology annotations."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from os import PathLike

import numpy as np
import pandas as pd
from scipy import sparse

from .._options import one_of
from .._spelling import spell
from .._types import FilePath, GeneIds
from ..io import read_table
from ..io.text import naming, read_text_with_notes
from .gene_ontology import ASPECTS, is_gaf, is_gene2go, parse_gaf, parse_gene2go, parse_obo
from .ids import NO_ID, plain_id, spellings

_FORMATS = "gene sets are read from GMT, GAF, gene2go, or two columns with a set and a gene on each line"
_WEIGHT = re.compile(r",[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?(?=\t|$)")
_QUOTED = re.compile(r'(?<![^\t])"((?:[^"\t]|"")*)"(?![^\t])')
_HEADING = re.compile(r"gene|symbol|term|set|pathway|name|source|target|(?:\b|_)id", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class GeneSets:
    """Gene sets that have been read, for use in several calls of `enrich`.

    Examples
    --------
    >>> from genetile.interpretation import GeneSets
    >>> sorted(GeneSets({"p53": ["TP53", "MDM2"]}).known_ids())
    ['MDM2', 'TP53']
    """

    members: Mapping[str, Collection[Hashable]]
    """The genes of each term."""
    names: Mapping[str, str] = field(default_factory=dict)
    symbols: Mapping[str, Collection[str]] = field(default_factory=dict)
    """From a name that only one gene has, to the ids of that gene in `members`."""
    synonyms: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Likewise, for names that may be out of date."""
    notes: tuple[str, ...] = ()
    reversible: bool = False
    """Whether the terms may really be the genes, as in two columns of unknown order."""

    def __repr__(self) -> str:
        return f"<{len(self.members)} gene sets>"

    def oriented(self, genes: pd.Index, gene_ids: GeneIds | None) -> "GeneSets":
        """Return the sets the way round in which their members are the matrix's genes."""
        if not self.reversible:
            return self
        ids = spellings(genes, gene_ids)
        if len(ids.intersection(map(plain_id, self.members))) <= len(ids & self.known_ids()):
            return self
        return replace(self, members=_grouped((gene, term) for term, held in self.members.items() for gene in held))

    def known_ids(self) -> set[str]:
        return {*self._table[1], *self.symbols, *self.synonyms}

    def incidence(self, genes: pd.Index) -> tuple[sparse.csr_array, pd.Index]:
        """Return a genes x terms matrix of 0 and 1, and every id that the sets hold."""
        table, held = self._table
        ids = self._resolve(genes, set(held))
        rows = np.repeat(np.arange(len(genes)), list(map(len, ids)))
        columns = held.get_indexer(pd.Index(list(chain.from_iterable(ids)), dtype=object))
        there = columns >= 0
        choice = sparse.csr_array((there[there], (rows[there], columns[there])), shape=(len(genes), len(held)))
        return (choice @ table).astype(np.int32), held

    @cached_property
    def _table(self) -> tuple[sparse.csr_array, pd.Index]:
        written = np.fromiter(chain.from_iterable(self.members.values()), dtype=object)
        codes, distinct = pd.factorize(written, use_na_sentinel=False)
        rows, held = pd.factorize(pd.Index([plain_id(id_) for id_ in distinct], dtype=object))
        columns = np.repeat(np.arange(len(self.members)), [len(ids) for ids in self.members.values()])
        shape = (len(held), len(self.members))
        return sparse.csr_array((np.ones(len(columns), dtype=bool), (rows[codes], columns)), shape=shape), held

    def _resolve(self, genes: pd.Index, held: set[str]) -> list[Collection[str]]:
        direct = [[gene] if gene in held else self.symbols.get(gene, []) for gene in genes]
        # An old symbol is often reused, so a synonym never claims a gene that is present under its own name.
        present = set(chain.from_iterable(direct))
        return [
            ids or [id_ for id_ in self.synonyms.get(gene, ()) if id_ not in present]
            for gene, ids in zip(genes, direct, strict=True)
        ]


def read_gene_sets(path: FilePath, *, ontology: FilePath | None = None, aspect: str = "all") -> GeneSets:
    """Read GMT, two columns of sets and genes, or Gene Ontology annotations (GAF or gene2go), compressed or not.

    Annotations are propagated through the OBO file `ontology`, which GAF needs. `aspect` chooses their branch:
    "process", "function", "component" or "all".

    Returns
    -------
    GeneSets
        The sets, for any number of calls of `enrich`.

    Examples
    --------
    >>> from genetile.interpretation import read_gene_sets
    >>> gt.write(pd.DataFrame({"set": ["p53", "p53"], "gene": ["TP53", "MDM2"]}), "sets.tsv", index=False)
    >>> read_gene_sets("sets.tsv").members
    {'p53': ['TP53', 'MDM2']}
    """
    one_of("aspect", aspect, ASPECTS)
    example = spell("ontology", "go-basic.obo")
    with naming(path):
        text, notes = read_text_with_notes(path)
        lines = text.split("\n")
        if is_gene2go(lines):
            annotations = parse_gene2go(lines, aspect)
        elif is_gaf(lines):
            if ontology is None:
                raise ValueError(f"a GAF file needs its ontology too, as in {example}")
            annotations = parse_gaf(lines, aspect)
        elif ontology is not None or aspect != "all":
            raise ValueError("an ontology and an aspect go with a GAF or gene2go file, and this is not one")
        elif _is_gmt(lines):
            return replace(_parse_gmt(lines), notes=tuple(notes))
        else:
            annotations = None
    if annotations is None:
        return _read_pairs(path)
    members, names = annotations.genes_of_term, annotations.term_names
    note = f"Each term holds only the genes annotated with it; {example} adds those of the terms below."
    if ontology is not None:
        with naming(ontology):
            text, ontology_notes = read_text_with_notes(ontology)
            terms = parse_obo(text.split("\n"))
            (members, note), names, notes = terms.propagate(members), terms.names, notes + ontology_notes
    return GeneSets(members, names, annotations.symbols, annotations.synonyms, (*notes, annotations.note, note))


def as_gene_sets(source: object, ontology: FilePath | None, aspect: str) -> GeneSets:
    if isinstance(source, str | PathLike):
        return read_gene_sets(source, ontology=ontology, aspect=aspect)
    if ontology is not None or aspect != "all":
        raise ValueError("an ontology and an aspect go with the path of a GAF or gene2go file")
    if isinstance(source, GeneSets):
        return source
    if not isinstance(source, Mapping):
        raise TypeError(f"gene_sets must be a path, or a mapping from name to genes, not {type(source).__name__}")
    for term, genes in source.items():
        if isinstance(genes, str) or not isinstance(genes, Iterable):
            raise TypeError(f"the gene set {term!r} must be a list of ids, not {genes!r}")
    return GeneSets({str(term): list(genes) for term, genes in source.items()})


def _is_gmt(lines: list[str]) -> bool:
    n_tabs = max(line.rstrip().count("\t") for line in lines)
    has_row_labels = lines[0].startswith("\t") or lines[0].count("\t") == 1  # as pandas and R write them
    return n_tabs > (2 if has_row_labels else 1)


def _parse_gmt(lines: list[str]) -> GeneSets:
    members: dict[str, list[str]] = {}
    names: dict[str, str] = {}
    for number, line in enumerate(lines, start=1):
        if not line.strip() or line.startswith("#"):
            continue
        # GMT has no quoting, but a spreadsheet puts quotes around a whole field that has a comma.
        plain = _QUOTED.sub(lambda field: field[1].replace('""', '"'), line) if '"' in line else line
        term, *rest = plain.split("\t", 2)
        if not rest:
            raise ValueError(f"line {number}: a GMT line holds a name, a description and genes, separated by tabs")
        unweighted = _WEIGHT.sub("", "".join(rest[1:]))  # Enrichr writes TP53,1.0
        genes = [gene for gene in unweighted.split("\t") if gene.strip()]
        if members.setdefault(term, genes) != genes:
            raise ValueError(f"line {number}: an earlier, different set is also named {term!r}; {_FORMATS}")
        description = rest[0].strip()
        if description.lower() not in {"", "na"} and not description.startswith(("http://", "https://")):
            names[term] = description
    if not any(members.values()):
        raise ValueError(f"the file holds no gene sets; {_FORMATS}")
    return GeneSets(members, names)


def _read_pairs(path: FilePath) -> GeneSets:
    try:
        table = read_table(path, header=False)
    except ValueError as error:
        raise ValueError(f"{error}; {_FORMATS}") from None
    notes = tuple(table.attrs["notes"])
    if table.shape[1] == 3 and not table.iloc[0, 0]:  # the row labels of to_csv and write.csv
        table = table.iloc[:, 1:]
    elif table.shape[1] == 3 and not table.iloc[0, 2]:  # those of write.table, whose header has no cell for them
        table = table.iloc[1:, 1:]
    if table.shape[1] != 2 or len(table) < 2:
        raise ValueError(f"{path}: the file holds no gene sets; {_FORMATS}")
    first = table.iloc[0]
    is_header = _HEADING.search(" ".join(first)) and not (table.iloc[1:] == first).any(axis=None)
    pairs = table.iloc[1 if is_header else 0 :].itertuples(index=False)
    return GeneSets(_grouped(pair for pair in pairs if NO_ID.isdisjoint(pair)), notes=notes, reversible=True)


def _grouped(pairs: Iterable[tuple[Hashable, ...]]) -> dict[str, list[Hashable]]:
    members = defaultdict(list)
    for term, gene in pairs:
        members[str(term)].append(gene)
    return dict(members)
