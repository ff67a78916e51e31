#include "fuse_needs.h"

#include "arg_info.h"
#include "atom.h"
#include "compute_pressure.h"
#include "dump.h"
#include "fix_ave_atom.h"
#include "fix_ave_chunk.h"
#include "fix_ave_correlate.h"
#include "fix_ave_grid.h"
#include "fix_ave_histo.h"
#include "fix_ave_time.h"
#include "fix_halt.h"
#include "fix_print.h"
#include "fix_vector.h"
#include "fuse_audit.h"
#include "fuse_versions.h"
#include "input.h"
#include "modify.h"
#include "output.h"
#include "thermo.h"
#include "update.h"
#include "variable.h"

#include <algorithm>
#include <cctype>

using namespace LAMMPS_NS;

namespace {

const FuseWords CLOCK_WORDS(
    "sqrt exp ln log abs sign sin cos tan asin acos atan atan2 random normal ceil floor round "
    "ternary ramp stagger logfreq logfreq2 logfreq3 stride stride2 vdisplace swiggle cwiggle PI "
    "version on off true false yes no step elapsed elaplong dt time cpu tpcpu spcpu cpuremain part "
    "timeremain atoms vol lx ly lz xlo xhi ylo yhi zlo zhi xy xz yz xlat ylat zlat cella cellb "
    "cellc cellalpha cellbeta cellgamma nbuild ndanger");
const FuseWords THERMO_WORDS(
    "temp press pe ke etotal evdwl ecoul epair ebond eangle edihed eimp emol elong etail enthalpy "
    "ecouple econserve density pxx pyy pzz pxy pxz pyz");
// These reduce the vector of a compute or a fix.
const FuseWords VECTOR_WORDS("sum min max ave trap slope");

// Variables can refer to each other in a circle, which LAMMPS reports when it evaluates them.
constexpr int DEEPEST_VARIABLE = 6;

FuseNeeds of_formula(const std::string &formula, LAMMPS *lmp, int depth);

FuseNeeds of_variable(const std::string &name, LAMMPS *lmp, int depth)
{
  Variable *variables = lmp->input->variable;
  const int index = variables->find(name.c_str());
  if (index < 0 || depth > DEEPEST_VARIABLE) return FuseNeeds::Atoms;
  const std::string style = fuse_variable_style(*variables, index);
  if (style == "equal" || style == "vector")
    return of_formula(fuse_variable_text(*variables, index), lmp, depth + 1);
  if (style == "format") return of_variable(fuse_variable_text(*variables, index), lmp, depth + 1);
  static const FuseWords STORED("index loop world universe uloop string getenv file internal");
  return STORED.has(style) ? FuseNeeds::Clock : FuseNeeds::Atoms;
}

FuseNeeds of_thermo_keywords(const Thermo *thermo)
{
  FuseNeeds needs = FuseNeeds::Sums;
  for (const Compute *compute : {thermo->temperature, thermo->pressure, thermo->pe})
    if (compute) needs = std::max(needs, fuse_needs_of_compute(compute));
  return needs;
}

FuseNeeds of_word(const std::string &word, LAMMPS *lmp, int depth)
{
  const std::string prefix = word.substr(0, 2), name = word.substr(prefix.size());
  if (prefix == "v_") return of_variable(name, lmp, depth);
  if (prefix == "c_") return fuse_needs_of_compute(lmp->modify->get_compute_by_id(name));
  if (prefix == "f_") {
    // These store their global results as they go.
    const Fix *fix = lmp->modify->get_fix_by_id(name);
    const bool stored = fix && (fuse_is_reader(fix) || fuse_has_stages(fix));
    return stored && !fix->peratom_flag ? FuseNeeds::Sums : FuseNeeds::Atoms;
  }
  if (CLOCK_WORDS.has(word) || VECTOR_WORDS.has(word)) return FuseNeeds::Clock;
  return THERMO_WORDS.has(word) ? of_thermo_keywords(lmp->output->thermo) : FuseNeeds::Atoms;
}

FuseNeeds of_formula(const std::string &formula, LAMMPS *lmp, int depth)
{
  FuseNeeds needs = formula.find('$') == std::string::npos ? FuseNeeds::Clock : FuseNeeds::Atoms;
  const auto in_word = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  for (auto at = formula.begin(); needs != FuseNeeds::Atoms;) {
    at = std::find_if(at, formula.end(), in_word);
    if (at == formula.end()) break;
    const auto end = std::find_if_not(at, formula.end(), in_word);
    // What starts with a digit is a number, or the start of one such as 1e-3.
    if (!std::isdigit(static_cast<unsigned char>(*at)))
      needs = std::max(needs, of_word({at, end}, lmp, depth));
    at = end;
  }
  return needs;
}

// Text with $x, ${name} and $(formula) in it.
FuseNeeds of_text(const std::string &text, LAMMPS *lmp)
{
  FuseNeeds needs = FuseNeeds::Clock;
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at + 1)) {
    const char open = text[at + 1];
    std::size_t end = at + 2;
    for (int depth = 1; (open == '(' || open == '{') && depth && end < text.size(); end++)
      depth += (text[end] == open) - (text[end] == (open == '(' ? ')' : '}'));
    const std::string inside =
        end > at + 2 ? text.substr(at + 2, end - at - 3) : std::string(1, open);
    needs = std::max(needs,
                     open == '(' ? of_formula(inside.substr(0, inside.find(":%")), lmp, 0)
                                 : of_variable(inside, lmp, 0));
  }
  return needs;
}

template <class Averager> FuseNeeds of_values(const Fix *fix, LAMMPS *lmp)
{
  FuseNeeds needs = FuseNeeds::Clock;
  for (const auto &value : static_cast<const Averager *>(fix)->values) {
    const char *prefix = value.which == ArgInfo::COMPUTE ? "c_"
        : value.which == ArgInfo::FIX                    ? "f_"
        : value.which == ArgInfo::VARIABLE               ? "v_"
                                                         : nullptr;
    needs = std::max(needs, prefix ? of_word(prefix + value.id, lmp, 0) : FuseNeeds::Atoms);
  }
  return needs;
}

template <class... Averagers> bool is_off_schedule(const Fix *fix, bigint step)
{
  return ((dynamic_cast<const Averagers *>(fix) &&
           static_cast<const Averagers *>(fix)->nvalid != step) ||
          ...);
}

}    // namespace

FuseNeeds LAMMPS_NS::fuse_needs_of_compute(const Compute *compute)
{
  if (!compute) return FuseNeeds::Atoms;
  const std::string name = fuse_class_name(*compute);
  if (name == "ComputePressure") {
    const auto *pressure = static_cast<const ComputePressure *>(compute);
    return pressure->keflag ? fuse_needs_of_compute(pressure->temperature) : FuseNeeds::Sums;
  }
  const bool sums = name == "ComputeTempFuse" || name == "ComputeKEFuse" || name == "ComputePE";
  return sums ? FuseNeeds::Sums : FuseNeeds::Atoms;
}

FuseNeeds LAMMPS_NS::fuse_needs_of_variable(const char *name, LAMMPS *lmp)
{
  return name ? of_variable(name, lmp, 0) : FuseNeeds::Clock;
}

FuseNeeds LAMMPS_NS::fuse_needs_of_thermo(LAMMPS *lmp)
{
  const Thermo *thermo = lmp->output->thermo;
  FuseNeeds needs =
      std::max(of_thermo_keywords(thermo), fuse_needs_of_variable(lmp->output->var_thermo, lmp));
  // A column of a compute, a fix or a variable is named as in the script, and the others start
  // with a capital. Renaming a column leaves these names alone.
  for (const std::string &column : thermo->get_keywords()) {
    if (column == "Fmax" || column == "Fnorm") return FuseNeeds::Atoms;
    if (std::islower(static_cast<unsigned char>(column[0])))
      needs = std::max(needs, of_formula(column, lmp, 0));
  }
  return needs;
}

bool LAMMPS_NS::fuse_is_reader(const Fix *fix)
{
  static const FuseWords READERS(
      "FixAveAtom FixAveChunk FixAveCorrelate FixAveGrid FixAveHisto FixAveHistoWeight "
      "FixAveTime FixHalt FixPrint FixStoreState FixVector");
  const std::string name = fuse_class_name(*fix);
  // Stages take the time step as they are queued. Only constraints keep it for a whole run.
  return READERS.has(name) ||
      (name == "FixDtReset" && fix->modify->get_fix_by_style("^shake").empty());
}

FuseNeeds LAMMPS_NS::fuse_needs_of_reader(const Fix *fix, LAMMPS *lmp)
{
  const std::string name = fuse_class_name(*fix);
  if (name == "FixAveTime") return of_values<FixAveTime>(fix, lmp);
  if (name == "FixAveCorrelate") return of_values<FixAveCorrelate>(fix, lmp);
  if (name == "FixAveHisto") return of_values<FixAveHisto>(fix, lmp);
  if (name == "FixVector") return of_values<FixVector>(fix, lmp);
  if (const auto *print = dynamic_cast<const FixPrint *>(fix))
    return std::max(of_text(print->text, lmp), fuse_needs_of_variable(print->var_print, lmp));
  // Its other tests read the clock, the disk, or the lengths of bonds.
  const auto *halt = dynamic_cast<const FixHalt *>(fix);
  return halt && !lmp->atom->molecular ? fuse_needs_of_variable(halt->idvar, lmp)
                                       : FuseNeeds::Atoms;
}

bool LAMMPS_NS::fuse_reader_is_due(const Fix *fix, LAMMPS *lmp)
{
  const bigint step = lmp->update->ntimestep;
  if (const auto *print = dynamic_cast<const FixPrint *>(fix)) return print->next_print == step;
  return !is_off_schedule<FixAveTime, FixAveAtom, FixAveChunk, FixAveCorrelate, FixAveGrid,
                          FixAveHisto>(fix, step);
}

bool LAMMPS_NS::fuse_output_needs_ghosts(LAMMPS *lmp)
{
  static const FuseWords OWNED_ONLY(
      "ComputeTempFuse ComputeKEFuse ComputePE ComputePressure ComputeMSD ComputeVACF ComputeCOM "
      "ComputeGyration ComputeReduce ComputeReduceRegion ComputeKEAtom ComputeDisplaceAtom "
      "ComputeChunkAtom ComputePropertyAtom ComputePEAtom ComputeStressAtom ComputeHeatFlux "
      "ComputeTempCOM ComputeTempPartial ComputeTempDeform ComputeTempRamp ComputeTempRegion "
      "ComputeTempProfile ComputeSPHEAtom ComputeSPHRhoAtom ComputeSPHTAtom "
      "DumpAtom DumpCustom DumpXYZ DumpCFG");
  const auto &computes = lmp->modify->get_compute_list();
  const auto reads_ghosts = [](const auto *style) {
    return !OWNED_ONLY.has(fuse_class_name(*style));
  };
  // fix halt can measure bonds.
  return (lmp->atom->molecular && !lmp->modify->get_fix_by_style("^halt").empty()) ||
      std::any_of(computes.begin(), computes.end(), reads_ghosts) ||
      std::any_of(lmp->output->dump, lmp->output->dump + lmp->output->ndump, reads_ghosts);
}
