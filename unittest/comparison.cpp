#include "comparison.h"

#include "atom.h"
#include "domain.h"
#include "force.h"
#include "kspace.h"
#include "output.h"
#include "thermo.h"

#include <algorithm>
#include <cmath>

namespace {

// Ten times the epsilon of LAMMPS's own test of lj/cut.
constexpr double DOUBLE_ERROR = 5e-13;
constexpr double MIXED_FORCE_ERROR = 1e-5, MIXED_ENERGY_ERROR = 1e-6;
// A liquid's trajectory spreads an error about this much in the tests' few dozen steps.
constexpr double GROWTH = 200.0;

const char *const TALLIES = R"(
  compute energy all pe/atom
  compute stress all stress/atom NULL virial
  compute sums all reduce sum c_energy c_stress[1]
  compute virial all pressure NULL virial
  thermo_style custom step atoms temp pe evdwl ecoul elong ebond eangle edihed eimp pxx vol nbuild ndanger c_virial[*] c_sums[*]
  thermo_modify lost ignore
  thermo 25
)";

double double_error(double extent)
{
  return DOUBLE_ERROR * extent / 10.0;
}

void copy_box(const LAMMPS_NS::Domain &from, LAMMPS_NS::Domain &to, double margin)
{
  std::copy_n(from.boxlo, 3, to.boxlo);
  std::copy_n(from.boxhi, 3, to.boxhi);
  std::tie(to.xy, to.xz, to.yz) = std::tie(from.xy, from.xz, from.yz);
  // Set-up would drop the atoms that have crossed a wall since the last rebuild.
  for (int k = 0; k < 3; k++) {
    to.boxlo[k] -= from.periodicity[k] ? 0.0 : margin;
    to.boxhi[k] += from.periodicity[k] ? 0.0 : margin;
  }
  to.set_global_box();
  to.set_local_box();
}

void expect_same_forces(Simulation &fused, Simulation &stock, const Backend &backend, double extent)
{
  for (const char *name : {"f", "energy", "stress"}) {
    const Values ours = fused.per_atom(name), theirs = stock.per_atom(name);
    if (backend.is_mixed())
      EXPECT_LE(rms_difference(ours, theirs), MIXED_FORCE_ERROR * rms(theirs)) << name;
    else
      EXPECT_LE(rms_difference(ours, theirs), double_error(extent) * rms(theirs)) << name;
  }
  auto ours = fused.thermo(), theirs = stock.thermo();
  // Sums can cancel, so their errors are measured against the size of their terms.
  const double atoms = theirs["Atoms"], per_atom = stock->output->thermo->normflag ? 1.0 : atoms;
  const double energies = per_atom * rms(stock.per_atom("energy"));
  for (const char *term :
       {"PotEng", "E_vdwl", "E_coul", "E_long", "E_bond", "E_angle", "E_dihed", "E_impro"})
    EXPECT_NEAR(ours.at(term), theirs.at(term),
                (backend.is_mixed() ? MIXED_ENERGY_ERROR : double_error(extent)) *
                    std::max(energies, std::abs(theirs[term])))
        << term;
  const double virial = rms(stock.per_atom("stress")) * atoms;
  for (int n = 1; n <= 6; n++) {
    const std::string column = "c_virial[" + std::to_string(n) + "]";
    EXPECT_NEAR(ours.at(column) * ours["Volume"], theirs.at(column) * theirs["Volume"],
                (backend.is_mixed() ? MIXED_FORCE_ERROR : double_error(extent)) * virial)
        << column;
  }
}

}    // namespace

std::ostream &operator<<(std::ostream &out, const Case &test)
{
  return out << test.name;
}

void expect_same_trajectory(Simulation &fused, Simulation &stock, const Backend &backend,
                            double extent)
{
  const double error = GROWTH * (backend.is_mixed() ? MIXED_FORCE_ERROR : double_error(extent));
  ASSERT_EQ(fused->atom->natoms, stock->atom->natoms);
  const Values velocities = stock.per_atom("v");
  EXPECT_LE(rms_difference(fused.per_atom("v"), velocities), error * rms(velocities));
  auto ours = fused.thermo(), theirs = stock.thermo();
  if (backend.is_mixed()) {
    for (const char *column : {"Step", "Temp", "PotEng", "Volume"})
      if (theirs.count(column)) {
        EXPECT_NEAR(ours[column], theirs[column], error * std::abs(theirs[column])) << column;
      }
    return;
  }
  // In double, even the steps on which atoms cross the boundary are the same.
  EXPECT_EQ(fused.per_atom("image"), stock.per_atom("image"));
  const Values positions = stock.per_atom("x");
  EXPECT_LE(max_difference(fused.per_atom("x"), positions), error * rms(positions));
  for (const auto &[column, value] : theirs)
    EXPECT_NEAR(ours[column], value,
                error *
                    std::max(std::abs(value), std::abs(theirs["Pxx"]) + std::abs(theirs["Temp"])))
        << column;
}

void expect_same_as_stock(const Case &test, const Backend &backend)
{
  Simulation stock(Simulation::PLAIN), fused(Simulation::FUSED, backend.threads);
  const std::string script = test.script + TALLIES + test.run;
  stock.run(script);
  const std::string output = fused.run(backend.command() + script);
  ASSERT_TRUE(ran_fused(output, backend, test.mode));
  EXPECT_TRUE(ran_kernels(output, test.kernels));
  expect_same_trajectory(fused, stock, backend, test.extent);
  if (!test.lists_are_complete) return;
  stock.set_positions(fused.per_atom("x"));
  const LAMMPS_NS::KSpace *mesh = stock->force->kspace;
  copy_box(*fused->domain, *stock->domain, mesh ? 0.0 : 3.0);
  // A set-up would choose these anew for the box.
  if (mesh)
    stock.run(fmt::format("kspace_modify gewald {} mesh {} {} {}", mesh->g_ewald, mesh->nx_pppm,
                          mesh->ny_pppm, mesh->nz_pppm));
  stock.run("run 0");
  expect_same_forces(fused, stock, backend, test.extent);
}

void expect_same_fluid(const Case &test, const Backend &backend)
{
  const bool has_fields = test.script.find("atom_style sph") != std::string::npos;
  const std::vector<std::string> all_fields{"rho", "drho", "esph", "desph"};
  const std::vector<std::string> fields(all_fields.begin(),
                                        all_fields.begin() + (has_fields ? 4 : 0));
  std::string script = test.script + TALLIES;
  for (const std::string &name : fields)
    script += fmt::format("compute {0} all property/atom {0}\n", name);

  Twins twins(backend);
  const auto expect_same_fields = [&](double growth) {
    for (const std::string &name : fields) {
      const Values theirs = twins.stock.per_atom(name);
      EXPECT_LE(rms_difference(twins.fused.per_atom(name), theirs),
                growth * (backend.is_mixed() ? MIXED_FORCE_ERROR : double_error(test.extent)) *
                    rms(theirs))
          << name;
    }
  };
  ASSERT_TRUE(ran_fused(twins.run(script + "run 1"), backend, test.mode));
  expect_same_forces(twins.fused, twins.stock, backend, test.extent);
  expect_same_fields(1.0);

  const std::string output = twins.run(test.run + " pre no");
  ASSERT_TRUE(ran_fused(output, backend, test.mode));
  EXPECT_TRUE(ran_kernels(output, test.kernels));
  expect_same_trajectory(twins.fused, twins.stock, backend, test.extent);
  expect_same_fields(GROWTH);
}

std::string liquid(int types, const std::string &region, const std::string &before)
{
  std::string script = before + "\nlattice fcc 0.8442 origin 0.2 0.2 0.2\nregion box " + region +
      "\ncreate_box " + std::to_string(types) + " box" +
      (before.find("atom_style bond") != std::string::npos
           ? " bond/types 1 extra/bond/per/atom 2 extra/special/per/atom 8"
           : "") +
      R"(
    create_atoms 1 box
    mass * 1.0
    displace_atoms all random 0.04 0.04 0.04 11
    velocity all create 1.8 12 loop geom
    pair_style lj/cut 2.5
    pair_coeff * * 1.0 1.0
    neighbor 0.4 bin
    neigh_modify every 1 delay 0 check yes
  )";
  if (types == 1) return script;
  script += "variable kind atom (id*7919)%" + std::to_string(types) +
      "+1\nset group all type v_kind\npair_style none\npair_style lj/cut 2.5\n";
  for (int type = 1; type <= types; type++) {
    const double part = (type - 1.0) / (types - 1.0);
    script += fmt::format("pair_coeff {0} {0} {1} {2} {3}\nmass {0} {4}\n", type, 1.0 - 0.5 * part,
                          1.0 - 0.12 * part, 2.5 - 0.6 * part, 1.0 + part);
  }
  return script;
}

std::string chains(const std::string &special_bonds, const std::string &region)
{
  std::string script =
      liquid(2, region, "atom_style bond\natom_modify map array\nspecial_bonds " + special_bonds) +
      "variable chain atom floor((id-1)/8)+1\nset group all mol v_chain\nbond_style "
      "zero\nbond_coeff *\n";
  constexpr int BEADS = 96;
  for (int id = 1; id < BEADS; id++)
    if (id % 8)
      script += fmt::format("create_bonds single/bond 1 {} {} special {}\n", id, id + 1,
                            id + 1 == BEADS ? "yes" : "no");
  return script + "bond_style none\n";
}
