// The one way in which kernels write C = alpha * sum + beta * C, and the kernel that adds up split-k slices.

typedef struct {
  global stored* data;
  Placement at;
  int rows, cols;
  Value alpha, beta;
  bool reads_old;  // beta = 0 must not read C, which may hold NaN
  bool wide;
} Output;

INLINE Output make_output(const Problem problem, const JOIN(REAL, 4) alpha_beta, global stored* data, int slice) {
  const real factors[2][2] = {{alpha_beta.x, alpha_beta.y}, {alpha_beta.z, alpha_beta.w}};
  Output c;
  c.data = data;
  c.at = problem.c;
  c.at.offset += (long)slice * problem.n * problem.c.col_stride;
  c.rows = problem.m;
  c.cols = problem.n;
  UNROLL for (int p = 0; p < PARTS; ++p) {
    c.alpha.part[p] = factors[0][p];
    c.beta.part[p] = factors[1][p];
  }
  c.reads_old = alpha_beta.z != 0 || alpha_beta.w != 0;
  c.wide = !IS_NARROW || problem.c_is_wide;
  return c;
}
#define OUTPUT(slice) make_output(problem, alpha_beta, c_data, slice)

INLINE long first_part_index(const Output c, int row, int col) {
  return (c.at.offset + row * c.at.row_stride + col * c.at.col_stride) * PARTS;
}

INLINE void store_element(const Output c, int row, int col, const Value sum) {
  if (row >= c.rows || col >= c.cols) return;
  global real* const wide = (global real*)c.data + first_part_index(c, row, col);
  global stored* const plain = c.data + first_part_index(c, row, col);
  Value result = zero_value();
  if (c.reads_old) {
    Value old;
    UNROLL for (int p = 0; p < PARTS; ++p) old.part[p] = c.wide ? wide[p] : widen(plain[p]);
    result = multiply_add(c.beta, old, result);
  }
  result = multiply_add(c.alpha, sum, result);
  UNROLL for (int p = 0; p < PARTS; ++p) {
    if (c.wide) {
      wide[p] = result.part[p];
    } else {
      plain[p] = narrow(result.part[p]);
    }
  }
}

typedef JOIN(REAL, OUTPUT_RUN_PARTS) WideRun;
typedef JOIN(STORED, OUTPUT_RUN_PARTS) StoredRun;

// Whether a whole tile can be written as aligned vectors, with no checks and no reads.
INLINE bool takes_vectors(const Output c, const Share share, int rows, int cols) {
  const size_t run_bytes = c.wide ? sizeof(WideRun) : sizeof(StoredRun);
  return !c.reads_old && share.row + rows <= c.rows && share.col + cols <= c.cols && c.at.row_stride == 1 &&
         (c.at.offset | c.at.col_stride) % OUTPUT_RUN == 0 && (size_t)c.data % run_bytes == 0;
}

// Writes OUTPUT_RUN elements down a column.
INLINE void store_run(const Output c, bool as_vector, int row, int col, const Value* sums) {
  if (!as_vector) {
    UNROLL for (int e = 0; e < OUTPUT_RUN; ++e) store_element(c, row + e, col, sums[e]);
    return;
  }
  union {
    WideRun whole;
    real part[OUTPUT_RUN_PARTS];
  } wide;
  union {
    StoredRun whole;
    stored part[OUTPUT_RUN_PARTS];
  } plain;
  UNROLL for (int e = 0; e < OUTPUT_RUN; ++e) {
    const Value result = multiply_add(c.alpha, sums[e], zero_value());
    UNROLL for (int p = 0; p < PARTS; ++p) {
      wide.part[e * PARTS + p] = result.part[p];
      plain.part[e * PARTS + p] = narrow(result.part[p]);
    }
  }
  const long index = (c.at.offset + row + col * c.at.col_stride) * PARTS;
  if (c.wide) {
    *(global WideRun*)((global real*)c.data + index) = wide.whole;
  } else {
    *(global StoredRun*)(c.data + index) = plain.whole;
  }
}

// Calls store_tile(..., true) or store_tile(..., false), so that each form is compiled without the other's branches.
#define STORE_TILE(c, share, sums)                \
  if (takes_vectors(c, share, TILE_M, TILE_N)) {  \
    store_tile(c, share, sums, true);             \
  } else {                                        \
    store_tile(c, share, sums, false);            \
  }

// A holds the slices' partial results. They are loaded in batches to hide the latency of memory, and added in a
// fixed order, so the same product gives the same bits.
#define SLICE_BATCH 8

PRODUCT_KERNEL(add_slices, SLICE_THREADS) {
  const size_t index = get_global_id(0);
  const int row = index % problem.m, col = index / problem.m;
  if (col >= problem.n) return;
  const long slice_stride = problem.n * problem.a.col_stride;
  global const Value* const partials = (global const Value*)a_data + problem.a.offset + row + col * problem.a.col_stride;
  Value total = zero_value();
  for (int first = 0; first < problem.slices; first += SLICE_BATCH) {
    Value terms[SLICE_BATCH];
    UNROLL for (int s = 0; s < SLICE_BATCH; ++s) {
      terms[s] = first + s < problem.slices ? partials[(first + s) * slice_stride] : zero_value();
    }
    UNROLL for (int s = 1; s < SLICE_BATCH; ++s) terms[0] = add(terms[0], terms[s]);
    total = add(total, terms[0]);
  }
  store_element(OUTPUT(0), row, col, total);
}
