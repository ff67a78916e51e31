#ifndef FUSE_CPU_PAIR_FORCES_H
#define FUSE_CPU_PAIR_FORCES_H

#include "cpu/atom_rows.h"
#include "cpu/block_lists.h"
#include "cpu/fluid_inputs.h"
#include "cpu/stars.h"

#include <optional>
#include <tuple>

namespace fuse::cpu {

// Atoms in clusters with their lists of tiles, and the sweeps that go over them block by block.
class PairForces {
 public:
  PairForces(int threads, CellLayout layout) :
      threads(threads), atoms(threads), grid(layout), lists(threads), workers(threads)
  {
  }

  void set_potential(const Potential &next);
  void load(const HostAtoms &host, Links next);
  Links take_links() { return std::exchange(links, {}); }
  void sort_and_list(Precision precision);
  // To be called when anything but a sweep has changed positions or types.
  void note_change() { packed.reset(); }
  void complete_halo();

  // Adds its results to `results`. Its forces, if it has any, are those of the pairs.
  void run(const Sweep &sweep, double *results);
  bool triggered() const;

  std::vector<ListedPair> listed_pairs() const { return lists.pairs(grid, atoms.slots()); }
  CellLayout &layout() { return grid.layout; }
  bool is_sparse() const { return grid.is_sparse(); }
  double bytes() const;

  const int threads;
  Frame frame{};
  AtomRows atoms;
  std::vector<Trouble> troubles;

 private:
  // What one thread gathers in a sweep. Aligned so that no two threads write to one cache line.
  struct alignas(64) Worker {
    ZeroedArray<char> wide;
    std::array<double, SUMS + Pass::MAX_SUMS> results{};
    bool triggered = false;
  };
  template <class T> struct Tables {
    TypeTable<T> force[SIDES];
    T longest_cutsq;
    std::vector<T> curves;
    RecordTable<double> by_type;    // of a fluid
  };
  template <class T> struct Loops {
    BlockLoop<T> owned, ghosts = owned;    // by the kind of cluster j
  };
  struct Layer {
    std::tuple<Tables<float>, Tables<double>> tables;
    std::unique_ptr<Stars> stars;
  };
  template <class T> static Tables<T> tables_of(const Potential &potential);
  void reserve_positions(Precision precision);
  void pack_clusters(int first, int last, Precision precision);
  template <class T> TileInput<T> tile_input(const TypeTable<T> &table);
  template <class T> void prepare(const Sweep &sweep, ForceInput<T> &in);
  SumRows answer_rows(const Evaluation &evaluation, const Scales &scales);
  bool suits_moments();
  void add_scratch_rows(SumRows &sums, int count);
  Lookahead lookahead(int block, const BlockRows &rows, const Pass &tail) const;
  template <class T, class Finish>
  void walk(const ForceInput<T> &in, Loops<T> loops, const SumRows &sums, const Sweep *tail,
            Finish finish);
  template <class T> void embed(ForceInput<T> &in);
  void add_embedding_energy(const Sweep &sweep, double unit, int block, const BlockRows &rows,
                            Worker &worker) const;
  template <class T> void add_stars(const Sweep &sweep, Stars &stars);
  template <class T> void add_fluid(const Sweep &sweep, ForceInput<T> &in);
  template <class T> void add_forces(const Sweep &sweep);
  template <class Action> void for_each_block(Action action);
  void finish_block(const Sweep &sweep, int block, const BlockRows &rows, Worker &worker);

  Potential potential;
  std::vector<Layer> layers;
  std::tuple<TypeTable<float>, TypeTable<double>> list_tables;
  double mixed_quantum = 1.0;
  Vec3 origin{};    // of fixed-point coordinates; it stays put while the box changes
  int dimension = 3;
  Links links;

  Grid grid;
  TileFilter filter;
  BlockLists lists;
  int sorts = 0;
  std::optional<Vec3> center;    // of the owned atoms, once a virial has needed it
  bool is_compact = false;

  ZeroedArray<char> positions;        // ClusterPos of one precision
  std::optional<Precision> packed;    // that precision, while they match the rows
  std::vector<Worker> workers;
  // Sums that are not answers, by slot. An embedding has its densities in the first, and then its
  // slopes. `slopes` has those in the loop's precision.
  ZeroedArray<double> scratch[MOST_FLUID_SUMS], embedding_energy;
  FluidInputs inputs{atoms, threads};
  ZeroedArray<char> slopes;
};

}    // namespace fuse::cpu

#endif
