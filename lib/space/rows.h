// Both engines keep per-atom values as rows, one for each component, in sorted order.

// Rows of doubles that follow the atoms through a sort.
enum { ROW_X = 0, ROW_V = 3, ROW_INVERSE_MASS = 6, STATE_ROWS = 7 };

// Rows of ints. The index is the atom's place in the host's arrays, and types count from 0.
enum { ROW_INDEX = 0, ROW_TYPE = 1, ROW_MASK = 2, LABEL_ROWS = 3 };

// Rows that a force evaluation fills. The last seven exist only for per-atom tallies.
enum { ROW_F = 0, ROW_ENERGY = 3, ROW_VIRIAL = 4, FORCE_ROWS = 3, ANSWER_ROWS = 10 };

// Rows of a vector and the inverse mass, that ghosts have too; see Force::Share.
enum { SHARED_ROWS = 4 };

// Global sums of a force evaluation.
enum { SUM_ENERGY = 0, SUM_VIRIAL = 1, SUM_COULOMB = 7, SUMS = 8 };

// The two axes of virial component n, in LAMMPS's order xx yy zz xy xz yz.
#define FUSE_VIRIAL_A(n) ((n) < 3 ? (n) : (n) == 5 ? 1 : 0)
#define FUSE_VIRIAL_B(n) ((n) < 3 ? (n) : (n) == 3 ? 1 : 2)

// The fields of a spoke; see formula/stars.h.
enum {
  SPOKE_UNIT = 0,
  SPOKE_LENGTH = 3,
  SPOKE_INVERSE = 4,
  SPOKE_ELEMENT = 5,
  SPOKE_SCRATCH = 6,
  SPOKE_ANSWERS = 9,
  SPOKE_FORCE = SPOKE_ANSWERS + ROW_F,
  SPOKE_ENERGY = SPOKE_ANSWERS + ROW_ENERGY,
  SPOKE_VIRIAL = SPOKE_ANSWERS + ROW_VIRIAL,
  SPOKE_FIELDS = SPOKE_ANSWERS + ANSWER_ROWS
};
