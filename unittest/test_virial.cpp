// The global virial on steps with no per-atom tallies. The CPU then takes it from the atoms' forces
// and positions, wherever that is accurate enough.
#include "materials.h"
#include "molecules.h"

#include "fmt/format.h"

namespace {

const std::string TILTED = "prism 0 6 0 6 0 6 2 -1 3";

// A cold crystal in parts of a box that is `box` cells tall.
std::string only_in(const std::string &regions, double box)
{
  return fmt::format(R"(
    lattice fcc 0.8442
    region box block 0 6 0 6 0 {}
    create_box 1 box
    {}
    mass 1 1.0
    velocity all create 0.01 5 loop geom
    pair_style lj/cut 2.5
    pair_coeff * * 1.0 1.0
    neighbor 0.4 nsq
    atom_modify sort 0 0.0
  )",
                     box, regions);
}

std::string film(const char *name, double bottom)
{
  return fmt::format("region {0} block INF INF INF INF {1} {2}\ncreate_atoms 1 region {0}\n", name,
                     bottom, bottom + 2.9);
}

std::vector<Case> cases()
{
  const auto far = [](Case test, double extent) {
    test.extent = extent;
    return test;
  };
  return {{"liquid", liquid()},
          {"tilted", liquid(3, TILTED)},
          {"own_images", liquid(7, "block 0 2 0 2 0 7")},
          {"stock_ghosts", liquid(2, "block 0 1 0 6 0 6"), "host"},
          {"special_pairs", chains("lj 0.0 0.4 0.7", TILTED)},
          {"charges", charged_chains() + ewald_forces()},
          {"embedded", crystal("fcc 3.615") + with_file("eam/alloy", "Cu_mishin1.eam.alloy", "Cu")},
          {"scaled",
           liquid() + "pair_style hybrid/scaled 0.3 lj/cut 2.5 0.0 soft 2.0\n" +
               "pair_coeff * * lj/cut 1 1\npair_coeff * * soft 5\n"},
          far({"far_from_origin", liquid(1, "block 100000 100006 -50006 -50000 0 6")}, 2e5),
          far({"film_in_a_tall_box", only_in(film("top", 1990), 2000)}, 4e3),
          far({"films_far_apart", only_in(film("low", 1) + film("top", 19990), 20000)}, 4e4)};
}

void expect_stock_virial(const Case &test, const Backend &backend, const std::string &columns)
{
  const std::string script = test.script +
      "compute virial all pressure NULL virial\nthermo_style custom step vol c_virial[*] " +
      columns + "\nthermo 1\n";
  Twins twins(backend);
  // The atoms stand still, so that both have the same positions on a step in either precision.
  ASSERT_TRUE(ran_fused(twins.run(script + "run 3"), backend, test.mode));
  auto ours = twins.fused.thermo(), theirs = twins.stock.thermo();

  twins.stock.run(R"(
    compute stress all stress/atom NULL virial
    compute sum all reduce sum c_stress[1]
    thermo_style custom step c_sum
    run 0)");
  const double terms = rms(twins.stock.per_atom("stress")) *
      static_cast<double>(twins.stock.per_atom("type").size()) / theirs["Volume"];
  // A tenth of the manual's bound, so that the sum's own rounding would show. EAM's tables in float
  // use half of that bound, however the sum is taken.
  const double in_mixed = test.name == "embedded" ? 1e-5 : 1e-6;
  const double error = backend.is_mixed() ? in_mixed : 5e-13 * test.extent / 10.0;
  for (int n = 1; n <= 6; n++) {
    const std::string column = fmt::format("c_virial[{}]", n);
    EXPECT_NEAR(ours.at(column), theirs.at(column), error * terms) << column;
  }
}

class Virial : public testing::TestWithParam<Backend> {};

TEST_P(Virial, AgreesWithStock)
{
  for (const Case &test : cases())
    for (const char *columns : {"", "pe"}) {
      SCOPED_TRACE(test.name + " " + columns);
      expect_stock_virial(test, GetParam(), columns);
    }
}

std::vector<Backend> cpu_backends()
{
  std::vector<Backend> some;
  for (const Backend &backend : all_backends())
    if (backend.device == "cpu") some.push_back(backend);
  return some;
}

INSTANTIATE_TEST_SUITE_P(, Virial, testing::ValuesIn(cpu_backends()),
                         [](const auto &test) { return test.param.name(); });

}    // namespace
