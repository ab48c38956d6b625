import numpy as np
import pandas as pd
import pytest
from handmade import handmade, labels, with_scores
from matplotlib.figure import Figure
from scipy import optimize, stats
from small_study import assert_same, intensities, sample_sheet
from statsmodels.duration.hazard_regression import PHReg

import genetile as gt

RANDOM = np.random.default_rng(0)
SAMPLES, SCORES = labels("s", 80), RANDOM.normal(size=80)
FOUND = with_scores(handmade(["g"], SAMPLES, [([0], np.flatnonzero(SCORES > 0.5))]), [SCORES])
SHEET = pd.DataFrame({"t": RANDOM.exponential(np.exp(-SCORES)), "e": (RANDOM.random(80) < 0.7).astype(int)}, SAMPLES)


def test_the_tests_equal_their_plain_definitions():
    row = gt.compare_survival(FOUND, SHEET[::-1], ("t", "e")).iloc[0]
    inside, times, z = FOUND.sample_mask[0], SHEET["t"].to_numpy(), stats.zscore(SCORES, ddof=1)
    events = np.flatnonzero(SHEET["e"])
    at_risk = times >= times[events, None]
    shares = (at_risk & inside).sum(axis=1) / at_risk.sum(axis=1)
    assert row["logrank_z"] == pytest.approx((inside[events] - shares).sum() / np.sqrt((shares * (1 - shares)).sum()))
    best = optimize.minimize_scalar(lambda b: (np.log(at_risk @ np.exp(b * z)) - b * z[events]).sum()).x
    assert row["hazard_ratio"] == pytest.approx(np.exp(best), rel=1e-5)
    assert 1 < row["hazard_ratio_low"] < row["hazard_ratio"] < row["hazard_ratio_high"]
    assert (row["n_inside"], row["events_inside"]) == (inside.sum(), inside[events].sum())


@pytest.mark.parametrize("seed", range(12))
def test_hazard_ratios_equal_those_of_statsmodels_with_tied_times(seed):
    rng = np.random.default_rng(seed)
    scores = stats.zscore(rng.standard_t(3, 80), ddof=1)
    times = np.ceil(rng.exponential(np.exp(rng.normal() * scores)) * rng.choice([1, 5, 100]))
    sheet = pd.DataFrame({"t": times, "e": (rng.random(80) < rng.uniform(0.2, 1)).astype(int)}, SAMPLES)
    row = gt.compare_survival(with_scores(FOUND, [scores]), sheet, ("t", "e")).iloc[0]
    fit = PHReg(times, scores[:, None], sheet["e"].to_numpy(), ties="efron").fit()
    assert row[["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high", "hazard_p_value"]].tolist() == pytest.approx(
        [*np.exp([fit.params[0], *fit.conf_int()[0]]), fit.pvalues[0]], rel=1e-6
    )


@pytest.mark.parametrize("words", [(False, True), (0.0, 1.0), ("censored", "event"), ("0:LIVING", "1:DECEASED")])
def test_events_may_be_written_in_words(words):
    table = gt.compare_survival(FOUND, SHEET.assign(e=np.array(words)[SHEET["e"]]), "t, e")
    pd.testing.assert_frame_equal(table, gt.compare_survival(FOUND, SHEET, ("t", "e")))


def test_samples_with_no_time_or_event_are_left_out():
    sheet = SHEET[1:].assign(t=SHEET["t"].drop("s1"), e=SHEET["e"].drop("s2"))
    assert gt.compare_survival(FOUND, sheet, ("t", "e")).eval("n_inside + n_outside")[0] == 77


def test_what_cannot_be_estimated_is_missing():
    found = with_scores(handmade(["g"], SAMPLES, [([0], range(80))] * 2), [-SHEET["t"].rank(), np.zeros(80)])
    assert gt.compare_survival(found, SHEET, ("t", "e"))[["logrank_p_value", "hazard_ratio"]].isna().all(axis=None)
    assert gt.compare_survival(found[:0], SHEET, ("t", "e")).empty


@pytest.mark.parametrize(
    ("sheet", "survival", "message"),
    [
        (SHEET, "t", "two annotations"),
        (SHEET, ("t", "died"), "no 'died'; the samples have 't', 'e'"),
        (SHEET.assign(e=SHEET["e"] + 1), ("t", "e"), "holds '2'; write 1 for an event"),
        (SHEET.rename(columns={"e": "censored"}), ("t", "censored"), "either the events or the censored"),
        (SHEET.assign(t=-1), ("t", "e"), "of sample 's0' is '-1'"),
        (SHEET.assign(t=">60"), ("t", "e"), "is '>60'"),
        (SHEET.assign(e=0), ("t", "e"), "no sample has both"),
    ],
)
def test_bad_outcomes_are_named(sheet, survival, message):
    with pytest.raises(ValueError, match=message):
        gt.compare_survival(FOUND, sheet, survival)


def test_an_analysis_keeps_its_survival_and_does_not_test_the_time_as_a_number(tmp_path):
    sheet = sample_sheet().assign(t=np.arange(24.0), e=[1, 1, 0] * 8)
    result = gt.analyze(intensities(), seed=0, annotations=sheet, survival=("t", "e"))
    assert set(result.associations["annotation"]) == {"group", "e"}
    assert result.summary()["hazard_ratio"].tolist() == result.survival["hazard_ratio"].tolist()
    result.save(tmp_path)
    assert (tmp_path / "survival.tsv").exists()
    assert "Kaplan-Meier" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert_same(gt.load(tmp_path), result)
    corrected = sheet.assign(t=np.arange(24.0)[::-1])
    expected = gt.compare_survival(result.biclusters, corrected, ("t", "e"))
    pd.testing.assert_frame_equal(result.interpret(annotations=corrected).survival, expected)


def test_the_kaplan_meier_curves():
    found = handmade(["g"], SAMPLES[:6], [([0], range(4))])
    sheet = pd.DataFrame({"t": [1, 2, 3, 4, 5, 6], "e": [1, 0, 1, 0, 1, 1]}, SAMPLES[:6])
    inside, ticks, others, _ = gt.plot.kaplan_meier(found, 1, sheet, ("t", "e"), ax=Figure().add_subplot()).lines
    assert inside.get_ydata() == pytest.approx([1, 3 / 4, 3 / 4, 3 / 8, 3 / 8])
    assert ticks.get_xdata().tolist() == [2, 4]
    assert others.get_xydata().tolist() == [[0, 1], [5, 0.5], [6, 0]]


@pytest.mark.parametrize("heading", ["survived", "alive", "is_living", "Survivor"])
def test_ones_under_a_heading_that_means_no_event_are_refused(heading):
    with pytest.raises(ValueError, match="either the events or the censored"):
        gt.compare_survival(FOUND, SHEET.rename(columns={"e": heading}), ("t", heading))


def test_a_patient_with_two_samples_counts_once():
    inside = np.flatnonzero(np.repeat(SCORES, 2) > 0.5)
    twice = with_scores(handmade(["g"], labels("s", 160), [([0], inside)]), [np.repeat(SCORES, 2)])
    sheet = SHEET.assign(patient=SAMPLES).iloc[np.repeat(range(80), 2)].set_axis(twice.samples)
    table = gt.compare_survival(twice, sheet, "t,e")
    pd.testing.assert_frame_equal(table, gt.compare_survival(FOUND, SHEET, "t,e"))
    assert "one 'patient' count as one" in table.attrs["notes"][1]
    titles = {gt.plot.kaplan_meier(*given, "t,e").get_title("left") for given in ((twice, 1, sheet), (FOUND, 1, SHEET))}
    assert len(titles) == 1 and "log-rank" in titles.pop()
