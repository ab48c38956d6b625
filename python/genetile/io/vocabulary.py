"""The names and spellings by which ids, annotations, summaries and missing values are known."""

import re
import unicodedata
from functools import lru_cache

MISSING_ANNOTATION = frozenset({"", "NA", "N/A", "n/a", "na", "NaN", "nan", "NULL", "null", "#N/A", "<NA>"})
"""Fewer than for values, since ``none`` and ``-`` are good names for a treatment."""

_WORDS = ["na", "n/a", "n.a.", "nan", "null", "none", "missing", "nd", "n.d.", "filtered", "#n/a", "#na", "<na>"]
_SIGNS = ["-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "?", "\\N"]
MISSING_VALUE = MISSING_ANNOTATION.union(_SIGNS, _WORDS, map(str.upper, _WORDS), map(str.title, _WORDS))
NOT_FINITE = MISSING_VALUE.union(sign + word for sign in ("", "-") for word in ("inf", "Inf", "INF", "Infinity"))

_SOURCE = "entrez|ensembl|ncbi|hgnc|mgi|uniprot|refseq|hugo|affy|official|external|systematic|stable|short|unique?|uniq"
_THING = (
    "gene|probe|probeset|protein|peptide|transcript|feature|target|tracking|locus|orf|yorf|otu|asv|mirna|compound"
    "|metabolite|mz|sample|row|tax"
)
_LABEL = "id|name|symbol|accession|identifier|index|idref|tag|number"
_ID = re.compile(f"(?:(?:{_SOURCE}|{_THING}|{_LABEL})s?){{1,5}}|unnamed0|var1|uid|gid|time|patient|subject|barcode")
_SAMPLES = re.compile("(?:sample|library|patient|subject|run)s?(?:id|name|barcode|accession)?")
_DIGITS, _PUNCTUATION = re.compile(r"\d+"), re.compile(r"[\W_]+")
_GROUP_LETTER = re.compile(r"^[A-Z](?=[\W_]?0$)")
_FILE = re.compile(r"(?:\.(?:[bs]am|cram|cel|rcc|raw|mzx?ml|wiff|dia|d|txt|tsv|csv|counts?|gz))+$", re.IGNORECASE)

_SUMMARY = "(?:grand|row|column|col)?(?:totals?|sums?|means?|average|avg|median|stdev|sd|sem|variance)"
_COUNTER_SUMMARY = (
    "no_?feature|ambiguous|too_?low_?aqual|not_?aligned|alignment_?not_?unique"
    "|n_?(?:unmapped|multimapping|nofeature|ambiguous)"
)
SUMMARY_ROW_PATTERN = (
    "(?i)^(?:__.*|(?:grand |column )?(?:totals?|sum|mean|average|avg|median|std|std?[ .]?dev|variance|(?-i:SD|SEM)):?"
    f"|lib(?:rary)?[ ._]?size|{_COUNTER_SUMMARY})$"
)
"""Narrower than for columns, since `sd` is a gene of the fly."""
_TEST = "(?:adj ?)?[pq] ?val(?:ue)?s?|p ?adj|fdr|log ?2? ?(?:fc|fold ?change)|fold ?change|lfc ?(?:se)?|base ?mean"
_NUMERIC_ID = f"(?:{_SOURCE}|{_THING}){{0,3}}(?:ids?|name|symbol|index|number|version)|entrez(?:gene)?|gene|unnamed0"
_ABOUT_GENES = re.compile(
    f"{_NUMERIC_ID}|{_SUMMARY}|{_TEST}|description|(?:gene)?(?:chr|chrom|chromosome(?:name)?|strand)|seqnames?|pos"
    "|position|(?:gene|transcript|tx|exon|exonic|eff|effective|feature)?(?:length|len|width)(?:bp|kb)?|stat|logcpm"
    "|(?:gene|tx|chrom)?(?:start|end|stop)(?:position|pos|bp)?|(?:percent(?:age)?|gene)*gc(?:content|percent)?|aveexpr"
)
_TRAIT = (
    "age|sex|gender|batch|time|timepoint|day|dose|group|label|class|target|cluster|condition|treatment|status|stage"
    "|grade|replicate|(?:patient|subject|donor)(?:id)?"
)
_ABOUT_SAMPLES = re.compile(f"(?!ids$)(?:{_NUMERIC_ID}|{_SUMMARY}|{_COUNTER_SUMMARY}|{_TRAIT})")  # IDS is a gene
_ALSO_SAMPLE_NAMES = {
    "(gene)?chr(om.*)?|seqnames?|strand|.*length": {"start", "end", "stop", "pos", "gc"},
    "mean|average|avg": {"sd", "sem"},
    "p(val(ue)?|adj)": {"stat"},
}
"""Names that samples have too, under the columns in whose company they do not name samples."""

# These are words within a name. A statistic or a unit says what a column is; any other term may be in a sample's name.
_WORD = re.compile("[A-Z]+(?![a-z])|[A-Z]?[^\\W\\d_A-Z]+")
_STATISTIC = re.compile(rf"\b(?:{_TEST}|mean|average|avg|std ?(?:ev|dev|err)|probability|conf (?:lo|hi))\b")
BARE = "values"
"""The name of the block whose columns have nothing but the sample's name."""
UNITS = ["raw counts", BARE, "lfq", "intensity", "tpm", "fpkm", "rpkm", "cpm", "per million", "count", "vst", ""]
"""From the most conventional to the least."""
_UNIT = re.compile(r"\b(?:max|raw|norm)?(lfq|intensity|tpm|[fr]pkm|cpm|per million|count|vst)s?\b")
_AMOUNT = (
    "raw|norm(?:ali[sz]ed)?|scaled|log|ln|values?|reads?|abundances?|peak|area|height|signal|quantity|expected|est"
)
_SIDE_FIGURE = re.compile(
    r"\b(?:unique|razor|total|sum|max(?! lfq)|min|median|sd|se|sem|cv|ratio|score|detection|noise|background|peptides"
    r"|sequences|spectral|len(?:gth)?|eff(?:ective)?|cov(?:erage)?|exons|weight|mw|rank|n|num(?! reads)|number|flag)\b"
)
_TERM = re.compile(rf"{_STATISTIC.pattern}|{_UNIT.pattern}|{_SIDE_FIGURE.pattern}|\b(?:{_AMOUNT}|max|num)\b")
_ALSO_A_SAMPLE = re.compile(r"(?i)^..?$|\d|^(total|background|noise|sem)$")
_NOT_RAW = re.compile("(?<!un)norm|log|million|scaled|vst|[ct]pm|pkm|sct|correct|imput|smooth|spectr|peptide|abundance")

_MONTH = "(?:jan|feb|mar|mrz|mär|apr|aug|sept?|oct|okt|nov|dec|dez)"
DATE_PATTERN = (
    rf"(?i)^(?:\d\d?(?:-|\. ?){_MONTH}(?:-\d+)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.](?:19|20)?\d\d)$"
)
"""What a spreadsheet makes of symbols such as MARCH1 and SEPT2."""


def name_key(name: str) -> str:
    """Reduce a name to its letters and digits, in lower case."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name)).casefold()


def names_ids(name: str) -> bool:
    return bool(_ID.fullmatch(name_key(name)))


def names_text(name: str) -> bool:
    return names_ids(name) or name_key(name).endswith(("description", "annotation"))


def names_samples(name: str) -> bool:
    """Whether a column of this name lists samples."""
    return bool(_SAMPLES.fullmatch(name_key(name)))


def names_file(name: str) -> bool:
    return bool(_FILE.search(name))


def file_stem(name: str) -> str:
    return _FILE.sub("", name)


def series_of(name: str) -> str:
    """Return what names such as ``s1`` and ``s2``, or ``A1`` and ``C2``, have in common."""
    return _GROUP_LETTER.sub("A", _DIGITS.sub("0", name))


def statistic_in(name: str) -> str:
    """Three letters before a replicate's number are none: LFC is also a low-fat control, and AVG a drug."""
    found = _STATISTIC.search(_words(name))
    return "" if not found or (len(found[0]) == 3 and name[-1].isdecimal()) else found[0]


def names_side_figure(name: str) -> bool:
    """Whether the name is that of a figure about a measurement, such as its score."""
    return is_all_terms(name) and bool(_SIDE_FIGURE.search(_words(name)))


def figure_in(name: str) -> str:
    """Return the word that shows a column to be no sample, if its name has one."""
    return statistic_in(name) or (name if names_side_figure(name) and not _ALSO_A_SAMPLE.search(name) else "")


def terms_in(name: str) -> set[str]:
    return {found[0] for found in _TERM.finditer(_words(name))}


def is_all_terms(name: str) -> bool:
    return bool(terms_in(name)) and not _TERM.sub("", _words(name)).strip()


def unit_of(name: str) -> str:
    """Return one of `UNITS`."""
    units = ["raw counts"] * names_raw_counts(name) + _UNIT.findall(_words(name))
    return min(units, key=UNITS.index, default="")


def names_raw_counts(name: str) -> bool:
    return bool(re.search(r"counts?\b|\bnum reads", _words(name))) and not _NOT_RAW.search(name_key(name))


@lru_cache(2**14)
def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def names_trait(name: str) -> bool:
    """Whether a row of this name describes the samples."""
    return bool(re.fullmatch(_TRAIT, name_key(name)))


def annotation_names(header: list[str], *, transposed: bool) -> set[str]:
    """Return the names of the columns that describe their rows, even though they may hold numbers."""
    keys = [name_key(name) for name in header]
    samples = {"total"}.intersection(keys[1:2])  # a sum follows its terms, and total RNA comes before its fractions
    for company, names in _ALSO_SAMPLE_NAMES.items():
        if names.intersection(keys) and not any(re.fullmatch(company, key) for key in keys):
            samples |= names
    pattern = _ABOUT_SAMPLES if transposed else _ABOUT_GENES
    return {name for name, key in zip(header, keys, strict=True) if key not in samples and pattern.fullmatch(key)}
