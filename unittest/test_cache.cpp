// The cache on disk, and the kernel cache on top of it.
#include "disk_cache.h"
#include "gpu/kernel_cache.h"

#include <gmock/gmock.h>

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <thread>

using namespace fuse;
using namespace fuse::gpu;
namespace fs = std::filesystem;

namespace {

constexpr uid_t NOBODY = 65534;

struct CountingRuntime final : Runtime {
  struct Loaded final : Program {
    std::unique_ptr<Kernel> kernel(const std::string &) override { return nullptr; }
  };
  DeviceInfo facts;
  std::string format = "first";    // of the binaries that it makes and takes
  std::function<void()> while_compiling = [] {};
  int compilations = 0;
  std::string loaded;

  std::string binary_of(const std::string &source) const
  {
    return format + '\n' + source + '\0' + facts.name + facts.identity + facts.option_line();
  }
  // Whether it had to compile. Throws if it is given another program.
  bool misses(const std::string &source)
  {
    const int before = compilations;
    if (!cached_program(*this, source) || loaded != binary_of(source))
      throw std::logic_error("the wrong program was loaded");
    return compilations > before;
  }

  std::string compile(const std::string &source) override
  {
    compilations++;
    while_compiling();
    return binary_of(source);
  }
  std::unique_ptr<Program> load(const std::string &binary) override
  {
    if (!binary.starts_with(format)) throw std::runtime_error("not a binary of this driver");
    loaded = binary;
    return std::make_unique<Loaded>();
  }
  const DeviceInfo &info() const override { return facts; }
  std::unique_ptr<Buffer> allocate(std::size_t) override { return nullptr; }
  std::unique_ptr<Mailbox> mailbox() override { return nullptr; }
  void finish() override {}
  std::unique_ptr<Transform> transform(const int *, int, std::size_t, bool) override
  {
    return nullptr;
  }
  void fork() override {}
  void leave_side() noexcept override {}
  void join() override {}
};

// A process that runs `job`, which returns its exit status.
pid_t start(const std::function<int()> &job)
{
  const pid_t child = fork();
  if (child) return child;
  try {
    _exit(job());
  } catch (...) {
    _exit(100);
  }
}

int status_of(pid_t child)
{
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

class KernelCache : public testing::Test {
 protected:
  void SetUp() override
  {
    for (const char *name : {"XDG_CACHE_HOME", "HOME"})
      if (const char *value = getenv(name)) outer[name] = value;
    ASSERT_TRUE(mkdtemp(top.data()));
    setenv("XDG_CACHE_HOME", top.c_str(), 1);
    folder = top + "/fuse";
  }
  void TearDown() override
  {
    fs::remove_all(top);
    unsetenv("XDG_CACHE_HOME");
    for (const auto &[name, value] : outer) setenv(name.c_str(), value.c_str(), 1);
  }
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  std::string top = testing::TempDir() + "/fuse-cache-XXXXXX";
  fs::path folder;
  std::map<std::string, std::string> outer;
  CountingRuntime runtime;
};

TEST_F(KernelCache, KeepsAnyBytesByKindAndKey)
{
  const std::string odd("\n../\0\xff\n", 7);
  EXPECT_EQ(read_cached("tuning", odd), std::nullopt);
  for (const std::string &key : {odd, std::string()})
    for (const std::string &value : {odd, std::string(), std::string(1 << 20, '\n')}) {
      write_cached("tuning", key, value);
      EXPECT_TRUE(read_cached("tuning", key) == value);
      EXPECT_EQ(read_cached("kernel", key), std::nullopt);
    }
  EXPECT_EQ(files().size(), 2U);
}

TEST_F(KernelCache, IsKeyedOnSourceOptionsDriverAndDevice)
{
  const std::function<void()> changes[] = {[] {}, [&] { runtime.facts.options = {"-O1"}; },
                                           [&] { runtime.facts.options.emplace_back("-w"); },
                                           [&] { runtime.facts.identity = "another driver"; },
                                           [&] { runtime.facts.name = "another device"; }};
  for (const bool first : {true, false}) {
    runtime.facts = {};
    for (const auto &change : changes) {
      change();
      EXPECT_EQ(runtime.misses("a"), first);
      EXPECT_EQ(runtime.misses("b"), first);
    }
  }
}

TEST_F(KernelCache, ReplacesABinaryThatTheDriverRefuses)
{
  EXPECT_TRUE(runtime.misses("a"));
  runtime.format = "second";
  EXPECT_TRUE(runtime.misses("a"));
  EXPECT_FALSE(runtime.misses("a"));
}

TEST_F(KernelCache, KeepsNothingOfAFailedCompilation)
{
  runtime.while_compiling = [] { throw std::runtime_error("no"); };
  EXPECT_THROW(runtime.misses("a"), std::runtime_error);
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(KernelCache, MendsEveryKindOfDamage)
{
  runtime.misses("b");
  const fs::path other = files().at(0), kept = top + "/other";
  fs::rename(other, kept);
  runtime.misses("a");
  const fs::path file = files().at(0);
  const auto expect_mended = [&] {
    EXPECT_TRUE(runtime.misses("a"));
    EXPECT_FALSE(runtime.misses("a"));
  };
  const int size = static_cast<int>(fs::file_size(file));
  for (int n = 0; n < size; n++) {
    SCOPED_TRACE(n);
    fs::resize_file(file, n);
    expect_mended();
    std::fstream(file).seekp(n).put('#');
    expect_mended();
  }
  fs::resize_file(file, size + 1);
  expect_mended();
  // As if two keys had one file name.
  fs::rename(kept, file);
  expect_mended();
  fs::remove(file);
  ASSERT_EQ(mkfifo(file.c_str(), S_IRWXU), 0);
  expect_mended();
  fs::remove_all(folder);
  expect_mended();

  fs::remove(file);
  fs::create_directory(file);
  EXPECT_TRUE(runtime.misses("a"));
  EXPECT_THAT(files(), testing::ElementsAre(file));
  fs::remove_all(folder);
  std::ofstream(folder) << "in the way";
  EXPECT_TRUE(runtime.misses("a"));
}

TEST_F(KernelCache, OnAFullDiskCostsOnlyTime)
{
  runtime.misses("a");
  // A write that the disk cuts short, whether at once or when the file is closed.
  for (const rlim_t room : {0, 10})
    for (const std::string &source : {std::string("b"), std::string(1 << 16, 'b')})
      EXPECT_EQ(0, status_of(start([&] {
                  const rlimit limit{room, room};
                  std::signal(SIGXFSZ, SIG_IGN);
                  return setrlimit(RLIMIT_FSIZE, &limit) || runtime.misses("a") ||
                      !runtime.misses(source) || !runtime.misses(source);
                })));
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(KernelCache, ReadOnlyStillServesWhatItHas)
{
  // Root may write anywhere.
  const bool is_root = geteuid() == 0;
  if (is_root && chown(top.c_str(), NOBODY, -1) != 0) GTEST_SKIP() << "there is no user but root";
  EXPECT_EQ(0, status_of(start([&] {
              if (is_root && setuid(NOBODY) != 0) return 1;
              runtime.misses("a");
              fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
              return runtime.misses("a") || !runtime.misses("b") || !runtime.misses("b") ? 2 : 0;
            })));
  fs::permissions(folder, fs::perms::owner_all);
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(KernelCache, IsInTheUsersHomeAndPrivate)
{
  unsetenv("XDG_CACHE_HOME");
  setenv("HOME", top.c_str(), 1);
  folder = top + "/.cache/fuse";
  runtime.misses("a");
  for (const fs::path &path : {folder, files().at(0)})
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all & fs::perms::all,
              fs::perms::none);
  EXPECT_FALSE(runtime.misses("a"));
  unsetenv("HOME");
  EXPECT_TRUE(runtime.misses("a"));
  EXPECT_TRUE(runtime.misses("a"));
}

TEST_F(KernelCache, TakesNoFileOfAnotherUser)
{
  runtime.misses("a");
  if (geteuid() != 0 || chown(files().at(0).c_str(), NOBODY, -1) != 0)
    GTEST_SKIP() << "only root can give a file away";
  EXPECT_TRUE(runtime.misses("a"));
}

TEST_F(KernelCache, OfJobsThatStartTogetherOneCompiles)
{
  runtime.while_compiling = [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };
  std::array<pid_t, 8> jobs;
  for (pid_t &job : jobs) job = start([&] { return runtime.misses("a"); });
  std::vector<int> compiled(jobs.size());
  std::ranges::transform(jobs, compiled.begin(), status_of);
  EXPECT_THAT(compiled, testing::UnorderedElementsAre(1, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(KernelCache, ReadersSeeOnlyWholeValues)
{
  constexpr std::size_t SIZE = 1 << 16;
  write_cached("tuning", "key", std::string(SIZE, 'a'));
  std::array<pid_t, 4> jobs;
  char letter = 'a';
  for (pid_t &job : jobs)
    job = start([mine = letter++] {
      for (int n = 0; n < 100; n++) {
        write_cached("tuning", "key", std::string(SIZE, mine));
        const std::string value = read_cached("tuning", "key").value();
        if (value != std::string(SIZE, value.at(0))) return 1;
      }
      return 0;
    });
  for (const pid_t job : jobs) EXPECT_EQ(status_of(job), 0);
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(KernelCache, AJobThatDiesOrStallsHoldsNobodyUp)
{
  EXPECT_EQ(7, status_of(start([&] {
              runtime.while_compiling = [] { _exit(7); };
              return runtime.misses("a");
            })));
  EXPECT_TRUE(runtime.misses("a"));
  EXPECT_EQ(files().size(), 1U);

  const CacheClaim stalled("kernel", "b");
  {
    const CacheClaim impatient("kernel", "b", std::chrono::milliseconds(20));
  }
  EXPECT_EQ(files().size(), 2U) << "the first claim still stands";
}

}    // namespace
