// What the loops of fluid styles work on, in the dialect that host code and kernels share.

// A particle's fields. They are an engine's first columns, as far as the styles need them.
enum {
  FIELD_ENERGY_RATE = 0,
  FIELD_DENSITY_RATE = 1,
  FIELD_ENERGY = 2,
  FIELD_DENSITY = 3,
  FIELD_VELOCITY = 4,    // foreseen for the end of the step
  FIELD_LENGTH = 7,      // of smoothing
  FIELD_MATRIX = 8,      // see formula/iad_particles.h
  FIELDS = 14
};

// Sets of fields, with a bit for each.
enum {
  WITH_RATES = 3 << FIELD_ENERGY_RATE,
  WITH_ENERGY = 1 << FIELD_ENERGY,
  WITH_DENSITY = 1 << FIELD_DENSITY,
  WITH_VELOCITY = 7 << FIELD_VELOCITY,
  WITH_LENGTH = 1 << FIELD_LENGTH,
  WITH_MATRIX = 63 << FIELD_MATRIX,
  WITH_FLOW = WITH_RATES | WITH_DENSITY | WITH_VELOCITY
};

// The traits of a loop.
enum {
  FLUID_CENTRAL = 1,     // it has forces along the line between two particles
  FLUID_SIDEWAYS = 2,    // it has others
  FLUID_MOVING = 4,      // its inputs start with a velocity
  FLUID_NOISY = 8,    // the loop puts the particle's ID after that, and draws noise for each pair
  FLUID_REACHING =
      16,    // its last input is 1 over a distance, and a pair meets within the longer one
  FLUID_PUSHING = FLUID_CENTRAL | FLUID_SIDEWAYS
};

// Where the inputs of each kind of loop are.
enum { INPUT_ID = 3 };
enum { SPH_MASS = 3, SPH_DENSITY, SPH_PUSH, SPH_SOUND };
enum { HEAT_MASS, HEAT_PER_DENSITY, HEAT_ENERGY };
enum { IAD_WEIGHT, IAD_PER_SUPPORT };
enum { IAD_VOLUME = SPH_SOUND + 1, IAD_MATRIX, IAD_PER_REACH = IAD_MATRIX + 6 };
enum { MOST_INPUTS = IAD_PER_REACH + 1, MOST_FLUID_SUMS = 6, TYPE_VALUES = 4 };

// Every loop: the formula of its pairs, its numbers of inputs and of sums, its traits, and the
// fields that it reads and writes. See formula/fluid_pairs.h and formula/fluid_particles.h.
// clang-format off
#define FUSE_FLUID_LOOPS(X)                                                                                      \
  X(dpd,           dpd,         4,  0, FLUID_CENTRAL | FLUID_MOVING | FLUID_NOISY, 0,               0)            \
  X(sph_rhosum,    quadric,     1,  1, 0,                             WITH_DENSITY,                 WITH_DENSITY) \
  X(sph_taitwater, monaghan,    7,  2, FLUID_CENTRAL | FLUID_MOVING,  WITH_FLOW,                    WITH_RATES)   \
  X(sph_idealgas,  monaghan,    7,  2, FLUID_CENTRAL | FLUID_MOVING,  WITH_FLOW | WITH_ENERGY,      WITH_RATES)   \
  X(sph_morris,    morris,      6,  2, FLUID_PUSHING | FLUID_MOVING,  WITH_FLOW,                    WITH_RATES)   \
  X(sph_heat,      conduction,  3,  1, 0,               WITH_RATES | WITH_DENSITY | WITH_ENERGY,    WITH_RATES)   \
  X(iad_density,   iad_weights, 2,  1, FLUID_REACHING,                WITH_LENGTH | WITH_DENSITY,   WITH_DENSITY) \
  X(iad_matrix,    iad_moments, 2,  6, FLUID_REACHING,                WITH_LENGTH | WITH_DENSITY,   WITH_MATRIX)  \
  X(iad_forces,    iad_pushes,  15, 1, FLUID_SIDEWAYS | FLUID_MOVING | FLUID_REACHING,                            \
                                               WITH_FLOW | WITH_ENERGY | WITH_LENGTH | WITH_MATRIX, WITH_RATES)
// clang-format on

// What changes from one evaluation to the next.
typedef struct {
  // A loop has its own units of mass and length, and the user's unit of speed; see Scales.
  double unit[FIELDS], mass_unit, length_unit, to_length;
  // The gradient of the velocity that periodic images add in a deforming box, as in Frame::h.
  double flow[6], origin[3];
  double heat, noise_weights[4];    // of a Gaussian number; the second is by level of special bond
  double side_virial, side_atom_virial;    // the weights of sideways forces in those tallies
  unsigned key[2];                         // of the noise
  int id_column;
  int adds_rates;    // the rates so far stand
  int shears, unused;
} FluidArgs;

// The 32 bits that stand for an ID in the noise. They are the ID itself if that is so short.
SHARED unsigned id_word(uint64 id)
{
  return (unsigned) id ^ (unsigned) (id >> 32) * 0x9E3779B9u;
}
