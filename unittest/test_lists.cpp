// The engines' lists against a search of all pairs, without LAMMPS.
#include "cpu/cpu_engine.h"
#include "gpu/gpu_engine.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

using namespace fuse;

namespace {

constexpr double CUTOFF = 2.0, SKIN = 0.3, REACH = CUTOFF + SKIN;

struct System {
  Frame frame{};
  std::vector<double> x;
  std::vector<int> type;
  int nlocal = 0, dimension = 3;

  int count() const { return static_cast<int>(type.size()); }
  double distance(int i, int j, int image) const
  {
    double shift[3], sum = 0.0;
    image_shift(&frame, image, shift);
    for (int k = 0; k < 3; k++) sum += std::pow(x[3 * i + k] - x[3 * j + k] - shift[k], 2);
    return std::sqrt(sum);
  }
  bool has_image(int image) const
  {
    return (image % 3 == 0 || frame.wraps[0]) && (image / 3 % 3 == 0 || frame.wraps[1]) &&
        (image / 9 == 0 || frame.wraps[2]);
  }
};

// From one reach across to vast, with atoms spread out or in clumps that straddle the faces.
System random_system(std::mt19937 &random)
{
  const auto between = [&](double a, double b) {
    return a + (b - a) * static_cast<double>(random()) / 4294967296.0;
  };
  System made;
  made.dimension = random() % 4 ? 3 : 2;
  const double longest = random() % 4 ? 30.0 : 3000.0;
  do {
    Vec3 lo{}, hi{}, tilt{};
    for (int k = 0; k < 3; k++) {
      lo[k] = between(-50, 50);
      hi[k] = lo[k] + REACH * std::pow(longest / REACH, between(0, 1));
    }
    if (random() % 2)
      tilt = {between(-0.5, 0.5) * (hi[1] - lo[1]) * (made.dimension - 2),
              between(-0.5, 0.5) * (hi[0] - lo[0]) * (made.dimension - 2),
              between(-0.5, 0.5) * (hi[0] - lo[0])};
    made.frame = make_frame(lo, hi, tilt);
    for (int k = 0; k < made.dimension; k++) made.frame.wraps[k] = random() % 3 != 0;
  } while (!images_suffice(made.frame, REACH));

  const int count = static_cast<int>(std::pow(400.0, between(0, 1)));
  const double spread = random() % 2 ? longest : between(2, 8);
  Vec3 center{};
  for (int i = 0; i < count; i++) {
    Vec3 s{0.5, 0.5, 0.5};
    for (int k = 0; k < made.dimension; k++) {
      if (i % 100 == 0) center[k] = random() % 2 ? between(0, 1) : 0.0;
      s[k] = center[k] + between(-0.5, 0.5) * spread / made.frame.h[k];
      s[k] -= std::floor(s[k]);
    }
    const Frame corner = part_of(made.frame, s, {1, 1, 1});
    made.x.insert(made.x.end(), corner.lo, corner.lo + 3);
    made.type.push_back(1);
  }
  made.nlocal = random() % 3 ? count : static_cast<int>(random() % (count + 1));
  return made;
}

struct Way {
  std::string device;
  Precision precision;
  CellLayout layout;

  std::string name() const
  {
    return device + (precision == Precision::Mixed ? "_mixed" : "_double") +
        (layout == CellLayout::Dense ? "_dense" : "_sparse");
  }
};

std::ostream &operator<<(std::ostream &out, const Way &way)
{
  return out << way.name();
}

std::vector<Way> all_ways()
{
  std::vector<Way> all;
  for (const char *device : {"cpu", "opencl", "cuda", "hip"})
    for (const Precision precision : {Precision::Mixed, Precision::Double})
      for (const CellLayout layout : {CellLayout::Dense, CellLayout::Sparse})
        all.push_back({device, precision, layout});
  return all;
}

class Lists : public testing::TestWithParam<Way> {
 protected:
  void SetUp() override
  {
    const Way &way = GetParam();
    if (way.device == "cpu") {
      engine = make_cpu_engine(2, "auto", way.layout);
    } else {
      std::unique_ptr<gpu::Runtime> runtime;
      try {
        runtime = gpu::open_runtime(way.device, {0, false});
      } catch (const std::runtime_error &why) {
        GTEST_SKIP() << why.what();
      }
      engine = make_gpu_engine(std::move(runtime), {0, 0, Reduction::Auto, way.layout});
    }
    potential.set(VDW, 0, 0,
                  {"lj_cut", CUTOFF * CUTOFF, 1.0, {{48.0, 12, 1}, {24.0, 6, 1}, {0.0, 0, 1}}, {}});
    engine->set_potential(potential);
  }

  void arrange(const System &system)
  {
    engine->arrange({system.nlocal, system.count() - system.nlocal, system.x.data(),
                     system.type.data(), system.dimension},
                    system.frame, {},
                    potential.fits_fixed_point(system.frame) ? GetParam().precision
                                                             : Precision::Double);
  }

  Potential potential{1, SKIN, 1.0};
  std::unique_ptr<Engine> engine;
};

INSTANTIATE_TEST_SUITE_P(, Lists, testing::ValuesIn(all_ways()),
                         [](const auto &test) { return test.param.name(); });

TEST_P(Lists, HoldExactlyThePairsInReach)
{
  // Pairs this close to the reach may fall on either side.
  constexpr double ROUNDING = 1e-5;
  std::mt19937 random(41);
  std::size_t seen = 0;
  for (int trial = 0; trial < 80; trial++) {
    SCOPED_TRACE(trial);
    const System system = random_system(random);
    const double *h = system.frame.h;
    if (GetParam().layout == CellLayout::Dense && h[0] * h[1] * h[2] > 1e6) continue;
    arrange(system);
    const std::vector<ListedPair> pairs = engine->listed_pairs();
    check_pairs(pairs, system.nlocal, system.count());
    std::set<std::array<int, 3>> listed;
    for (const ListedPair &pair : pairs) {
      ASSERT_TRUE(listed.insert({pair.i, pair.j, pair.image}).second) << "listed twice";
      ASSERT_TRUE(system.has_image(pair.image));
      ASSERT_LT(system.distance(pair.i, pair.j, pair.image), REACH + ROUNDING);
    }
    for (int image = 0; image < FUSE_IMAGES; image++)
      for (int i = 0; i < system.nlocal && system.has_image(image); i++)
        for (int j = 0; j < system.count(); j++)
          if ((i != j || image) && system.distance(i, j, image) < REACH - ROUNDING) {
            ASSERT_TRUE(listed.count({i, j, image})) << i << ' ' << j << ' ' << image;
          }
    seen += pairs.size();
  }
  EXPECT_GT(seen, 10000U);
}

TEST_P(Lists, MapBothWaysAndRepeatTheirOrder)
{
  std::mt19937 random(43);
  for (int trial = 0; trial < 20; trial++) {
    const System system = random_system(random);
    const double *h = system.frame.h;
    if (h[0] * h[1] * h[2] > 1e6) continue;
    std::vector<int> orders[2];
    for (std::vector<int> &order : orders) {
      arrange(system);
      for (const ListedPair &pair : engine->listed_pairs())
        order.insert(order.end(), {pair.i, pair.j});
    }
    EXPECT_EQ(orders[0], orders[1]);

    engine->take_charge(0, -1);
    std::vector<double> given(std::size_t{3} * system.nlocal), back(given.size());
    std::iota(given.begin(), given.end(), 1.0);
    engine->upload(VELOCITY, given.data());
    engine->download(VELOCITY, back.data());
    EXPECT_EQ(back, given);
    engine->download(POSITION, back.data());
    EXPECT_TRUE(std::equal(back.begin(), back.end(), system.x.begin()));
  }
}

// It needs no LAMMPS, so it can also check an instruction set under an emulator.
TEST_P(Lists, GiveTheForcesOfAllPairs)
{
  constexpr int SIDE = 6, COUNT = SIDE * SIDE * SIDE;
  constexpr double SPACING = 1.1, EDGE = SIDE * SPACING;
  System system{make_frame({}, {EDGE, EDGE, EDGE}, {}), {}, std::vector<int>(COUNT, 1), COUNT};
  std::fill_n(system.frame.wraps, 3, 1);
  std::mt19937 random(47);
  for (int i = 0; i < COUNT; i++)
    for (const int place : {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE})
      system.x.push_back(SPACING * place + 2e-4 * static_cast<double>(random() % 1000));
  arrange(system);
  engine->run({GetParam().precision, Evaluation(), {}, true});
  std::vector<double> forces(system.x.size());
  engine->download(FORCE, forces.data());

  double error = 0.0, size = 0.0;
  for (int i = 0; i < COUNT; i++) {
    Vec3 expected{};
    for (int j = 0; j < COUNT; j++) {
      Vec3 d{};
      for (int k = 0; k < 3; k++)
        d[k] = std::remainder(system.x[3 * i + k] - system.x[3 * j + k], EDGE);
      const double r = std::hypot(d[0], d[1], d[2]);
      if (i == j || r >= CUTOFF) continue;
      for (int k = 0; k < 3; k++)
        expected[k] += (48 * std::pow(r, -14) - 24 * std::pow(r, -8)) * d[k];
    }
    for (int k = 0; k < 3; k++) {
      error += std::pow(forces[3 * i + k] - expected[k], 2);
      size += std::pow(expected[k], 2);
    }
  }
  EXPECT_LT(std::sqrt(error / size), GetParam().precision == Precision::Mixed ? 1e-5 : 5e-13);
}

TEST(Stencils, HoldTheCellsThatTheyName)
{
  const CellCounts grid{20, 20, 20};
  const auto cells_in = [](const Stencil &stencil) {
    int cells = 0;
    for (const StencilRow &row : stencil) cells += 2 * row.reach + 1;
    return cells;
  };
  EXPECT_EQ(cells_in(ring_stencil(grid)), 27);
  EXPECT_EQ(cells_in(box_stencil({3, 2, 1}, grid)), 7 * 5 * 3);
  for (const double radius : {0.5, 1.3, 2.2, 4.7}) {
    const auto gap = [](int steps, double width) {
      return std::max(std::abs(steps) - 1, 0) * width;
    };
    int near = 0;
    for (int c = -9; c <= 9; c++)
      for (int b = -9; b <= 9; b++)
        for (int a = -9; a <= 9; a++)
          near += std::hypot(gap(a, 1.0), gap(b, 0.8), gap(c, 1.5)) < radius;
    EXPECT_EQ(cells_in(radius_stencil(radius, {1.0, 0.8, 1.5}, false, grid)), near) << radius;
  }
}

TEST(IndexChecks, RefuseAnIndexOutOfRange)
{
  EXPECT_NO_THROW(check_pairs({{0, 2, 0, 0}}, 1, 3));
  EXPECT_THROW(check_pairs({{0, 3, 0, 0}}, 1, 3), std::logic_error);
  EXPECT_THROW(check_pairs({{1, 2, 0, 0}}, 1, 3), std::logic_error);
  EXPECT_THROW(check_pairs({{0, 2, FUSE_IMAGES, 0}}, 1, 3), std::logic_error);
  EXPECT_NO_THROW(check_rows({}, {1, -1, 0}, {0, 0, 1}, 2, 2, 0, -1));
  EXPECT_THROW(check_rows({}, {1, -1, 2}, {0, 0, 1}, 2, 2, 0, -1), std::logic_error);
  EXPECT_THROW(check_rows({}, {1, -1, 0}, {0, 0, 2}, 2, 2, 0, -1), std::logic_error);
}

}    // namespace
