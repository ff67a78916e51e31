#ifndef FUSE_UNITTEST_SIMULATION_H
#define FUSE_UNITTEST_SIMULATION_H

#include "lammps.h"

#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <vector>

// Values of one kind for all atoms, ordered by atom ID.
using Values = std::vector<double>;

// A LAMMPS instance, with its screen output kept. Every call is collective.
class Simulation {
 public:
  enum Suffix { PLAIN, FUSED };
  explicit Simulation(Suffix suffix, int threads = 1, MPI_Comm ranks = MPI_COMM_WORLD);
  Simulation(const Simulation &) = delete;
  Simulation &operator=(const Simulation &) = delete;
  ~Simulation();

  // Runs a script and returns what it printed. A LAMMPS error is an exception.
  std::string run(const std::string &script);
  // The message of the error that a script ends in, or nothing.
  std::string error_of(const std::string &script);

  // "x", "v", "f", "image", "type", or the ID of a per-atom compute that is current.
  Values per_atom(const std::string &name);
  void set_positions(const Values &x);
  // The columns of the latest thermo line.
  std::map<std::string, double> thermo();

  LAMMPS_NS::LAMMPS *operator->() { return lmp.get(); }
  LAMMPS_NS::LAMMPS *get() { return lmp.get(); }

 private:
  std::unique_ptr<LAMMPS_NS::LAMMPS> lmp;
  char *text = nullptr;
  std::size_t length = 0;
};

int rank_count();
// A path in a folder that all ranks share and that is removed at exit.
std::string scratch_file(const std::string &name);
// A file in LAMMPS's source tree, in quotes.
std::string lammps_file(const std::string &name);
std::string contents_of(const std::string &path);

double rms(const Values &values);
double rms_difference(const Values &a, const Values &b);
double max_difference(const Values &a, const Values &b);

#endif
