#ifndef FUSE_GPU_BACKENDS_RTC_COMPILE_H
#define FUSE_GPU_BACKENDS_RTC_COMPILE_H

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace fuse::gpu {

// NVRTC and hipRTC have the same calls under other names. Both report success as 0.
template <class Program, class Status> struct Rtc {
  struct Output {
    Status (*get_size)(Program, std::size_t *);
    Status (*get)(Program, char *);
  };
  const char *(*describe)(Status);
  Status (*destroy)(Program *);
  Output messages, code;

  // The types of `create` and `build` differ between versions.
  template <class Create, class Build>
  std::string compile(Create create, Build build, const std::string &source,
                      const std::vector<std::string> &options, std::string &log) const
  {
    Program program = nullptr;
    check(create(&program, source.c_str(), "fuse.cu", 0, nullptr, nullptr));
    const std::unique_ptr<Program, decltype(destroy)> owner(&program, destroy);
    std::vector<const char *> words;
    words.reserve(options.size());
    for (const std::string &option : options) words.push_back(option.c_str());
    const Status status = build(program, static_cast<int>(words.size()), words.data());
    log = fetch(messages, program);
    if (status) throw std::runtime_error("a kernel failed to compile:\n" + log);
    return fetch(code, program);
  }

  void check(Status status) const
  {
    if (status) throw std::runtime_error(describe(status));
  }

  std::string fetch(const Output &output, Program program) const
  {
    std::size_t size = 0;
    check(output.get_size(program, &size));
    std::string text(size, '\0');
    if (size) check(output.get(program, text.data()));
    return text;
  }
};

}    // namespace fuse::gpu

#endif
