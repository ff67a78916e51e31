// Has the machine seem to have a GPU driver, so that `device auto` looks for a GPU.
#include "mock.h"

#include <dlfcn.h>
#include <glob.h>

#include <cstring>

MOCK(int, glob, const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
  const auto real = reinterpret_cast<decltype(&glob)>(dlsym(RTLD_NEXT, "glob"));
  return real(std::strstr(pattern, "nvidiactl") ? "/dev/null" : pattern, flags, on_error, found);
}
