"""Print the README's table of leukemia subtypes: ``python -m bench.readme_example``, with the data in GENETILE_DATA."""

import numpy as np
import pandas as pd

import genetile as gt

from .accuracy_real import PEERS, best_jaccard
from .real_data import data

SUBTYPES = {"T": "T lineage", "B_E2A/PBX1": "E2A/PBX1", "B_ALL1/AF4": "ALL1/AF4", "B_BCR/ABL": "BCR/ABL"}
SUBTYPES["B_NEG"] = "B lineage, no fusion"
N_COMPARED = 20


def either_side(sample_mask: np.ndarray) -> np.ndarray:
    return np.vstack([sample_mask[:N_COMPARED], ~sample_mask[:N_COMPARED]])


def main() -> None:
    study = data("truth/all_chiaretti")
    result = gt.analyze(gt.read(study / "matrix.tsv.gz"), gene_ids=study / "symbols.tsv")
    classes = pd.read_csv(study / "labels.tsv", sep="\t", dtype=str)["class"]
    masks = {"genetile": either_side(result.biclusters.sample_mask)}
    for name in ("Ward", "FastICA", "UnPaSt"):
        if (found := PEERS[name](result.log_values.to_numpy())) is not None:
            masks[name] = either_side(found.sample_mask)

    print("| Subtype | Patients | Bicluster | Its leading genes |", " | ".join(masks), "|")
    print("| --- | --: | --: | --- |", " | ".join(["--:"] * len(masks)), "|")
    for label, subtype in SUBTYPES.items():
        known = (classes == label).to_numpy()
        best = int(np.argmax(best_jaccard(masks["genetile"], known[None])))
        rank, outside = best % N_COMPARED + 1, best >= N_COMPARED
        genes = ", ".join(result.summary().loc[rank, "leading_genes"].split(", ")[:3])
        matches = (f"{best_jaccard(known[None], mask)[0]:.2f}" for mask in masks.values())
        print(f"| {subtype} | {known.sum()} | {'not ' * outside}{rank} | {genes} |", " | ".join(matches), "|")


if __name__ == "__main__":
    main()
