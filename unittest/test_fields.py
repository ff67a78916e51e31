"""The cases of examples/fields give the values that their first lines cite."""

import os
import unittest

from test_programs import LAMMPS, ROOT, lmp

FOLDER = ROOT / "examples" / "fields"
# Each value, and how far so short a run can be from it.
CITED = {
    "liquid": {"energy": (-6.03, 0.02), "pressure": (1.24, 0.1)},
    "polymer": {"bond": (0.965, 0.002), "gyration": (2.2, 0.15)},
    "water": {"density": (0.997, 0.025)},
    "metal": {"constant": (3.6725, 0.003)},
    "dpd": {"temperature": (1.0, 0.02), "pressure": (23.7, 0.2)},
    "sph": {"speed": (1.0, 0.12)},
}


class Fields(unittest.TestCase):
    def test_each_runs_resident_and_gives_its_value(self):
        self.assertEqual({path.suffix[1:] for path in FOLDER.glob("in.*")}, set(CITED))
        os.chdir(FOLDER)
        for field, cited in CITED.items():
            with self.subTest(field):
                output = lmp(
                    *("-sf", "fuse", "-in", f"in.{field}"),
                    FUSE_OPTIONS="device cpu strict yes tune off",
                    LAMMPS_POTENTIALS=LAMMPS / "potentials",
                ).stdout
                self.assertRegex(output, r"mode=resident(?s:.*)\nRESULT")
                words = output.split("\nRESULT")[1].splitlines()[0].split()
                found = dict(zip(words[::2], map(float, words[1::2]), strict=True))
                for name, (value, error) in cited.items():
                    self.assertAlmostEqual(found[name], value, delta=error, msg=name)


if __name__ == "__main__":
    unittest.main()
