// Restart files of each family of styles, from either code to the other.
#include "materials.h"
#include "molecules.h"

#include <gmock/gmock.h>

namespace {

struct Resumed {
  std::string system;
  std::string unstored;    // what a restart file does not hold
};

FOR_MAIN_BACKENDS(Restarts);

TEST_P(Restarts, MoveBothWaysAndContinueAsStocksDo)
{
  const Resumed cases[] = {
      {water(Water::SPCE, 6),
       "kspace_style pppm 1e-4\npair_modify table 0\n" + RIGID_WATER +
           "fix move all nvt temp 300 300 50\n"},
      {crystal("fcc 3.615"),
       with_file("eam/alloy", "Cu_mishin1.eam.alloy", "Cu") +
           "fix move all npt temp 900 900 0.1 aniso 0 0 1\n"},
      {liquid() + "pair_style dpd 0 1.9 7\npair_coeff * * 25 4.5\n",
       "comm_modify vel yes\nfix move all nve\nfix tether all spring/self 2\n"}};
  const std::string by_stock = scratch_file("stock.restart"),
                    by_fuse = scratch_file("fuse.restart");
  for (const Resumed &test : cases) {
    Twins writers(GetParam());
    ASSERT_TRUE(
        ran_fused(writers.run(test.system + test.unstored + "run 10"), GetParam(), "resident"));
    writers.stock.run("write_restart " + by_stock);
    writers.fused.run("write_restart " + by_fuse);
    EXPECT_THAT(contents_of(by_fuse), testing::Not(testing::HasSubstr("/fuse")));

    Twins readers(GetParam());
    const std::string rest = "\n" + test.unstored + "run 10";
    readers.stock.run("read_restart " + by_fuse + rest);
    EXPECT_TRUE(
        ran_fused(readers.fused.run("read_restart " + by_stock + rest), GetParam(), "resident"));
    readers.expect_same();
  }
}

}    // namespace
