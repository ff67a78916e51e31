// Constants and parameter blocks that host code and kernels share. Members are ordered so that
// every compiler lays them out alike.

// The threads in a block. A kernel has those of its variant.
#ifndef FUSE_BLOCK
#define FUSE_BLOCK 128
#endif

// A neighbor entry is an index, then the image, then (with links) the level of a special pair.
#define FUSE_INDEX_BITS(links) ((links) ? 25 : 27)
// Lists hold groups of four entries, interleaved over this many atoms.
#define FUSE_INTERLEAVE 32

// The blocks of a three-body kernel that one processor has registers for.
#define FUSE_STAR_BLOCKS(mixed) ((mixed) ? 6 : 4)

#define FUSE_MOST_SHARED 6
#define FUSE_MAX_STAGES 32
#define FUSE_MAX_STAGE_ARGS 128

// Words that kernels report to the host in.
enum { STATUS_TROUBLE, STATUS_MOST_GROUPS, STATUS_TRIGGERED, STATUS_MOST_CELLS, STATUS_WORDS };
typedef struct {
  int status[STATUS_WORDS], has_troubles;
} Notice;

// Atoms with no ghost among their neighbors can be done while the ghosts are on their way.
enum { PHASE_ALL, PHASE_INTERIOR, PHASE_BOUNDARY };

// Row r of a group of rows starts at r * stride.
typedef struct {
  int natoms, nlocal, stride;
  int groups;             // room in each atom's list
  int columns, images;    // see Columns
} Sizes;

typedef struct {
  int count[3];
  int bins, layers;      // each layer has this many bins
  int rows;              // of the stencil
  int capacity, room;    // sparse: the cells, and the ranges of each, that there is room for
} Cells;

typedef struct {
  double to_rsq, to_force, to_energy, to_virial;    // see Scales
  double weights[2][4],
      shared[2][FUSE_MOST_SHARED];    // by side: of special pairs, and see TypeTable
  int64 step;
  int ntypes;
  int phase;           // which atoms to do
  int adds, unused;    // to the forces that are there
} PairArgs;

typedef struct {
  double to_length;    // from a coordinate difference to the formula's units
  double to_sum,
      sum_length;    // from its energy to that of the sums, and their length in its units
  int elements, unused;
} StarArgs;

#define FUSE_TROUBLE_ROOM 255
typedef struct {
  int count, unused;
  Trouble fatal, others[FUSE_TROUBLE_ROOM];
} TroubleLog;

typedef struct {
  double origin[3], per_quantum;
} Packing;

typedef struct {
  double args[FUSE_MAX_STAGE_ARGS];
  double trigger_sq;
  int groupbit[FUSE_MAX_STAGES], column[FUSE_MAX_STAGES];
  int first_block, all_blocks;    // of the sweep, which can take two launches
  int serial;    // a triggered pass writes its serial number, so no flag needs clearing
  int unless;    // the sweep does nothing if the pass with this number was triggered
} PassArgs;
