#include "simulation.h"

#include "atom.h"
#include "comm.h"
#include "compute.h"
#include "input.h"
#include "modify.h"
#include "output.h"
#include "thermo.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace LAMMPS_NS;

namespace {

std::string scratch_folder;

std::string from_first_rank(std::string text)
{
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

}    // namespace

// Stock PPPM calls this when it drops a transform, which frees what the plans of another instance
// still use. Tests that have only one instance keep FFTW's own.
extern "C" void fftw_cleanup_threads() {}

Simulation::Simulation(Suffix suffix, int threads, MPI_Comm ranks)
{
  LAMMPS::argv words = {"lmp", "-log", "none", "-screen", "none", "-nocite"};
  if (suffix == FUSED) words.insert(words.end(), {"-sf", "fuse"});
  setenv("OMP_NUM_THREADS", "1", 1);
  lmp = std::make_unique<LAMMPS>(words, ranks);
  lmp->comm->nthreads = threads;
  lmp->screen = open_memstream(&text, &length);
}

Simulation::~Simulation()
{
  lmp.reset();    // closes the stream
  free(text);
}

std::string Simulation::run(const std::string &script)
{
  fflush(lmp->screen);
  const std::size_t before = length;
  std::istringstream lines(script);
  for (std::string line; std::getline(lines, line);) {
    // LAMMPS 4Jul2026 would keep the first thermo line of a step, and not that of a later `run 0`.
    *const_cast<bigint *>(lmp->output->thermo->get_timestep()) = -1;
    lmp->input->one(line);
  }
  fflush(lmp->screen);
  return from_first_rank(std::string(text + before, length - before));
}

std::string Simulation::error_of(const std::string &script)
{
  try {
    run(script);
  } catch (const std::exception &failure) {
    return failure.what();
  }
  return {};
}

Values Simulation::per_atom(const std::string &name)
{
  const Atom *atom = lmp->atom;
  Compute *compute = lmp->modify->get_compute_by_id(name);
  if (compute) compute->compute_peratom();
  const int width = compute ? std::max(compute->size_peratom_cols, 1) : name == "type" ? 1 : 3;
  const auto value = [&](int i, int k) -> double {
    if (compute)
      return compute->size_peratom_cols ? compute->array_atom[i][k] : compute->vector_atom[i];
    if (name == "image")
      return static_cast<int>(atom->image[i] >> (k * IMGBITS) & IMGMASK) - IMGMAX;
    if (name == "type") return atom->type[i];
    return (name == "x" ? atom->x : name == "v" ? atom->v : atom->f)[i][k];
  };
  int highest = 0;
  for (int i = 0; i < atom->nlocal; i++)
    highest = std::max(highest, static_cast<int>(atom->tag[i]));
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_INT, MPI_MAX, lmp->world);
  Values all(static_cast<std::size_t>(highest) * width);
  for (int i = 0; i < atom->nlocal; i++)
    for (int k = 0; k < width; k++) all[(atom->tag[i] - 1) * width + k] = value(i, k);
  MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(all.size()), MPI_DOUBLE, MPI_SUM,
                lmp->world);
  return all;
}

void Simulation::set_positions(const Values &x)
{
  const Atom *atom = lmp->atom;
  for (int i = 0; i < atom->nlocal; i++)
    for (int k = 0; k < 3; k++) atom->x[i][k] = x.at((atom->tag[i] - 1) * 3 + k);
}

std::map<std::string, double> Simulation::thermo()
{
  const Thermo *thermo = lmp->output->thermo;
  std::map<std::string, double> columns;
  for (int n = 0; n < *thermo->get_nfield(); n++) {
    const multitype &field = thermo->get_fields()[n];
    columns[thermo->get_keywords()[n]] = field.type == multitype::LAMMPS_DOUBLE ? field.data.d
        : field.type == multitype::LAMMPS_INT                                   ? field.data.i
                                              : static_cast<double>(field.data.b);
  }
  return columns;
}

int rank_count()
{
  int count;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

std::string scratch_file(const std::string &name)
{
  return scratch_folder + "/" + name;
}

std::string lammps_file(const std::string &name)
{
  // The kit for a GPU machine has copies.
  const char *moved = getenv("FUSE_TEST_LAMMPS_SOURCE");
  return '"' + std::string(moved ? moved : FUSE_LAMMPS_DIR) + "/" + name + '"';
}

std::string contents_of(const std::string &path)
{
  MPI_Barrier(MPI_COMM_WORLD);
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  MPI_Barrier(MPI_COMM_WORLD);
  return contents.str();
}

double rms(const Values &values)
{
  return rms_difference(values, Values(values.size()));
}

double rms_difference(const Values &a, const Values &b)
{
  if (a.size() != b.size()) return HUGE_VAL;
  double sum = 0.0;
  for (std::size_t n = 0; n < a.size(); n++) sum += (a[n] - b[n]) * (a[n] - b[n]);
  return a.empty() ? 0.0 : std::sqrt(sum / static_cast<double>(a.size()));
}

double max_difference(const Values &a, const Values &b)
{
  if (std::isnan(rms_difference(a, b)) || a.size() != b.size()) return HUGE_VAL;
  double most = 0.0;
  for (std::size_t n = 0; n < a.size(); n++) most = std::max(most, std::abs(a[n] - b[n]));
  return most;
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::string pattern = testing::TempDir() + "/fuse-XXXXXX";
  if (rank == 0 && !mkdtemp(pattern.data())) {
    perror(pattern.c_str());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  scratch_folder = from_first_rank(pattern);
  if (rank > 0) {
    auto &listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
  }
  const int failed = RUN_ALL_TESTS();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::filesystem::remove_all(scratch_folder);
  MPI_Finalize();
  // CTest shows this status as a skip.
  constexpr int ALL_SKIPPED = 77;
  const testing::UnitTest *tests = testing::UnitTest::GetInstance();
  if (tests->test_to_run_count() == 0) return 1;
  return failed ? 1 : tests->successful_test_count() == 0 ? ALL_SKIPPED : 0;
}
