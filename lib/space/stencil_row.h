// The cells `b` and `c` steps away on the second and third axis, and up to `reach` on the first.
typedef struct {
  int reach, b, c, unused;
} StencilRow;
