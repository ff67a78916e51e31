// The noise of single atoms. The loop defines Word, of which only the low 32 bits count, and
// high_product(); see noise.h.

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
