"""One build of tools/matrix: FUSE as a plug-in or compiled in, beside whatever packages it has."""

import os
import re
import unittest

from test_programs import LAMMPS, LMP, MELT, TEST_BUILD, call, runs

KIND = os.environ["FUSE_TEST_KIND"]
HELP = call(LMP, "-h").stdout
PACKAGES = set(HELP.split("Installed packages:")[1].split("List of")[0].split())
RANKS = (1,) if "MPI STUBS" in HELP else (1, 2)
os.environ |= {"POCL_WORK_GROUP_SPECIALIZATION": "0", "OMP_NUM_THREADS": "1"}

STEPS = """
thermo_style custom step temp pe press
thermo_modify format float %.14g
thermo 5
run 10
"""
LIQUID = """
lattice fcc 0.8442
region box block 0 6 0 6 0 6
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 3 1 loop geom
pair_style lj/cut 2.5
pair_coeff * * 1 1
neigh_modify every 1 delay 0
fix move all npt temp 2 2 0.5 iso 1 1 2
"""
ALLOY = f"""
units metal
lattice fcc 3.6
region box block 0 6 0 6 0 6
create_box 1 box
create_atoms 1 box
pair_style eam/alloy
pair_coeff * * "{LAMMPS}/potentials/Cu_mishin1.eam.alloy" Cu
velocity all create 900 1 loop geom
fix move all nve
"""
PEPTIDE = f"""
units real
atom_style full
pair_style lj/charmm/coul/long 6 7
pair_modify table 0
bond_style harmonic
angle_style charmm
dihedral_style charmm
improper_style harmonic
kspace_style pppm 1e-3
read_data "{LAMMPS}/examples/peptide/data.peptide"
fix move all nvt temp 275 275 100
fix rigid all shake 1e-12 100 0 b 4 6 8 10 12 14 18 a 31
"""
NEEDS = {LIQUID: set(), ALLOY: {"MANYBODY"}, PEPTIDE: {"KSPACE", "MOLECULE", "RIGID"}}


def run(script, words="", ranks=1, device="cpu"):
    saved = TEST_BUILD / "in.build"
    saved.write_text(script)
    launcher = ["mpirun", "-n", ranks] if ranks > 1 else []
    options = f"device {device} precision double tune off"
    words = ["-log", "none", "-nocite", *words.split(), "-in", saved]
    return call(*launcher, LMP, *words, FUSE_OPTIONS=options).stdout


class Comparing(unittest.TestCase):
    def agreeing(self, system, words, **how):
        """The output of a run that has given stock's numbers."""
        output = run(system + STEPS, words, **how)
        if "no OpenCL device" in output:
            self.skipTest("no OpenCL device")
        self.assertIn("Loop time", output)
        stock = runs.read_thermo(run(system + STEPS))
        # KOKKOS can be built to store positions as float.
        bound = 1e-4 if re.search("using (mixed|single) precision", output) else 1e-8
        self.assertLess(runs.thermo_difference(runs.read_thermo(output), stock), bound, output)
        return output


class AnyBuild(Comparing):
    def test_it_is_the_build_that_the_lane_is_for(self):
        self.assertEqual(RANKS == (1,), KIND == "serial")
        if KIND == "serial":
            self.assertLessEqual(PACKAGES, {"PLUGIN", "FUSE"})
        else:
            self.assertIn(KIND.upper(), PACKAGES)

    def test_each_system_runs_resident_or_fails_as_stock_does(self):
        for system, needs in NEEDS.items():
            for ranks in RANKS if needs <= PACKAGES else ():
                with self.subTest(needs=needs, ranks=ranks):
                    output = self.agreeing(system, "-sf fuse", ranks=ranks)
                    self.assertIn("FUSE: device=cpu precision=double mode=resident", output)
            if not needs <= PACKAGES:
                (error,) = re.findall("ERROR.*", run(system))
                self.assertIn(error, run(system, "-sf fuse"))

    def test_device_module_runs(self):
        output = self.agreeing(LIQUID, "-sf fuse", device="opencl")
        self.assertIn("FUSE: device=opencl precision=double mode=resident", output)

    def test_styles_come_with_their_packages(self):
        styles = run("info styles all").split()
        self.assertIn("lj/cut/fuse", styles)
        for package, style in (
            ("KSPACE", "pppm/fuse"),
            ("MANYBODY", "tersoff/fuse"),
            ("MOLECULE", "fene/fuse"),
            ("RIGID", "shake/fuse"),
        ):
            self.assertEqual(style in styles, package in PACKAGES, style)

    def test_named_styles_and_the_suffix_survive_clear(self):
        named = MELT.read_text().replace("250", "2")
        self.assertEqual(run(f"{named}\nclear\n{named}").count("mode=resident"), 2)
        twice = f"{LIQUID}{STEPS}clear\n{LIQUID}{STEPS}"
        self.assertEqual(run(twice, "-sf fuse").count("mode=resident"), 2)

    def test_nothing_is_fused_unasked(self):
        output = run(LIQUID + STEPS)
        self.assertIn("Loop time", output)
        self.assertNotIn("FUSE:", output)


class BesideGPU(Comparing):
    def setUp(self):
        if "Compatible GPU present: yes" not in HELP:
            self.skipTest("the GPU package finds no device")

    def test_its_own_suffix_is_left_alone(self):
        output = self.agreeing(LIQUID, "-sf gpu -pk gpu 1 neigh no")
        self.assertIn("Using acceleration for lj/cut", output)
        self.assertNotIn("FUSE:", output)

    def test_its_pair_style_runs_within_fuses_step(self):
        output = self.agreeing(LIQUID, "-sf hybrid gpu fuse -pk gpu 1 neigh no")
        self.assertIn("Using acceleration for lj/cut", output)
        self.assertRegex(output, r"mode=host(?s:.*)pair style lj/cut/gpu is stock code")

    def test_both_open_the_device_in_one_process(self):
        output = self.agreeing(LIQUID, "-sf hybrid fuse gpu -pk gpu 1 neigh no", device="opencl")
        self.assertRegex(output, r"FUSE: device=opencl .*\n  pair: lj_cut ran")


class BesideKokkos(Comparing):
    def test_its_own_suffix_is_left_alone(self):
        output = self.agreeing(LIQUID, "-k on -sf kk")
        self.assertIn("lj/cut/kk", output)
        self.assertNotIn("FUSE:", output)

    def test_suffix_agrees_while_kokkos_is_on(self):
        for words in ("-sf hybrid fuse kk", "-sf hybrid kk fuse"):
            with self.subTest(words):
                self.assertIn("FUSE:", self.agreeing(LIQUID, "-k on " + words))


if __name__ == "__main__":
    beside = {"serial": [], "gpu": ["BesideGPU"], "kokkos": ["BesideKokkos"]}
    unittest.main(defaultTest=["AnyBuild", *beside[KIND]])
