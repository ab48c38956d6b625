"""Whatever happens during a save, the folder holds one whole result and all of the user's own files."""

import errno
import itertools
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from small_study import GENE_SETS, assert_same, intensities

import genetile as gt
from genetile.storage.folder import replacing

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, and sets resource limits")


@pytest.fixture(scope="module")
def old():
    return gt.analyze(intensities(), seed=1, gene_sets=GENE_SETS)


@pytest.fixture(scope="module")
def new():
    return gt.analyze(intensities().iloc[:100], seed=2)


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def test_a_new_result_replaces_the_old_one_and_nothing_else(old, new, tmp_path):
    old.save(tmp_path / "out", format="csv")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    new.save(tmp_path / "out", report=False)
    new.save(tmp_path / "fresh", report=False)
    assert contents(tmp_path / "out") == contents(tmp_path / "fresh") | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["members.tsv", "run.json", "analysis.npz"])
def test_a_file_that_we_did_not_write_is_not_replaced(new, name, tmp_path):
    (tmp_path / name).write_text("{}")
    with pytest.raises(FileExistsError, match=name):
        new.save(tmp_path, report=False)
    assert contents(tmp_path) == {name: b"{}"}


def test_the_input_is_not_removed_as_an_outdated_file(old, tmp_path):
    old.save(tmp_path, report=False)
    before = contents(tmp_path)
    again = gt.analyze(gt.read_dataset(tmp_path / "normalized.tsv"), normalize=False)
    with pytest.raises(FileExistsError, match="replace the input"):
        again.save(tmp_path)
    assert contents(tmp_path) == before


def test_a_record_cannot_claim_files_outside_its_folder(old, new, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    old.save(tmp_path / "out", report=False)
    record = json.loads((tmp_path / "out" / "run.json").read_text())
    record["files"] += ["../mine.txt", str(tmp_path / "mine.txt")]
    (tmp_path / "out" / "run.json").write_text(json.dumps(record))
    new.save(tmp_path / "out", report=False)
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.parametrize("room", [0, 10_000, 30_000])
def test_running_out_of_room_leaves_the_folder_as_it_was(old, new, room, tmp_path):
    import resource

    old.save(tmp_path, report=False)
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        for folder in (tmp_path, tmp_path / "fresh"):
            with pytest.raises(OSError, match=os.strerror(errno.EFBIG)):
                new.save(folder, report=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


def test_saves_at_once_take_turns(old, new, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda result: result.save(tmp_path / "out", report=False), [old, new] * 4))
    loaded = gt.load(tmp_path / "out")
    (old if loaded.biclusters.seed == 1 else new).save(tmp_path / "alone", report=False)
    assert contents(tmp_path / "out") == contents(tmp_path / "alone")


def test_a_save_that_cannot_wait_says_why_and_harms_nothing(old, tmp_path, monkeypatch):
    monkeypatch.setattr("genetile.storage.folder._SECONDS_TO_WAIT", 0)
    with replacing(tmp_path) as staging:
        with pytest.raises(OSError, match=r"another save into .* is under way"):
            old.save(tmp_path, report=False)
        (staging / "run.json").write_text('{"format_version": 1, "files": []}')
    assert list(contents(tmp_path)) == ["run.json"]


def save_until(step, stop, analysis, folder):
    """Save in a child process that calls `stop` before its n-th change to a folder. Returns whether it finished."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    changes = itertools.count()

    def watch(event, _):
        if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and next(changes) == step:
            stop()

    status = 1
    try:
        sys.addaudithook(watch)
        analysis.save(folder, report=False)
        status = 0
    finally:
        os._exit(status)


def kill():
    os._exit(9)


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("stop", [kill, interrupt])
def test_stopping_at_any_step_leaves_one_whole_result(old, new, stop, tmp_path):
    old.save(tmp_path / "old", report=False)
    new.save(tmp_path / "new", report=False)
    whole = [contents(tmp_path / "old"), contents(tmp_path / "new")]
    seeds = []
    for step in range(100):
        folder = shutil.copytree(tmp_path / "old", tmp_path / str(step))
        finished = save_until(step, stop, new, folder)
        loaded = gt.load(folder)
        seeds.append(loaded.biclusters.seed)
        assert_same(loaded, old if seeds[-1] == 1 else new)
        visible = {name: data for name, data in contents(folder).items() if not name.startswith(".")}
        assert visible in whole or (stop is kill and "run.json" not in visible)
        new.save(folder, report=False)
        assert contents(folder) == whole[1]
        if finished:
            break
    assert finished
    assert seeds == sorted(seeds)
    assert seeds.count(1) > 5 < seeds.count(2)
