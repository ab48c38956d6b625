"""The defaults of the C++ structs, and those that the help quotes, are those of the Python functions."""

import inspect
import re
from pathlib import Path

import pytest

import genetile as gt
from genetile.cli import main

HEADERS = Path(__file__).parents[2] / "cpp/include/genetile"


def defaults_of(function):
    return inspect.getfullargspec(function).kwonlydefaults


def initializers(header, struct):
    """Each member's default, without the type in ``Model::additive`` or ``Drawn{300}``."""
    body = re.search(rf"^struct {struct} {{(.*?)^}};", (HEADERS / header).read_text(), re.DOTALL | re.MULTILINE)[1]
    return dict(re.findall(r"(\w+) = (?:\w+::|Drawn{)?([\w.]+)}?;", body))


@pytest.mark.parametrize(
    ("header", "struct", "function", "chosen_in_python"),
    [
        ("centralize.hpp", "CentralizeOptions", gt.centralize, {"scale"}),
        ("bicluster.hpp", "BiclusterOptions", gt.bicluster, {"seed"}),
        ("msbe.hpp", "MsbeOptions", gt.msbe, {"seed"}),
        ("similarity.hpp", "SimilarityOptions", gt.msbe, set()),
        ("similarity.hpp", "SimilarityOptions", gt.similarity, set()),
    ],
)
def test_cpp_and_python_agree(header, struct, function, chosen_in_python):
    cpp, python = initializers(header, struct), defaults_of(function)
    shared = cpp.keys() & python.keys() - chosen_in_python
    assert len(shared) >= 3
    assert {name: cpp[name] for name in shared} == {name: str(python[name]).lower() for name in shared}


def test_the_help_quotes_the_defaults_that_depend_on_the_method():
    helps = {flag.name: flag.help for flag in main.commands["run"].params[1:]}
    for name in ("max_overlap", "max_biclusters"):
        quoted = list(map(float, re.findall(r"\d+(?:\.\d+)?", helps[name])))
        assert quoted == list(dict.fromkeys(defaults_of(search)[name] for search in (gt.bicluster, gt.msbe)))


def test_the_command_predicts_as_the_method_does():
    shown = {flag.name: flag.default for flag in main.commands["predict"].params}
    assert all(shown[name] == defaults_of(gt.Analysis.predict)[name] for name in ("scale", "platform"))
