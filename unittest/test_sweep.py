"""tools/sweep on a fixed sample of LAMMPS's examples, and its verdicts."""

import math
import random
import unittest

from test_programs import LAMMPS, LMP, PLUGINS, ROOT, call

# isort: split
from sweeper.scripts import Changes, rewrite
from sweeper.verdicts import disagreement

# Each mode, 2d, noise, minimization, a changing number of atoms, and rigid bodies.
SAMPLE = [
    "crack/in.crack",
    "deposit/in.deposit.atom",
    "flow/in.flow.couette",
    "indent/in.indent.min",
    "micelle/in.micelle",
    "nemd/in.nemd",
    "rigid/in.rigid",
]


def sweep(*words):
    places = ["--lmp", LMP, "--plugins", PLUGINS, "--lammps", LAMMPS]
    return call(ROOT / "tools" / "sweep", *places, "--jobs", 1, *words)


class Sample(unittest.TestCase):
    def agree(self, inputs, count, *words):
        done = sweep(*(f"examples/{name}" for name in inputs), *words)
        if "no OpenCL device" in done.stdout:
            self.skipTest("no OpenCL device")
        self.assertEqual(done.returncode, 0, done.stdout)
        verdicts = [line.split()[0] for line in done.stdout.split("\n\n")[0].splitlines()]
        self.assertEqual(len(verdicts), count * len(inputs), done.stdout)
        return set(verdicts)

    def test_on_the_cpu(self):
        verdicts = self.agree(SAMPLE, 4, "--way", "default", "--way", "cpu")
        self.assertEqual(verdicts, {"resident", "synced", "host"})

    def test_on_opencl(self):
        self.assertEqual(self.agree(SAMPLE[:1], 2, "--way", "opencl"), {"resident"})


class Verdicts(unittest.TestCase):
    def test_any_wrong_value_is_found_unless_twins_are_as_far(self):
        generator = random.Random(5)
        for _ in range(200):
            stock = [{name: generator.uniform(1, 2) for name in "abc"} for _ in range(4)]
            ours = [dict(row) for row in stock]
            self.assertEqual(disagreement(ours, stock, 1e-9, []), "")
            line, name = generator.randrange(4), generator.choice("abc")
            ours[line][name] += generator.choice([1e-8, -1.0, math.nan, math.inf])
            self.assertIn(f"{name} on line {line + 1}", disagreement(ours, stock, 1e-9, [stock]))
            self.assertEqual(disagreement(ours, stock, 1e-9, [ours]), "")
            self.assertIn("3 lines", disagreement(ours[:3], stock, 1e-9, []))

    def test_scripts_are_shortened_and_reseeded(self):
        script = "run ${n} &\n upto\nrun 7\nfix 1 all langevin $t 1 $(1 + dt) 48279 zero yes"
        lines = rewrite(script, Changes(20, seed=3, new_noise=True)).splitlines()
        self.assertEqual([line.split() for line in lines[1::2]], [["run", "20"], ["run", "7"]])
        self.assertEqual(lines[-1], "fix 1 all langevin $t 1 $(1 + dt) 3 zero yes")


if __name__ == "__main__":
    unittest.main()
