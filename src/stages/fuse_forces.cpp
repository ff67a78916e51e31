// Fixes that replace or add to the force. Run on no atoms, their stock code evaluates their
// variables and clears their results. Where KOKKOS has a subclass, the call names the parent.

#include "atom.h"
#include "fix_addforce.h"
#include "fix_aveforce.h"
#include "fix_enforce2d.h"
#include "fix_gravity.h"
#include "fix_setforce.h"
#include "fix_spring_self.h"
#include "fix_viscous.h"
#include "input.h"
#include "stages/fuse_stages.h"
#include "update.h"
#include "variable.h"

#include <algorithm>

using namespace LAMMPS_NS;

namespace {

// What setforce, addforce and aveforce share: three values, each perhaps a variable, and a region.
template <class Stock> struct ThreeValues : FuseStagesOf<Stock> {
  using FuseStagesOf<Stock>::FuseStagesOf;

  std::string obstacle() const override
  {
    const Stock &stock = this->fix;
    return stock.region ? "it has a region"
                        : this->variables_obstacle({stock.xstr, stock.ystr, stock.zstr});
  }

  // The arguments of set_force. A value of NULL has style 0.
  std::vector<double> replacing(double x, double y, double z) const
  {
    const Stock &stock = this->fix;
    return {1.0 * !stock.xstyle, 1.0 * !stock.ystyle, 1.0 * !stock.zstyle, x, y, z};
  }
};

struct SetForce final : ThreeValues<FixSetForce> {
  using ThreeValues::ThreeValues;

  void act(int) override
  {
    without_atoms([this] { fix.FixSetForce::post_force(queue.vflag); });
    add(Kind::set_force, replacing(fix.xvalue, fix.yvalue, fix.zvalue),
        if_observed([this](const double *before) { std::copy_n(before, 3, fix.foriginal); }));
  }
};

struct AddForce final : ThreeValues<FixAddForce> {
  using ThreeValues::ThreeValues;

  std::string obstacle() const override
  {
    return fix.estr ? "it has an energy variable" : ThreeValues::obstacle();
  }
  void start() override { queue.need_images(); }

  void act(int) override
  {
    if (update->ntimestep % fix.nevery) return;
    without_atoms([this] { fix.FixAddForce::post_force(queue.vflag); });
    const Args force{fix.xvalue, fix.yvalue, fix.zvalue};
    // With `every`, the results stand for later steps too.
    if (queue.observed || fix.nevery > 1)
      add(Kind::force_work, after_edges(force),
          [this, virial = fix.evflag && fix.vflag_global](const double *sums) {
            std::copy_n(sums, 4, fix.foriginal);
            if (virial) std::copy_n(sums + 4, 6, fix.virial);
          });
    add(Kind::add_force, force);
  }
};

struct AveForce final : ThreeValues<FixAveForce> {
  using ThreeValues::ThreeValues;

  void act(int) override
  {
    const std::vector<double> sums = sum_now(Kind::set_force, {1.0, 1.0, 1.0, 0.0, 0.0, 0.0});
    std::copy_n(sums.begin(), 4, fix.foriginal_all);
    if (sums[3] == 0.0) return;
    const auto value = [&](int axis, const char *variable, int index, double constant) {
      return sums[axis] / sums[3] + (variable ? input->variable->compute_equal(index) : constant);
    };
    const double x = value(0, fix.xstr, fix.xvar, fix.xvalue),
                 y = value(1, fix.ystr, fix.yvar, fix.yvalue);
    add(Kind::set_force, replacing(x, y, value(2, fix.zstr, fix.zvar, fix.zvalue)));
  }
};

struct Gravity final : FuseStagesOf<FixGravity> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override
  {
    return variables_obstacle(
        {fix.mstr, fix.vstr, fix.pstr, fix.tstr, fix.xstr, fix.ystr, fix.zstr});
  }

  void act(int) override
  {
    without_atoms([this] { fix.FixGravity::post_force(queue.vflag); });
    if (!fix.disable)
      add(Kind::gravity, {fix.xacc, fix.yacc, fix.zacc},
          if_observed([this](const double *energy) { fix.egrav = *energy; }));
  }
};

struct Viscous final : FuseStagesOf<FixViscous> {
  using FuseStagesOf::FuseStagesOf;

  int column = 0;

  void start() override
  {
    column = queue.add_columns({[this](int first, int count, double *out) {
      for (int n = 0; n < count; n++) out[n] = fix.gamma[atom->type[first + n]];
    }});
  }

  void act(int) override { add(Kind::viscous, {1.0}, nullptr, column); }
};

struct SpringSelf final : FuseStagesOf<FixSpringSelf> {
  using FuseStagesOf::FuseStagesOf;

  int column = 0;

  std::string obstacle() const override { return variables_obstacle({fix.kstr}); }

  void start() override
  {
    const auto anchors_on = [this](int axis) {
      return [this, axis](int first, int count, double *out) {
        for (int n = 0; n < count; n++) out[n] = fix.xoriginal[first + n][axis];
      };
    };
    column = queue.add_columns({anchors_on(0), anchors_on(1), anchors_on(2)});
    queue.need_images();
  }

  void act(int) override
  {
    without_atoms([this] { fix.post_force(queue.vflag); });
    add(Kind::tether, after_edges({fix.xflag * fix.k, fix.yflag * fix.k, fix.zflag * fix.k}),
        if_observed([this](const double *energy) { fix.espring = *energy; }), column);
  }
};

struct Enforce2D final : FuseStagesOf<FixEnforce2D> {
  using FuseStagesOf::FuseStagesOf;

  std::string obstacle() const override
  {
    return atom->omega_flag || atom->angmom_flag || atom->torque_flag ? "the atoms can rotate" : "";
  }

  void act(int) override { add(Kind::flatten, {0.0}); }
};

}    // namespace

FuseStageMakers LAMMPS_NS::fuse_force_stages()
{
  return {
      {"FixSetForce", fuse_make_stages<SetForce>},  {"FixAddForce", fuse_make_stages<AddForce>},
      {"FixAveForce", fuse_make_stages<AveForce>},  {"FixGravity", fuse_make_stages<Gravity>},
      {"FixViscous", fuse_make_stages<Viscous>},    {"FixSpringSelf", fuse_make_stages<SpringSelf>},
      {"FixEnforce2D", fuse_make_stages<Enforce2D>}};
}
