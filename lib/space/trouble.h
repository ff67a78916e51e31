// A term whose formula reported trouble or, in a set below, a finding of another loop.
typedef struct {
  int set, term;
  int64 step;
  double value;    // negative if the run cannot go on
} Trouble;

#define FUSE_MESH_TROUBLE (-1)       // an atom is off the mesh
#define FUSE_TABLE_TROUBLE (-2)      // a pair is closer than the start of its table
#define FUSE_DENSITY_TROUBLE (-3)    // a density is past the end of its table
