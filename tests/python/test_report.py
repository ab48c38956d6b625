import json
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape
from html.parser import HTMLParser
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from handmade import AWKWARD_IDS, handmade, labels, random_biclusters, with_signatures

import genetile as gt
from genetile._matrix import as_matrix
from genetile.report import render

GENES, SAMPLES = [*AWKWARD_IDS, *labels("g", 94)], [*AWKWARD_IDS, *labels("s", 14)]
X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 20)), GENES, SAMPLES)
X.iloc[:12, :8] = np.linspace(-5, 5, 8)
X.iloc[:12, 8:] = -1


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.attributes, self.names = [], []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.append(tag)
        self.attributes += attrs


@pytest.fixture(scope="module")
def page():
    found = handmade(GENES, SAMPLES, [(range(12), range(8)), (range(10, 19), range(5, 15)), (range(50, 99), range(20))])
    found = with_signatures(
        replace(found, items=(replace(found[0], gene_strength=np.linspace(0.5, 1, 12)), *found[1:])), X
    )
    sheet = pd.DataFrame({"<i>kind": ["<u>"] * 8 + ["other"] * 12, "age": range(20)}, SAMPLES)
    outcomes = pd.DataFrame({"<s>time": np.arange(20) * 7 % 20, "event": [1, 0] * 10}, SAMPLES)
    analysis = gt.Analysis(
        centralization=gt.centralize(X, scale="log2"),
        biclusters=found,
        log_matrix=as_matrix(X),
        sample_annotations=sheet.join(outcomes),
        survival=gt.compare_survival(found, outcomes, list(outcomes)),
        gene_annotations=pd.DataFrame({"Gene Symbol": [None] * 60 + ["TP53", "TP53BP1"] + ["基因"] * 38}, GENES),
        enrichment=gt.enrich(found, {"<em>set": GENES[:12]}, correction="westfall_young", n_resamples=100),
        associations=gt.associate(found, sheet),
        coherence=gt.network_coherence(found, list(pairwise(GENES))),
        notes=("A <s>note.",),
        source={"name": "<q>.tsv", "sha256": "0123abc", "paths": ["/private/folder"]},
    )
    return render(analysis)


def test_users_text_adds_no_markup(page):
    tags = Tags(page)
    assert not {"i", "u", "em", "s", "q"} & set(tags.names)
    assert ("id", "x") not in tags.attributes
    assert tags.names.count("script") == 3
    assert all(text in unescape(page) for text in [*AWKWARD_IDS, "<i>kind: <u>", "<em>set", "A <s>note.", "<q>.tsv"])


def test_the_page_loads_nothing(page):
    addresses = [value for name, value in Tags(page).attributes if name in {"src", "href"}]
    assert len(addresses) > 4
    assert all(address.startswith(("data:", "#")) for address in addresses)


def test_methods_cite_what_was_run(page):
    for text in ("Zien A", "Liu X", "Westfall PH", "Prelić A", "100 random gene groups", "seed 0", "0123abc"):
        assert text in page
    assert "/private/folder" not in page


def test_methods_describe_the_default_analysis():
    random = np.random.default_rng(0)
    counts = random.poisson(random.lognormal(4, 2, (600, 1)), (600, 14))
    result = gt.analyze(counts, seed=0, gene_sets={"set": range(50)})
    text = unescape(re.search(r"<h2>Methods</h2>(.*?)</p>", render(result), re.DOTALL)[1])
    assert all(part in text for part in ("mode of the precision-weighted", "log2(1 + x)", "strata of expression level"))
    assert "Fisher" not in text


def test_a_centralization_alone_gives_the_same_page_twice():
    frame = X.rename(columns={"s0": "样本", "s1": "a\x01b", "s2": "s3"})
    analysis = gt.Analysis(centralization=gt.centralize(frame, scale="log2"))
    page = render(analysis)
    assert 'id="normalization"' in page
    assert 'id="biclusters"' not in page
    assert "Liu X" not in page
    assert page == render(analysis)


@pytest.mark.parametrize("count", [0, 1, 100])
@pytest.mark.parametrize("values", [X, None])
def test_biclusters_alone(count, values):
    found = replace(random_biclusters(GENES, SAMPLES, count), notes=("The reason.",))
    page = render(gt.Analysis(biclusters=found, log_matrix=None if values is None else as_matrix(values)))
    assert page.count("<tr data-index") == count
    assert ("No biclusters were found.</b> The reason." in page) == (count == 0)
    assert 'id="normalization"' not in page


def test_the_map_has_the_annotations_that_matter_and_a_rare_bicluster_among_many_cells():
    cells = np.arange(20000)
    kinds = np.where(cells < 5000, "x", "y")
    sheet = pd.DataFrame({"a": cells % 2, "b": cells % 5 == 0, "c": cells % 7 == 0, "kind": kinds, "copy": kinds})
    found = handmade(range(3), cells, [([0, 1], range(5000)), ([2], [7001, 7002])])
    page = render(gt.Analysis(biclusters=found).interpret(annotations=sheet))
    drawn = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])["map"]
    assert [track["name"] for track in drawn["tracks"]] == ["kind", "a"]
    assert len(drawn["columns"]) < 700
    assert 7001 in drawn["columns"]


def test_size_is_bounded():
    genes, samples = labels("ENSG000000", 20000), labels("sample", 1000)
    values = pd.DataFrame(np.broadcast_to(np.sin(np.arange(1000)), (20000, 1000)), genes, samples, copy=False)
    page = render(gt.Analysis(biclusters=random_biclusters(genes, samples, 100), log_matrix=as_matrix(values)))
    assert len(page.encode()) < 5e6


USE_THE_PAGE = """
const seen = { errors };
const text = (id) => document.getElementById(id).textContent.trim();
const rows = () => [...document.querySelectorAll("tr[data-index]:not([hidden])")];
const listed = () => rows().map((row) => row.cells[0].textContent);
const find = (query) => {
  Object.assign(document.getElementById("search"), { value: query }).dispatchEvent(new Event("input"));
  return [listed(), text("search-outcome"), document.querySelector("mark")?.textContent.split("\\u00a0")[0]];
};
seen.first = Object.fromEntries(["detail-title", "genes", "samples", "findings"].map((id) => [id, text(id)]));
const canvas = document.getElementById("heatmap");
const colorAt = (column) => {
  const density = canvas.width / picture.width;
  const [x, y] = [picture.edges(column)[0] + 5, picture.top + 5].map((at) => at * density);
  return [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
};
[seen.highest, seen.lowest] = [colorAt(0), colorAt(7)];
const mapCanvas = document.getElementById("map");
const shade = (sample) => {
  const [x, y] = [map.centre(map.columns.indexOf(sample)), map.top + 3].map((at) => at * map.density);
  return mapCanvas.getContext("2d").getImageData(x, y, 1, 1).data[1];
};
seen.shades = [shade(7), shade(15)];
seen.keys = text("map-keys");
seen.row = [...rows()[0].cells].map((cell) => cell.textContent.trim());
seen.firstScreen = rows()[2].getBoundingClientRect().bottom < innerHeight;
const { left, top } = mapCanvas.getBoundingClientRect();
mapCanvas.dispatchEvent(new MouseEvent("click", { clientX: left + 300, clientY: top + map.top + 2.5 * map.rowHeight }));
seen.mapClicked = text("detail-title");
seen.images = [...document.images].map((image) => image.naturalWidth > 0);
seen.overflows = document.documentElement.scrollWidth > innerWidth;
document.querySelector("tr[data-index='1'] td").click();
seen.clicked = text("detail-title");
seen.sorted = [0, 1].map(() => (document.querySelectorAll("#bicluster-table th button")[1].click(), listed()));
seen.found = Object.fromEntries(["G4", "$x$", "tp53", "g30", "g1, absent", ""].map((query) => [query, find(query)]));
seen.injected = document.querySelectorAll("#x, u, em").length;
document.body.textContent = JSON.stringify(seen);
"""


@pytest.fixture(scope="module")
def seen(page, tmp_path_factory):
    """What a script sees as it uses the page in Chromium."""
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("Chromium is not installed")
    folder = tmp_path_factory.mktemp("browser")
    watch = "<script>const errors = []; onerror = (message) => errors.push(message);</script>"
    use = f"<script>onload = () => {{ {USE_THE_PAGE} }};</script>"
    path = folder / "report.html"
    path.write_text(page.replace("</head>", f"{watch}</head>").replace("</body>", f"{use}</body>"), encoding="utf-8")
    # Containers run as root, where Chromium has no sandbox to start.
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags.append("--window-size=1366,768")
    command = [browser, *flags, f"--user-data-dir={folder / 'profile'}", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return json.loads(unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))


def test_the_page_opens_on_the_first_bicluster(seen):
    assert (seen["errors"], seen["injected"], seen["overflows"], seen["images"]) == ([], 0, False, [True] * 4)
    assert seen["first"]["detail-title"].startswith("Bicluster 1: 12 genes up in 8 samples")
    assert seen["first"]["genes"] == ", ".join(f"{gene}\N{NO-BREAK SPACE}+1.0" for gene in GENES[11::-1])
    assert seen["first"]["samples"] == ", ".join(SAMPLES[:8])
    assert all(text in seen["first"]["findings"] for text in ("<s>time", "Log-rank p", "Hazard ratio"))
    assert all(text in seen["first"]["findings"] for text in ("<em>set", "<i>kind: <u>", "age: lower", "shortest path"))


def test_the_first_screen_has_the_map_and_what_each_bicluster_is(seen):
    assert seen["firstScreen"]
    assert seen["row"][3:7] == ["up", "g5, g4, g3, g2", "<em>set", "<i>kind: <u>"]
    assert seen["shades"][0] < 50 < 200 < seen["shades"][1]
    assert "<i>kind<u>other" in seen["keys"]
    assert seen["mapClicked"].startswith("Bicluster 3")


def test_the_heatmap_runs_from_blue_to_red(seen):
    assert seen["lowest"][2] > seen["lowest"][0] + 50
    assert seen["highest"][0] > seen["highest"][2] + 50


def test_rows_are_chosen_and_sorted_as_numbers(seen):
    assert seen["clicked"].startswith("Bicluster 2")
    assert seen["sorted"] == [["2", "1", "3"], ["3", "1", "2"]]


def test_gene_search(seen):
    found = seen["found"]
    assert found["G4"] == [["1", "2"], "1 gene, in 2 biclusters.", "g4"]
    assert found["$x$"] == [["1"], "1 gene, in 1 bicluster.", "$x$"]
    assert found["tp53"] == [["3"], "1 gene, in 1 bicluster.", "TP53 (g54)"]
    assert found["g30"][:2] == [[], "1 gene, in 0 biclusters."]
    assert found["g1, absent"][1] == "1 gene, in 1 bicluster. Not among the genes searched: absent."
    assert found[""] == [["3", "1", "2"], "", None]
