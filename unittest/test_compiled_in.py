"""Builds a minimal LAMMPS with FUSE compiled in, and compares it with the plug-in.

A build takes minutes, so this one also has the two examples of doc/fuse_extending.rst.
"""

import os
import shutil
import unittest

from test_programs import LAMMPS, MELT, ROOT, TEST_BUILD, call, lmp, runs

FOLDER = TEST_BUILD / "compiled_in"
SOURCE = TEST_BUILD / "extended_source"
EXAMPLES = ROOT / "examples" / "extending"


class CompiledIn(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shutil.rmtree(SOURCE, ignore_errors=True)
        for part in ("cmake", "lib", "src"):
            shutil.copytree(ROOT / part, SOURCE / part)
        for example in ("potential.patch", "stage.patch"):
            done = call("patch", "-p1", "-d", SOURCE, "-i", EXAMPLES / example)
            assert done.returncode == 0, done.stdout

        # With no MPI and one optional package, unlike the plug-in's LAMMPS. Nothing is optimised,
        # to save time.
        settings = [
            "PKG_FUSE=on",
            "PKG_EXTRA-PAIR=on",
            f"CMAKE_PROJECT_lammps_INCLUDE={SOURCE / 'cmake' / 'package.cmake'}",
            f"CMAKE_PROJECT_INCLUDE={SOURCE / 'cmake' / 'precompile.cmake'}",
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

    def test_the_manuals_extensions_run_resident_and_agree(self):
        script = EXAMPLES / "in.extended"
        stock = runs.read_thermo(self.run_script("-in", script, options=""))
        for device in ("cpu", "opencl"):
            with self.subTest(device):
                options = f"device {device} precision double tune off"
                output = self.run_script("-sf", "fuse", "-in", script, options=options)
                if device != "cpu" and "no OpenCL device" in output:
                    self.skipTest("no OpenCL device")
                self.assertRegex(output, r"mode=resident\n  pair: lj96 ran (?s:.*)sheets: in_plane")
                self.assertLess(runs.thermo_difference(runs.read_thermo(output), stock), 1e-7)

    def test_suffix_reaches_the_styles_and_survives_clear(self):
        script = FOLDER / "in.twice"
        plain = MELT.read_text().replace("/fuse", "").replace("fuse            strict yes", "")
        script.write_text(f"{plain}\nclear\n{plain}")
        output = self.run_script("-sf", "fuse", "-in", script, options="device cpu")
        self.assertEqual(output.count("FUSE: device=cpu precision=mixed mode=resident"), 2)


if __name__ == "__main__":
    unittest.main()
