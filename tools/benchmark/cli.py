"""The command line of tools/bench, and its table."""

import argparse
import math
import re
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

from . import chart, devices, intel
from .runs import (
    BUILD,
    WORKLOADS,
    BenchError,
    Job,
    Program,
    Result,
    fused_program,
    run,
    thermo_difference,
)

# INTEL is left out of variants that it refuses, and unchecked on workloads that it gets wrong.
INTEL_REFUSES = {"stress"}
INTEL_DIFFERS_ON_RANKS = {"rhodo"}


def parse() -> argparse.Namespace:
    known = sorted(path.suffix[1:] for path in WORKLOADS.glob("in.*"))
    variants = sorted(path.stem for path in WORKLOADS.glob("variants/*.inc"))
    parser = argparse.ArgumentParser(
        prog="tools/bench",
        description="Runs workloads with FUSE and its peers in turn, checks that their thermo "
        "output agrees, and prints million atom-steps per second (M) and ratios.",
    )
    add = parser.add_argument
    choices = f"of {', '.join(known)} (default: all); variants are {', '.join(variants)}"
    add("workloads", nargs="*", metavar="WORKLOAD[+VARIANT]", help=choices)
    add("--rep", type=float, action="append", help="size: 32,000 x REP^3 atoms; can be repeated")
    add("--steps", type=int, default=200, help="of the timed run (default: 200)")
    add("--repeat", type=int, default=3, help="runs to take the median of (default: 3)")
    add("--ranks", type=int, default=1, help="MPI ranks for every program")
    add("--threads", type=int, default=1, help="FUSE's threads; peers get a rank for each")
    add("--options", default="", help="FUSE_OPTIONS, such as 'precision double'")
    add("--peers", help="of stock,intel (default: both, if INTEL is built)")
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="any other LAMMPS")
    add("--whole", action="store_true", help="time the whole process, and count all its steps")
    add("--chart", type=Path, metavar="IMAGE.png", help="also draw the speeds, with gnuplot")
    add("--summary", action="store_true", help="also print FUSE's summary of each run")
    add("--build-intel", action="store_true", help="build the INTEL peer, and stop")
    add("--gpu", action="store_true", help="check and time all device code, in five minutes")
    add("--pack-gpu-kit", action="store_true", help="collect what --gpu needs in build/gpu-kit")
    args = parser.parse_args()
    for job in map(Job, args.workloads):
        if job.workload not in known:
            parser.error(f"unknown workload {job.workload}; the choices are {', '.join(known)}")
        if job.variant not in (*variants, "plain"):
            parser.error(f"unknown variant {job.variant}; the choices are {', '.join(variants)}")
    if min(args.steps, args.repeat, args.ranks, args.threads, *(args.rep or [1])) <= 0:
        parser.error("sizes and counts must be positive")
    args.workloads = args.workloads or known
    return args


def choose_peers(args: argparse.Namespace) -> list[Program]:
    built = {"stock": Program("stock", [str(BUILD / "lmp")])}
    if (intel.FOLDER / "lmp").exists():
        built["intel"] = intel.PROGRAM
    names = list(built) if args.peers is None else list(filter(None, args.peers.split(",")))
    for name in set(names) - set(built):
        raise BenchError(f"peer {name} is unknown or not built; see --build-intel")
    others = [peer.partition("=") for peer in args.peer]
    if not all(re.fullmatch(r"[\w-]+", name) and command for name, _, command in others):
        raise BenchError("--peer takes NAME=COMMAND, where NAME is one word")
    return [built[name] for name in names] + [Program(n, shlex.split(c)) for n, _, c in others]


def check_agreement(ours: Result, theirs: Result, peer: Program, job: Job) -> str:
    if peer == intel.PROGRAM and job.ranks > 1 and job.workload in INTEL_DIFFERS_ON_RANKS:
        return "unchecked"
    try:
        return f"{thermo_difference(ours.thermo, theirs.thermo, job.workload, job.rep):.0e}"
    except BenchError as error:
        raise BenchError(f"{job.case}: FUSE and {peer.name} differ: {error}") from None


def time_case(args: argparse.Namespace, peers: list[Program], case: str, rep: float) -> list[float]:
    """Prints a row, and returns the speeds of FUSE and the peers."""
    fuse = fused_program(BUILD / "lmp", BUILD / "plugins", args.options, args.threads)
    spread = Job(case, rep, args.steps, args.ranks * args.threads)
    able = [peer for peer in peers if peer != intel.PROGRAM or spread.variant not in INTEL_REFUSES]
    jobs = [(fuse, Job(case, rep, args.steps, args.ranks)), *((peer, spread) for peer in able)]
    # In turn, so that a change in the machine's load falls on all alike.
    results: dict[str, list[Result]] = {}
    for program, job in jobs * args.repeat:
        results.setdefault(program.name, []).append(run(program, job))
    speeds = {
        name: statistics.median(one.whole_speed if args.whole else one.speed for one in several)
        for name, several in results.items()
    }

    ours, speed = results[fuse.name][0], speeds[fuse.name]
    mode = ours.summary.split("mode=")[1].split()[0]
    row = [case, f"{rep:g}", mode, f"{speed:.2f}", f"{ours.megabytes:.0f}"]
    for peer in peers:
        if peer not in able:
            row += ["-"] * 4
            continue
        theirs, its_speed = results[peer.name][0], speeds[peer.name]
        row += [f"{its_speed:.2f}", f"{theirs.megabytes:.0f}", f"{speed / its_speed:.2f}"]
        row.append(check_agreement(ours, theirs, peer, spread))
    print_row(row)
    if args.summary:
        print(ours.summary, end="")
    return [speeds.get(program.name, math.nan) for program in (fuse, *peers)]


def print_row(cells: list[str]) -> None:
    print(f"{cells[0]:16}" + "".join(f"{cell:>12}" for cell in cells[1:]), flush=True)


def compare(args: argparse.Namespace) -> None:
    peers = choose_peers(args)
    names = ["fuse", *(peer.name for peer in peers)]
    if len(set(names)) < len(names):
        raise BenchError("each peer needs a name of its own")
    if args.chart and not peers:
        raise BenchError("--chart needs a peer")
    header = ["workload", "rep", "mode", "fuse M", "fuse MB"]
    for peer in peers:
        header += [f"{peer.name} M", f"{peer.name} MB", f"x {peer.name}", "thermo diff"]
    print_row(header)

    speeds = {
        f"{case}@{rep:g}" if args.rep else case: time_case(args, peers, case, rep)
        for case in args.workloads
        for rep in args.rep or [1]
    }
    if peers:
        print("The thermo output agrees. 'x' is FUSE's speed-up; 'thermo diff' is relative.")
    if args.chart:
        chart.draw(names, speeds, args.chart)


def main() -> int:
    args = parse()
    try:
        if args.build_intel:
            intel.build()
        elif args.pack_gpu_kit:
            devices.pack()
        elif args.gpu:
            return 0 if devices.main(args.workloads, args.rep or [1, 3]) else 1
        else:
            compare(args)
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"tools/bench: {error}", file=sys.stderr)
        return 1
    return 0
