"""Searches with checkpoints, and on a real Dask cluster on the loopback interface."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import genetile as gt

VALUES = gt.simulate.implanted((600, 40), [(30, 12), (20, 10)], noise=0.05, missing=0.02, seed=3).values
OPTIONS = {"reference_genes": None, "reference_samples": 8, "max_biclusters": 1500, "max_overlap": 0.5, "seed": 5}


def summary(found):
    return [(item.genes.tolist(), item.samples.tolist(), item.score, item.statistics) for item in found]


@pytest.fixture(scope="module")
def expected():
    found = summary(gt.msbe(VALUES, **OPTIONS))
    assert len(found) > 1000
    return found


class Stop(Exception):
    pass


def after(share, action):
    """A progress callback that acts once, when so much of the search is done."""

    def report(phase, done, total):
        if phase == "searching" and done >= share * total and not report.acted:
            report.acted = True
            action()

    report.acted = False
    return report


def stop():
    raise Stop


def stop_halfway(folder, **options):
    with pytest.raises(Stop):
        gt.msbe(VALUES, **OPTIONS | options, checkpoint=folder, progress=after(0.5, stop))


def resume(folder, values=VALUES, **options):
    """Return the result, and the share of the search that was already done."""
    shares = []

    def report(phase, done, total):
        if phase == "searching":
            shares.append(done / total)

    found = gt.msbe(values, **OPTIONS | options, checkpoint=folder, progress=report)
    assert shares == sorted(shares)
    return found, shares[0]


@pytest.mark.parametrize("method", ["bicluster", "msbe"])
def test_a_checkpoint_records_the_public_name_of_its_method(tmp_path, method):
    getattr(gt, method)(VALUES[:60], checkpoint=tmp_path)
    assert json.loads((tmp_path / "search.json").read_text())["search"] == method


def test_a_search_resumes_after_sigkill(tmp_path, expected):
    np.save(tmp_path / "values.npy", VALUES)
    program = f"""
import os, numpy as np, genetile as gt
def report(phase, done, total):
    if phase == "searching" and done > total / 2:
        os.kill(os.getpid(), 9)
gt.msbe(np.load({str(tmp_path / "values.npy")!r}), **{OPTIONS}, checkpoint={str(tmp_path / "kept")!r}, progress=report)
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGKILL
    found, share = resume(tmp_path / "kept", np.asfortranarray(VALUES))
    assert summary(found) == expected
    assert 0 < share < 1
    found, share = resume(tmp_path / "kept")
    assert (summary(found), share) == (expected, 1)


def test_without_a_seed_a_search_resumes_with_the_one_it_drew(tmp_path):
    stop_halfway(tmp_path, seed=None)
    found, share = resume(tmp_path, seed=None)
    assert share > 0
    assert summary(found) == summary(gt.msbe(VALUES, **OPTIONS | {"seed": found.seed}))


def test_damaged_parts_are_scanned_again(tmp_path, expected):
    resume(tmp_path)
    cut, flipped, emptied, *_ = sorted(tmp_path.glob("*.npz"))
    cut.write_bytes(cut.read_bytes()[:500])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 1
    flipped.write_bytes(content)
    emptied.write_bytes(b"")
    found, share = resume(tmp_path)
    assert summary(found) == expected
    assert share < 1


def test_a_checkpoint_of_another_search_is_refused_and_kept(tmp_path):
    stop_halfway(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    changed = VALUES.copy()
    changed[5, 5] = 1e-3
    with pytest.raises(ValueError, match="from other data"):
        resume(tmp_path, changed)
    with pytest.raises(ValueError, match=r"other options \(alpha, seed\)"):
        resume(tmp_path, alpha=0.3, seed=6)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    description = tmp_path / "search.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"genetile": "0.0.1"}))
    with pytest.raises(ValueError, match=r"by genetile 0\.0\.1"):
        resume(tmp_path)


def test_parts_left_by_another_search_are_not_used(tmp_path, expected):
    stop_halfway(tmp_path, alpha=0.2)
    (tmp_path / "search.json").unlink()
    found, share = resume(tmp_path)
    assert (summary(found), share) == (expected, 0)


@pytest.mark.parametrize("text", ["", "[]", '{"options": 3}', "\udcff"])
def test_a_stranger_s_file_is_not_overwritten(tmp_path, text):
    (tmp_path / "search.json").write_text(text, errors="surrogateescape")
    with pytest.raises(ValueError, match="does not describe a checkpoint"):
        resume(tmp_path)
    with pytest.raises(ValueError, match="must be a folder"):
        resume(tmp_path / "search.json")


def test_bad_options_leave_no_checkpoint(tmp_path):
    with pytest.raises(ValueError, match="alpha"):
        resume(tmp_path / "kept", alpha=-1)
    assert not (tmp_path / "kept").exists()


def test_an_executor_must_be_a_client():
    with pytest.raises(TypeError, match=r"dask\.distributed\.Client, not str"):
        gt.msbe(VALUES, executor="cluster")


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    with distributed.LocalCluster(**settings, dashboard_address="127.0.0.1:0", silence_logs=50) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with cluster.get_client() as client:
        client.wait_for_workers(2, timeout=60)
        yield client


def kill_workers(client, count):
    for pid in list(client.run(os.getpid).values())[:count]:
        os.kill(pid, signal.SIGKILL)


def test_a_cluster_gives_the_local_result_from_one_copy_a_worker(client, expected):
    from distributed import get_task_stream

    with get_task_stream(client) as stream:
        assert summary(gt.msbe(VALUES, **OPTIONS, executor=client)) == expected
    assert len({task["worker"] for task in stream.data}) == 2
    assert not [step for task in stream.data for step in task["startstops"] if step["action"] == "transfer"]

    deadline = time.monotonic() + 10
    while any(client.has_what().values()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(client.has_what().values())


def test_the_default_search_runs_on_a_cluster_and_resumes(client, tmp_path):
    local = summary(gt.bicluster(VALUES, seed=1))
    assert local
    assert summary(gt.bicluster(VALUES, seed=1, executor=client, checkpoint=tmp_path)) == local
    min(tmp_path.glob("*.npz")).unlink()
    assert summary(gt.bicluster(VALUES, checkpoint=tmp_path)) == local
    with pytest.raises(ValueError, match="by another method"):
        gt.msbe(VALUES, checkpoint=tmp_path)


@pytest.mark.parametrize("n_killed", [1, 2])
def test_a_search_outlives_killed_workers(client, expected, n_killed):
    report = after(0.01, lambda: kill_workers(client, n_killed))
    assert summary(gt.msbe(VALUES, **OPTIONS, executor=client, progress=report)) == expected
    assert report.acted


def test_a_checkpoint_moves_between_a_cluster_and_one_machine(client, expected, tmp_path):
    stop_halfway(tmp_path / "there", executor=client)
    stop_halfway(tmp_path / "here")
    for found, share in (resume(tmp_path / "there"), resume(tmp_path / "here", executor=client)):
        assert summary(found) == expected
        assert 0 < share < 1


def test_a_cluster_searches_a_sparse_matrix(client):
    from scipy import sparse

    values = sparse.random(300, 80, density=0.15, format="lil", random_state=0)
    values[:20, :12] = np.random.default_rng(0).normal(5, 0.1, (20, 12))
    here = gt.bicluster(values)
    assert here and summary(gt.bicluster(values, executor=client)) == summary(here)
