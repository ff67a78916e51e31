"""Builds a minimal LAMMPS with FUSE compiled in, and compares it with the plug-in."""

import os
import unittest

from test_programs import LAMMPS, MELT, ROOT, TEST_BUILD, call, lmp, runs

FOLDER = TEST_BUILD / "compiled_in"


class CompiledIn(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # With no MPI and no optional package, unlike the plug-in's LAMMPS. Stock code is not
        # optimised, to save time.
        settings = [
            "PKG_FUSE=on",
            f"CMAKE_PROJECT_lammps_INCLUDE={ROOT / 'cmake' / 'package.cmake'}",
            "CMAKE_BUILD_TYPE=Debug",
            "CMAKE_CXX_FLAGS_DEBUG=-O0",
            "BUILD_MPI=off",
            "DOWNLOAD_POTENTIALS=off",
        ]
        configure = ["-G", "Ninja", "-S", LAMMPS / "cmake", "-B", FOLDER]
        configure += [f"-D{setting}" for setting in settings]
        for words in (configure, ["--build", FOLDER, "-j", os.cpu_count()]):
            done = call("cmake", *words)
            assert done.returncode == 0, done.stdout[-4000:]

    def run_script(self, *words, options):
        command = [FOLDER / "lmp", "-log", "none", *words]
        return call(*command, LAMMPS_PLUGIN_PATH="", FUSE_OPTIONS=options).stdout

    def test_named_styles_match_the_plugin(self):
        for device in ("cpu", "opencl"):
            with self.subTest(device):
                options = f"device {device} precision double tune off"
                output = self.run_script("-in", MELT, options=options)
                if device != "cpu" and "no OpenCL device" in output:
                    self.skipTest("no OpenCL device")
                self.assertIn(f"FUSE: device={device} precision=double mode=resident", output)
                plugin = runs.read_thermo(lmp("-in", MELT, FUSE_OPTIONS=options).stdout)
                self.assertLess(runs.thermo_difference(runs.read_thermo(output), plugin), 1e-7)

    def test_suffix_reaches_the_styles_and_survives_clear(self):
        script = FOLDER / "in.twice"
        plain = MELT.read_text().replace("/fuse", "").replace("fuse            strict yes", "")
        script.write_text(f"{plain}\nclear\n{plain}")
        output = self.run_script("-sf", "fuse", "-in", script, options="device cpu")
        self.assertEqual(output.count("FUSE: device=cpu precision=mixed mode=resident"), 2)


if __name__ == "__main__":
    unittest.main()
