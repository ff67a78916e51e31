#ifndef FUSE_UNITTEST_COMPARISON_H
#define FUSE_UNITTEST_COMPARISON_H

#include "backends.h"

#include <string>

// A script that FUSE must run as stock does.
struct Case {
  std::string name;
  std::string script;    // everything up to the run
  std::string mode = "resident";
  std::string run = "run 40";
  // With a schedule that misses pairs, fresh lists give other forces than the last step's.
  bool lists_are_complete = true;
  // The size of the coordinates, in atom diameters. Stock's own rounding grows with it.
  double extent = 10.0;
  // Those that have to run besides the pairs', such as "pppm bond_fene".
  std::string kernels{};
};

std::ostream &operator<<(std::ostream &out, const Case &test);

// Runs a case stock and fused. Compares the trajectories, and then the forces, energies and
// stresses at FUSE's final positions, at the accuracy that doc/fuse_accuracy.rst promises.
void expect_same_as_stock(const Case &test, const Backend &backend);

// The same for forces that depend on more than positions: those of the first step, and then the
// trajectories. SPH's fields count as part of both.
void expect_same_fluid(const Case &test, const Backend &backend);

// Compares the atoms and the latest thermo line of two simulations that took the same steps.
void expect_same_trajectory(Simulation &fused, Simulation &stock, const Backend &backend,
                            double extent = 10.0);

// A fix that changes nothing, but that FUSE does not know, so that a run is in host mode.
inline const std::string UNKNOWN_FIX = "fix unknown all external pf/array 1\n";

// One script in a stock and a fused instance.
struct Twins {
  Backend backend;
  Simulation stock{Simulation::PLAIN}, fused{Simulation::FUSED, backend.threads};

  explicit Twins(Backend chosen) : backend(std::move(chosen)) { fused.run(backend.command()); }
  // Returns the fused instance's output.
  std::string run(const std::string &script)
  {
    stock.run(script);
    return fused.run(script);
  }
  void expect_same() { expect_same_trajectory(fused, stock, backend); }
};

inline Backend in_double(Backend backend)
{
  backend.precision = "double";
  return backend;
}

// A disordered Lennard-Jones liquid of about 4 n^3 atoms, with `before` ahead of the box. `region`
// is a block or a prism in lattice cells.
std::string liquid(int types = 1, const std::string &region = "block 0 6 0 6 0 6",
                   const std::string &before = "");

// Chains of eight beads in such a liquid, with no bond style.
std::string chains(const std::string &special_bonds,
                   const std::string &region = "block 0 6 0 6 0 6");

#endif
