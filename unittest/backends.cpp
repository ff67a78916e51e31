#include "backends.h"

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

std::string Backend::name() const
{
  std::string made = device + " " + precision + (options.empty() ? "" : " " + options) +
      (threads > 1 ? " threads " + std::to_string(threads) : "");
  std::replace(made.begin(), made.end(), ' ', '_');
  return made;
}

std::string Backend::command() const
{
  return "fuse tune off poison on device " + device + " precision " + precision + " " + options +
      "\n";
}

std::string Backend::absence() const
{
  // Whatever else goes wrong is left for the test to fail on.
  static std::map<std::string, std::string> known;
  const bool shuffles = options.find("shuffle") != std::string::npos;
  const std::string words = "fuse device " + device + (shuffles ? " reduce shuffle" : "");
  if (!known.count(words)) {
    const std::string why = Simulation(Simulation::FUSED).error_of(words + R"(
      region box block 0 9 0 9 0 9
      create_box 1 box
      mass 1 1
      pair_style lj/cut 2
      pair_coeff * * 1 1
      run 0)");
    known[words] = why.find("cannot use device") != std::string::npos ? why : "";
  }
  return known[words];
}

std::ostream &operator<<(std::ostream &out, const Backend &backend)
{
  return out << backend.name();
}

std::vector<Backend> main_backends()
{
  std::vector<Backend> all;
  for (const char *device : {"cpu", "opencl", "cuda", "hip"})
    for (const char *precision : {"mixed", "double"}) all.push_back({device, precision, "", 1});
  return all;
}

std::vector<Backend> all_backends()
{
  std::vector<Backend> all;
  for (const Backend &plain : main_backends()) {
    const auto add = [&](const std::string &options, int threads) {
      all.push_back({plain.device, plain.precision, options, threads});
    };
    if (plain.device == "cpu") {
      for (const char *simd : {"auto", "avx2", "sse4", "scalar"})
        add(std::string("simd ") + simd, 1);
      for (const int threads : {2, 3, 4}) add("", threads);
      add("cells sparse", 1);
    } else {
      add("cells sparse", 1);
      for (const char *reduce : {"shared", "shuffle"})
        for (int lanes = 1; lanes <= 32; lanes *= 2)
          add(std::string("reduce ") + reduce + " lanes " + std::to_string(lanes), 1);
    }
  }
  return all;
}

testing::AssertionResult ran_fused(const std::string &output, const Backend &backend,
                                   const std::string &mode)
{
  const std::string summary = output.substr(std::min(output.rfind("FUSE: "), output.size()));
  std::string wanted = "^FUSE: device=" + backend.device + " precision=" + backend.precision +
      " mode=" + mode +
      (backend.is_mixed() ? "\n  pair: \\S+ ran [1-9]\\d* times in mixed"
                          : "\n  pair: \\S+ ran 0 times in mixed and [1-9]");
  std::smatch pinned;
  if (std::regex_search(backend.options, pinned, std::regex("reduce (\\w+) lanes (\\d+)")))
    wanted += ".*lanes " + pinned.str(2) + ", reduce " + pinned.str(1);
  if (backend.options == "cells sparse") wanted += ".*cells sparse";
  if (backend.threads > 1) wanted += ".*, " + std::to_string(backend.threads) + " threads";
  if (std::regex_search(summary, std::regex(wanted))) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wanted\n" << wanted << "\nbut the summary is\n" << summary;
}

int device_waits_in(const std::string &output)
{
  const std::string words = "idle for the host ";
  return std::stoi(output.substr(output.rfind(words)).substr(words.size()));
}

testing::AssertionResult ran_kernels(const std::string &output, const std::string &names)
{
  const std::string summary = output.substr(std::min(output.rfind("FUSE: "), output.size()));
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    if (!std::regex_search(summary, std::regex("kernel: " + name + "\\w* ran [1-9]")))
      return testing::AssertionFailure() << name << " did not run:\n" << summary;
  }
  return testing::AssertionSuccess();
}
