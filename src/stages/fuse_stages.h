#ifndef LMP_FUSE_STAGES_H
#define LMP_FUSE_STAGES_H

#include "stages/fuse_stage_queue.h"

#include <array>
#include <map>
#include <memory>
#include <string>

namespace LAMMPS_NS {

class Compute;
class Fix;
class FuseTermSource;

// A stock fix's work on the atoms, as stages. The stock object keeps its settings, its state, its
// output and its restart record, and its own code still does whatever concerns no single atom.
class FuseStages : protected Pointers {
 public:
  FuseStages(LAMMPS *lmp, Fix &fix, FuseStageQueue &queue) : Pointers(lmp), queue(queue), base(fix)
  {
  }

  // Why this fix, with these keywords, must run as stock code, or nothing.
  virtual std::string obstacle() const { return {}; }
  // Called once, if there is no obstacle. It may add up to MOST_COLUMNS columns to the queue.
  virtual void start() {}
  static constexpr int MOST_COLUMNS = 8;
  // Stands in for one of the fix's hooks, given as its bit of the fix's mask.
  virtual void act(int hook) = 0;
  // Whether its pre_exchange() would do anything now.
  virtual bool flips_box() const { return false; }
  // Whether it draws noise, and so must stand in for the fix's setup() too.
  virtual bool is_noisy() const { return false; }
  // The terms that it has the engine add, if any.
  virtual std::shared_ptr<FuseTermSource> terms() { return nullptr; }
  // Whether the stock code has to act in this step after all.
  virtual bool needs_stock() const { return false; }
  // Gives the stock object the per-atom state that it would have. Nothing is pending.
  virtual void hand_back() {}

 protected:
  using Args = std::vector<double>;
  using Kind = fuse::StageKind;
  using Delivery = fuse::Planner::Delivery;

  void add(Kind kind, Args args, Delivery delivery = nullptr, int column = 0);
  std::vector<double> sum_now(Kind kind, Args args, int column = 0);
  // For results that are only output, which nearly no step has.
  Delivery if_observed(Delivery delivery) const
  {
    return queue.observed ? std::move(delivery) : nullptr;
  }
  // The box's edge matrix, then `more`.
  Args after_edges(const Args &more) const;

  // Runs stock code on no atoms.
  void without_atoms(const std::function<void()> &stock_code);
  // Runs stock code that changes velocities linearly on three stand-in atoms, and returns its
  // matrix as xx yy zz yz xz xy.
  std::array<double, 6> velocity_map(const std::function<void()> &stock_code);
  // Runs stock code that scales velocities, and adds the same scaling as a stage.
  void scale_as(const std::function<void()> &stock_code);
  // Runs stock code that changes the box, and has the atoms of a group (0 for none) follow it.
  void remap_as(int groupbit, const std::function<void()> &stock_code);

  // Obstacles that many fixes share.
  std::string variables_obstacle(std::initializer_list<const char *> names) const;
  static std::string computes_obstacle(const Compute *temperature,
                                       const Compute *pressure = nullptr);
  // Makes known all that these computes will ask for.
  void measure(const Compute *temperature, const Compute *pressure = nullptr);

  FuseStageQueue &queue;

 private:
  Fix &base;
};

template <class Stock> class FuseStagesOf : public FuseStages {
 public:
  FuseStagesOf(LAMMPS *lmp, Fix &stock, FuseStageQueue &queue) :
      FuseStages(lmp, stock, queue), fix(static_cast<Stock &>(stock))
  {
  }

 protected:
  Stock &fix;
};

// By the name of the stock class.
using FuseStageMakers =
    std::map<std::string, std::unique_ptr<FuseStages> (*)(LAMMPS *, Fix &, FuseStageQueue &)>;
const FuseStageMakers &fuse_stage_makers();

template <class Stages>
std::unique_ptr<FuseStages> fuse_make_stages(LAMMPS *lmp, Fix &fix, FuseStageQueue &queue)
{
  return std::make_unique<Stages>(lmp, fix, queue);
}

FuseStageMakers fuse_integrator_stages();
FuseStageMakers fuse_bath_stages();
FuseStageMakers fuse_force_stages();
FuseStageMakers fuse_wall_stages();
FuseStageMakers fuse_constraint_stages();
FuseStageMakers fuse_particle_stages();

}    // namespace LAMMPS_NS

#endif
