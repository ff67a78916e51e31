#ifndef LMP_FUSE_HOOKS_H
#define LMP_FUSE_HOOKS_H

#include "fuse_needs.h"
#include "stages/fuse_stages.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace LAMMPS_NS {

class FuseMirror;
class FuseSession;

// Calls the script's fixes in LAMMPS's order, each in the way that suits it: as stages, or as stock
// code with the atoms that it needs.
class FuseHooks : protected Pointers {
 public:
  FuseHooks(LAMMPS *lmp, FuseSession &session);
  ~FuseHooks() override;

  // Fixes that keep the run in host mode, and the summary's lines about the others.
  std::vector<std::string> obstacles, remarks;
  bool has_synced = false;
  std::vector<std::shared_ptr<FuseTermSource>> terms;    // of the fixes

  FuseStageQueue queue;
  FuseMirror *mirror = nullptr;    // null in host mode

  // If it is set, every call of a fix's stock code goes through this.
  std::function<void(Fix *, const std::function<void()> &)> around_stock;

  // Has noisy fixes use their stages in LAMMPS's coming set-up, until this object is destroyed.
  void stand_in_for_setup();
  // For host mode. Noisy fixes keep their stages, and with them their random numbers.
  void leave_few_atoms_to_stock();
  // To be called once LAMMPS has counted the step.
  void open_step(int eflag, int vflag, bool is_last);
  bool reader_is_due() const;
  // Whether stock fixes act on the atoms; they might also read the results of fused ones.
  bool has_stock() const { return has_synced || !obstacles.empty(); }
  void call(int hook);
  // Whether a fix needs LAMMPS's arrays at the coming rebuild.
  bool needs_host_rebuild() const;
  // In place of the hook pre_neighbor, when LAMMPS has moved atoms between ranks for an engine.
  void note_migration();
  void hand_back();

  // Runs stock code that changes no atom.
  void read(FuseNeeds needs, const std::function<void()> &stock_code);
  // Finishes the pending stages, and makes LAMMPS's arrays current.
  void bring_atoms();

 private:
  enum class Role { Stages, Reader, Balancer, Stock };
  struct Actor {
    Fix *fix;
    int slot, hooks;
    Role role;
    FuseNeeds needs;    // of a reader
    std::unique_ptr<FuseStages> stages;
  };
  class SetupStandIn;

  Actor audit(int slot);
  bool is_called(const Actor &actor, int hook) const;
  template <class Code> void run_stock(Fix *fix, const Code &code)
  {
    around_stock ? around_stock(fix, code) : code();
  }
  void call_stock(const Actor &actor, int hook);

  FuseSession &session;
  std::vector<Actor> actors;
  std::vector<std::unique_ptr<SetupStandIn>> stand_ins;
  const bool needs_ghosts;
};

}    // namespace LAMMPS_NS

#endif
