"""The command line of tools/bench, and its table."""

import argparse
import shlex
import statistics
import subprocess
import sys

from . import devices, intel
from .runs import BUILD, WORKLOADS, BenchError, Job, Program, fused_program, run, thermo_difference


def parse() -> argparse.Namespace:
    known = sorted(path.suffix[1:] for path in WORKLOADS.glob("in.*"))
    parser = argparse.ArgumentParser(
        prog="tools/bench",
        description="Runs workloads with FUSE and its peers in turn, checks that their thermo "
        "output agrees, and prints million atom-steps per second (M) and ratios.",
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"of {', '.join(known)} (default: all)")
    add("--rep", type=float, action="append", help="size: 32,000 x REP^3 atoms; can be repeated")
    add("--steps", type=int, default=200, help="of the timed run (default: 200)")
    add("--repeat", type=int, default=3, help="runs to take the median of (default: 3)")
    add("--ranks", type=int, default=1, help="MPI ranks for every program")
    add("--threads", type=int, default=1, help="FUSE's threads; peers get a rank for each")
    add("--options", default="", help="FUSE_OPTIONS, such as 'precision double'")
    add("--peers", help="of stock,intel (default: both, if INTEL is built)")
    add("--peer", action="append", default=[], metavar="NAME=COMMAND", help="any other LAMMPS")
    add("--summary", action="store_true", help="also print FUSE's summary of each run")
    add("--build-intel", action="store_true", help="build the INTEL peer, and stop")
    add("--gpu", action="store_true", help="check and time all device code, in five minutes")
    add("--pack-gpu-kit", action="store_true", help="collect what --gpu needs in build/gpu-kit")
    args = parser.parse_args()
    for name in set(args.workloads) - set(known):
        parser.error(f"unknown workload {name}; the choices are {', '.join(known)}")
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
    if not all(command for _, _, command in others):
        raise BenchError("--peer takes NAME=COMMAND")
    return [built[name] for name in names] + [Program(n, shlex.split(c)) for n, _, c in others]


def compare(args: argparse.Namespace) -> None:
    fuse = fused_program(BUILD / "lmp", BUILD / "plugins", args.options, args.threads)
    peers = choose_peers(args)
    header = ["workload", "rep", "mode", "fuse M", "fuse MB"]
    for peer in peers:
        header += [f"{peer.name} M", f"{peer.name} MB", f"x {peer.name}", "thermo diff"]
    print("".join(f"{cell:>12}" for cell in header))

    for workload in args.workloads:
        for rep in args.rep or [1]:
            jobs = [(fuse, Job(workload, rep, args.steps, args.ranks))]
            jobs += [(p, Job(workload, rep, args.steps, args.ranks * args.threads)) for p in peers]
            # In turn, so that a change in the machine's load falls on all alike.
            rounds = [[run(*job) for job in jobs] for _ in range(args.repeat)]
            speeds = [
                statistics.median(r.speed for r in all_) for all_ in zip(*rounds, strict=True)
            ]
            ours, *theirs = rounds[0]
            mode = ours.summary.split("mode=")[1].split()[0]
            row = [workload, f"{rep:g}", mode, f"{speeds[0]:.2f}", f"{ours.megabytes:.0f}"]
            for peer, result, speed in zip(peers, theirs, speeds[1:], strict=True):
                try:
                    difference = thermo_difference(ours.thermo, result.thermo, workload)
                except BenchError as error:
                    raise BenchError(f"{workload}: FUSE and {peer.name} differ: {error}") from None
                row += [f"{speed:.2f}", f"{result.megabytes:.0f}", f"{speeds[0] / speed:.2f}"]
                row.append(f"{difference:.0e}")
            print("".join(f"{cell:>12}" for cell in row), flush=True)
            if args.summary:
                print(ours.summary, end="")
    if peers:
        print("The thermo output agrees. 'x' is FUSE's speed-up; 'thermo diff' is relative.")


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
