import numpy as np
import pandas as pd
import pytest
from handmade import handmade, labels, with_scores
from scipy import stats

import genetile as gt
from genetile.interpretation.association import significant_associations

SAMPLES = labels("s", 30)
FOUND = handmade(["g"], SAMPLES, [([0], range(10)), ([0], range(5, 30, 2))])
SHEET = pd.DataFrame(
    {"tissue": ["liver"] * 9 + ["lung"] * 11 + ["skin"] * 10, "age": np.arange(30.0), "dose": np.arange(30) % 4},
    index=SAMPLES,
)


def test_p_values_equal_scipys_and_are_adjusted_together():
    table = gt.associate(FOUND, SHEET)
    assert len(table) == 2 * 5
    for row in table.itertuples():
        inside, column = FOUND.sample_mask[row.bicluster - 1], SHEET[row.annotation]
        if row.annotation == "tissue":
            expected = stats.fisher_exact(pd.crosstab(inside, column == row.level), "greater").pvalue
            assert row.inside == (column[inside] == row.level).mean()
        else:
            method = "exact" if column.is_unique else "asymptotic"
            expected = stats.mannwhitneyu(column[inside], column[~inside], method=method).pvalue
            assert row.outside == column[~inside].median()
        assert row.p_value == pytest.approx(expected, rel=1e-9)
    assert table["p_adjusted"].to_numpy() == pytest.approx(stats.false_discovery_control(table["p_value"]))


@pytest.mark.parametrize("n_samples", [11, 30])
def test_tests_of_scores_equal_scipys(n_samples):
    scores = np.random.default_rng(0).normal(size=n_samples).round(1) + np.linspace(1, 0, n_samples)
    sheet = SHEET[:n_samples]
    table = gt.associate(with_scores(handmade(["g"], sheet.index, [([0], range(4))]), [scores]), sheet)
    rows = table[table["against"] == "score"]
    assert set(rows["test"]) == ({"t_test", "pearson"} if n_samples == 11 else {"rank_sum", "spearman"})
    for row in rows.itertuples():
        column = sheet[row.annotation]
        groups = scores[column == row.level], scores[column != row.level]
        if row.test == "t_test":
            expected = stats.ttest_ind(*groups, alternative="greater").pvalue
        elif row.test == "rank_sum":
            expected = stats.mannwhitneyu(*groups, False, "greater", method="asymptotic").pvalue
        elif row.test == "pearson":
            expected = stats.pearsonr(scores, column).pvalue
        else:
            assert row.correlation == pytest.approx(stats.spearmanr(scores, column).statistic)
            expected = 2 * stats.norm.sf(abs(row.correlation) * np.sqrt(n_samples - 1))
        assert row.p_value == pytest.approx(expected, rel=1e-9)


def test_a_clean_split_of_seven_samples_is_associated():
    found = with_scores(handmade(["g"], SAMPLES[:7], [([0], range(3))]), [[1, 0.8, 1.2, 0.1, -0.1, 0.2, -0.2]])
    sheet = pd.DataFrame({"condition": list("tttuuuu"), "type": list("abbaabb")}, SAMPLES[:7])
    analysis = gt.Analysis(biclusters=found).interpret(annotations=sheet)
    assert analysis.summary().loc[1, "top_annotation"] == "condition: t"


def test_scores_outside_a_small_bicluster_do_not_give_it_a_label():
    kinds = pd.Series(["rare"] * 5 + ["a"] * 300 + ["b"] * 300, name="kind")
    found = with_scores(handmade(["g"], kinds.index, [([0], range(5))]), [kinds.map({"rare": 1, "a": 0.01, "b": 0})])
    analysis = gt.Analysis(biclusters=found).interpret(annotations=kinds)
    assert analysis.associations.loc[0, "level"] == "a"
    assert significant_associations(analysis.associations)["label"].tolist() == ["kind: rare"]


def test_dates_ids_and_censored_times_are_not_tested():
    sheet = SHEET.assign(
        seen=np.repeat(["5/21/1997", "3/29/2000", "12/1/1999"], 10),
        moment=pd.to_datetime(np.repeat(["2020-01-01", "2020-02-01"], 15)),
        tube=["t1", *labels("t", 29)],
        sampleID=np.arange(30) + 1000,
        os_months=np.arange(30.0),
        os_status=[0, 1] * 15,
        batch=np.repeat(["2020-01-01", "2020-02-01"], 15),
    )
    table = gt.associate(FOUND, sheet)
    assert set(table["annotation"]) == {*SHEET, "os_status", "batch"}
    assert "survival='os_months,os_status'" in table.attrs["notes"][-1]


def test_samples_of_one_subject_count_once_for_what_is_the_subjects():
    sheet = pd.DataFrame({"Patient": np.repeat(labels("p", 6), 5), "sex": np.repeat(list("ffmmmf"), 5)}, SAMPLES)
    found = with_scores(FOUND[:1], [-np.arange(30)])
    table = gt.associate(found, sheet.assign(site=list("abbab") * 6))
    six = with_scores(handmade(["g"], range(6), [([0], [0, 1])]), [-np.arange(2, 30, 5)])
    expected = gt.associate(six, pd.Series(list("ffmmmf"), name="sex"))
    assert table.query("annotation == 'sex'")["p_value"].tolist() == pytest.approx(expected["p_value"].tolist())
    assert (table.query("annotation != 'sex'").eval("n_inside + n_outside") == 30).all()


@pytest.mark.parametrize("scored", [True, False])
def test_a_bicluster_that_follows_a_batch_says_so(scored, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 30))
    found = with_scores(FOUND, FOUND.sample_mask + noise) if scored else FOUND
    analysis = gt.Analysis(biclusters=found).interpret(annotations=SHEET.assign(seq_batch=np.repeat(list("abc"), 10)))
    analysis.save(tmp_path)
    for table in (analysis.summary(), pd.read_csv(tmp_path / "biclusters.tsv", sep="\t")):
        assert table["follows_batch"].fillna("").tolist() == ["seq_batch", ""]
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count(">follows seq_batch") == 1
    assert "follows_batch" not in gt.Analysis(biclusters=found).interpret(annotations=SHEET).summary()


def test_order_and_storage_of_the_sheet_do_not_matter():
    expected = gt.associate(FOUND, SHEET)
    for sheet in (SHEET.iloc[::-1], SHEET.astype(str), SHEET.convert_dtypes(), SHEET.astype({"tissue": "category"})):
        pd.testing.assert_frame_equal(gt.associate(FOUND, sheet), expected)


def test_missing_samples_and_values_are_left_out_and_listed():
    sheet = SHEET.rename(index={"s0": "other"}).assign(age=lambda frame: frame["age"].where(frame["age"] != 1))
    table = gt.associate(FOUND, sheet)
    assert table[table["bicluster"] == 1].groupby("annotation")["n_inside"].max().to_dict() == {
        "age": 8,
        "dose": 9,
        "tissue": 9,
    }
    assert table.attrs["notes"][1:] == [
        "Samples with no annotations: 's0'.",
        "Annotated samples that are not in the matrix: 'other'.",
    ]


def test_two_numbers_are_groups_and_names_are_not_tested():
    sheet = pd.DataFrame({"treated": [1.0] * 10 + [0.0] * 20, "title": SAMPLES, "lab": "x", "blank": None}, SAMPLES)
    table = gt.associate(FOUND, sheet)
    assert table.loc[0, ["annotation", "level", "test"]].tolist() == ["treated", "1", "fisher"]
    assert "'title', 'lab', 'blank'" in table.attrs["notes"][-1]


def test_a_bound_or_a_mark_between_thousands_leaves_a_measurement_tested():
    cells = ["<5", *(f"{100 * k:,.1f}" for k in range(1, 30))]
    table = gt.associate(FOUND, pd.Series(cells, SAMPLES, name="crp"))
    assert table["p_value"].tolist() == gt.associate(FOUND, SHEET["age"])["p_value"].tolist()
    assert "'<5'" in table.attrs["notes"][-1]


def test_numbered_batches_are_groups():
    table = gt.associate(FOUND, pd.Series(np.repeat([2, 1, 3], 10), SAMPLES, name="Batch ID"))
    assert table.loc[0, ["level", "inside", "outside"]].tolist() == ["2", 1, 0]


def test_repeated_sample_names_share_one_row_or_take_theirs_in_order():
    found = handmade(["g"], ["a", "a", "b", "b"], [([0], [0, 1])])
    assert gt.associate(found, pd.Series({"b": "y", "a": "x"})).loc[0, ["level", "inside"]].tolist() == ["x", 1]
    assert set(gt.associate(found, pd.Series(list("xyxy"), index=list("aabb")))["inside"]) == {0.5}


def test_nothing_to_compare_gives_an_empty_table():
    assert gt.associate(FOUND[:0], SHEET).empty
    assert gt.associate(FOUND, SHEET[[]]).empty
    assert gt.associate(handmade(["g"], SAMPLES, [([0], range(30))]), SHEET).empty


def test_bad_annotations_are_named():
    with pytest.raises(ValueError, match=r"names none of the samples.*'0'.*'s0'"):
        gt.associate(FOUND, SHEET.reset_index())
    with pytest.raises(ValueError, match="several rows for sample 's3'"):
        gt.associate(FOUND, pd.concat([SHEET, SHEET.loc[["s3"]]]))
    with pytest.raises(TypeError, match="DataFrame or Series"):
        gt.associate(FOUND, ["liver"] * 30)
    with pytest.raises(TypeError, match=r"result of bicluster\(\)"):
        gt.associate(SHEET, SHEET)


@pytest.mark.parametrize("heading", ["batch", "chip", "sequencing_run", "mouse_id"])
def test_numbers_that_name_groups_do_so_for_the_tests_and_the_adjustment_alike(heading):
    values, _ = gt.simulate.implanted((200, 40), [(20, 12)], seed=0)
    result = gt.analyze(values, scale="log2", annotations=pd.DataFrame({heading: [1, 2, 3, 4] * 10}), adjust=heading)
    assert set(result.associations["level"]) == {"1", "2", "3", "4"}
    as_text = pd.DataFrame({heading: list("abcd") * 10})
    assert result.log_values.equals(gt.analyze(values, scale="log2", annotations=as_text, adjust=heading).log_values)


def test_two_donors_are_no_evidence_about_their_sex():
    sheet = pd.DataFrame({"donor": ["a"] * 10 + ["b"] * 20, "sex": ["f"] * 10 + ["m"] * 20}, SAMPLES)
    assert set(gt.associate(FOUND, sheet)["annotation"]) == {"donor"}


@pytest.mark.parametrize(
    ("time", "event", "words", "is_tested"),
    [
        ("time", "status", ["infected", "control"], True),
        ("days_to_birth", "vital_status", ["Dead", "Alive"], True),
        ("time", "status", [1, 2], False),
        ("months", "died", [0, 1], False),
    ],
)
def test_only_a_time_to_an_event_is_left_untested(time, event, words, is_tested):
    sheet = pd.DataFrame({time: np.arange(30) // 5, event: words * 15}, SAMPLES)
    assert (time in set(gt.associate(FOUND, sheet)["annotation"])) == is_tested
