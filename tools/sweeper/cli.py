"""The command line of tools/sweep, and its report."""

import argparse
import os
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from .scripts import Changes
from .trials import Outcome, Rows, Setup, run
from .verdicts import disagreement

BUILD = Path(__file__).resolve().parents[2] / "build"
TWINS = 5
STOCK_LIMIT = 20.0  # seconds


@dataclass(frozen=True)
class Way:
    options: str
    tolerance: float
    rounding: float  # of a position, as a part of the atoms' spacing


CHECKED = "precision double tune off poison on check 5"
WAYS = {
    "default": Way("", 1e-5, 1e-6),
    "cpu": Way(f"device cpu {CHECKED}", 1e-9, 1e-13),
    "opencl": Way(f"device opencl {CHECKED}", 1e-9, 1e-13),
    "checked": Way("check 5", 1e-5, 1e-6),
}


@dataclass(frozen=True)
class Result:
    name: str
    way: str
    ranks: int
    stock: Outcome
    fused: Outcome
    fault: str

    @property
    def mode(self) -> str:
        """The slowest of the input's runs."""
        order = ("host", "synced", "resident")
        return next((mode for mode in order if mode in self.fused.modes), "no run")


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tools/sweep",
        description="Runs each input of LAMMPS's examples and bench folders that stock can run, "
        "shortened, with and without -sf fuse, and compares the thermo output.",
    )
    add = parser.add_argument
    add("inputs", nargs="*", metavar="PATH", help="files or folders of the LAMMPS tree")
    add("--way", choices=WAYS, action="append", help="can be repeated (default: the first three)")
    add("--ranks", type=int, action="append", help="can be repeated (default: 1 and 2)")
    add("--steps", type=int, default=10, help="the most in a run (default: 10)")
    add("--jobs", type=int, default=os.cpu_count(), help="inputs at a time")
    add("--times", action="store_true", help="list the inputs that lose over 5%% with the suffix")
    add("--lmp", type=Path, default=BUILD / "lmp")
    add("--plugins", type=Path, default=BUILD / "plugins")
    add("--lammps", type=Path, default=BUILD / "lammps", help="the source tree")
    args = parser.parse_args()
    args.way = args.way or list(WAYS)[:3]
    args.ranks = args.ranks or [1, 2]
    if min(args.steps, args.jobs, *args.ranks) <= 0:
        parser.error("counts must be positive")
    args.setup = Setup(args.lmp.resolve(), args.plugins.resolve(), args.lammps.resolve())
    places = [args.setup.lammps / name for name in args.inputs or ("bench", "examples")]
    for path in (args.lmp, args.plugins / "fuseplugin.so", *places):
        if not path.exists():
            parser.error(f"there is no {path}")
    args.scripts = [
        script
        for place in places
        for script in (sorted(place.rglob("in.*")) if place.is_dir() else [place])
        if script.is_file()
    ]
    return args


def second_try(failure: str, steps: int) -> Changes | None:
    """Other changes, if stock may have failed only because of the usual ones."""
    if "not done" in failure:
        return Changes(2)
    if re.search("compatible time|Divide by 0", failure):
        return Changes(steps, short_averages=True)
    # Some inputs need a long run to part their atoms.
    return Changes(1000) if re.search("Lost atoms|atoms? .*missing|Out of range", failure) else None


def sweep(script: Path, args: argparse.Namespace) -> list[Result]:
    name = os.path.relpath(script, args.setup.lammps)
    changes = Changes(args.steps)
    results = []
    for ranks in args.ranks:
        stock = run(args.setup, script, changes, ranks, None, STOCK_LIMIT)
        if second := second_try(stock.failure, args.steps):
            changes = second
            stock = run(args.setup, script, changes, ranks, None, STOCK_LIMIT)
        if stock.failure or not stock.rows:
            why = stock.failure or "it prints no thermo output"
            print(f"left out  {name} on {ranks}: {why[:100]}", flush=True)
            break
        twins: dict[tuple[float, bool], list[Rows]] = {}
        for way_name in args.way:
            way = WAYS[way_name]
            fused = run(args.setup, script, changes, ranks, way.options, 30 * STOCK_LIMIT)
            fault = fused.failure or disagreement(fused.rows, stock.rows, way.tolerance, [])
            # Noise swamps the rounding of either precision.
            shake = WAYS["default"].rounding if fused.noisy else way.rounding
            known = twins.setdefault((shake, fused.noisy), [])
            for count in range(1, TWINS + 1):
                if not fault or fused.failure:
                    break
                if len(known) < count:
                    twin = replace(changes, shake=shake, seed=7919 * count, new_noise=fused.noisy)
                    outcome = run(args.setup, script, twin, ranks, None, 3 * STOCK_LIMIT)
                    if outcome.failure:
                        print(f"no twin   {name} on {ranks}: {outcome.failure[:100]}", flush=True)
                    known.append(stock.rows if outcome.failure else outcome.rows)
                fault = disagreement(fused.rows, stock.rows, way.tolerance, known[:count])
            results.append(Result(name, way_name, ranks, stock, fused, fault))
            verdict = "FAILED" if fault else results[-1].mode
            print(f"{verdict:9} {name} on {ranks}, {way_name} {fault}", flush=True)
    return results


def report(results: list[Result], args: argparse.Namespace) -> None:
    columns = ("resident", "synced", "host", "no run", "FAILED")
    print("\n" + "".join(f"{cell:>10}" for cell in ("way", "ranks", *columns)))
    for way in args.way:
        for ranks in args.ranks:
            mine = [one for one in results if (one.way, one.ranks) == (way, ranks)]
            counts = Counter("FAILED" if one.fault else one.mode for one in mine)
            print("".join(f"{cell:>10}" for cell in (way, ranks, *(counts[c] for c in columns))))

    first = [one for one in results if (one.way, one.ranks) == (args.way[0], args.ranks[0])]
    reasons = Counter(
        reason
        for one in first
        for reason in {re.sub(r"^fix \S+ \((\S+)\)", r"fix \1", why) for why in one.fused.held_back}
    )
    print("\nWhat most often kept a run from being resident:")
    for reason, count in reasons.most_common(25):
        print(f"{count:10} {reason}")
    if args.times:
        print("\nSeconds in loops, stock and fused, where the suffix loses over 5%:")
        for one in first:
            if one.fused.seconds > 1.05 * one.stock.seconds:
                print(f"{one.stock.seconds:10.4f}{one.fused.seconds:10.4f} {one.name}")


def main() -> int:
    args = parse()
    with ThreadPoolExecutor(args.jobs) as pool:
        results = [one for some in pool.map(lambda s: sweep(s, args), args.scripts) for one in some]
    report(results, args)
    return 1 if not results or any(one.fault for one in results) else 0
