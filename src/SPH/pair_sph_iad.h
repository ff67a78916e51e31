#ifdef PAIR_CLASS
// clang-format off
PairStyle(sph/iad,FusedPair<PairSPHIAD>);
PairStyle(sph/iad/fuse,FusedPair<PairSPHIAD>);
// clang-format on
#else

#ifndef LMP_PAIR_SPH_IAD_H
#define LMP_PAIR_SPH_IAD_H

#include "fuse_pair.h"
#include "pair.h"

#include <vector>

namespace LAMMPS_NS {

// The commands and the restart record of sph/iad. Its forces exist only in FUSE's engines.
class PairSPHIAD : public Pair {
 public:
  explicit PairSPHIAD(LAMMPS *lmp);
  ~PairSPHIAD() override;

  void compute(int, int) override;
  void settings(int narg, char **arg) override;
  void coeff(int narg, char **arg) override;
  void init_style() override;
  double init_one(int i, int j) override;
  void write_restart(FILE *file) override;
  void read_restart(FILE *file) override;
  void write_restart_settings(FILE *file) override;
  void read_restart_settings(FILE *file) override;

  // The index of the custom vector of smoothing lengths, which is made if there is none.
  int find_lengths();

  double longest = 0.0;      // smoothing length
  double neighbors = 0.0;    // that the lengths aim at; 0 leaves them as they are
  std::vector<double> gamma;
  double **alpha = nullptr;

 private:
  void allocate();
  void transfer(FILE *file, bool reads, std::vector<double> &values);
};

void fuse_describe(const PairSPHIAD &style, int i, int j, FuseInteraction &out);
std::shared_ptr<FuseFluid> fuse_fluid(PairSPHIAD &style);

}    // namespace LAMMPS_NS

#endif
#endif
