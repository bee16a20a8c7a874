// Lets one source serve every scalar type. An element is PARTS `stored` values in memory (two when complex) and a
// Value of `real` parts in arithmetic. docs/architecture.md lists the macros that the host defines.

#if NEEDS_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))

// Width 1 joins the built-in vector widths.
#define float1 float
#define double1 double
#define ushort1 ushort

#if USE_MAD
#define MULTIPLY_ADD mad
#else
#define MULTIPLY_ADD fma
#endif

#define IS_NARROW (IS_HALF || IS_BFLOAT16)
#if IS_NARROW
#define STORED ushort
#else
#define STORED REAL
#endif

typedef REAL real;
typedef STORED stored;

typedef struct {
  real part[PARTS];
} Value;

INLINE real widen(stored bits) {
#if IS_HALF
  return vload_half(0, (const private half*)&bits);
#elif IS_BFLOAT16
  return as_float((uint)bits << 16);
#else
  return bits;
#endif
}

// Rounds to nearest, ties to even.
INLINE stored narrow(real x) {
#if IS_HALF
  stored bits;
  vstore_half_rte(x, 0, (private half*)&bits);
  return bits;
#elif IS_BFLOAT16
  const uint bits = as_uint(x);
  return isnan(x) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#else
  return x;
#endif
}

INLINE Value zero_value(void) {
  Value zero;
  UNROLL for (int p = 0; p < PARTS; ++p) zero.part[p] = 0;
  return zero;
}

INLINE Value add(Value a, Value b) {
  UNROLL for (int p = 0; p < PARTS; ++p) a.part[p] += b.part[p];
  return a;
}

// Part p of a times part q of b belongs to part p ^ q of the product, and is subtracted when both are imaginary.
#define FOR_PART_PAIRS(p, q) UNROLL for (int p = 0; p < PARTS; ++p) UNROLL for (int q = 0; q < PARTS; ++q)
#define SIGNED_FOR_PAIR(x, p, q) ((p) & (q) ? -(x) : (x))

INLINE Value multiply_add(Value a, Value b, Value sum) {
  FOR_PART_PAIRS(p, q) sum.part[p ^ q] = MULTIPLY_ADD(a.part[p], SIGNED_FOR_PAIR(b.part[q], p, q), sum.part[p ^ q]);
  return sum;
}
