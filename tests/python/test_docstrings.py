"""The public functions are typed, say what they return, and have examples that run."""

import doctest
import inspect
from typing import Any, get_type_hints

import numpy as np
import pandas as pd
import pytest

import genetile as gt
from genetile import interpretation


def public_objects():
    for module in (gt, gt.io, gt.plot, gt.simulate, interpretation):
        for name in module.__all__:
            item = getattr(module, name)
            if inspect.isfunction(item) or inspect.isclass(item):
                yield item


def functions_of(item):
    if inspect.isfunction(item):
        return [item]
    members = (each for name, each in vars(item).items() if name == "__init__" or not name.startswith("_"))
    functions = (each.fget if isinstance(each, property) else each for each in members)
    return [each for each in functions if inspect.isfunction(each) and each.__code__.co_filename != "<string>"]


PUBLIC = list(dict.fromkeys(public_objects()))


@pytest.mark.parametrize("item", PUBLIC, ids=lambda item: item.__name__)
def test_only_forwarded_options_may_be_of_any_type(item):
    if inspect.isclass(item):
        assert Any not in get_type_hints(item).values()
    for function in functions_of(item):
        untyped = {name for name, kind in get_type_hints(function).items() if kind is Any}
        assert untyped <= {inspect.getfullargspec(function).varkw}, function.__name__


@pytest.mark.parametrize("function", [*filter(inspect.isfunction, PUBLIC)], ids=lambda item: item.__name__)
def test_a_function_says_what_it_returns(function):
    assert ("Returns\n-------" in inspect.getdoc(function)) == (
        inspect.signature(function).return_annotation is not None
    )


@pytest.mark.parametrize("item", PUBLIC, ids=lambda item: item.__name__)
def test_the_examples_run(item, tmp_path, monkeypatch):
    """As in NumPy's and pandas' docstrings, the usual imports are taken for granted."""
    assert ">>>" in item.__doc__
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for test in doctest.DocTestFinder().find(item, globs={"gt": gt, "np": np, "pd": pd}):
        assert runner.run(test).failed == 0, test.name
