#ifndef FUSE_UNITTEST_MOCKS_MOCK_H
#define FUSE_UNITTEST_MOCKS_MOCK_H

// A mock is a library in LD_PRELOAD. Words in FUSE_MOCK, which it reads at each call, describe its
// device.

#include <cstdlib>
#include <sstream>
#include <string>

// The number after `word=`, 1 for the word alone, and else 0.
inline int mocked(const std::string &word)
{
  const char *text = std::getenv("FUSE_MOCK");
  std::istringstream words(text ? text : "");
  for (std::string found; words >> found;) {
    if (found == word) return 1;
    if (found.rfind(word + "=", 0) == 0) return std::stoi(found.substr(word.size() + 1));
  }
  return 0;
}

// Defines a function of a C API, whatever the constness that this version's header gives it.
#define MOCK_TEXT(name) #name
#define MOCK(type, name, ...)                                        \
  extern "C" type mock_##name(__VA_ARGS__) __asm__(MOCK_TEXT(name)); \
  type mock_##name(__VA_ARGS__)

#endif
