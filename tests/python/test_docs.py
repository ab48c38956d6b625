"""The manual's examples run, and its links and references are true."""

import os
import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import genetile as gt
from genetile.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    """A page is one session: its `python` blocks, and the `$ genetile` lines of its `console` blocks."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "MPLBACKEND", "agg")
    text, names = text_of(page), {"__name__": "example"}
    if page.name == "README.md":  # its first command, which also installs
        CliRunner().invoke(main, ["demo", "-o", "demo"], catch_exceptions=False)
    for block in re.finditer(r"^```(python|console)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if block[1] == "python":
            exec(compile("\n" * text.count("\n", 0, block.start(2)) + block[2], page, "exec"), names)
            continue
        for words in re.findall(r"^\$ genetile (.*)", block[2].replace("\\\n", " "), re.MULTILINE):
            result = CliRunner().invoke(main, shlex.split(words, comments=True), catch_exceptions=False)
            assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], name


def test_the_references_name_everything():
    assert [name for name in gt.__all__ if f"gt.{name}" not in text_of("docs/python.md")] == []
    options = [each for command in main.commands.values() for each in command.params if isinstance(each, click.Option)]
    assert {each.opts[-1] for each in options} - set(re.findall(r"--[a-z-]+", text_of("docs/cli.md"))) == set()
    headers = [path.name for path in (ROOT / "cpp/include/genetile").iterdir()]
    assert [name for name in headers if name not in text_of("docs/cpp.md")] == []
    umbrella = text_of("cpp/include/genetile/genetile.hpp")
    assert [name for name in headers if f"/{name}" not in umbrella] == ["genetile.hpp"]


def test_there_is_one_version():
    assert tomllib.loads(text_of("pyproject.toml"))["project"]["version"] == gt.__version__
    assert f"project(genetile VERSION {gt.__version__} " in text_of("CMakeLists.txt")
    assert f"\nversion: {gt.__version__}\n" in text_of("CITATION.cff")
    assert f"## {gt.__version__}" in text_of("CHANGELOG.md")
