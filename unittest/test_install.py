"""The installed plug-in and its archive, away from the checkout."""

import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from test_programs import LAMMPS, LMP, PLUGINS, TEST_BUILD, call, lmp

DRIVER = """
from lammps import lammps
lammps(cmdargs=["-log", "none", "-sf", "fuse"]).file("in.dpd")
"""


class Installed(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="with space ")))
        self.addCleanup(os.chdir, Path.cwd())

    def succeed(self, *command):
        done = call(*command)
        self.assertEqual(done.returncode, 0, done.stdout)

    def check(self, made):
        prefix = made.rename(self.folder / "moved")
        os.chdir(prefix / "share" / "fuse" / "examples" / "fields")
        names = {path.name for path in (prefix / "lib" / "fuse").iterdir()}
        self.assertEqual(names, {path.name for path in PLUGINS.iterdir()})

        # The loader names each file that it opens.
        here = {"LAMMPS_PLUGIN_PATH": prefix / "lib" / "fuse", "LD_DEBUG": "libs"}
        here |= {"PYTHONPATH": LAMMPS / "python", "LD_LIBRARY_PATH": Path(LMP).parent}
        outputs = {
            "cpu": call(sys.executable, "-c", DRIVER, FUSE_OPTIONS="device cpu", **here).stdout,
            "opencl": lmp("-in", "../melt/in.melt", FUSE_OPTIONS="device opencl", **here).stdout,
        }
        for device, output in outputs.items():
            with self.subTest(device):
                if device != "cpu" and "no OpenCL device" in output:
                    self.skipTest("no OpenCL device")
                self.assertIn(f"FUSE: device={device} precision=mixed mode=resident", output)
                self.assertIn(f"calling init: {prefix}/lib/fuse/libfuse_styles.so", output)
                self.assertNotIn(str(PLUGINS), output)

    def test_cmake_install(self):
        self.succeed("cmake", "--install", TEST_BUILD.parent, "--prefix", self.folder / "prefix")
        self.check(self.folder / "prefix")

    def test_archive(self):
        self.succeed(
            "cpack", "--config", TEST_BUILD.parent / "CPackConfig.cmake", "-B", self.folder
        )
        (archive,) = self.folder.glob("fuse-lammps*.tar.gz")
        shutil.unpack_archive(archive, self.folder)
        self.check(self.folder / archive.name.removesuffix(".tar.gz"))


if __name__ == "__main__":
    unittest.main()
