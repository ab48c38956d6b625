"""The programs that the benchmarks time: the command line, and those in bench/cpp, built against this checkout."""

import shutil
import site
import subprocess
import sys
from functools import partial
from pathlib import Path

SOURCES = Path(__file__).with_name("cpp")
BUILD = SOURCES.parents[1] / "build-bench"


def command(*arguments):
    """Return a call that runs the command line with these arguments."""
    return partial(subprocess.run, [sys.executable, "-m", "genetile", *arguments, "--quiet"], check=True)


def build_program(name: str) -> Path | None:
    """Return the program's path, or None without CMake. The first build takes a few minutes."""
    if not shutil.which("cmake"):
        return None
    settings = ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={site.getsitepackages()[0]}"]
    for arguments in (["-S", SOURCES, "-B", BUILD, *settings], ["--build", BUILD, "--target", name, "--parallel", "2"]):
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    return BUILD / name
