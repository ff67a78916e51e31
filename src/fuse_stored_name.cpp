#include "fuse_stored_name.h"

#include "input.h"
#include "lammps.h"

using namespace LAMMPS_NS;

namespace {
constexpr int SUFFIX_LENGTH = sizeof "/fuse" - 1;
}

void LAMMPS_NS::fuse_store_stock_name_in_restart(const std::string &written, FILE *file)
{
  if (!utils::strmatch(written, "/fuse$")) return;
  if (fseek(file, -static_cast<long>(sizeof(int) + written.size() + 1), SEEK_CUR) != 0) return;

  const std::string name = written.substr(0, written.size() - SUFFIX_LENGTH);
  const int length = static_cast<int>(name.size()) + 1;
  fwrite(&length, sizeof length, 1, file);
  fwrite(name.c_str(), 1, length, file);
}

void LAMMPS_NS::fuse_store_stock_name_in_data(const LAMMPS *lmp, FILE *file)
{
  // write_coeff calls the same functions, after a heading of its own.
  if (!utils::strmatch(lmp->input->command ? lmp->input->command : "", "^write_data")) return;
  if (fseek(file, -(SUFFIX_LENGTH + 2), SEEK_CUR) == 0) fputs("\n\n", file);
}
