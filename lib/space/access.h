// The parts of a particle that a stage reads or writes.
enum {
  USES_X = 1,
  USES_V = 2,
  USES_F = 4,
  USES_MASS = 8,
  USES_IMAGE = 16,
  USES_NOISE = 32,
  USES_OWN = 64,
  USES_FIELDS = 128    // its columns are those of space/fields.h, which the host has too
};

// A stage writes only its own columns from this one on.
#define FUSE_FIRST_WRITTEN_COLUMN 2
