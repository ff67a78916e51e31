// The mock's hipRTC and modules: a code object is a shared library of the host, after its length.
// With the word no_compiler, it knows no GPU.
#include "hip_blocks.h"
#include "mock.h"

#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

namespace {

struct Program {
  std::string source, log, code;
};

struct ScratchFile {
  std::string path = std::filesystem::temp_directory_path() / "fuse-mock-XXXXXX";

  explicit ScratchFile(const std::string &text = "")
  {
    close(mkstemp(path.data()));
    std::ofstream(path) << text;
  }
  ScratchFile(const ScratchFile &) = delete;
  ScratchFile &operator=(const ScratchFile &) = delete;
  ~ScratchFile() { unlink(path.c_str()); }
};

// Empty on failure, with the messages on the screen.
std::string compiled(const std::string &source, std::vector<const char *> words)
{
  const ScratchFile in(source), out;
  words.insert(words.begin(),
               {FUSE_MOCK_COMPILER, "-std=c++17", "-w", "-D__HIP__", "-xc++", in.path.c_str(), "-o",
                out.path.c_str()});
  words.push_back(nullptr);
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, words[0], nullptr, nullptr, const_cast<char **>(words.data()), environ) ==
      0)
    waitpid(child, &status, 0);
  std::ostringstream text;
  if (status == 0) text << std::ifstream(out.path).rdbuf();
  return text.str();
}

std::string with_exports(const std::string &source)
{
  std::string exports;
  for (auto at = source.find("__global__"); at != std::string::npos;
       at = source.find("__global__", at + 1)) {
    const auto name = source.find("void ", at) + 5;
    exports += "MOCK_EXPORT(" + source.substr(name, source.find('(', name) - name) + ")\n";
  }
  return source + exports;
}

// VkFFT writes its kernels for the device at hand, so only here can the real compiler see them.
bool compiles_for_amd(const std::string &source)
{
  static void *const library = dlopen(FUSE_MOCK_HIPRTC, RTLD_NOW);
#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))
  hiprtcProgram program = nullptr;
  const char *option = "--offload-arch=gfx90a";
  REAL(hiprtcCreateProgram)(&program, source.c_str(), "fft.hip", 0, nullptr, nullptr);
  const bool built = REAL(hiprtcCompileProgram)(program, 1, &option) == HIPRTC_SUCCESS;
  REAL(hiprtcDestroyProgram)(&program);
  return built;
}

hiprtcResult give(char *to, const std::string &text)
{
  text.copy(to, text.size());
  return HIPRTC_SUCCESS;
}

hiprtcResult give_size(std::size_t *to, const std::string &text)
{
  *to = text.size();
  return HIPRTC_SUCCESS;
}

}    // namespace

MOCK(hiprtcResult, hiprtcCreateProgram, Program **made, const char *source)
{
  *made = new Program{source, {}, {}};
  return HIPRTC_SUCCESS;
}

MOCK(hiprtcResult, hiprtcDestroyProgram, Program **program)
{
  delete *program;
  return HIPRTC_SUCCESS;
}

MOCK(hiprtcResult, hiprtcCompileProgram, Program *program)
{
  const bool is_fft = program->source.find("VkFFT_main") != std::string::npos;
  std::string library;
  if (!mocked("no_compiler") && (!is_fft || compiles_for_amd(program->source)))
    library = compiled(
        with_exports(compiled(program->source, {"-E", "-P"})),
        {"-shared", "-fPIC", "-fvisibility-inlines-hidden", "-include", FUSE_MOCK_LANGUAGE});
  program->log = library.empty() ? "unknown processor" : "";
  program->code = std::to_string(library.size()) + '\n' + library;
  return library.empty() ? HIPRTC_ERROR_COMPILATION : HIPRTC_SUCCESS;
}

MOCK(hiprtcResult, hiprtcAddNameExpression)
{
  return HIPRTC_SUCCESS;
}
MOCK(hiprtcResult, hiprtcGetProgramLogSize, Program *program, std::size_t *size)
{
  return give_size(size, program->log);
}
MOCK(hiprtcResult, hiprtcGetCodeSize, Program *program, std::size_t *size)
{
  return give_size(size, program->code);
}
MOCK(hiprtcResult, hiprtcGetProgramLog, Program *program, char *to)
{
  return give(to, program->log);
}
MOCK(hiprtcResult, hiprtcGetCode, Program *program, char *to)
{
  return give(to, program->code);
}

MOCK(hipError_t, hipModuleLoadData, void **module, const char *image)
{
  const ScratchFile file(
      std::string(std::strchr(image, '\n') + 1, std::strtoul(image, nullptr, 10)));
  *module = dlopen(file.path.c_str(), RTLD_NOW);
  return *module ? hipSuccess : hipErrorInvalidImage;
}

MOCK(hipError_t, hipModuleLoadDataEx, void **module, const char *image)
{
  return mock_hipModuleLoadData(module, image);
}

MOCK(hipError_t, hipModuleUnload, void *module)
{
  const hipError_t status = hipDeviceSynchronize();
  dlclose(module);
  return status;
}

MOCK(hipError_t, hipModuleGetFunction, void **function, void *module, const char *name)
{
  *function = dlsym(module, (std::string("mock_of_") + name).c_str());
  return *function ? hipSuccess : hipErrorNotFound;
}
