"""The scripts that test_kokkos.py runs."""

from test_programs import LAMMPS

POTENTIALS = LAMMPS / "potentials"


def liquid(before="", region="block 0 5 0 5 0 5", box="", pair="lj/cut 2.5"):
    return f"""{before}
        lattice fcc 0.8442 origin 0.2 0.2 0.2
        region box {region}
        create_box 2 box {box}
        create_atoms 1 box
        variable kind atom id%2+1
        set group all type v_kind
        mass 1 1.0
        mass 2 1.7
        displace_atoms all random 0.04 0.04 0.04 11
        velocity all create 1.8 12 loop geom
        group some id 1:500:3
        group rest subtract all some
        neighbor 0.3 bin
        neigh_modify every 1 delay 0 check yes
        atom_modify sort 10 0.0
        pair_style {pair}
        pair_coeff 1 1 1.0 1.0
        pair_coeff 2 2 0.8 0.9 2.2
    """


def charged_chains(pair, coefficients):
    """Chains of four with three kinds of special bond, one of which excludes."""
    before = "atom_style full\nspecial_bonds lj 0 0.3 0.7 coul 0 0.5 0.8"
    script = liquid(before, box="bond/types 1 extra/bond/per/atom 2 extra/special/per/atom 8")
    script += "variable q atom 0.4*(id%3-1)*(id<499)\nset group all charge v_q\n"
    script += "bond_style harmonic\nbond_coeff 1 30 1.1\n"
    for n in range(1, 60):
        if n % 4:
            script += (
                f"create_bonds single/bond 1 {n} {n + 1} special {'no' if n < 59 else 'yes'}\n"
            )
    lines = "".join(f"pair_coeff {line}\n" for line in coefficients.split(";"))
    return f"{script}pair_style none\npair_style {pair}\n{lines}timestep 0.002\n"


def run(columns="", steps="run 40", tallies=True):
    per_atom = "compute e all pe/atom\ncompute s all stress/atom NULL\n" if tallies else ""
    return f"""{per_atom}
        thermo_style custom step temp evdwl ecoul ebond pe ecouple vol &
            pxx pyy pzz pxy pxz pyz {columns}
        thermo_modify format float %.17g
        thermo 20
        dump out all custom 20 ${{here}}/dump id xu yu zu vx vy vz fx fy fz {"c_e c_s[*]" * tallies}
        dump_modify out sort id format float %.17g
        {steps}
    """


NVE = "fix move all nve\n"
NVT = "fix move all nvt temp 1.5 1.2 0.2\n"
NPT = "fix move all npt temp 1.5 1.2 0.2 iso 3 4 1\n"
TILTED = "prism 0 5 0 5 0 5 1 -1 1"
WALLED = "boundary p p f"
PLANE = (
    liquid("dimension 2", "block 0 15 0 15 -0.1 0.1")
    .replace("fcc 0.8442 origin 0.2 0.2 0.2", "hex 0.8")
    .replace("0.04 11", "0 11")
)
# Each has a script, further thermo columns, and stages that have to run.
FIXES = {
    "nve": (liquid() + NVE, "", "kick kick drift"),
    "nvt": (liquid() + NVT, "f_move", "scale_velocity scale_velocity kick drift"),
    "npt": (liquid() + NPT, "f_move", "kick strain_velocity kinetic"),
    "tilted npt": (
        liquid(region=TILTED) + "fix move all npt temp 1.5 1.2 0.2 tri 3 4 1 drag 0.2",
        "xy xz yz",
        "remap drift remap",
    ),
    "nph": (liquid() + "fix move all nph aniso 3 4 1", "lx ly", "remap drift remap"),
    "groups": (
        liquid() + "fix a some nvt temp 1 1 0.2\nfix b rest nve/limit 0.01",
        "f_a f_b",
        "b: kick limit_speed",
    ),
    "forces": (
        liquid()
        + NVE
        + """variable push equal 0.02*step
        variable steady equal 0.1
        fix a all viscous 0.3 scale 2 2.0
        fix b rest gravity v_push vector 1 2 3
        fix c all addforce v_steady v_push 0
        fix d some setforce 0 NULL v_push
        fix e rest aveforce NULL 0.2 NULL""",
        "f_b f_c f_c[2] f_d[1] f_d[2] f_e[2]",
        "add_force, d: set_force, e: set_force",
    ),
    "rescaling": (
        liquid() + NVE + "fix a all temp/berendsen 1 2 0.3\nfix b some temp/rescale 5 1 1 0.01 0.5",
        "f_a f_b",
        "b: scale_velocity",
    ),
    "momentum": (
        liquid() + NVE + "fix a some momentum 3 linear 1 1 0 angular rescale",
        "",
        "unspin",
    ),
    "deform": (
        liquid(region=TILTED) + NVE + "fix a all deform 1 xy erate 0.5 z scale 1.05",
        "xy",
        "a: remap",
    ),
    "berendsen": (
        liquid() + NVE + "fix a all press/berendsen iso 3 3 2",
        "",
        "a: remap",
    ),
    "walls": (
        liquid(WALLED) + NVE + "fix a all wall/reflect zlo EDGE\n"
        "fix b all wall/lj93 zhi 9.0 1 0.8 2.5 units box\nfix_modify b energy yes\n"
        "fix c all wall/lj126 zlo -0.9 1 0.8 2.5 units box",
        "f_b f_b[1] f_c f_c[1]",
        "b: wall_9_3, c: wall_12_6",
    ),
    "plane": (PLANE + NVT + "fix a all addforce 0.1 0 0\nfix b all enforce2d", "", "b: flatten"),
    "masses by atom": (
        liquid()
        + "fix own all property/atom rmass ghost yes\n"
        + "variable m atom 1+id%7/5\nset group all mass v_m\n"
        + NVT,
        "",
        "kick kinetic",
    ),
    # With no heat there is no noise, and stock's numbers apply.
    "friction": (liquid() + NVE + "fix a rest langevin 0 0 0.5 1 zero yes", "", "a: bath"),
    "readers": (
        liquid() + NVT + "compute m all msd\nfix a all ave/time 5 2 20 c_thermo_temp c_m[4]",
        "f_a[1] f_a[2]",
        "kick kinetic",
    ),
}
# Stock code runs in the midst of passes.
STOCK_FIXES = {
    "own fix of KOKKOS": (liquid() + NVT + "fix a some spring/self 3", "f_a", "kick kinetic"),
    "host fix": (liquid() + NPT + "fix a some spring tether 5 1 1 1 0", "f_a", "kinetic"),
    "tloop": (
        liquid() + "fix a all viscous 0.1\nfix move all nvt temp 1 1 0.2 tloop 3",
        "f_move",
        "viscous",
    ),
    "bias": (
        liquid() + NVT + "compute t all temp/com\nfix_modify move temp t\nfix a all viscous 0.1",
        "f_move",
        "viscous",
    ),
    "dynamic group": (
        liquid()
        + NVE
        + "region low block INF 2 INF INF INF INF\ngroup low dynamic all region low every 3\n"
        "fix a low setforce 0 0 NULL",
        "f_a[1]",
        "set_force",
    ),
    "time step": (
        liquid() + NVT + "fix a all dt/reset 3 NULL NULL 0.01 units box",
        "dt",
        "kinetic",
    ),
    "tally": (
        liquid() + NVE + "fix a all langevin 0 0 0.5 1 tally yes",
        "f_a",
        "kick",
    ),
}

LJ = "1 1 1.0 1.0;2 2 0.8 0.9"
BUCK = "* * 9000 0.11 1.5"
MESH = "\nkspace_style ewald 1e-4\npair_modify table 0"
TABLE = """pair_style lj/cut 2.5
    pair_coeff * * 1 1
    pair_write 1 1 500 r 0.5 2.5 ${here}/table LJ
    pair_style"""
PAIRS = {
    "lj_cut": ("lj/cut 2.5\npair_modify shift yes", LJ + " 2.0"),
    "born": ("born 2.5", "* * 2 0.11 0.95 1.5 0.4"),
    "buck": ("buck 2.5", BUCK),
    "lj_expand": ("lj/expand 2.4", "* * 1 0.9 0.1"),
    "morse": ("morse 2.5", "* * 1 4 1.1"),
    "soft": ("soft 1.5", "* * 30"),
    "yukawa": ("yukawa 2 2.5", "* * 40"),
    "zbl": ("zbl 1.5 2.5", "* * 3 3"),
    "table": (TABLE.removeprefix("pair_style ") + " table spline 400", "* * ${here}/table LJ"),
    "coul_cut": ("coul/cut 2.5", "* *"),
    "lj_cut_coul_cut": ("lj/cut/coul/cut 2.2 2.8", LJ),
    "lj_charmm_coul_charmm": ("lj/charmm/coul/charmm 2.0 2.5 2.2 2.8", LJ),
    "lj_cut_coul_debye": ("lj/cut/coul/debye 1.2 2.5", LJ),
    "lj_cut_coul_dsf": ("lj/cut/coul/dsf 0.7 2.2 2.8", LJ),
    "coul_long": ("coul/long 2.8" + MESH, "* *"),
    "buck_coul_long": ("buck/coul/long 2.5" + MESH, BUCK),
    "lj_cut_coul_long": ("lj/cut/coul/long 2.2 2.8" + MESH, LJ),
    "lj_charmm_coul_long": ("lj/charmm/coul/long 2.0 2.5" + MESH, LJ),
    "lj_charmmfsw_coul_long": ("lj/charmmfsw/coul/long 2.0 2.5" + MESH, LJ),
    "lj_class2_coul_long": ("lj/class2/coul/long 2.5" + MESH, LJ),
}


def crystal(lattice, mass, pair):
    return f"""units metal
        lattice {lattice}
        region box block 0 3 0 3 0 3
        create_box 1 box
        create_atoms 1 box
        mass 1 {mass}
        velocity all create 900 12 loop geom
        {pair}
        fix move all npt temp 900 900 0.05 aniso 0 0 0.5
    """


MATERIALS = {
    "eam": crystal("fcc 3.615", 63.5, f"pair_style eam\npair_coeff * * {POTENTIALS}/Cu_u3.eam"),
    "sw": crystal("diamond 5.43", 28, f"pair_style sw\npair_coeff * * {POTENTIALS}/Si.sw Si"),
    "snap": crystal(
        "bcc 3.316",
        180.9,
        f"""pair_style hybrid/overlay zbl 4 4.8 snap
        pair_coeff 1 1 zbl 73 73
        pair_coeff * * snap {POTENTIALS}/Ta06A.snapcoeff {POTENTIALS}/Ta06A.snapparam Ta""",
    ),
}
