#include "gpu/kernel_source.h"

#include <set>
#include <sstream>

namespace fuse::gpu {
namespace {

void expand(const std::string &text, std::set<std::string> &seen, std::string &out)
{
  const std::string directive = "#include \"";
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(directive)) {
      out += line + '\n';
      continue;
    }
    const std::string path = line.substr(directive.size(), line.rfind('"') - directive.size());
    if (seen.insert(path).second || line.find("// again") != std::string::npos)
      expand(embedded_files().at(path), seen, out);
  }
}

}    // namespace

std::string variant_header(const Variant &variant)
{
  std::ostringstream header;
  const auto define = [&](const std::string &name, const auto &value) {
    header << "#define " << name << ' ' << value << '\n';
  };
  define("MIXED", variant.precision == Precision::Mixed);
  define("SHUFFLES", static_cast<int>(variant.shuffles));
  define("LINKS", variant.links);
  define("UNIFORM", variant.uniform);
  for (const Side side : {VDW, COULOMB}) {
    const auto &[formula, shared, uniform] = variant.sides[side];
    const std::string name = side == VDW ? "VDW" : "COULOMB";
    const std::string called = !formula.empty() ? formula : side == VDW ? "lj_cut" : "coul_cut";
    define("HAS_" + name, !formula.empty());
    define(name + "_FORMULA", called);
    define(name + "_COEFF", called + "_coeff");
    define(name + "_SHARED", shared);
    define(name + "_UNIFORM", uniform);
  }
  define("EMBEDS", std::get<0>(variant.sides[VDW]) == "eam");
  define("IS_TABLE", std::get<0>(variant.sides[VDW]) == "table");
  define("DENSITIES", variant.densities);
  const FluidInfo &fluid = fluid_info(variant.loop);
  define("FLUID_FORMULA", fluid.formula);
  define("FLUID_COEFF", fluid.formula + std::string("_coeff"));
  define("FLUID_FINISH", fluid.name + std::string("_finish"));
  define("FLUID_INPUTS", fluid.inputs);
  define("FLUID_SUMS", fluid.sums);
  define("FLUID_TRAITS", fluid.traits);
  define("FLUID_PUSHES", fluid.is(FLUID_PUSHING));
  define("FLUID_READS", fluid.reads);
  define("FLUID_WRITES", fluid.writes);
  const TermInfo &term = term_info(variant.term);
  define("TERM_FORMULA", term.name);
  define("TERM_COEFF", term.name + std::string("_coeff"));
  define("TERM_ATOMS", term.atoms);
  define("TERM_READS_SHARED", term.reads_shared);
  define("ORDER", variant.order);
  define("LANES", variant.lanes);
  define("FUSE_BLOCK", variant.block);
  define("TALLY", static_cast<int>(variant.tally));
  define("SPARSE", variant.sparse);
  define("WATCHES", variant.watches);
  define("KEEPS_FORCES", variant.keeps_forces);
  unsigned reads = 0, writes = 0;
  int sums = 0;
  header << "#define PASS_STAGES";
  for (const auto &[kind, summing] : variant.stages) {
    const StageInfo &info = stage_info(kind);
    header << " STAGE(" << info.formula << ", " << info.reads << ", " << info.writes << ", "
           << info.columns << ", " << (summing ? info.sums : 0) << ')';
    reads |= info.reads;
    writes |= info.writes;
    sums += summing ? info.sums : 0;
  }
  header << '\n';
  define("PASS_READS", reads);
  define("PASS_WRITES", writes);
  define("PASS_SUMS", sums);
  return header.str();
}

std::string expand_includes(const std::string &text)
{
  std::set<std::string> seen;
  std::string out;
  expand(text, seen, out);
  return out;
}

std::string kernel_source(const Variant &variant)
{
  return variant_header(variant) +
      expand_includes(embedded_files().at("gpu/kernels/" + variant.file));
}

}    // namespace fuse::gpu
