#ifndef FUSE_CPU_LOOPS_H
#define FUSE_CPU_LOOPS_H

// The vector loops. Each works on one block, and is compiled once for every instruction set and
// chosen at run time.

#include "cpu/clusters.h"
#include "cpu/grid.h"
#include "mesh.h"

#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace fuse::cpu {

const char *instruction_set();
// Whether a tile in this precision takes more than one vector.
bool splits_tiles(Precision precision);

// ---- tile_search.cpp

// Working memory of one thread.
struct SearchScratch {
  // The candidates of one image, or of the ghosts in one image.
  struct Group {
    int begin, end;
    int lowest, highest;    // the heights of cluster i from which they can be reached
  };

  int column = -1, next_cluster = 0;    // that the candidates are ready for
  std::vector<Candidate> candidates;
  std::vector<Group> groups;
  std::vector<int> found;
  BlockList list;
};

// Lists the tiles of clusters [first, last) in scratch.list. `tiles` may be longer than the runs.
template <class T>
using SearchLoop = void (*)(const Grid &, const TileInput<T> &, int first, int last,
                            SearchScratch &scratch);
template <class T> SearchLoop<T> search_loop(const TypeTable<T> &table);

// ---- tile_forces.cpp and tile_batches.cpp

// Forces and tallies stay one vector wide, per cluster and row, until they are drained. The
// buffer is all zeros between evaluations.
constexpr std::size_t WIDE_BYTES = 64;

// Tiles of one cluster i, small enough to stay in L1 with the forces on their clusters j.
template <class T> struct TileBatch {
  static constexpr int ROOM = 256 / sizeof(T);
  alignas(64) T distance_sq[ROOM][TILE], fpair[ROOM][TILE], energy[ROOM][TILE];
  std::uint16_t mask[ROOM];    // of the listed pairs that are within the longest cutoff
  std::uint8_t level[2 * ROOM], image[2 * ROOM];    // each run fills ROOM of them, in few stores
  const Tile *tiles;
  // For each vector of a tile, a bit for each tile that has such a pair there. Packing those tiles
  // would make each store's address wait for the test of the tile before, and many processors hold
  // all loads back until it is known.
  std::uint64_t live[TILE];
};

// What a loop sums up pair by pair, besides the forces.
enum : unsigned { OF_ENERGY = 1, OF_VIRIAL = 2, BY_ATOM = 4 };
constexpr unsigned totals_for(Tally tally)
{
  return (tally >= Tally::Global ? OF_ENERGY : 0U) | (tally != Tally::None ? OF_VIRIAL : 0U) |
      (tally == Tally::PerAtom ? BY_ATOM : 0U);
}

template <class T> struct ForceInput;

// Adds one side's terms to a batch of tiles of cluster i, and returns its energy if that is wanted.
template <class T> using SideLoop = double (*)(const ForceInput<T> &, int i, TileBatch<T> &);

template <class T> struct ForceInput {
  TileInput<T> tiles;    // its table is the van der Waals side's
  Scales scales;
  T weights[SIDES][4];    // of special pairs
  // If not null, the virial comes from Moments. A loop that sums none up adds the images' share.
  const double (*shifts)[3];

  // For batches only.
  const TypeTable<T> *coulomb_table;
  const T *charges, *slopes;    // by slot; for the second see formula/eam.h
  const T *curves;
  std::atomic<bool> *is_off_curve;    // set if a distance or a density is outside its table
  T longest_cutsq, to_rsq;
  SideLoop<T> sides[SIDES];
  bool has_energy;
  // For fluids only. Each cluster has the four values of its first input, then those of the next.
  const T *inputs;
  const FluidArgs *fluid;
};

// What will be needed right after a block, if the system is too large for the cache.
struct Lookahead {
  const BlockList *next = nullptr;
  const double *rows[STATE_ROWS + 3] = {};    // of this block, for its pass
  int nrows = 0;
};

// Adds the tiles of a block to `wide`, and their sums, in the user's units, to `totals`.
template <class T>
using BlockLoop = void (*)(const ForceInput<T> &, const BlockList &, const Lookahead &, int first,
                           int last, void *wide, double *totals);

// The virial as the sum of position times force, which takes a few operations for each atom in
// place of nine for each pair.
struct Moments {
  const double *x[3];
  Vec3 center;
  double unit;    // of the forces in the wide buffer
  double *virial;
};

// Where the rows of the wide buffer go.
struct SumRows {
  struct Row {
    double *to, scale;
    bool adds;
  } rows[int{ANSWER_ROWS} + MOST_FLUID_SUMS];
  int count = 0;
  std::optional<Moments> moments;
};

// Moves clusters [first, last) of `wide` into rows that start at the first of them.
template <class T> void drain(const SumRows &sums, void *wide, int first, int last);

// Plain Lennard-Jones has short lists and a cheap formula, and does each tile from start to end.
template <class T> BlockLoop<T> lj_loop(const TypeTable<T> &table, unsigned totals);

// All else collects the tiles that have a pair within the cutoff, and has each side go over them.
// So no loop exists for a pair of sides, and no formula runs on tiles that are only in the skin.
// It sets in.sides and in.has_energy.
template <class T>
BlockLoop<T> batch_loop(const Potential &potential, unsigned totals, ForceInput<T> &in);

// ---- packed_pairs.cpp

// The sides that pack their pairs; see formula/potentials.h. It throws if there is no such formula.
template <class T>
SideLoop<T> packed_side(const std::string &formula, const TypeTable<T> &table, bool energy);

template <class T> struct EmbeddingLoops {
  BlockLoop<T> add_densities;
  // Turns a block's densities into slopes, in place and in `slopes`, and sets its energies.
  void (*embed)(const ForceInput<T> &, const int *types, int slots, double *densities, T *slopes,
                double *energies);
};
template <class T> EmbeddingLoops<T> embedding_loops(const TypeTable<T> &table);

// ---- fluid_tiles.cpp and fluid_particles.cpp

// Such a formula costs less than finding out which tiles need it.
constexpr bool is_cheap_fluid(int inputs)
{
  return inputs == 1;
}

// The wide buffer has the answers, if the loop has forces, and then its sums.
template <class T> BlockLoop<T> fluid_loop(FluidLoop loop, const TypeTable<T> &table, Tally tally);

struct FluidBlock {
  FluidLoop loop;
  const FluidArgs &args;
  const RecordTable<double> &by_type;
  const BlockRows &rows;
  int slots;
};

// Fills a row for each input but the ID.
void make_inputs(const FluidBlock &block, double (*inputs)[BLOCK_SLOTS]);
void finish_particles(const FluidBlock &block, const double *const *sums);

// ---- star_loops.cpp

// The neighbors of this many slots lie side by side, as slot * STAR_IMAGES + image.
constexpr int STAR_GROUP = TILE, STAR_IMAGES = 32;
// Each slot's sums are side by side too: its answers, padded to a multiple of four.
constexpr int star_sums(Tally tally)
{
  return tally == Tally::PerAtom ? 12 : 4;
}

template <class T> struct StarPoint {
  Coord<T> x[3];
  Int<T> element;
};

template <class T> struct StarInput {
  const StarPoint<T> *points;    // by slot
  StarPoint<T> shifts[FUSE_IMAGES];
  const StarTables<T> *tables;
  int elements;
  Scales scales;
  const std::uint32_t *neighbors;    // `room` rows for each group
  const std::int32_t *counts;
  int room;
  double reach;    // past any cutoff
};

// Adds the stars of groups [first, last) to `sums`, in the formula's units, and to `totals`.
// `scratch` has star_scratch_bytes().
template <class T>
using StarLoop = void (*)(const StarInput<T> &, int first, int last, void *scratch, T *sums,
                          double *totals);
template <class T> StarLoop<T> star_loop(const std::string &formula, bool uniform, Tally tally);
constexpr std::size_t star_scratch_bytes(int room)
{
  return WIDE_BYTES * (SPOKE_FIELDS + 1) * (room + 1);
}

// ---- term_loops.cpp

// The rows in which terms find their atoms.
struct TermAtoms {
  const double *x[3], *shared[SHARED_ROWS];
  double *f[3], *energy, *virial[6];    // the last two only for per-atom tallies
  int first, last;                      // the atoms that take answers
  const Frame &box;
};

// Adds `count` records, as in a TermSet, to the atoms and to SUMS totals. A Trouble gets only the
// number of its record and its value.
void add_terms(const TermSet &set, const int *records, int count, const TermAtoms &atoms,
               Tally tally, double *totals, std::vector<Trouble> &troubles);

// ---- mesh_loops.cpp

// A charge on a brick of the mesh.
template <class T> struct MeshCharge {
  T place[3], charge;
  int slot, plane;
  std::int64_t offset;    // of the first point of its stencil
};

template <class T> struct MeshInput {
  const MeshCharge<T> *charges;
  int count, order;
  std::int64_t row, plane;    // the brick's strides
  const MeshSpline *spline;
};

// Bricks are read and written up to this many values past a stencil.
constexpr int MESH_OVERREACH = 16;

// Adds the charges to planes [first, last) of a brick.
template <class T> void spread_charges(const MeshInput<T> &in, int first, int last, T *brick);
// Adds charge times factor times field to rows. The brick has three fields side by side, and
// `rows` has the first `count` of them.
template <class T>
void gather_fields(const MeshInput<T> &in, const T *brick, int count, const double *factors,
                   double *const *rows);

// ---- block_passes.cpp

// Runs a pass on the first `slots` slots, and adds to its sums. Slots up to the end of the block
// must be readable, and in no group. Returns whether it found a displacement past its trigger.
bool run_pass(const Pass &pass, const BlockRows &rows, int slots, double *sums);

void pack_positions(const BlockRows &rows, int clusters, const Vec3 &origin, double quantum,
                    ClusterPos<float> *pos);
void pack_positions(const BlockRows &rows, int clusters, ClusterPos<double> *pos);

// Between the host's x y z x y z and three rows.
void split_triples(const double *triples, int count, double *const *rows);
void join_triples(const double *const *rows, int count, double *triples);

}    // namespace fuse::cpu

#endif
