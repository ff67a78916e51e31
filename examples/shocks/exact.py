#!/usr/bin/env python3
"""Compares the dump of in.sod or in.sedov with the exact solution.

Prints one line for each particle: its position, then its density, velocity and pressure, then
their exact values. The last line has the mean errors.
"""

import argparse
import bisect
import itertools
import math
import statistics
from collections.abc import Callable
from pathlib import Path

State = tuple[float, float, float]  # density, velocity, pressure
Solution = Callable[[float], State]


def sod(time: float = 0.2, gamma: float = 1.4) -> Solution:
    """A rarefaction to the left and a shock to the right; see Toro, Riemann Solvers, chapter 4."""
    left, right = (1.0, 0.0, 1.0), (0.125, 0.0, 0.1)
    sound = math.sqrt(gamma * left[2] / left[0])
    squeeze = (gamma - 1) / (gamma + 1)

    def rarefied(pressure: float) -> State:
        ratio = pressure / left[2]
        speed = 2 * sound / (gamma - 1) * (1 - math.pow(ratio, (gamma - 1) / (2 * gamma)))
        return left[0] * math.pow(ratio, 1 / gamma), speed, pressure

    def shocked(pressure: float) -> State:
        ratio = pressure / right[2]
        density = right[0] * (ratio + squeeze) / (squeeze * ratio + 1)
        return density, math.sqrt((pressure - right[2]) * (1 / right[0] - 1 / density)), pressure

    low, high = right[2], left[2]
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if rarefied(middle)[1] > shocked(middle)[1] else (low, middle)
    behind = shocked(low)
    shock = behind[1] * behind[0] / (behind[0] - right[0])

    def at(x: float) -> State:
        if x > behind[1] * time:
            return right if x > shock * time else behind
        fan = min(max(1 - squeeze * (1 + x / (sound * time)), 0.0), 1.0)
        return rarefied(max(left[2] * math.pow(fan, 2 * gamma / (gamma - 1)), low))

    return at


def sedov(d: int, time: float = 0.05, gamma: float = 5 / 3) -> Solution:
    """Sedov's parametric solution, for unit energy and density in d dimensions."""
    squeeze = (gamma + 1) / (gamma - 1)
    spread = 2 + d * (gamma - 1)
    a2 = -(gamma - 1) / (2 * (gamma - 1) + d)
    a1 = (d + 2) * gamma / spread * (2 * d * (2 - gamma) / (gamma * (d + 2) ** 2) - a2)
    a3, a4, a5 = d / (2 * (gamma - 1) + d), a1 * (d + 2) / (2 - gamma), 2 / (gamma - 2)

    # The radius and the state, for a shock at radius 1 that has speed 1.
    def point(x2: float) -> tuple[float, State]:
        v = (x2 / squeeze + 1) * 2 / ((d + 2) * gamma)
        x1 = (d + 2) * (gamma + 1) / 4 * v
        x3 = (1 - spread * v / 2) / (1 - 2 * spread / ((d + 2) * (gamma + 1)))
        x4 = squeeze * (1 - (d + 2) * v / 2)
        radius = x1 ** (-2 / (d + 2)) * x2**-a2 * x3**-a1
        density = squeeze * x2**a3 * x3**a4 * x4**a5
        pressure = x1 ** (2 * d / (d + 2)) * x3 ** (a4 - 2 * a1) * x4 ** (1 + a5)
        return radius, (density, 2 / (gamma + 1) * x1 * radius, 2 / (gamma + 1) * pressure)

    radii, states = zip(*(point((n / 4000) ** (-1 / a2)) for n in range(1, 4001)), strict=True)
    energies = [rho * u * u / 2 + p / (gamma - 1) for rho, u, p in states]
    volumes = [math.pi * (4 / 3 if d == 3 else 1) * r**d for r in radii]
    energy = sum(
        (e + f) / 2 * (w - v)
        for (e, v), (f, w) in itertools.pairwise(zip(energies, volumes, strict=True))
    )
    front = math.pow((time * (d + 2) / 2) ** 2 / energy, 1 / (d + 2))
    speed = 2 / (d + 2) * front / time

    def at(r: float) -> State:
        if r >= front * radii[-1]:
            return 1.0, 0.0, 0.0
        rho, u, p = states[bisect.bisect(radii, r / front)]
        return rho, u * speed, p * speed**2

    return at


def compare(case: str, dump: Path) -> list[tuple[float, State, State]]:
    particles = [list(map(float, line.split())) for line in dump.read_text().splitlines()[9:]]
    gamma = 1.4 if case == "sod" else 5 / 3
    exact = sod() if case == "sod" else sedov(3 if any(p[2] for p in particles) else 2)
    rows = []
    for x, y, z, vx, vy, vz, mass, density, energy in particles:
        where = x if case == "sod" else math.hypot(x, y, z)
        speed = vx if case == "sod" else (x * vx + y * vy + z * vz) / where
        if abs(where) < 0.5:
            found = density, speed, (gamma - 1) * density * energy / mass
            rows.append((where, found, exact(where)))
    return sorted(rows)


def mean_errors(rows: list[tuple[float, State, State]]) -> list[float]:
    return [statistics.fmean(abs(ours[n] - exact[n]) for _, ours, exact in rows) for n in range(3)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["sod", "sedov"])
    parser.add_argument("dump", type=Path)
    args = parser.parse_args()
    table = compare(args.case, args.dump)
    for position, ours, exact in table:
        print(*(f"{value:.5g}" for value in (position, *ours, *exact)))
    print("# mean errors:", *(f"{error:.4f}" for error in mean_errors(table)))
