// lj/cut/fuse against stock lj/cut: one body for every case and back end.
#include "comparison.h"

#include "fmt/format.h"

#include <random>
#include <tuple>

namespace {

const std::string NVE = "fix move all nve\n";
const std::string TILTED = "prism 0 6 0 6 0 6 2 -1 3";

std::string flat(const std::string &region)
{
  return "dimension 2\nlattice sq 0.75 origin 0.3 0.3 0\nregion box " + region + R"(
    create_box 1 box
    create_atoms 1 box
    mass 1 1.0
    displace_atoms all random 0.05 0.05 0 21
    velocity all create 1.5 22 loop geom
    pair_style lj/cut 2.5
    pair_coeff * * 1.0 1.0
    neigh_modify every 1 delay 0
  )";
}

std::string droplet(double box)
{
  return fmt::format(R"(
    lattice fcc 0.8442
    region box block -{0} {0} -{0} {0} -{0} {0} units box
    create_box 1 box
    region drop sphere 0 0 0 3.2
    create_atoms 1 region drop
    create_atoms 1 single {1} {1} -{1} units box
    mass 1 1.0
    displace_atoms all random 0.04 0.04 0.04 31
    velocity all create 1.0 32 loop geom
    pair_style lj/cut 2.5
    pair_coeff * * 1.0 1.0
    neighbor 0.4 nsq
    atom_modify sort 0 0.0
    neigh_modify every 1 delay 0
  )",
                     box, 0.9 * box);
}

const std::string ARGON_IN_SI = R"(
  units si
  lattice fcc 5.7e-10
  region box block 0 6 0 6 0 6
  create_box 1 box
  create_atoms 1 box
  mass 1 6.63e-26
  displace_atoms all random 0.04 0.04 0.04 41
  velocity all create 150 42 loop geom
  pair_style lj/cut 8.5e-10
  pair_coeff * * 1.65e-21 3.4e-10
  neighbor 1.5e-10 bin
  neigh_modify every 1 delay 0
  timestep 1e-14
)";

// These two reach every branch of the loops, and run on every variant of every back end.
std::vector<Case> core_cases()
{
  return {{"one_type", liquid() + NVE},
          {"tilted_chains", chains("lj 0.0 0.4 0.7", TILTED) + "pair_modify shift yes\n" + NVE}};
}

std::vector<Case> cases()
{
  const std::string unchecked = "neighbor 0.1 bin\nneigh_modify every 20 delay 0 check no\n";
  const std::string halves = "group odd id 1:2000:2\ngroup some id 1:2000:3\n";
  return {{"three_types", liquid(3) + "pair_coeff 1 3 1.2 0.9 3.1\npair_modify shift yes\n" + NVE},
          {"seven_types", liquid(7) + "pair_modify mix arithmetic tail yes\n" + NVE},
          {"three_hundred_types", liquid(300) + NVE},
          {"zero_cutoff", liquid(3) + "pair_coeff 1 2 1.0 1.0 0.0\npair_coeff 2 3 0.0 1.0\n" + NVE},
          {"long_cutoff", liquid() + "pair_coeff * * 1.0 1.0 6.5\n" + NVE},
          {"no_skin", liquid() + "neighbor 0.0 bin\n" + NVE},
          {"missed_pairs", liquid() + unchecked + NVE, "resident", "run 59", false},
          {"missed_pairs_by_type", liquid(3) + unchecked + NVE, "resident", "run 59", false},
          {"missed_pairs_on_host", liquid(3) + unchecked + NVE + "" + UNKNOWN_FIX, "host", "run 59",
           false},
          {"delayed_checks", liquid() + "neighbor 0.2 bin\nneigh_modify every 2 delay 10\n" + NVE,
           "resident", "run 59", false},
          {"lists_once", liquid() + "neigh_modify once yes\n" + NVE, "resident", "run 40", false},
          {"tilted", liquid(1, TILTED) + NVE},
          {"flat", flat("block 0 24 0 20 -0.5 0.5") + NVE},
          {"flat_tilted", flat("prism 0 24 0 20 -0.5 0.5 7 0 0") + NVE},
          {"under_two_cutoffs", liquid(2, "block 0 2 0 3 0 7") + NVE},
          {"under_one_cutoff", liquid(2, "block 0 1 0 6 0 6") + NVE, "host"},
          {"needle", liquid(1, "block 0 2 0 2 0 90") + NVE, "resident", "run 40", true, 150.0},
          {"fixed_walls", liquid(1, "block 0 6 0 6 0 6", "boundary f p f") + NVE},
          {"fixed_walls_tilted", liquid(1, TILTED, "boundary p p f") + NVE},
          {"shrink_wrapped", liquid(1, "block 0 6 0 6 0 6", "boundary s m p") + NVE},
          {"shrink_wrapped_tilted", liquid(1, "prism 0 6 0 6 0 6 2 0 0", "boundary p p s") + NVE},
          {"far_from_origin", liquid(1, "block 100000 100006 -50006 -50000 0 6") + NVE, "resident",
           "run 40", true, 2e5},
          {"droplet", droplet(400.0) + NVE, "resident", "run 40", true, 400.0},
          {"droplet_in_vast_box", droplet(1e6) + NVE},
          {"si_units", ARGON_IN_SI + NVE},
          {"bonded_excluded", chains("lj 0 0 0") + NVE},
          {"bonded_in_small_box", chains("lj 0.2 0 1", "block 0 2 0 3 0 4") + NVE},
          // In a box this thin, which image of a partner is the nearest changes between rebuilds.
          {"bonded_on_ghosts", chains("lj 0.2 0 0.5", "block 0 1 0 5 0 6") + NVE, "host", "run 40",
           false},
          {"excluded_types", liquid(3) + "neigh_modify exclude type 1 3\n" + NVE},
          {"excluded_groups", liquid() + halves + "neigh_modify exclude group odd some\n" + NVE},
          {"excluded_molecules",
           chains("lj 0 1 1") + halves +
               "neigh_modify exclude molecule/intra odd exclude molecule/inter some\n" + NVE},
          {"groups",
           liquid(2) + halves + "group rest subtract some odd\nfix a odd nve\nfix b rest nve\n"},
          {"masses_by_atom",
           liquid() +
               "fix masses all property/atom rmass ghost yes\nvariable m atom 1+id%3\nset group "
               "all mass v_m\n" +
               NVE},
          {"no_newton", liquid(2, "block 0 6 0 6 0 6", "newton off") + NVE},
          {"sorted_often", liquid(2) + "atom_modify sort 7 0.0\n" + NVE},
          {"barostat", liquid(2, TILTED) + "fix move all npt temp 1.5 1.5 0.5 tri 2 2 2\n"},
          {"hybrid", liquid(3) + R"(
        pair_style hybrid/overlay lj/cut 2.5 yukawa 1.0 3.0
        pair_coeff 1*2 * lj/cut 1.0 0.95
        pair_coeff 2*3 3 yukawa 20.0
      )" + NVE}};
}

class Agreement : public testing::TestWithParam<std::tuple<Backend, Case>> {};

TEST_P(Agreement, WithStock)
{
  const auto &[backend, test] = GetParam();
  SKIP_IF_ABSENT(backend);
  expect_same_as_stock(test, backend);
}

std::string name_of(const testing::TestParamInfo<Agreement::ParamType> &test)
{
  return std::get<Backend>(test.param).name() + "_" + std::get<Case>(test.param).name;
}

// The CPU's variants need no compiling, so they take every case.
std::vector<Agreement::ParamType> combinations()
{
  std::vector<Agreement::ParamType> all;
  for (const Backend &backend : all_backends()) {
    for (const Case &test : core_cases()) all.emplace_back(backend, test);
    if (backend.device == "cpu" && rank_count() == 1)
      for (const Case &test : cases()) all.emplace_back(backend, test);
  }
  for (const Backend &backend : main_backends())
    if (backend.device != "cpu" || rank_count() > 1)
      for (const Case &test : cases()) all.emplace_back(backend, test);
  return all;
}

INSTANTIATE_TEST_SUITE_P(, Agreement, testing::ValuesIn(combinations()), name_of);

FOR_MAIN_BACKENDS(RandomSystems);

TEST_P(RandomSystems, AgreeWithStock)
{
  for (unsigned seed = 1; seed <= 24; seed++) {
    std::mt19937 random(seed);
    const auto pick = [&](int lo, int hi) {
      return lo + static_cast<int>(random() % (hi - lo + 1));
    };
    const int cells[3] = {pick(3, 9), pick(3, 9), pick(3, 9)};
    const bool tilted = pick(0, 1);
    const std::string region = fmt::format(
        "{} 0 {} 0 {} 0 {} {}", tilted ? "prism" : "block", cells[0], cells[1], cells[2],
        tilted ? fmt::format("{} {} {}", pick(-1, 1), pick(-1, 1), pick(-1, 1)) : "");
    const char *const kinds = tilted ? "pppf" : "ppfs";
    const std::string boundary =
        fmt::format("boundary {} {} {}", kinds[pick(0, 3)], kinds[pick(0, 3)], kinds[pick(0, 3)]);
    std::string script = liquid(pick(1, 9), region, boundary);
    script += fmt::format("variable gone atom (id*104729)%100<{}\ngroup gone variable "
                          "gone\ndelete_atoms group gone compress no\n",
                          30 * pick(0, 3));
    script += fmt::format("pair_coeff 1 1 1.0 1.0 {}\nneighbor {} bin\n", 0.1 * pick(12, 33),
                          0.1 * pick(1, 6));
    SCOPED_TRACE(script);
    expect_same_as_stock({"random", script + NVE, "resident", "run 30"}, GetParam());
  }
}

}    // namespace
