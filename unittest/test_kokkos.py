"""FUSE in a LAMMPS with KOKKOS, against the same program with neither of them switched on."""

import functools
import math
import os
import re
import sys
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from kokkos_cases import (
    FIXES,
    LJ,
    MATERIALS,
    NPT,
    NVE,
    NVT,
    PAIRS,
    STOCK_FIXES,
    TABLE,
    TILTED,
    WALLED,
    charged_chains,
    liquid,
    run,
)
from test_programs import LAMMPS, LMP, ROOT, call, runs

PLUGINS = os.environ["FUSE_TEST_PLUGINS"]  # empty if FUSE is compiled in
# Forty steps of a liquid multiply the rounding of double about a thousandfold.
SAME = 1e-9
# For a KOKKOS that stores positions as float. A step from stale values is off by far more.
SAME_IN_FLOAT = 5e-3

KOKKOS_FIRST = "-k on -sf hybrid kk fuse"
FUSE_FIRST = "-k on -sf hybrid fuse kk"


@dataclass
class Outcome:
    log: str
    atoms: list[list[float]]  # by column of the last dump

    @property
    def summary(self):
        return "".join(re.findall(r"^FUSE: .*\n(?:  .*\n)*", self.log, re.MULTILINE)[-1:])


@functools.cache
def lmp(script, words="", options="", ranks=1, plugins=PLUGINS):
    with tempfile.TemporaryDirectory() as folder:
        path, dump = Path(folder) / "in", Path(folder) / "dump"
        path.write_text(script)
        command = [LMP, *words.split(), "-log", "none", "-nocite", "-var", "here", folder]
        log = call(
            *(["mpirun", "-n", ranks] if ranks > 1 else []),
            *command,
            *("-in", path),
            FUSE_OPTIONS=options,
            LAMMPS_PLUGIN_PATH=plugins,
            OMP_PROC_BIND="false",
        ).stdout
        lines = dump.read_text().split("ITEM: ATOMS")[-1].splitlines()[1:] if dump.exists() else []
    rows = [[float(word) for word in line.split()] for line in lines]
    return Outcome(log, [list(column) for column in zip(*rows, strict=True)])


@functools.cache
def features():
    return call(LMP, "-h", LAMMPS_PLUGIN_PATH="").stdout


def has(*styles):
    return set(styles) <= set(features().split())


def stores_floats():
    return bool(re.search("KOKKOS package precision: (mixed|single)", features()))


def threaded(words):
    """The same switches with three threads, if the back end has any."""
    has_threads = re.search(r"KOKKOS package API:.*(OpenMP|Pthreads)", features())
    return words.replace("-k on", "-k on t 3") if has_threads else words


class Comparison(unittest.TestCase):
    def assert_same(self, ours, theirs, tolerance=SAME):
        if stores_floats() and "KOKKOS mode" in ours.log:
            tolerance = SAME_IN_FLOAT
        for outcome in (theirs, ours):
            self.assertIn("Total wall time", outcome.log, outcome.log[-1500:])
        thermo, expected = runs.read_thermo(ours.log), runs.read_thermo(theirs.log)
        self.assertEqual(thermo.keys(), expected.keys())
        self.assertGreater(len(expected), 1)
        for step, columns in expected.items():
            for name, value in columns.items():
                limit = tolerance * max(1.0, abs(value))
                self.assertLess(abs(thermo[step][name] - value), limit, f"{name} at step {step}")
        self.assertTrue(theirs.atoms)
        for n, (got, wanted) in enumerate(zip(ours.atoms, theirs.atoms, strict=True)):
            limit = tolerance * max(1.0, *map(abs, wanted))
            worst = max(abs(a - b) for a, b in zip(got, wanted, strict=True))
            self.assertTrue(worst < limit and all(map(math.isfinite, got)), f"column {n}: {worst}")

    def check(self, script, words, *expected, options="", ranks=1, tolerance=SAME):
        """Compares with stock, and looks for each expected text in the summary."""
        with self.subTest(words=words, options=options, ranks=ranks):
            if "prism" in script and "-k on" in words and stores_floats():
                self.skipTest("in a tilted box, this KOKKOS alone differs from stock")
            ours = lmp(script, words, f"precision double {options}", ranks)
            self.assert_same(ours, lmp(script, ranks=ranks), tolerance)
            for text in expected:
                self.assertIn(text, ours.summary)


class Stages(Comparison):
    def check_fixes(self, cases):
        for name, (script, columns, stages) in cases.items():
            script += "\n" + run(columns)
            with self.subTest(name):
                self.check(script, threaded(KOKKOS_FIRST), "in batches", stages)
                self.check(script, KOKKOS_FIRST, "stages: on", stages, options="simd scalar")
                self.check(script, FUSE_FIRST, "mode=kokkos", stages, options="device kokkos")

    def test_agree_with_stock(self):
        self.check_fixes(FIXES)

    def test_agree_beside_stock_fixes(self):
        self.check_fixes(STOCK_FIXES)

    def test_agree_on_several_ranks(self):
        for name in ("tilted npt", "forces", "momentum", "friction"):
            script, columns, stages = FIXES[name]
            words = KOKKOS_FIRST + " -pk kokkos comm device sort device"
            self.check(f"{script}\n{run(columns)}", words, stages, ranks=3)

    def test_agree_with_an_empty_rank(self):
        script = (
            liquid("processors 1 1 2\n" + WALLED) + "change_box all z final 0 20 units box\n" + NVT
        )
        script += "fix a all viscous 0.1\nfix b all wall/reflect zlo EDGE\n" + run()
        self.check(script, FUSE_FIRST, "views", "reflect", options="device kokkos", ranks=2)

    def test_thermostat_and_barostat_take_two_passes_a_step(self):
        for fix in (NVT, NPT):
            summary = lmp(liquid() + fix + "run 100", KOKKOS_FIRST).summary
            passes = sum(map(int, re.findall(r"^  pass: .*\((\d+)x\)", summary, re.MULTILINE)))
            self.assertIn(passes, range(200, 204), summary)

    def test_noise_is_that_of_fuse_without_kokkos(self):
        script = liquid() + NVE + "fix a rest langevin 1 2 0.5 77 zero yes\n" + run()
        for words, options, ranks in (
            (threaded(KOKKOS_FIRST), "", 1),
            (KOKKOS_FIRST, "simd scalar", 2),
            (FUSE_FIRST, "device kokkos", 1),
        ):
            engine = lmp(script, "-sf fuse", "device cpu precision double", ranks)
            self.assertIn("mode=resident", engine.summary)
            ours = lmp(script, words, options, ranks)
            self.assert_same(ours, engine)
            self.assertIn("a: bath, move: kick kick drift", ours.summary)

    def test_runs_can_be_split_and_cut_short(self):
        pieces = 'run 7 post no\nrun 13 pre no post no\nrun 20 every 6 "velocity all scale 1.3"'
        halted = "variable now equal step\nfix stop all halt 1 v_now > 26 error continue\nrun 40\n"
        halted += "unfix stop\nrun 13"
        for steps in (pieces, halted):
            script = liquid() + NPT + run(steps=steps).replace("evdwl ecoul ebond pe ", "")
            self.check(script, KOKKOS_FIRST, "stages: on")

    def test_restart_goes_to_stock(self):
        steps = f"""run 20
            write_restart ${{here}}/restart
            clear
            read_restart ${{here}}/restart
            neigh_modify every 1 delay 0 check yes
            {NPT}{run("f_move", "run 20")}"""
        for words in (KOKKOS_FIRST, FUSE_FIRST):
            self.check(liquid() + NPT + run(steps=steps), words, "remap", options="device kokkos")

    def test_monte_carlo_gets_its_trial_energies(self):
        if not has("atom/swap"):
            self.skipTest("no MC package")
        script = liquid("atom_modify sort 0 0").replace("atom_modify sort 10 0.0", "") + NVT
        script += "fix a all gravity 2 vector 1 0 0\nfix_modify a energy yes\n"
        script += "fix b all atom/swap 5 10 3 2.0 types 1 2\nfix c all viscous 0.2 scale 2 3\n"
        for words in (KOKKOS_FIRST, FUSE_FIRST):
            self.check(script + run("f_b[2]"), words, "gravity", options="device kokkos")


class Pairs(Comparison):
    def test_agree_with_stock(self):
        for formula, (pair, coefficients) in PAIRS.items():
            with self.subTest(formula):
                if not has(pair.split()[0], "full"):
                    self.skipTest("its package is missing")
                script = charged_chains(pair, coefficients) + NVE + run()
                ran = f"pair: {formula} ran 41 times in double precision on KOKKOS's views"
                self.check(script, threaded(FUSE_FIRST), ran, "half", options="device kokkos")
                self.check(script, FUSE_FIRST, ran, "full", options="device kokkos simd scalar")

    def test_agree_on_each_kind_of_list(self):
        script = liquid(region=TILTED) + "neigh_modify exclude group some some\n" + NPT + run()
        for package, lists in (
            ("newton on", "half"),
            ("newton off", "half"),
            ("newton off neigh full comm device", "full"),
        ):
            words = f"{FUSE_FIRST} -pk kokkos {package}"
            self.check(script, threaded(words), lists, options="device kokkos")
            self.check(script, words, lists, options="device kokkos", ranks=2)

    def test_are_parts_of_hybrid_styles(self):
        for pair, coefficients in (
            ("hybrid lj/cut 2.5 morse 2.2", "* * lj/cut 1 1;1 2 morse 1 4 1.1"),
            ("hybrid/overlay lj/cut 2.5 coul/cut 2.8", "* * lj/cut 1 1;1 * coul/cut"),
        ):
            script = charged_chains(pair, coefficients) + NPT + run()
            words = threaded(FUSE_FIRST)
            self.check(script, words, "on KOKKOS's views", "pair: ", options="device kokkos")
            self.check(script, FUSE_FIRST, "device=cpu", options="device cpu")

    def test_follow_changing_coefficients(self):
        script = liquid() + NVE + "variable e equal 1+step/50\n"
        script += "fix a all adapt 3 pair lj/cut epsilon 1 1 v_e\n"
        self.check(script + run(), FUSE_FIRST, "pair: lj_cut ran 41", options="device kokkos")

    def test_serve_a_minimization(self):
        script = liquid() + run(steps="minimize 0 0 20 100", tallies=False)
        self.check(script, FUSE_FIRST, "on KOKKOS's views", options="device kokkos")

    def test_can_change_device_between_runs(self):
        steps = "".join(f"fuse device {name}\nrun 10\n" for name in ("kokkos", "cpu") * 2)
        ours = lmp(liquid() + NPT + run(steps=steps), FUSE_FIRST, "precision double")
        self.assert_same(ours, lmp(liquid() + NPT + run(steps="run 10\n" * 4)))
        self.assertEqual(re.findall(r"FUSE: device=(\w+)", ours.log), ["kokkos", "cpu"] * 2)

    def test_table_reports_a_pair_below_its_start(self):
        script = liquid() + TABLE.replace("r 0.5", "r 1.2") + " table linear 400\n"
        script += "pair_coeff * * ${here}/table LJ\nrun 0"
        log = lmp(script, FUSE_FIRST, "device kokkos").log
        self.assertIn("Pair distance < table inner cutoff on step 0", log)


class OtherForces(Comparison):
    def test_many_body_styles_get_the_fused_integrator(self):
        for name, script in MATERIALS.items():
            with self.subTest(name):
                if not has(f"{name}/kk"):
                    self.skipTest("its package is missing")
                # Pressures are in bars, as differences of terms a hundred thousand times larger.
                script += run(tallies=False).replace("pxx pyy pzz pxy pxz pyz", "lx ly lz")
                self.check(script, threaded(KOKKOS_FIRST), "/kk is stock code", "remap drift")
                self.check(script, FUSE_FIRST, "remap drift", options="device kokkos")

    def test_reaxff_gets_the_fused_integrator(self):
        if not has("reaxff/kk"):
            self.skipTest("no REAXFF package")
        folder = LAMMPS / "examples" / "reaxff" / "CHO"
        script = f"""units real
            atom_style charge
            read_data {folder}/data.CHO
            pair_style reaxff NULL
            pair_coeff * * {folder}/ffield.reax.cho H C O
            fix charges all qeq/reaxff 1 0 10 1e-12 reaxff
            velocity all create 500 12 loop geom
            timestep 0.25
            fix move all nvt temp 500 500 10
            {run(tallies=False).replace("pxx pyy pzz pxy pxz pyz", "")}"""
        # KOKKOS's ReaxFF is not stock's to the last digits, so it is its own reference.
        ours = lmp(script, KOKKOS_FIRST)
        self.assert_same(ours, lmp(script, "-k on -sf kk"))
        self.assertIn("kick kinetic", ours.summary)

    def test_dpd_keeps_its_engine(self):
        if not has("dpd"):
            self.skipTest("no DPD-BASIC package")
        script = liquid("comm_modify vel yes") + "pair_style dpd 0 1.5 7\npair_coeff * * 25 4.5\n"
        for ranks in (1, 2):
            expected = ("device=cpu", "kick drift")
            self.check(
                script + NVE + run(), FUSE_FIRST, *expected, options="device kokkos", ranks=ranks
            )

    def test_meshes_and_constraints_agree(self):
        if not has("pppm", "shake"):
            self.skipTest("no KSPACE or RIGID package")
        pair = "lj/cut/coul/long 2.5\nkspace_style pppm 1e-4\npair_modify table 0"
        script = charged_chains(pair, LJ) + "group ends id 1:60:4 2:60:4\n"
        script += "fix hold ends shake 1e-12 100 0 b 1\n" + NPT + run(tallies=False)
        self.check(script, KOKKOS_FIRST, "pair: lj_cut_coul_long", "views", options="device kokkos")
        self.check(script, FUSE_FIRST, "kernel: pppm", "remap", options="device kokkos")


class Switches(Comparison):
    def test_each_way_in_agrees(self):
        body = NPT + "fix a some setforce 0 NULL NULL\n" + run()
        for words, pair, line, *expected in (
            ("-k on -sf kk", "lj/cut 2.5", "fix fast all fuse", "device=kokkos"),
            ("-k on -sf kk", "lj/cut 2.5", "run_style verlet/fuse\nrun 0", "device=kokkos"),
            ("-k on -sf kk", "lj/cut/fuse 2.5", "", "device=cpu"),
            ("-k on -sf kk", "lj/cut/fuse 2.5", "fuse device kokkos strict yes", "pair: lj_cut"),
            ("-k on -sf kk/host", "lj/cut 2.5", "fuse merge off", "merge is off"),
            ("-k on -sf kk -pk kokkos neigh full newton off", "lj/cut 2.5", "fuse", "kokkos"),
            ("-k on", "lj/cut 2.5", "fix fast all fuse", "lj/cut is stock code"),
            ("-k on -sf fuse", "lj/cut 2.5", "", "device=cpu"),
            (threaded(FUSE_FIRST), "lj/cut 2.5", "run_style verlet", "device=cpu"),
            (KOKKOS_FIRST, "lj/cut 2.5", "run_style verlet", "device=kokkos"),
        ):
            with self.subTest(words=words, pair=pair, line=line):
                ours = lmp(
                    f"{liquid(pair=pair)}{line}\n{body}", words, "precision double device cpu"
                )
                self.assert_same(ours, lmp(liquid() + body))
                for text in (*expected, "mode=kokkos", "remap"):
                    self.assertIn(text, ours.summary)

    def test_plugin_without_the_part_leaves_the_step_to_kokkos(self):
        if not PLUGINS:
            self.skipTest("a compiled-in FUSE always has the part")
        plain = Path(os.environ["FUSE_TEST_BUILD"]) / "without_kokkos"
        if not plain.is_dir():
            self.skipTest("only CTest's build has that plug-in")
        # One cutoff, since with two, plain lj/cut/coul/cut/kk does not give stock's Coulomb energy.
        script = charged_chains("lj/cut/coul/cut 2.5", LJ) + NPT + run()
        for words in (KOKKOS_FIRST, FUSE_FIRST):
            ours = lmp(script, words, "precision double", plugins=plain)
            self.assert_same(ours, lmp(script))
            self.assertIn("verlet/kk is stock code, because FUSE was built without", ours.summary)
        log = lmp(script, FUSE_FIRST, "device kokkos", plugins=plain).log
        self.assertRegex(log, "ERROR.*built without its part for KOKKOS")

    def test_engine_takes_steps_in_mixed_precision(self):
        script = liquid() + NVT + run(steps="run 20", tallies=False)
        # Forces are within 1e-5 of their RMS at any one step.
        ran = "ran 20 times in mixed and 1 in double"
        self.check(script, FUSE_FIRST, ran, options="device cpu precision mixed", tolerance=1e-4)

    def test_other_run_styles_keep_their_fixes(self):
        script = liquid() + NVT + "run_style respa 2 2\n" + run(tallies=False)
        held = "run style respa is stock code"
        self.check(script, FUSE_FIRST, held, "on KOKKOS's views", options="device kokkos")

    def test_fuse_can_come_in_with_no_set_up(self):
        steps = "run 20\n{}\nrun 20 pre no"
        script = liquid() + NVE + run(steps=steps.replace("{}", "fuse"))
        ours = lmp(script, "-k on -sf kk")
        self.assert_same(ours, lmp(liquid() + NVE + run(steps=steps.replace("{}", ""))))
        self.assertIn("kick kick drift", ours.summary)

    def test_example_runs(self):
        script = (ROOT / "examples" / "kokkos" / "in.ensembles").read_text()
        stages = {"nve": "kick kick", "nvt": "kinetic", "npt": "remap", "langevin": "bath"}
        for ensemble, stage in stages.items():
            words = f"{KOKKOS_FIRST} -var cells 4 -var steps 20 -var ensemble {ensemble}"
            self.assertIn(stage, lmp(script, words).summary)

    def test_kokkos_alone_is_left_alone(self):
        log = lmp(liquid() + NVT + run(), "-k on -sf kk").log
        self.assertIn("Total wall time", log)
        self.assertNotIn("FUSE:", log)

    def test_without_k_on_the_run_is_resident(self):
        self.check(liquid() + NPT + run(), "-sf fuse", "mode=resident", options="device cpu")

    def test_wrong_choices_are_errors(self):
        for words, lines, message in (
            ("", "fuse device kokkos", "LAMMPS was started without -k on"),
            ("", "run_style verlet/fuse/kk", "needs KOKKOS"),
            ("-k on", "run_style verlet/fuse", "use verlet/fuse/kk"),
            ("-k on -sf kk", "run 1\nsuffix off\nrun_style verlet/fuse", "use verlet/fuse/kk"),
            (KOKKOS_FIRST, "fuse strict yes", "strict, but pair style lj/cut/kk is stock code"),
        ):
            with self.subTest(lines):
                log = lmp(f"{liquid()}{NVE}{lines}\nrun 1 pre no", words).log
                self.assertRegex(log, f"ERROR.*{message}")

    def test_error_in_a_pass_is_reported(self):
        script = liquid(WALLED) + NVE + "variable z equal 9-4*step\n"
        script += "fix a all wall/lj93 zhi v_z 1 0.8 2.5 units box\nrun 5"
        self.assertIn("Particle on or inside fix wall surface", lmp(script, KOKKOS_FIRST).log)


if __name__ == "__main__":
    if not LMP:
        has_library = (LAMMPS / "lib" / "kokkos" / "core").is_dir()
        why = "no LAMMPS with KOKKOS was named" if has_library else "LAMMPS has no lib/kokkos"
        print(f"SKIPPED: {why}; see doc/fuse_kokkos.rst")
        sys.exit(77)
    unittest.main()
