// A term whose formula reported trouble or, in set FUSE_MESH_TROUBLE, an atom that is off the mesh.
typedef struct {
  int set, term;
  int64 step;
  double value;    // negative if the run cannot go on
} Trouble;

#define FUSE_MESH_TROUBLE (-1)
