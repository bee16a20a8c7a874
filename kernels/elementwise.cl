// C = alpha * A + beta * C, or with k = 2, C = alpha * (A times B, element by element) + beta * C.
// All three are m x n, with any strides.

// A real factor scales each part by itself, so that a factor of 1 copies every value, Inf and -0 included.
INLINE Value scaled(const Value factor, Value x) {
  if (PARTS == 2 && factor.part[PARTS - 1] != 0) return multiply_add(factor, x, zero_value());
  UNROLL for (int p = 0; p < PARTS; ++p) x.part[p] *= factor.part[0];
  return x;
}

PRODUCT_KERNEL(elementwise, SLICE_THREADS) {
  const ulong index = get_global_id(0);
  if (index >= (ulong)problem.m * problem.n) return;
  const int col = index / problem.m, row = index - (ulong)col * problem.m;
  Operand a = OPERAND_A, b = OPERAND_B;
  a.depth = b.depth = problem.n;
  b.rows = problem.m;
  Value x = load_element(a, row, col);
  if (problem.k == 2) x = scaled(load_element(b, row, col), x);
  const Output c = OUTPUT(0);
  x = scaled(c.alpha, x);
  write_element(c, c.wide, row, col, c.reads_old ? plus_old(c, c.wide, row, col, x) : x);
}
