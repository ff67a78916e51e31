#ifndef LMP_FUSE_COLLECTIVES_H
#define LMP_FUSE_COLLECTIVES_H

// Small agreements between ranks. Every rank must make the call.

#include "comm.h"
#include "lammps.h"

#include <string>

namespace LAMMPS_NS {

inline bool fuse_on_any_rank(bool here, const LAMMPS *lmp)
{
  int mine = here, any = mine;
  if (lmp->comm->nprocs > 1) MPI_Allreduce(&mine, &any, 1, MPI_INT, MPI_MAX, lmp->world);
  return any;
}

// The text that rank `root` gives.
inline std::string fuse_text_of_rank(int root, std::string text, const LAMMPS *lmp)
{
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, lmp->world);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, lmp->world);
  return text;
}

}    // namespace LAMMPS_NS

#endif
