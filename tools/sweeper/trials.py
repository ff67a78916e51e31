"""Runs one input in a copy of its folder, and reads what it prints."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .scripts import Changes, included, rewrite

# The lines of thermo output, in order.
Rows = list[dict[str, float]]
MPI_SETTINGS = dict(
    re.findall(r"^(\w+)=(.*)", (Path(__file__).parents[1] / "mpi.env").read_text(), re.MULTILINE)
)
CLOCK_COLUMNS = {"CPU", "S/CPU", "T/CPU", "CPULeft", "TimeoutLeft"}


@dataclass(frozen=True)
class Setup:
    lmp: Path
    plugins: Path
    lammps: Path


@dataclass(frozen=True)
class Outcome:
    failure: str  # empty if the input ran to its end
    rows: Rows
    seconds: float  # in the loops of all runs
    modes: list[str]
    held_back: set[str]
    noisy: bool


def read_rows(log: str) -> Rows:
    rows = []
    pattern = r"^Per MPI rank memory.*\n(?:WARNING.*\n)*(.*)\n((?:.*\n)*?)Loop time"
    for header, body in re.findall(pattern, log, re.MULTILINE):
        names = header.split()
        for words in map(str.split, body.splitlines()):
            try:
                row = dict(zip(names, map(float, words), strict=True))
            except ValueError:
                continue  # a message among the lines
            rows.append({name: row[name] for name in row if name not in CLOCK_COLUMNS})
    return rows


def copy_input(script: Path, folder: Path, changes: Changes) -> Path:
    """Copies, since scripts write over files. Some reach into the folders beside and above."""

    def ignored(place: str, names: list[str]) -> list[str]:
        return [name for name in names if name[:4] == "log." or not Path(place, name).exists()]

    here = folder / "parent" / script.parent.name
    shutil.copytree(script.parent, here, ignore=ignored)
    for other in script.parent.parent.iterdir():
        if other != script.parent:
            (here.parent / other.name).symlink_to(other)

    waiting, done = [here / script.name], set()
    while waiting:
        path = waiting.pop().resolve()
        if path not in done and path.is_file() and here.resolve() in path.parents:
            done.add(path)
            text = path.read_text(encoding="latin-1")
            path.write_text(rewrite(text, changes), encoding="latin-1")
            waiting += [here / name for name in included(text)]
    return here


def run(
    setup: Setup, script: Path, changes: Changes, ranks: int, options: str | None, limit: float
) -> Outcome:
    """`options` are FUSE's, or None for a stock run."""
    command = [str(setup.lmp), "-log", "none", "-nocite", "-in", script.name]
    command += [] if options is None else ["-sf", "fuse"]
    command = ["mpiexec", "-n", str(ranks), "--bind-to", "none"] * (ranks > 1) + command
    environment = (
        os.environ
        | MPI_SETTINGS
        | {
            "LAMMPS_PLUGIN_PATH": "" if options is None else str(setup.plugins),
            "FUSE_OPTIONS": options or "",
            "LAMMPS_POTENTIALS": str(setup.lammps / "potentials"),
            "OMP_NUM_THREADS": "1",
            # MPI would probe for devices.
            "HWLOC_COMPONENTS": "-opencl",
            "POCL_WORK_GROUP_SPECIALIZATION": "0",
        }
    )
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            command,
            cwd=copy_input(script, Path(folder), changes),
            env=environment | {"TMPDIR": folder},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="latin-1",
            start_new_session=True,
        ) as process,
    ):
        try:
            log, _ = process.communicate(timeout=limit)
            errors = re.findall(r"^ERROR.*", log, re.MULTILINE)
            failure = (
                [*errors, f"exit status {process.returncode}"][0] if process.returncode else ""
            )
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            log, _ = process.communicate()
            failure = f"not done after {limit:.0f} s"
    return Outcome(
        failure,
        read_rows(log),
        sum(map(float, re.findall(r"^Loop time of (\S+)", log, re.MULTILINE))),
        re.findall(r"^FUSE: .* mode=(\w+)", log, re.MULTILINE),
        set(re.findall(r"^  held back: (?!no GPU)(.*)", log, re.MULTILINE)),
        "\n  noise: " in log,
    )
