// A loop that works on vectors defines these two itself. Only the low 32 bits of a Word count.
#ifndef FUSE_OWN_WORDS
typedef unsigned Word;

SHARED Word high_product(Word word, unsigned factor)
{
  return (unsigned) ((uint64) word * factor >> 32);
}
#endif

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11, 2011). Random123's own headers need system
// headers that run-time compilers lack; a test compares the two.
SHARED void philox(Word *counter, unsigned key_0, unsigned key_1)
{
  UNROLLED (round, 10) {
    const Word first = counter[0], third = counter[2];
    counter[0] = high_product(third, 0xCD9E8D57u) ^ (counter[1] ^ (key_0 + round * 0x9E3779B9u));
    counter[1] = third * 0xCD9E8D57u;
    counter[2] = high_product(first, 0xD2511F53u) ^ (counter[3] ^ (key_1 + round * 0xBB67AE85u));
    counter[3] = first * 0xD2511F53u;
  }
}

// A noisy stage's arguments end in these: the seed, the epoch, and the two halves of the step.
#define FUSE_NOISE_WORDS 4

// Four words that depend on nothing but the key and the two halves of an atom's ID.
SHARED void noise_words(const unsigned *key, Word id_low, Word id_high, Word *words)
{
  words[0] = id_low;
  words[1] = id_high;
  words[2] = key[2];
  words[3] = key[3];
  philox(words, key[0], key[1]);
}

// Uniform in (-1/2, 1/2).
SHARED double centered_noise(unsigned word)
{
  return ((double) (int) word + 0.5) * (1.0 / 4294967296.0);
}

#ifndef FUSE_OWN_WORDS
SHARED void uniform_noise(const unsigned *key, uint64 id, double *noise)
{
  Word words[4];
  noise_words(key, (unsigned) id, (unsigned) (id >> 32), words);
  UNROLLED (k, 3) noise[k] = centered_noise(words[k]);
}
#endif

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
