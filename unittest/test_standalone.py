"""examples/standalone gives the product's results, under OpenMP and under OpenACC."""

import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

# The particles keep away from the walls, so that they need no ghosts.
START = """
fuse device cpu precision double strict yes
atom_style {style}
boundary f f f
lattice sc 1.0 origin 0.5 0.5 0.5
region box block 0 14 0 14 0 14
region inside block 3 11 3 11 3 11
create_box 1 box
create_atoms 1 region inside
displace_atoms all random 0.1 0.1 0.1 5
mass 1 0.9
velocity all create 0.3 6
"""
END = """
thermo_style custom step c_sum
run 0
write_dump all custom dump x y z vx vy vz fx fy fz c_result modify format float %.17g
"""
CASES = {
    "lj 14 2.5 0.7 0.9": START.format(style="atomic")
    + """
    pair_style lj/cut 2.5
    pair_coeff * * 0.7 0.9
    compute result all pe/atom
    """,
    "sph 14 2.5 0.9 0.8 3.0 0.5": START.format(style="sph")
    + """
    pair_style hybrid/overlay sph/rhosum 1 sph/taitwater
    pair_coeff * * sph/rhosum 2.5
    pair_coeff * * sph/taitwater 0.8 3.0 0.5 2.5
    fix move all sph
    compute result all sph/rho/atom
    """,
}


def output_of(command, text, folder=None):
    return subprocess.run(
        command, input=text, cwd=folder, capture_output=True, text=True, check=True
    ).stdout


class Launcher(unittest.TestCase):
    def test_agrees_with_the_product(self):
        for words, script in CASES.items():
            with tempfile.TemporaryDirectory() as folder:
                lmp = [os.environ["FUSE_TEST_LMP"], "-sf", "fuse"]
                log = output_of(lmp, script + "compute sum all reduce sum c_result" + END, folder)
                lines = (Path(folder) / "dump").read_text().splitlines()[9:]
            self.assertIn("ran 0 times in mixed and 1 in double", log)
            rows = [line.split() for line in lines]
            particles = "\n".join(" ".join(row[:6]) for row in rows)
            for model in ("OpenMP", "OpenACC"):
                with self.subTest(words=words, model=model):
                    program = Path(os.environ["FUSE_TEST_BUILD"]) / f"launcher_{model.lower()}"
                    heading, *found = output_of([program, *words.split()], particles).splitlines()
                    self.assertEqual((heading, len(found)), (f"# {model}", 512))
                    for n in range(4):
                        theirs = [float(row[6 + n]) for row in rows]
                        ours = [float(line.split()[n]) for line in found]
                        self.assertLess(math.dist(ours, theirs), 1e-13 * math.hypot(*theirs))


if __name__ == "__main__":
    unittest.main()
