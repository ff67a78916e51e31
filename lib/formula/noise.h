// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11, 2011). Random123's own headers need system
// headers that run-time compilers lack; a test compares the two.
SHARED void philox(unsigned *counter, unsigned key_0, unsigned key_1)
{
  UNROLLED (round, 10) {
    const uint64 low = (uint64) 0xD2511F53u * counter[0], high = (uint64) 0xCD9E8D57u * counter[2];
    counter[0] = (unsigned) (high >> 32) ^ counter[1] ^ (key_0 + round * 0x9E3779B9u);
    counter[1] = (unsigned) high;
    counter[2] = (unsigned) (low >> 32) ^ counter[3] ^ (key_1 + round * 0xBB67AE85u);
    counter[3] = (unsigned) low;
  }
}

// A noisy stage's arguments end in these: the seed, the epoch, and the two halves of the step.
#define FUSE_NOISE_WORDS 4

// Three numbers, uniform in (-1/2, 1/2), that depend on nothing but the key and the atom's ID.
SHARED void uniform_noise(const unsigned *key, uint64 id, double *noise)
{
  unsigned counter[4] = {(unsigned) id, (unsigned) (id >> 32), key[2], key[3]};
  philox(counter, key[0], key[1]);
  UNROLLED (k, 3) noise[k] = ((double) (int) counter[k] + 0.5) * (1.0 / 4294967296.0);
}
