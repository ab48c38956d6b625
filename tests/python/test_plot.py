import io
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from handmade import AWKWARD_IDS, handmade, labels, random_biclusters, with_signatures
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy import sparse

import genetile as gt
from genetile.plot.tracks import tracks_of
from genetile.plot.view import view_of

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def noise(genes, samples):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(len(genes), len(samples))), genes, samples)


def svg_texts(ax):
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file, format="svg")
    return [node.text for node in ElementTree.fromstring(file.getvalue()).findall(".//{*}text")]


def counts(n_genes, depths):
    random = np.random.default_rng(0)
    return random.poisson(np.outer(random.lognormal(5, 1, n_genes), depths))


def test_the_view_aligns_genes_and_orders_samples_within_each_part():
    values = np.array([[9, 13, 5, 11], [0, 0, 0, 0], [7, 3, np.nan, 1], [1, -3, 5, -1.0]])
    item = handmade(range(4), range(4), [([0, 2, 3], [1, 3])])[0]
    view = view_of(replace(item, gene_strength=np.array([0.1, 0.5, 0.9]), gene_slopes=np.array([1, 1, -1])), values)
    assert (view.rows.tolist(), view.columns.tolist(), view.n_inside) == ([2, 0, 3], [3, 1, 2, 0], 2)
    assert view.values[0, :2] == pytest.approx(view.values[1, :2])
    assert view.values[2, :2] == pytest.approx(-view.values[1, :2])
    assert np.diff(view.values[1]) == pytest.approx(np.diff(values[0, view.columns]))
    assert np.isnan(view.values[0, 2])


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
def test_with_effects_the_view_shows_each_genes_change_and_the_larger_group_first(storage):
    values = np.array([[5, 1, 7, 2], [0, 3, 0, 2], [1, 1, 1, 2.0]])
    item = with_signatures(handmade(range(3), range(4), [([0, 1, 2], [1, 3])]), values)[0]
    view = view_of(item, storage(values), strongest=2)
    assert (view.rows.tolist(), view.columns.tolist()) == ([1, 0], [1, 3, 0, 2])
    assert view.values.tolist() == [[3, 2, 0, 0], [-5, -4, -1, 1]]


def test_no_colour_has_two_meanings_and_an_annotation_keeps_its_colours():
    random = np.random.default_rng(0)
    columns = {f"a{n}": pd.Series(random.integers(n, size=200)).astype(str).astype("category") for n in (2, 3, 9, 30)}
    columns |= {name: pd.Series(random.random(200)) for name in ("age", "dose")}
    (earlier,) = tracks_of({"a3": columns["a3"]}, np.arange(200))
    tracks = tracks_of(columns, np.arange(50), like=[earlier])
    colors = [color for track in tracks for color, label in track.legend if label != "others"]
    assert len(set(colors)) == len(colors)
    assert ([track.name for track in tracks], tracks[1].legend) == (list(columns), earlier.legend)


def test_a_heatmap_names_sixty_genes_and_shows_the_annotations_that_matter():
    X = noise(labels("g", 70), labels("s", 20))
    X.iloc[:60, :8] -= 5
    item = with_signatures(handmade(X.index, X.columns, [(range(60), range(8))]), X)[0]
    sheet = pd.DataFrame({f"a{k}": ["x", "y"] * 10 for k in range(7)}, X.columns).assign(kind=["in"] * 8 + ["out"] * 12)
    texts = svg_texts(gt.plot.heatmap(item, X, annotations=sheet, gene_names={"g0": "TP53"}))
    assert {"TP53", "g59", "kind"} <= set(texts)
    assert any(text.endswith("samples, down") for text in texts)


def test_of_many_levels_those_of_the_bicluster_get_the_colours():
    column = pd.Series([*"ABCabcdefghijk", "k", None], dtype="category")
    (track,) = tracks_of({"letter": column}, np.array([12, 13, 14, 15]))
    colors = {label: color for color, label in track.legend}
    assert list(colors) == ["k", "j", "others"]
    assert [track.colors[code] for code in track.codes[[0, 12, 14, 15]]] == [
        *map(colors.get, ["others", "j", "k"]),
        "#ffffff",
    ]


@pytest.mark.parametrize("draw", [gt.plot.heatmap, gt.plot.profiles])
@pytest.mark.parametrize(("n_genes", "n_samples"), [(1, 1), (5, 12), (5000, 4)])
def test_a_bicluster_of_any_size_saves_as_vectors(draw, n_genes, n_samples):
    X = noise(labels("g", n_genes + 1), labels("s", 12))
    item = handmade(X.index, X.columns, [(range(n_genes), range(n_samples))])[0]
    texts = svg_texts(draw(item, X.mask(X > 2)))
    assert "s0" in texts
    assert ("g0" in texts) == (draw is gt.plot.heatmap and n_genes <= 5)
    assert len(texts) < 40


@pytest.mark.parametrize("fill", [0.0, np.nan])
def test_a_flat_or_missing_bicluster_is_drawn(fill):
    values = np.full((4, 4), fill)
    values[3] = 1
    item = handmade(range(4), range(4), [([0, 1], [0, 1])])[0]
    for draw in (gt.plot.heatmap, gt.plot.profiles):
        assert any(text.startswith("Bicluster 1") for text in svg_texts(draw(item, values)))


def test_ids_stay_text_in_every_plot():
    X = noise([*AWKWARD_IDS, *labels("g", 100)], AWKWARD_IDS)
    item = handmade(X.index, X.columns, [(range(len(AWKWARD_IDS)), [0, 1])])[0]
    sheet = pd.DataFrame({"$n$": [*AWKWARD_IDS[:3], *AWKWARD_IDS[:3]]}, X.columns)
    texts = svg_texts(gt.plot.heatmap(item, X, annotations=sheet))
    assert [texts.count(id_) for id_ in [*AWKWARD_IDS, "$n$"]] == [3, 3, 3, 2, 2, 2, 2]
    fit = gt.centralize(X, scale="log2")
    for ax in (gt.plot.profiles(item, X), gt.plot.distributions(fit)[1], gt.plot.factors(fit), gt.plot.residuals(fit)):
        assert set(AWKWARD_IDS) <= set(svg_texts(ax))


def test_long_labels_and_many_annotations_stay_inside_the_figure():
    X = noise(labels("a gene with a very long name indeed ", 60), labels("/data/aligned/sample_", 12))
    found = handmade(X.index, X.columns, [(range(5), range(4)), (range(3, 50), range(8))])
    sheet = pd.DataFrame(
        {f"annotation {k}": np.resize(labels("a long level name ", 6), 12) for k in range(4)}, X.columns
    )
    fit = gt.centralize(X, scale="log2")
    for ax in (
        *(gt.plot.heatmap(item, X, annotations=sheet) for item in found),
        gt.plot.profiles(found[0], X),
        gt.plot.overview(found),
        gt.plot.distributions(fit)[0],
        gt.plot.factors(fit),
        gt.plot.residuals(fit),
    ):
        ax.figure.draw_without_rendering()
        drawn = ax.figure.get_tightbbox()
        assert max(*-drawn.min, *(drawn.max - ax.figure.get_size_inches())) < 0.02, ax.get_title("left")


def test_labels_of_several_levels():
    X = noise(*[pd.MultiIndex.from_product([["a", "b"], [1, 2]])] * 2)
    assert "('b', 1)" in svg_texts(gt.plot.heatmap(handmade(X.index, X.columns, [([0, 2], [0, 1])])[0], X))


def test_another_matrix_than_the_one_searched_is_refused():
    X = noise(labels("g", 9), labels("s", 6))
    found = handmade(X.index, X.columns, [([0, 8], [0, 1])])
    for other in (X.T, X.iloc[::-1], X.to_numpy()[:5]):
        with pytest.raises(ValueError, match="not the matrix that was searched"):
            gt.plot.heatmap(found[0], other)
    with pytest.raises(TypeError, match=r"found\[0\]"):
        gt.plot.profiles(found, X)


@pytest.mark.parametrize("count", [0, 1, 100])
def test_overview_of_any_number(count):
    ax = gt.plot.overview(random_biclusters(labels("g", 200), labels("s", 30), count))
    assert (str(count) if count else "No biclusters") in svg_texts(ax)


def test_overview_shows_genes_below_and_samples_above():
    found = handmade(range(20), range(9), [(range(4), range(5)), (range(3, 13), range(2, 9))])
    genes, samples = (mesh.get_array() for mesh in gt.plot.overview(found).collections)
    assert (genes[1, 0], samples[0, 1]) == pytest.approx((1 / 4, 3 / 5))


@pytest.mark.parametrize("storage", [np.asarray, pd.DataFrame, sparse.csc_array])
def test_distributions_show_the_input_and_the_result(storage):
    X = counts(501, [1, 2, 8])
    fit = gt.centralize(storage(X))
    before, after = (ax.lines[0].get_ydata()[::3] for ax in gt.plot.distributions(fit))
    assert before == pytest.approx(np.log2(np.median(X, axis=0)))
    assert np.ptp(after) < 0.1


def test_factors_and_residuals_show_the_fit():
    fit = gt.centralize(counts(300, [1, 2, 4, 8]))
    fit.samples["poor_fit"] = [False, True, False, False]
    ax = Figure().add_subplot()
    assert gt.plot.factors(fit, ax=ax) is ax
    assert ax.lines[-1].get_xydata().tolist() == [[1, fit.factors[1]]]
    cells = gt.plot.residuals(fit).collections[0].get_array()
    for pair in fit.pairs.itertuples():
        assert cells[pair.sample_a, pair.sample_b] == pair.residual == -cells[pair.sample_b, pair.sample_a]


def test_a_sparse_graph_of_pairs_shows_each_samples_residuals():
    fit = gt.centralize(counts(300, np.ones(40)), partners=4)
    pairs = fit.pairs.set_index(["sample_a", "sample_b"])["residual"]
    own = pd.concat([pairs, -pairs.swaplevel()]).groupby(level=0).median()
    assert gt.plot.residuals(fit).lines[0].get_ydata()[::3] == pytest.approx(own.to_numpy())


def test_samples_placed_on_a_fitted_scale_are_plotted():
    X = counts(300, np.linspace(1, 3, 8))
    placed = gt.centralize(X[:, :6]).place(X[:, 6:])
    own = placed.pairs.groupby("sample_a")["residual"].median()
    assert gt.plot.residuals(placed).lines[0].get_ydata()[::3] == pytest.approx(own.to_numpy())


@pytest.mark.parametrize("n_samples", [2, 250])
def test_normalization_plots_of_few_and_many_samples(n_samples):
    fit = gt.centralize(counts(100, np.linspace(1, 3, n_samples)))
    for ax in (gt.plot.distributions(fit)[0], gt.plot.factors(fit), gt.plot.residuals(fit)):
        file = io.BytesIO()
        ax.figure.savefig(file, format="pdf")
        assert 1000 < file.tell() < 300_000


def test_the_report_leaves_pyplot_and_its_backend_alone():
    code = (
        "import sys, genetile as gt, genetile.report as report;"
        "report.render(gt.Analysis(centralization=gt.centralize(gt.simulate.implanted().values, scale='log2')));"
        "print('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_repeated_id_is_named_although_its_first_row_is_not_drawn():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 6)), ["A", "B", "C", "A"])
    item = handmade(values.index, values.columns, [([1, 2, 3], [0, 1, 2])])[0]
    assert "TP53" in svg_texts(gt.plot.heatmap(item, values, gene_names={"A": "TP53"}))
