#ifndef FUSE_CPU_REAL_TRANSFORM_H
#define FUSE_CPU_REAL_TRANSFORM_H

#include "mesh.h"

#include <fftw3.h>

#include <memory>
#include <mutex>

namespace fuse::cpu {

// FFTW's planner is shared by all threads of a process.
inline std::mutex fftw_planner;

// One direction of FFTW's transform of a whole mesh, from one array to another, which it does in
// half the time of a transform in place. The rows of points are as long as those of waves.
//
// It must not outlive the sweep that needs it. Whenever LAMMPS drops a transform of its own, it has
// FFTW free what all plans rely on. Planning again takes some tens of microseconds.
template <class T> class RealTransform {
  using Plan = std::conditional_t<std::is_same_v<T, float>, fftwf_plan_s, fftw_plan_s>;

  template <class InFloat, class InDouble>
  static constexpr auto pick(InFloat single, InDouble twice)
  {
    if constexpr (std::is_same_v<T, float>)
      return single;
    else
      return twice;
  }
  struct Destroy {
    void operator()(Plan *plan) const
    {
      const std::lock_guard<std::mutex> lock(fftw_planner);
      pick(fftwf_destroy_plan, fftw_destroy_plan)(plan);
    }
  };
  static auto as_complex(T *values) { return reinterpret_cast<T(*)[2]>(values); }

  std::unique_ptr<Plan, Destroy> plan;
  const bool forward;

 public:
  // It then serves any arrays that are aligned like these. The plan is estimated, since measured
  // ones would round differently from run to run.
  RealTransform(const MeshShape &mesh, bool forward, T *points, T *waves) : forward(forward)
  {
    const std::lock_guard<std::mutex> lock(fftw_planner);
    const int n[] = {mesh.count[2], mesh.count[1], mesh.count[0]};
    const int room[] = {n[0], n[1], 2 * spectrum_row(mesh)};
    plan.reset(
        forward ? pick(fftwf_plan_many_dft_r2c, fftw_plan_many_dft_r2c)(
                      3, n, 1, points, room, 1, 0, as_complex(waves), nullptr, 1, 0, FFTW_ESTIMATE)
                : pick(fftwf_plan_many_dft_c2r, fftw_plan_many_dft_c2r)(3, n, 1, as_complex(waves),
                                                                        nullptr, 1, 0, points, room,
                                                                        1, 0, FFTW_ESTIMATE));
  }

  // Going back destroys the waves.
  void run(T *points, T *waves) const
  {
    if (forward)
      pick(fftwf_execute_dft_r2c, fftw_execute_dft_r2c)(plan.get(), points, as_complex(waves));
    else
      pick(fftwf_execute_dft_c2r, fftw_execute_dft_c2r)(plan.get(), as_complex(waves), points);
  }
};

}    // namespace fuse::cpu

#endif
