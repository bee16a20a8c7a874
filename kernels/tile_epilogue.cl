// Writes a GEMM tile from the work-items' registers. Each family says where its sums belong, through output_run().

// OUTPUT_RUN sums down a column, from (row, col) of the tile on.
typedef struct {
  int row, col;
  Value sum[OUTPUT_RUN];
} OutputRun;

#define OUTPUT_RUNS (TILE_M * TILE_N / THREADS / OUTPUT_RUN)

typedef struct Sums Sums;
INLINE OutputRun output_run(const Sums* sums, int index);

INLINE void write_vector(const Output c, bool wide, const OutputRun run) {
  typedef JOIN(REAL, OUTPUT_RUN_PARTS) WideVector;
  typedef JOIN(STORED, OUTPUT_RUN_PARTS) StoredVector;
  union {
    WideVector whole;
    real part[OUTPUT_RUN_PARTS];
  } as_wide;
  union {
    StoredVector whole;
    stored part[OUTPUT_RUN_PARTS];
  } as_stored;
  UNROLL for (int i = 0; i < OUTPUT_RUN_PARTS; ++i) {
    as_wide.part[i] = run.sum[i / PARTS].part[i % PARTS];
    as_stored.part[i] = narrow(as_wide.part[i]);
  }
  if (!is_inside(c, run.row, run.col)) return;
  if (wide) {
    *(global WideVector*)ELEMENT(real, c, run.row, run.col) = as_wide.whole;
  } else {
    *(global StoredVector*)ELEMENT(stored, c, run.row, run.col) = as_stored.whole;
  }
}

// Whether every run of the tile is an aligned vector that lies wholly inside or outside C.
INLINE bool takes_vectors(const Output c, bool wide) {
  const size_t run_bytes = OUTPUT_RUN_PARTS * (wide ? sizeof(real) : sizeof(stored));
  return (c.rows >= TILE_M || c.rows % OUTPUT_RUN == 0) && (size_t)c.data % run_bytes == 0 &&
         (c.at.offset | c.at.col_stride) % OUTPUT_RUN == 0;
}

// A batch reads C before its first write, so that the reads do not wait for each other. Larger batches would take
// more registers than the main loop does.
#define BATCH_RUNS MIN(OUTPUT_RUNS, CEIL_DIV(16, OUTPUT_RUN_PARTS))
#define FOR_BATCH(i, e) UNROLL for (int i = 0; i < BATCH_RUNS; ++i) UNROLL for (int e = 0; e < OUTPUT_RUN; ++e)

INLINE void store_batch(const Output c, bool wide, const Sums* sums, int first, int row_step) {
  OutputRun runs[BATCH_RUNS];
  UNROLL for (int i = 0; i < BATCH_RUNS; ++i) runs[i] = output_run(sums, first + i);
  FOR_BATCH(i, e) runs[i].sum[e] = multiply_add(c.alpha, runs[i].sum[e], zero_value());
  if (c.reads_old) {
    FOR_BATCH(i, e) runs[i].sum[e] = plus_old(c, wide, runs[i].row + e * row_step, runs[i].col, runs[i].sum[e]);
  }
  if (row_step == 1 && takes_vectors(c, wide)) {
    UNROLL for (int i = 0; i < BATCH_RUNS; ++i) write_vector(c, wide, runs[i]);
  } else {
    FOR_BATCH(i, e) write_element(c, wide, runs[i].row + e * row_step, runs[i].col, runs[i].sum[e]);
  }
}

// The elements of a run are `row_step` rows apart.
INLINE void store_tile(Output c, const Share share, const Sums* sums, int row_step) {
  c.at.row_stride = 1;  // tells the compiler
  c.at.offset += share.row + share.col * c.at.col_stride;
  c.rows -= share.row;
  c.cols -= share.col;
  if (c.wide) {
    UNROLL for (int first = 0; first < OUTPUT_RUNS; first += BATCH_RUNS) store_batch(c, true, sums, first, row_step);
  } else {
    UNROLL for (int first = 0; first < OUTPUT_RUNS; first += BATCH_RUNS) store_batch(c, false, sums, first, row_step);
  }
}
