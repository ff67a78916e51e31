"""The cases of examples/shocks come closer to their exact solutions as they get more particles."""

import itertools
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "examples" / "shocks"
sys.path.insert(0, str(FOLDER))

import exact  # noqa: E402


class Shocks(unittest.TestCase):
    def errors(self, case, **variables):
        with tempfile.TemporaryDirectory() as folder:
            dump = Path(folder) / "dump"
            command = [os.environ["FUSE_TEST_LMP"], "-log", "none", "-in", FOLDER / f"in.{case}"]
            for name, value in (variables | {"out": dump}).items():
                command += ["-var", name, str(value)]
            output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            self.assertRegex(output, r"mode=resident\n  pair: sph_iad ran [1-9]")
            return exact.mean_errors(exact.compare(case, dump))

    def assert_falling(self, errors, factor):
        for coarse, fine in itertools.pairwise(errors):
            for before, after in zip(coarse, fine, strict=True):
                self.assertLess(after, factor * before, errors)

    # Discontinuities hold any scheme to first order or less.
    def test_sod_converges(self):
        errors = [self.errors("sod", n=n) for n in (25, 50, 100)]
        self.assert_falling(errors, 0.7)
        self.assertLess(max(errors[-1]), 0.01)

    def test_sedov_converges_in_2d(self):
        self.assert_falling([self.errors("sedov", d=2, n=n) for n in (32, 64, 128)], 0.8)

    def test_sedov_converges_in_3d(self):
        self.assert_falling([self.errors("sedov", d=3, n=n) for n in (12, 24)], 0.9)

    def test_exact_solutions_have_the_published_values(self):
        self.assertEqual([round(x, 5) for x in exact.sod()(0.25)], [0.26557, 0.92745, 0.30313])
        blast = exact.sedov(3, time=1)
        self.assertGreater(blast(1.1516)[0], 3.9)
        self.assertEqual(blast(1.1518)[0], 1)


if __name__ == "__main__":
    unittest.main()
