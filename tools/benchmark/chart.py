"""Draws FUSE's speed beside its peers', with gnuplot."""

import subprocess
from pathlib import Path

# Bars are relative to the first peer, since the workloads' speeds differ a hundredfold.
SCRIPT = """
set terminal pngcairo size 1000,380 font ",11"
set style data histograms
set style histogram clustered gap 1
set style fill solid noborder
set linetype 1 linecolor "#1f77b4"
set linetype 2 linecolor "#b0b0b0"
set linetype 3 linecolor "#ff9f40"
set border 3
set tics nomirror
set xtics scale 0 noenhanced
set grid ytics
set yrange [0:*]
set key top left noenhanced autotitle columnheader
set ylabel "speed, relative to ".word($speeds[1], 3) noenhanced
plot for [n = 2:words($speeds[1])] $speeds using (column(n) / $3):xtic(1) title word($speeds[1], n)
"""


def draw(programs: list[str], speeds: dict[str, list[float]], image: Path) -> None:
    """`speeds` has FUSE's, and then each peer's, for each case."""
    rows = [["case", *programs], *([case, *map(str, row)] for case, row in speeds.items())]
    table = "".join(" ".join(row) + "\n" for row in rows)
    script = f"$speeds << END\n{table}END\n{SCRIPT}"
    drawn = subprocess.run(["gnuplot"], input=script.encode(), stdout=subprocess.PIPE, check=True)
    image.write_bytes(drawn.stdout)
