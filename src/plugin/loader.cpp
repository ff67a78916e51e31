// The file that LAMMPS loads. It names no LAMMPS class or symbol, so it loads into any LAMMPS and
// can say what does not match. The styles themselves would fail to load, which LAMMPS only logs
// before it runs stock code, or would load and corrupt memory.

#include "../fuse_versions.h"
#include "fuse_packages.h"
#include "lammpsplugin.h"
#include "lmptype.h"

#include <dlfcn.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace {

[[noreturn]] void refuse(const std::string &why)
{
  std::fprintf(stderr, "ERROR: %s\n", why.c_str());
  throw std::runtime_error(why);
}

template <class... Args> int call(const char *name, Args... args)
{
  void *function = dlsym(RTLD_DEFAULT, name);
  if (!function) refuse(std::string("The FUSE plug-in cannot find ") + name + " in this LAMMPS");
  return reinterpret_cast<int (*)(Args...)>(function)(args...);
}

void expect(const char *what, const std::string &built_for, const std::string &found)
{
  if (built_for != found)
    refuse("The FUSE plug-in was built for " + std::string(what) + " " + built_for +
           ", but this LAMMPS has " + found + ". Rebuild the plug-in for this LAMMPS");
}

// The two families of MPI differ in the size of MPI_Comm, which is a member of class LAMMPS.
std::string mpi_family(bool parallel, bool open_mpi)
{
  return !parallel ? "none" : open_mpi ? "Open MPI" : "MPICH or a relative";
}

void check_host(void *lmp)
{
  using namespace LAMMPS_NS;
  expect("LAMMPS version", std::to_string(FUSE_REPORTED_DATE),
         std::to_string(call("lammps_version", lmp)));
  const auto size = [&](const char *type) {
    return std::to_string(call("lammps_extract_setting", lmp, type));
  };
  expect("bigint size", std::to_string(sizeof(bigint)), size("bigint"));
  expect("tagint size", std::to_string(sizeof(tagint)), size("tagint"));
  expect("imageint size", std::to_string(sizeof(imageint)), size("imageint"));
#if defined(MPI_STUBS)
  const std::string built_for = mpi_family(false, false);
#elif defined(OPEN_MPI)
  const std::string built_for = mpi_family(true, true);
#else
  const std::string built_for = mpi_family(true, false);
#endif
  expect("MPI", built_for,
         mpi_family(call("lammps_config_has_mpi_support"),
                    dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world")));
#ifdef FUSE_KOKKOS_PRECISION
  // Nothing else would show that the views hold another type.
  for (const char *precision : {"double", "mixed", "single"})
    if (call("lammps_config_accelerator", "KOKKOS", "precision", precision))
      expect("KOKKOS precision", FUSE_KOKKOS_PRECISION, precision);
#endif
}

// `clear` forgets all styles, and LAMMPS then loads only what is on its plug-in path.
void return_after_clear(const std::filesystem::path &folder)
{
  const char *set = std::getenv("LAMMPS_PLUGIN_PATH");
  const std::string path = set ? set : "";
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = path.find(':', start);
    std::error_code ignored;
    if (std::filesystem::equivalent(path.substr(start, end - start), folder, ignored)) return;
  }
  setenv("LAMMPS_PLUGIN_PATH",
         (path.empty() ? folder.string() : path + ':' + folder.string()).c_str(), 1);
}

}    // namespace

extern "C" __attribute__((visibility("default"))) void lammpsplugin_init(void *lmp, void *, void *)
{
  check_host(lmp);
  Dl_info self;
  dladdr(reinterpret_cast<void *>(&check_host), &self);
  // Resolved once: the name may be relative, and a script can change directory.
  static const std::filesystem::path folder =
      std::filesystem::canonical(self.dli_fname).parent_path();
  const auto add_styles = [&](const std::string &name) {
    void *styles =
        dlopen((folder / ("libfuse_styles" + name + ".so")).c_str(), RTLD_NOW | RTLD_LOCAL);
    void *entry = styles ? dlsym(styles, "fuse_register_styles") : nullptr;
    if (!entry) refuse(std::string("The FUSE plug-in does not fit this LAMMPS: ") + dlerror());
    reinterpret_cast<void (*)(void *)>(entry)(lmp);
  };
  add_styles("");
  // A library loads only where its styles' stock parents exist.
  for (const char *package : {FUSE_PACKAGES})
    if (call("lammps_config_has_package", package)) add_styles(std::string("_") + package);
  return_after_clear(folder);
}
