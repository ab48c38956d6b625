"""Damage a saved result. `load` has to refuse it, or give what was saved. Run: python -m tests.fuzz.fuzz_load"""

import json
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import genetile as gt

from ..python.small_study import assert_same
from .harness import fuzz, pick

TESTS = Path(__file__).parents[1] / "python"
SAVED = [TESTS / "saved_version_1", *sorted((TESTS / "saved_version_2").iterdir())]
STRANGE = [
    None,
    -1,
    2**70,
    1e308,
    float("nan"),
    "",
    "object",
    "U9",
    "../x",
    [],
    [[]],
    {},
    {"array": {"key": "outline"}},
]


def damaged(data, rng):
    at, end = np.sort(rng.integers(len(data), size=2))
    noise = rng.bytes(pick(rng, 1, 2, 4, 8))
    return pick(
        rng, data[:at], data[:at] + data[end:], data[:end] + data[at:], data[:at] + noise + data[at + len(noise) :]
    )


def places(node):
    for key in node if isinstance(node, dict) else range(len(node))[:5] if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def rewritten(text, rng):
    """Return valid JSON with one part changed, which no checksum can notice."""
    tree = json.loads(text)
    everywhere = list(places(tree))
    (node, key), (other, other_key) = pick(rng, *everywhere), pick(rng, *everywhere)
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = pick(rng, json.loads(json.dumps(other[other_key])), pick(rng, *STRANGE))
    return json.dumps(tree).encode()


def check(folder, originals, rng):
    saved, original = pick(rng, *originals.items())
    shutil.copytree(saved, folder, dirs_exist_ok=True)
    path, change = folder / pick(rng, "run.json", "analysis.npz", "analysis.npz"), pick(rng, damaged, rewritten)
    forged = change is rewritten and path.suffix == ".npz"
    if forged:
        with np.load(path) as archive:
            arrays = dict(archive)
        arrays["outline"] = np.frombuffer(rewritten(arrays["outline"].tobytes(), rng), dtype=np.uint8)
        np.savez(path, **arrays)
    else:
        path.write_bytes(change(path.read_bytes(), rng))
    try:
        loaded = gt.load(folder)
    except ValueError as error:
        assert str(folder) in str(error)
        return "refused"
    if forged:
        assert isinstance(loaded, gt.Analysis)
        return "read as rewritten"
    assert_same(loaded, original)
    return "unharmed"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        fuzz(partial(check, Path(name), {saved: gt.load(saved) for saved in SAVED}))
