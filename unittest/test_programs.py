"""The lmp program and the tools, as users call them."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tools"))

from benchmark import runs  # noqa: E402

LMP = os.environ["FUSE_TEST_LMP"]
TEST_BUILD = Path(os.environ["FUSE_TEST_BUILD"])
LAMMPS = Path(os.environ["FUSE_TEST_LAMMPS_SOURCE"])
PLUGINS = Path(os.environ["LAMMPS_PLUGIN_PATH"])
MELT = ROOT / "examples" / "melt" / "in.melt"


def call(*command, **environment):
    return subprocess.run(
        [str(word) for word in command],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def lmp(*words, **environment):
    return call(LMP, "-log", "none", *words, **environment)


class Scripts(unittest.TestCase):
    def test_lammps_own_benchmark_runs_resident_and_agrees(self):
        script = LAMMPS / "bench" / "in.lj"
        fused = lmp("-sf", "fuse", "-in", script, FUSE_OPTIONS="device cpu").stdout
        self.assertIn("FUSE: device=cpu precision=mixed mode=resident", fused)
        stock = runs.read_thermo(lmp("-in", script).stdout)
        self.assertLess(runs.thermo_difference(runs.read_thermo(fused), stock), 1e-5)

    def test_example_runs_resident_without_the_suffix(self):
        self.assertIn("mode=resident", lmp("-in", MELT).stdout)

    def test_script_saved_on_windows_gives_the_same_output(self):
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder) / "in melt.txt"
            saved.write_bytes(MELT.read_bytes().replace(b"\n", b"\r\n"))
            output = lmp("-in", saved, FUSE_OPTIONS="tune off").stdout
        self.assertIn("mode=resident", output)
        clean = lmp("-in", MELT, FUSE_OPTIONS="tune off").stdout
        self.assertEqual(runs.read_thermo(output), runs.read_thermo(clean))


class Ranks(unittest.TestCase):
    def mpirun(self, script, **environment):
        with tempfile.NamedTemporaryFile("w") as saved:
            saved.write(script)
            saved.flush()
            words = ["-log", "none", "-sf", "fuse", "-in", saved.name]
            return call("mpirun", "-n", "3", LMP, *words, **environment)

    def test_error_on_the_last_rank_stops_all_with_its_message(self):
        done = self.mpirun(
            """boundary f p p
            region box block 0 30 0 9 0 9
            create_box 1 box
            mass 1 1
            create_atoms 1 single 26 4 4
            velocity all set 400 0 0
            pair_style lj/cut 2
            pair_coeff * * 1 1
            fix move all nve
            fix wall all wall/lj126 xhi 27 0.001 0.1 0.2
            run 1""",
            FUSE_OPTIONS="device cpu strict yes",
        )
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stdout, "ERROR on proc 2: Particle on or inside fix wall")


class PythonModule(unittest.TestCase):
    DRIVER = """
from lammps import lammps
import sys
lmp = lammps(cmdargs=["-log", "none", *sys.argv[2:]])
lmp.commands_string(open(sys.argv[1]).read().replace("/fuse", "").replace("fuse ", "#"))
lmp.command("unfix move")
lmp.command("fix move all nvt temp 1 1 0.5")
for n in range(3):
    lmp.extract_atom("v")[0][0] += 1.0
    lmp.command("run 5 post no" + " pre no" * (n > 0))
print("RESULT", lmp.get_thermo("etotal"))
"""

    def test_driver_gets_stocks_results(self):
        results = []
        for words in ([], ["-sf", "fuse"]):
            output = call(
                *(sys.executable, "-c", self.DRIVER, MELT, *words),
                PYTHONPATH=LAMMPS / "python",
                LD_LIBRARY_PATH=Path(LMP).parent,
                FUSE_OPTIONS="device cpu precision double poison on",
            ).stdout
            self.assertEqual(output.count("mode=resident"), 4 if words else 0, output)
            results.append(float(output.split("RESULT")[1].split()[0]))
        self.assertAlmostEqual(*results, places=8)


class Loading(unittest.TestCase):
    def test_plugin_for_another_lammps_says_so_and_stops(self):
        for kind in ("version", "tagint", "MPI"):
            with self.subTest(kind):
                done = lmp("-in", MELT, LAMMPS_PLUGIN_PATH=TEST_BUILD / f"misfit_{kind}")
                self.assertNotEqual(done.returncode, 0)
                self.assertRegex(done.stdout, f"was built for .*{kind}.* Rebuild the plug-in")
                self.assertNotIn("Loop time", done.stdout)

    def test_plugin_needs_no_device_module(self):
        with tempfile.TemporaryDirectory() as folder:
            for file in (PLUGINS / "fuseplugin.so", *PLUGINS.glob("libfuse_styles*.so")):
                shutil.copy(file, folder)
            self.assertIn("device=cpu", lmp("-in", MELT, LAMMPS_PLUGIN_PATH=folder).stdout)
            done = lmp("-in", MELT, LAMMPS_PLUGIN_PATH=folder, FUSE_OPTIONS="device cuda")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("The choices on this machine are: auto cpu (", done.stdout)


class Bench(unittest.TestCase):
    def setUp(self):
        if Path(LMP).resolve() != (runs.BUILD / "lmp").resolve():
            self.skipTest("tools/bench uses the build of tools/quickstart")

    def bench(self, *words, rep="0.3"):
        small = ["--rep", rep, "--steps", "10", "--repeat", "1"]
        return call(ROOT / "tools" / "bench", *small, *words)

    def test_every_workload_agrees_with_stock(self):
        done = self.bench("--peers", "stock", rep="1")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(done.stdout.count(" resident "), len(list(runs.WORKLOADS.glob("in.*"))))

    def test_every_variant_agrees_with_stock(self):
        cases = [f"lj+{path.stem}" for path in runs.WORKLOADS.glob("variants/*.inc")]
        done = self.bench("--peers", "stock", "--whole", *cases)
        self.assertEqual(done.returncode, 0, done.stdout)
        modes = dict(re.findall(r"^lj\+(\w+) +\S+ +(\w+)", done.stdout, re.MULTILINE))
        self.assertEqual(len(modes), len(cases))
        slower = {name: mode for name, mode in modes.items() if mode != "resident"}
        self.assertEqual(slower, {"synced": "synced", "host": "host", "minimize": "host"})

    def test_chart_is_drawn(self):
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder) / "it's `a` chart.png"
            done = self.bench("lj", "lj+stress", "--peers", "stock", "--chart", image)
            self.assertEqual(done.returncode, 0, done.stdout)
            self.assertEqual(image.read_bytes()[1:4], b"PNG")

    def test_peer_with_other_physics_is_refused(self):
        # The first definition of a variable stands.
        done = self.bench("lj", "--peers", "", "--peer", f"larger={LMP} -var rep 0.2")
        self.assertEqual(done.returncode, 1)
        self.assertIn("FUSE and larger differ", done.stdout)


class Quickstart(unittest.TestCase):
    @unittest.skipUnless(shutil.which("dpkg-query"), "not a Debian system")
    def test_without_root_missing_packages_are_named(self):
        script = (ROOT / "tools" / "install-packages").read_text()
        user = {"user": "nobody"} if os.geteuid() == 0 else {}
        words = ["bash", "-c", script, "install-packages", "bash", "fuse-no-such-package"]
        done = subprocess.run(words, capture_output=True, text=True, check=False, cwd="/", **user)
        self.assertEqual(done.returncode, 1)
        self.assertIn("apt-get install fuse-no-such-package\n", done.stderr)


if __name__ == "__main__":
    unittest.main()
