import json
from pathlib import Path

import cohorts
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse
from small_study import assert_same

import genetile as gt
from genetile.cli import main

MEASURED = {
    "log2": cohorts.logs,
    "linear": lambda n, seed: 2 ** cohorts.logs(n, seed),
    "negative": lambda n, seed: 2 ** cohorts.logs(n, seed) + np.random.default_rng(seed).normal(0, 10, (800, n)),
    "counts": cohorts.counts,
}


@pytest.fixture(scope="module")
def result():
    return gt.analyze(MEASURED["linear"](60, 0))


@pytest.fixture
def new():
    return MEASURED["linear"](40, 1)


def assert_assigned(prediction, result):
    assert np.array_equal(prediction.sample_mask, cohorts.true_mask(result.biclusters, len(prediction.scores)))


@pytest.mark.parametrize("measure", MEASURED.values(), ids=MEASURED)
def test_new_samples_are_assigned_each_by_itself(measure, tmp_path):
    X, new = measure(60, 0), measure(40, 1)
    result = gt.analyze(X)
    prediction = result.predict(new)
    assert_assigned(prediction, result)
    assert prediction.options["platform"] == "same"
    assert prediction.replication["replicates"].all()
    np.testing.assert_allclose(
        result.predict(X).scores, result.biclusters.scores, atol=0.05 if measure is cohorts.counts else 1e-6
    )
    pd.testing.assert_frame_equal(result.predict(new.iloc[:, 4]).scores, prediction.scores[4:5])
    result.save(tmp_path, report=False)
    pd.testing.assert_frame_equal(gt.load(tmp_path).predict(new).scores, prediction.scores)


def test_brightness_and_threads_make_no_difference(result, new):
    scores = result.predict(new, n_threads=1).scores
    np.testing.assert_allclose(result.predict(50 * new).scores, scores, atol=1e-4)
    assert_same(result.predict(new, n_threads=3), result.predict(new, n_threads=1))


def test_genes_are_matched_by_id_and_may_be_absent(result, new):
    part = pd.concat([new.sample(frac=0.6, random_state=0), new[:9].add_prefix("other", axis=0)])
    prediction = result.predict(part)
    assert_assigned(prediction, result)
    assert prediction.replication["n_genes_found"].tolist() == [
        b.genes.isin(part.index).sum() for b in result.biclusters
    ]

    without = result.predict(new.drop(result.biclusters[0].genes))
    assert without.scores[1].isna().all()
    assert not without.sample_mask[0].any()
    assert without.replication["replicates"].isna().tolist() == [True, False]


def test_probes_are_matched_by_name_and_one_gene_counts_once(new):
    names = {gene: f"N{k // 2}" for k, gene in enumerate(cohorts.GENES)}
    result = gt.analyze(MEASURED["linear"](60, 0), gene_ids=names)
    prediction = result.predict(new[::2].rename(index=names))
    assert_assigned(prediction, result)
    assert prediction.replication["n_genes_found"].tolist() == [15, 15]
    translated = result.predict(new.add_prefix("x", axis=0), gene_ids={f"x{gene}": gene for gene in cohorts.GENES})
    pd.testing.assert_frame_equal(translated.scores, result.predict(new).scores)


def test_sparse_unlabelled_and_anndata_input_agree():
    anndata = pytest.importorskip("anndata")
    X, new = cohorts.counts(60, 0), cohorts.counts(12, 1)
    expected = gt.analyze(X).predict(new).scores
    result = gt.analyze(sparse.csr_array(X))
    for given in (sparse.csr_array(new), new.to_numpy(), new):
        np.testing.assert_allclose(result.predict(given).scores, expected, atol=1e-5)
    np.testing.assert_allclose(result.predict(new.to_numpy()[:, 0]).scores, expected[:1], atol=1e-5)
    adata = anndata.AnnData(sparse.csr_matrix(new.T), var=pd.DataFrame(index=new.index))[:, ::-1].copy()
    np.testing.assert_allclose(gt.analyze(X).predict(adata).scores, expected, atol=1e-5)


def test_a_new_zero_intensity_counts_as_the_least_fitted_one(result, new):
    new.iloc[cohorts.DOWN[:3], ::5] = 0
    prediction = result.predict(new)
    assert np.isfinite(prediction.scores.to_numpy()).all()
    assert_assigned(prediction, result)


def with_probe_effects(logs):
    rng = np.random.default_rng(5)
    return logs * rng.uniform(0.6, 1.2, (len(logs), 1)) + rng.normal(0, 1.5, (len(logs), 1))


OTHER_PLATFORMS = {
    "other probes": lambda: with_probe_effects(cohorts.logs(40, 1)),
    "intensities": lambda: 2 ** with_probe_effects(cohorts.logs(40, 1)),
    "counts": lambda: cohorts.counts(40, 1),
    "z-scores": lambda: (
        cohorts.logs(40, 1).pipe(lambda x: x - x.mean()).apply(lambda x: (x - x.mean()) / x.std(), axis=1)
    ),
}


@pytest.mark.parametrize("fitted_as", ["log2", "linear"])
@pytest.mark.parametrize("name", OTHER_PLATFORMS)
def test_another_platform_is_scored_as_a_cohort(name, fitted_as):
    result, new = gt.analyze(MEASURED[fitted_as](60, 0)), OTHER_PLATFORMS[name]()
    prediction = result.predict(new)
    assert_assigned(prediction, result)
    assert prediction.replication["replicates"].all()
    if (name, fitted_as) != ("counts", "linear"):  # these differ by a factor alone
        assert prediction.options["platform"] == "other"
        with pytest.raises(ValueError, match="only be scored as a cohort"):
            result.predict(new.iloc[:, :1])


def test_replication_reports_the_mean_correlation_and_is_calibrated(result, new):
    prediction = result.predict(new)
    correlations = np.corrcoef(np.log2(new / prediction.factors).loc[result.biclusters[0].genes])
    expected = correlations[np.triu_indices_from(correlations, 1)].mean()
    assert prediction.replication.loc[1, "correlation"] == pytest.approx(expected, abs=1e-4)

    # Unequal brightness makes all genes correlate, the random ones too.
    rng, p_values = np.random.default_rng(0), []
    for _ in range(50):
        shuffled = rng.permuted((new / prediction.factors).to_numpy(), axis=1) * rng.lognormal(0, 0.3, 40)
        p_values += result.predict(shuffled, normalize=False).replication["p_value"].tolist()
    assert np.mean(np.array(p_values) <= 0.05) <= 0.08


def test_a_panel_of_one_biclusters_genes_is_not_normalized_away(result, new):
    genes = result.biclusters[0].genes
    with pytest.raises(ValueError, match="cannot be told from a bright sample"):
        result.predict(new.loc[genes])
    scaled = result.centralization.place(new).normalized.loc[genes]
    assert np.array_equal(result.predict(scaled, normalize=False).sample_mask[0], result.predict(new).sample_mask[0])


def test_what_cannot_be_predicted_says_why(result, new):
    with pytest.raises(ValueError, match="none of the fitted genes"):
        result.predict(new.T)
    with pytest.raises(ValueError, match="matched by position"):
        result.predict(new.to_numpy()[1:])
    with pytest.raises(ValueError, match="only normalized"):
        gt.analyze(new, method=None).predict(new)
    with pytest.raises(ValueError, match="without their matrix"):
        gt.Analysis(biclusters=result.biclusters).predict(new)
    with pytest.raises(ValueError, match=r"^this result has format version 1, which lacks [^\n]*$"):
        gt.load(Path(__file__).parent / "saved_version_1").predict(new)


def test_a_result_without_biclusters_gives_empty_tables(new, tmp_path):
    prediction = gt.analyze(new[60:]).predict(new)
    assert prediction.scores.shape == (40, 0)
    assert prediction.sample_mask.shape == (0, 40)
    prediction.save(tmp_path)


@pytest.mark.parametrize("n_samples", [1, 40])
def test_the_command_writes_tables_and_spares_the_analysis(n_samples, result, new, tmp_path):
    new = new.iloc[:, :n_samples]
    fitted, out = tmp_path / "fitted", tmp_path / "out"
    result.save(fitted, report=False)
    gt.write(new, tmp_path / "new.tsv")
    command = ["predict", str(fitted), str(tmp_path / "new.tsv"), "-o"]
    for _ in range(2):
        run = CliRunner().invoke(main, [*command, str(out)])
        assert run.exit_code == 0, run.output
    expected = result.predict(new)
    np.testing.assert_allclose(
        pd.read_csv(out / "scores.tsv", sep="\t", index_col="sample"), expected.scores, atol=1e-4
    )
    assert pd.read_csv(out / "members.tsv", sep="\t")["id"].tolist() == expected.members()["id"].tolist()
    assert pd.read_csv(out / "replication.tsv", sep="\t")["p_value"].notna().all() == (n_samples > 1)
    assert json.loads((out / "run.json").read_text())["input"]["fitted_sha256"] == result.source["sha256"]

    run = CliRunner().invoke(main, [*command, str(fitted)])
    assert run.exit_code == 1
    assert "holds an analysis" in run.output
    assert len(gt.load(fitted).biclusters) == 2
    with pytest.raises(ValueError, match="tables of a prediction"):
        gt.load(out)


def test_a_p_value_is_never_shown_as_0():
    replication = pd.DataFrame({"z_score": [50.0, 1], "p_value": [0, 0.3], "p_adjusted": [0, 0.3]})
    shown = repr(gt.Prediction(scores=pd.DataFrame(np.ones((1, 2))), replication=replication))
    assert shown.split()[-4:] == ["0", "<1e-300", "1", "0.3"]
