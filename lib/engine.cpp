#include "engine.h"

#include <stdexcept>

namespace fuse {

void check_pairs(const std::vector<ListedPair> &pairs, int nlocal, int natoms)
{
  for (const ListedPair &pair : pairs)
    if (pair.i < 0 || pair.i >= nlocal || pair.j < 0 || pair.j >= natoms ||
        pair.image >= FUSE_IMAGES || pair.level > 3)
      throw std::logic_error("a list entry is out of range");
}

void check_rows(const Pass &pass, const std::vector<int> &index, const std::vector<int> &types,
                int natoms, int ntypes, int columns, int images)
{
  std::vector<bool> seen(natoms);
  int found = 0;
  for (std::size_t slot = 0; slot < index.size(); slot++) {
    if (types[slot] < 0 || types[slot] >= ntypes) throw std::logic_error("a type is out of range");
    if (index[slot] == -1) continue;
    if (index[slot] < 0 || index[slot] >= natoms || seen[index[slot]])
      throw std::logic_error("the sorted order is not a permutation");
    seen[index[slot]] = true;
    found++;
  }
  if (found != natoms) throw std::logic_error("the sorted order lacks an atom");
  for (const Stage &stage : pass.stages)
    if (stage.column < 0 || stage.column + stage.info().columns > columns ||
        (stage.info().reads & USES_IMAGE && images < 0))
      throw std::logic_error("a stage names a column that does not exist");
}

}    // namespace fuse
