import inspect
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from small_study import GENE_SETS, assert_same, intensities, sample_sheet

import genetile as gt
from genetile.cli import main
from genetile.cli.framework import GroupedOption


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gt.write(intensities(), "X.tsv")
    gt.write(sample_sheet(), "sheet.csv")
    Path("sets.gmt").write_text("".join("\t".join([name, "", *genes]) + "\n" for name, genes in GENE_SETS.items()))


def genetile(words, exit_code=0):
    result = CliRunner().invoke(main, words, prog_name="genetile", catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


def test_run_gives_the_librarys_result():
    output = genetile("run X.tsv -o out --seed 4 --samples sheet.csv --gene-sets sets.gmt")
    expected = gt.analyze(gt.read_dataset("X.tsv"), seed=4, annotations="sheet.csv", gene_sets="sets.gmt")
    assert_same(gt.load("out"), replace(expected, options={"read_dataset": {}, **expected.options}))
    assert "planted" in output
    assert "planted" in Path("out/report.html").read_text(encoding="utf-8")


def test_the_steps_one_by_one_give_the_result_of_run():
    assert genetile("run X.tsv -o all --seed 4 --gene-sets sets.gmt --no-report -q") == ""
    genetile("normalize X.tsv -o first --no-report")
    assert names_in("first") == {"factors.tsv", "normalized.tsv", "analysis.npz", "run.json"}
    genetile("bicluster first/normalized.tsv -o second --seed 4 --no-report")
    genetile("enrich second --gene-sets sets.gmt")
    for name in ("members.tsv", "enrichment.tsv"):
        assert Path("second", name).read_bytes() == Path("all", name).read_bytes()
    assert "report.html" not in names_in("second")
    genetile("report second")
    genetile("report second -o page.html")
    assert Path("page.html").read_bytes() == Path("second/report.html").read_bytes()


def test_flags_reach_the_library():
    gt.write(intensities().T, "wide.csv")
    Path("controls.txt").write_text("\n".join(GENE_SETS["other"]), encoding="utf-8-sig")
    genetile(
        "run wide.csv -o out --transpose --estimator median --bounds 1 inf --control-genes @controls.txt --partners 6 "
        "--method msbe --reference-genes g1,g2 --reference-samples all --alpha 0.3 --format csv --no-report "
        "--gene-sets sets.gmt --set-significance 0.5 --threads 1"
    )
    options = json.loads(Path("out/run.json").read_text())["options"]
    assert options["centralize"]["control_genes"] == GENE_SETS["other"]
    assert (options["centralize"]["bounds"], options["centralize"]["partners"]) == ([1, None], 6)
    assert (options["msbe"]["reference_genes"], options["msbe"]["reference_samples"]) == ([1, 2], None)
    assert options["enrich"]["significance"] == 0.5
    assert options["read_dataset"] == {"transpose": True}
    assert gt.read("out/normalized.csv").shape == (120, 24)


def test_flags_and_keywords_correspond():
    homes = {
        "reading": [gt.read_dataset],
        "normalization": [gt.centralize],
        "search": [gt.analyze, gt.bicluster],
        "msbe": [gt.msbe],
        "enrichment": [gt.enrich],
        "output": [gt.Analysis.save],
    }
    flags = [each for each in main.commands["run"].params if isinstance(each, GroupedOption)]
    for flag in flags:
        defaults = {}
        for function in homes.get(flag.group, [gt.analyze]):
            defaults |= inspect.getfullargspec(function).kwonlydefaults
        assert flag.keyword in defaults
        if isinstance(flag.default, str | int | float) and flag.keyword != "progress":
            assert flag.default == defaults[flag.keyword], flag.keyword
    for function in (gt.read_dataset, gt.centralize, gt.bicluster, gt.msbe, gt.enrich):
        assert set(inspect.getfullargspec(function).kwonlyargs) - {"values"} <= {flag.keyword for flag in flags}


@pytest.mark.parametrize(
    ("words", "exit_code", "message"),
    [
        ("run absent.tsv -o out", 2, "absent.tsv"),
        ("run X.tsv", 2, "--output"),
        ("run X.tsv -o out --no-normalize --trim 0.1", 2, "--trim has no effect"),
        ("run X.tsv -o out --alpha 0.3", 1, "--alpha is not an option of --method bicluster"),
        ("run X.tsv -o out --method msbe --alpha -1", 1, "--alpha must"),
        ("run X.tsv -o out --max-overlap 7", 1, "--max-overlap must"),
        ("run X.tsv -o out --sheet a", 1, "--sheet NAME is for workbooks"),
        ("run X.tsv -o out --correction bonferroni", 1, "--correction has no effect without --gene-sets"),
        ("run X.tsv -o out --set-significance 0.1", 1, "--set-significance has no effect"),
        ("run X.tsv -o out --full-likelihood", 1, "--full-likelihood applies"),
        ("run X.tsv -o out --gene-ids min_genes", 1, "--gene-ids min_genes is neither"),
        ("run X.tsv -o out --control-genes min_genes", 1, "'min_genes'"),
        ("run X.tsv -o out --around @absent.txt", 2, "absent.txt"),
        ("run X.tsv -o out --value-columns s1", 1, "only one sample"),
        ("run X.tsv -o X.tsv/out", 1, "is not a folder"),
        ("run sets.gmt -o out", 1, "sets.gmt"),
        ("enrich . --gene-sets sets.gmt", 1, "not a saved genetile result"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(words, exit_code, message):
    before = names_in(".")
    (line,) = genetile(words, exit_code).splitlines()
    assert message in line
    assert names_in(".") == before


def test_a_toy_table_is_pointed_to_the_search_without_normalization():
    values = np.random.default_rng(0).normal(size=(10, 10))
    values[:5, :5] = 5
    gt.write(values, "toy.tsv")
    assert "pass --no-normalize." in genetile("run toy.tsv -o out --no-report --seed 0")
    assert "mirror image" not in genetile("run toy.tsv -o out --no-report --seed 0 --no-normalize")
    assert gt.load("out").biclusters[0].genes.size == 5


def test_a_file_or_gene_that_is_named_like_an_option_keeps_its_name():
    Path("min_genes").write_text("")
    assert genetile("run min_genes -o out", 1).startswith("Error: min_genes: ")
    X = gt.read("X.tsv")
    gt.write(X.set_axis([f"n_threads={k}" for k in range(len(X))]), "named.tsv")
    output = genetile("run named.tsv -o out --no-report")
    assert "'n_threads=0'" in output and "--threads" not in output


@pytest.mark.parametrize(
    ("options", "message"),
    [({"min_genes": 2}, "^min_genes must be at least 3$"), ({"alpha": 1}, "^alpha is not an option of method='bic")],
)
def test_python_names_keywords_even_after_a_command_has_failed(options, message):
    genetile("run X.tsv -o out --min-genes 2", 1)
    with pytest.raises((ValueError, TypeError), match=message):
        gt.analyze(intensities(), **options)


def test_a_sample_of_zeros_is_named_with_the_ways_around_it():
    X = gt.read("X.tsv")
    X["s1"] = 0
    gt.write(X, "zeros.tsv")
    message = genetile("run zeros.tsv -o out", 1)
    assert all(words in message for words in ("'s1'", "--annotation-columns NAME", "--no-normalize"))
    genetile("run zeros.tsv -o out --no-report --annotation-columns s1")
    assert "s1" not in gt.load("out").biclusters.samples


def test_enrich_and_report_keep_the_users_edits_to_tables():
    genetile("run X.tsv -o out --no-report")
    Path("out/members.tsv").write_text("edited")
    genetile("enrich out --gene-sets sets.gmt")
    genetile("report out")
    assert Path("out/members.tsv").read_text() == "edited"
    genetile("enrich out --samples sheet.csv -o copy")
    assert names_in("copy") == names_in("out") | {"associations.tsv"}
    assert Path("copy/members.tsv").read_text().startswith("bicluster")


def test_a_scheduler_and_a_checkpoint_give_the_local_result():
    distributed = pytest.importorskip("distributed")
    settings = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, **settings) as cluster:
        genetile(f"run X.tsv -o remote --no-report --checkpoint work --scheduler {cluster.scheduler_address}")
    remote = gt.load("remote")
    genetile("run X.tsv -o resumed --no-report --checkpoint work")
    genetile(f"run X.tsv -o local --no-report --seed {remote.biclusters.seed}")
    assert_same([gt.load("resumed"), gt.load("local")], [remote, remote])


def test_the_input_is_never_replaced():
    genetile("normalize X.tsv -o . --no-report")
    before = Path("normalized.tsv").read_bytes()
    assert "replace the input" in genetile("bicluster normalized.tsv -o .", 1)
    assert "must name an .html file" in genetile("report . -o X.tsv", 2)
    assert Path("normalized.tsv").read_bytes() == before


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "[excel]" in genetile("normalize X.tsv -o out --format xlsx", 1)
    assert not Path("out").exists()


def test_the_demo_finds_what_it_planted():
    output = genetile("demo -o demo")
    assert float(output.partition("match score of ")[2].split()[0]) > 0.9
    terms = gt.load("demo").summary()["top_term"]
    assert set(terms[:3]) == {"response to heat", "response to starvation", "response to oxidant"}


def test_help_and_import_load_no_heavy_library():
    program = (
        "import sys, genetile.cli; genetile.cli.main(['run', '--help'], standalone_mode=False);"
        "sys.exit(', '.join({'numpy', 'pandas', 'genetile._core'} & sys.modules.keys()) or 0)"
    )
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)
