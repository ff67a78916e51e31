"""Checks and times all device code, from a kit that needs no network and no compiler."""

import itertools
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .runs import BUILD, BenchError, Job, Thermo, fused_program, run, thermo_difference

KIT = BUILD / "gpu-kit"
SECONDS_FOR_CHECKS, SECONDS_IN_ALL, SECONDS_FOR_A_RUN = 170, 285, 20
# The files of LAMMPS's that the workloads and the tests read.
POTENTIALS = """Cu_u3.eam Ni_u3.eam CuNi.eam.alloy NiAlH_jea.eam.fs Si.sw GaN.sw Si.tersoff
    SiC.tersoff SiC_1989.tersoff SiCGe.tersoff"""
INPUTS = [
    "bench/data.chain",
    "bench/data.rhodo",
    "bench/POTENTIALS/data.spce",
    "examples/peptide/data.peptide",
    *(f"potentials/{name}" for name in POTENTIALS.split()),
]
# The last three are the compiler's, and newer than most systems'.
LIBRARIES = r"lammps|hwy|fftw3|mpi_cxx|stdc\+\+|gomp|gcc_s"
ALL_SKIPPED, TIMED_OUT = 77, 124


def pack() -> None:
    """Copies the programs, and the libraries that a GPU machine may lack, into one folder."""
    tests = BUILD / "fuse" / "unittest"
    programs = [BUILD / "lmp", tests / "test_styles", tests / "test_kernels"]
    if not all(program.exists() for program in programs):
        raise BenchError("build the tests first: tools/quickstart test -N")
    files = [*programs, *(BUILD / "plugins").glob("*.so")]
    needed = subprocess.run(["ldd", *files], capture_output=True, text=True, check=True).stdout
    files += map(Path, set(re.findall(rf"=> (\S*/lib(?:{LIBRARIES})\S*)", needed)))
    shutil.rmtree(KIT, ignore_errors=True)
    KIT.mkdir()
    for file in files:
        shutil.copy(file, KIT)
    for name in INPUTS:
        (KIT / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILD / "lammps" / name, KIT / name)


def check(name: str, command: list[str], environment: dict[str, str], deadline: float) -> bool:
    limit = ["timeout", f"{max(deadline - time.monotonic(), 1):.0f}"]
    done = subprocess.run(
        limit + command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    verdicts = {0: "passed", ALL_SKIPPED: "SKIPPED", TIMED_OUT: "OUT OF TIME"}
    print(f"{name}: {verdicts.get(done.returncode, 'FAILED')}", flush=True)
    if done.returncode not in verdicts:
        print(done.stdout[-3000:], done.stderr[-1000:])
    return done.returncode in (0, ALL_SKIPPED)


def check_all(backends: list[str], deadline: float) -> bool:
    shards = max((os.cpu_count() or 2) // len(backends), 1)
    jobs: list[tuple[str, list[str], dict[str, str]]] = []
    for backend in backends:
        only = ["--gtest_brief=1", f"--gtest_filter=*/{backend}_*"]
        jobs.append((f"{backend} macros", [str(KIT / "test_kernels"), *only], {}))
        for n in range(shards):
            shard = {"GTEST_TOTAL_SHARDS": str(shards), "GTEST_SHARD_INDEX": str(n)}
            jobs.append((f"{backend} styles {n + 1}", [str(KIT / "test_styles"), *only], shard))
    if "cuda" in backends and shutil.which("compute-sanitizer"):
        sample = "--gtest_filter=*/cuda_mixed_reduce_*_lanes_4_*:*/cuda_mixed_*walls"
        sample += ":Mesh.Agrees*/cuda_mixed:Bonded.Agree*Stock/cuda_mixed:Sites.Agree*/cuda_mixed"
        sample += ":ManyBody.Agree*Stock/cuda_mixed"
        for tool in ("memcheck", "racecheck"):
            sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "1"]
            jobs.append((tool, [*sanitizer, str(KIT / "test_styles"), sample], {}))
    else:
        print("compute-sanitizer: SKIPPED")
    with ThreadPoolExecutor(len(jobs)) as pool:
        return all(list(pool.map(lambda job: check(job[0], job[1], job[2], deadline), jobs)))


def time_all(backends: list[str], workloads: list[str], reps: list[float], deadline: float) -> None:
    first = f"device {backends[0]}"
    # The most telling runs come first, in case the time runs out.
    ways = [*(f"device {backend}" for backend in backends), f"{first} precision double"]
    ways += [f"{first} lanes {lanes}" for lanes in (1, 2, 4, 8)]
    references: dict[tuple[str, float], Thermo] = {}
    for options, rep, workload in itertools.product(ways, reps, workloads):
        if time.monotonic() > deadline - SECONDS_FOR_A_RUN:
            print("Out of time for more timings; name fewer workloads to get them all.")
            return
        job = Job(workload, rep, timeout=deadline - time.monotonic(), lammps=KIT)
        result = run(fused_program(KIT / "lmp", KIT, options), job)
        reference = references.setdefault((workload, rep), result.thermo)
        thermo_difference(result.thermo, reference, workload)
        detail = result.summary.splitlines()[1].partition(" precision on ")[2]
        print(f"{workload:8} rep {rep:g} {result.speed:9.1f} M  {options:30} {detail}", flush=True)


def main(workloads: list[str], reps: list[float]) -> bool:
    start = time.monotonic()
    if (BUILD / "fuse").exists():
        pack()
    if not KIT.exists():
        raise BenchError("bring build/gpu-kit from a machine that ran tools/bench --pack-gpu-kit")
    libraries = [str(KIT), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    os.environ.update(LD_LIBRARY_PATH=":".join(libraries), LAMMPS_PLUGIN_PATH=str(KIT))
    os.environ.update(FUSE_TEST_LAMMPS_SOURCE=str(KIT), HWLOC_COMPONENTS="-opencl")

    backends = []
    for backend in ("cuda", "hip", "opencl"):
        opened = subprocess.run(
            [KIT / "lmp", "-log", "none"],
            input=f"fuse device {backend}\n",
            capture_output=True,
            text=True,
            check=False,
        )
        if opened.returncode:
            print(f"{backend}: SKIPPED\n{opened.stdout[-400:]}{opened.stderr[-400:]}")
        else:
            backends.append(backend)
    if not backends:
        raise BenchError("no device works")
    passed = check_all(backends, start + SECONDS_FOR_CHECKS)
    time_all(backends, workloads, reps, start + SECONDS_IN_ALL)
    return passed
