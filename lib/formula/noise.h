// Random numbers in a loop that has one atom or one pair at a time.

typedef unsigned Word;

SHARED Word high_product(Word word, unsigned factor)
{
  return (unsigned) ((uint64) word * factor >> 32);
}

#include "formula/philox.h"

SHARED void uniform_noise(const unsigned *key, uint64 id, double *noise)
{
  Word words[4];
  noise_words(key, (unsigned) id, (unsigned) (id >> 32), words);
  UNROLLED (k, 3) noise[k] = centered_noise(words[k]);
}

// Threefry2x32-13, from the same paper. It needs no multiplication, and suits a loop over pairs.
SHARED void threefry(unsigned *counter, unsigned key_0, unsigned key_1)
{
  const unsigned keys[3] = {key_0, key_1, 0x1BD11BDAu ^ key_0 ^ key_1};
  const int turns[8] = {13, 15, 26, 6, 17, 29, 16, 24};
  UNROLLED (round, 13) {
    if (round % 4 == 0) {
      counter[0] += keys[round / 4 % 3];
      counter[1] += keys[(round / 4 + 1) % 3] + round / 4;
    }
    counter[0] += counter[1];
    counter[1] =
        (counter[1] << turns[round % 8] | counter[1] >> (32 - turns[round % 8])) ^ counter[0];
  }
}

// Two whole numbers, the first not negative, that depend on nothing but the key and the two IDs in
// either order.
SHARED void pair_noise(const unsigned *key, unsigned a, unsigned b, int *two)
{
  unsigned counter[2] = {a < b ? a : b, a < b ? b : a};
  threefry(counter, key[0], key[1]);
  two[0] = (int) (counter[0] >> 1);
  two[1] = (int) counter[1];
}
