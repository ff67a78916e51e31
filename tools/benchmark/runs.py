"""Runs one workload with one program, and reads its log."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
WORKLOADS = ROOT / "examples" / "workloads"

Thermo = dict[int, dict[str, float]]

# The last step on which two programs still follow one trajectory. Noise parts them at once,
# and INTEL's sw soon leaves stock's in a melt.
SAME_TRAJECTORY = {"chain": 0, "dpd": -1, "molten": 0, "water": 100, "rhodo": 100}
# Where the pressure is a small difference, the size of its terms.
PRESSURE_TERMS = {"water": 1e5, "rhodo": 1e5}


class BenchError(Exception):
    """A failure that the user can act on."""


@dataclass(frozen=True)
class Program:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    fused: bool = False


@dataclass(frozen=True)
class Job:
    case: str  # a workload, perhaps with +VARIANT
    rep: float = 1
    steps: int = 200
    ranks: int = 1
    timeout: float | None = None
    lammps: Path = BUILD / "lammps"  # has the data and potential files

    @property
    def workload(self) -> str:
        return self.case.partition("+")[0]

    @property
    def variant(self) -> str:
        return self.case.partition("+")[2] or "plain"


@dataclass(frozen=True)
class Result:
    speed: float  # million atom-steps per second, in the last run
    whole_speed: float  # the same for all runs, in the time of the whole process
    megabytes: float  # peak resident memory of the largest process
    thermo: Thermo
    summary: str  # FUSE's, of the last run


def fused_program(lmp: Path, plugins: Path, options: str, threads: int = 1) -> Program:
    environment = {
        "LAMMPS_PLUGIN_PATH": str(plugins),
        "FUSE_OPTIONS": options,
        "OMP_NUM_THREADS": str(threads),
    }
    return Program("fuse", [str(lmp), "-sf", "fuse"], environment, fused=True)


def read_thermo(log: str) -> Thermo:
    thermo: Thermo = {}
    for header, body in re.findall(r"^\s*(Step\b.*)\n((?:.*\n)*?)Loop time", log, re.MULTILINE):
        names = header.split()
        for line in body.splitlines():
            words = line.split()
            if len(words) == len(names) and words[0].isdigit():
                thermo[int(words[0])] = dict(zip(names[1:], map(float, words[1:]), strict=True))
    return thermo


def thermo_difference(ours: Thermo, theirs: Thermo, workload: str = "", rep: float = 1) -> float:
    """The largest relative difference while the trajectories are still the same one.

    Raises if the two disagree. Rounding grows until a liquid forgets its start, so later lines
    only have to agree as averages do, which scatter more in a small system.
    """
    if not ours or ours.keys() != theirs.keys():
        raise BenchError("the thermo output is not for the same steps")
    largest = 0.0
    for step, columns in ours.items():
        early = step <= SAME_TRAJECTORY.get(workload, 300)
        for name, value in columns.items():
            other = theirs[step][name]
            floor = PRESSURE_TERMS.get(workload, 1.0) if name == "Press" else 1.0
            difference = abs(value - other) / max(abs(value), abs(other), floor)
            if not difference <= (2e-3 if early else 0.1 / min(rep, 1) ** 1.5):
                raise BenchError(f"{name} at step {step} is {value} against {other}")
            largest = max(largest, difference if early else 0.0)
    return largest


def run(program: Program, job: Job) -> Result:
    script = WORKLOADS / f"in.{job.workload}"
    variables = {"lammps": job.lammps, "rep": f"{job.rep:g}", "steps": job.steps}
    command = [*program.command, "-log", "none", "-nocite", "-in", script.name]
    for name, value in (variables | {"variant": job.variant}).items():
        command += ["-var", name, str(value)]
    if job.ranks > 1:
        command = ["mpiexec", "-n", str(job.ranks), *command]
    if job.timeout is not None:
        command = ["timeout", f"{max(job.timeout, 1):.0f}", *command]
    environment = {k: v for k, v in os.environ.items() if k != "LAMMPS_PLUGIN_PATH"}
    environment |= {
        "OMP_NUM_THREADS": "1",
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        **program.environment,
    }

    with tempfile.TemporaryFile("w+") as output:
        start = time.monotonic()
        process = subprocess.Popen(
            command, cwd=WORKLOADS, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        whole = time.monotonic() - start
        output.seek(0)
        log = output.read()

    loops = re.findall(r"^Loop time of (\S+) on .* for (\d+) steps with (\d+) atoms", log, re.M)
    if process.returncode or not loops:
        raise BenchError(f"{program.name} failed on {script.name}:\n{log[-1500:]}")
    summaries = re.findall(r"^FUSE: .*\n(?:  .*\n)*", log, re.MULTILINE)
    if program.fused and not (summaries and "  pair: " in summaries[-1]):
        raise BenchError(f"FUSE's kernels did not run on {script.name}:\n{log[-1500:]}")
    seconds, steps, atoms = map(float, loops[-1])
    return Result(
        1e-6 * steps * atoms / seconds,
        1e-6 * sum(int(steps) * int(atoms) for _, steps, atoms in loops) / whole,
        usage.ru_maxrss / 1024,
        read_thermo(log),
        summaries[-1] if summaries else "",
    )
