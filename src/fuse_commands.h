#ifdef COMMAND_CLASS
// clang-format off
CommandStyle(fuse,FuseCommand);
CommandStyle(run/fuse,RunFuse);
CommandStyle(minimize/fuse,MinimizeFuse);
CommandStyle(rerun/fuse,RerunFuse);
// clang-format on
#else

#ifndef LMP_FUSE_COMMANDS_H
#define LMP_FUSE_COMMANDS_H

#include "minimize.h"
#include "rerun.h"
#include "run.h"

namespace LAMMPS_NS {

class FuseCommand : public Command {
 public:
  using Command::Command;
  void command(int narg, char **arg) override;
};

// A stock command followed by FUSE's summary. A plug-in is loaded after the run style is made, so
// this is also where the suffix reaches it.
template <class Stock> class FuseReporting : public Stock {
 public:
  using Stock::Stock;
  void command(int narg, char **arg) override;
};

using RunFuse = FuseReporting<Run>;
using MinimizeFuse = FuseReporting<Minimize>;
using RerunFuse = FuseReporting<Rerun>;

}    // namespace LAMMPS_NS

#endif
#endif
