// Portable GEMM. A work-group computes TILE_M x TILE_N of C from TILE_K-deep tiles in local memory; each work-item
// keeps VECTORS_M vectors by WORK_N columns of it in registers.

#define VECTORS_M (TILE_M / THREADS_M / RUN)
#define WORK_N (TILE_N / THREADS_N)

// A tile in local memory is [part][depth][row], whatever the operand's layout.
#define PITCH(rows) ((rows) + PAD * RUN)
#define TILE_REALS(rows) (PARTS * TILE_K * PITCH(rows))
#define TILE_INDEX(rows, part, depth, row) (((part)*TILE_K + (depth)) * PITCH(rows) + (row))

typedef JOIN(REAL, RUN) Vector;
typedef union {
  Vector whole;
  real lane[RUN];
} Lanes;

// Adjacent work-items alternate between PAIRED_N columns, which lets hardware merge their local loads.
INLINE int item_m(void) { return (uint)get_local_id(0) / PAIRED_N % THREADS_M; }
INLINE int item_n(void) {
  const uint id = get_local_id(0);
  return id / (PAIRED_N * THREADS_M) * PAIRED_N + id % PAIRED_N;
}
INLINE int row_of(int vector) { return (vector * THREADS_M + item_m()) * RUN; }
INLINE int col_of(int work) { return (work / RUN_N * THREADS_N + item_n()) * RUN_N + work % RUN_N; }

// Where C may not take vector stores, the lanes of a vector hold rows that are THREADS_M apart. Then the work-items
// of each scalar store write adjacent elements.
#define INTERLEAVES (!ALIGNED && THREADS_M >= 8)

INLINE int place_of_row(uint row, bool interleaved) {
  return interleaved ? (row / (RUN * THREADS_M) * THREADS_M + row % THREADS_M) * RUN + row / THREADS_M % RUN : row;
}

INLINE void put_run(const Operand x, int rows, bool depth_major, bool interleaved, const RunPosition at, const Run run, local real* tile) {
  UNROLL for (int p = 0; p < PARTS; ++p) {
    Lanes values;
    UNROLL for (int e = 0; e < RUN; ++e) values.lane[e] = run_element(x, run, e).part[p];
    if (depth_major || interleaved) {
      UNROLL for (int e = 0; e < RUN; ++e) {
        const int row = at.row + (depth_major ? 0 : e), depth = at.depth + (depth_major ? e : 0);
        tile[TILE_INDEX(rows, p, depth, place_of_row(row, interleaved))] = values.lane[e];
      }
    } else {
      *(local Vector*)(tile + TILE_INDEX(rows, p, at.depth, at.row)) = values.whole;
    }
  }
}

INLINE void put_tile(const Operand x, int rows, bool depth_major, bool interleaved, const Run* runs, local real* tile) {
  UNROLL for (int i = 0; i < RUNS_PER_ITEM(rows, depth_major); ++i) {
    const RunPosition at = run_position(rows, depth_major, i);
    if (at.exists) put_run(x, rows, depth_major, interleaved, at, runs[i], tile);
  }
}

// load_tile() and put_tile() a run at a time, for tiles too large to pass through registers.
INLINE void copy_tile(const Operand x, int rows, bool depth_major, bool interleaved, local real* tile) {
  const bool at_edge = is_edge_tile(x, rows);
  _Pragma("unroll 1") for (int i = 0; i < RUNS_PER_ITEM(rows, depth_major); ++i) {
    const RunPosition at = run_position(rows, depth_major, i);
    if (at.exists) put_run(x, rows, depth_major, interleaved, at, load_run(x, depth_major, at_edge, at.row, at.depth), tile);
  }
}

struct Sums {
  Vector at[PARTS][WORK_N][VECTORS_M];
};

INLINE void multiply_step(local const real* a_tile, local const real* b_tile, int depth, Sums* sums) {
  Vector a[PARTS][VECTORS_M];
  union {
    JOIN(REAL, RUN_N) whole;
    real lane[RUN_N];
  } b[PARTS][WORK_N / RUN_N];
  UNROLL for (int p = 0; p < PARTS; ++p) {
    UNROLL for (int i = 0; i < VECTORS_M; ++i) {
      a[p][i] = *(local const Vector*)(a_tile + TILE_INDEX(TILE_M, p, depth, row_of(i)));
    }
    UNROLL for (int j = 0; j < WORK_N; j += RUN_N) {
      b[p][j / RUN_N].whole = *(local const JOIN(REAL, RUN_N)*)(b_tile + TILE_INDEX(TILE_N, p, depth, col_of(j)));
    }
  }
  FOR_PART_PAIRS(p, q) {
    UNROLL for (int j = 0; j < WORK_N; ++j) {
      const Vector factor = (Vector)(SIGNED_FOR_PAIR(b[q][j / RUN_N].lane[j % RUN_N], p, q));
      UNROLL for (int i = 0; i < VECTORS_M; ++i) {
        sums->at[p ^ q][j][i] = MULTIPLY_ADD(a[p][i], factor, sums->at[p ^ q][j][i]);
      }
    }
  }
}

INLINE void multiply_tiles(local const real* a_tile, local const real* b_tile, Sums* sums) {
  _Pragma("unroll 1") for (int first = 0; first < TILE_K; first += UNROLL_K) {
    UNROLL for (int depth = 0; depth < UNROLL_K; ++depth) multiply_step(a_tile, b_tile, first + depth, sums);
  }
}

INLINE OutputRun output_run(const Sums* sums, int index) {
  const int i = index % VECTORS_M, j = index / VECTORS_M;
  OutputRun run;
  run.row = INTERLEAVES ? i * THREADS_M * RUN + item_m() : row_of(i);
  run.col = col_of(j);
  UNROLL for (int p = 0; p < PARTS; ++p) {
    Lanes values;
    values.whole = sums->at[p][j][i];
    UNROLL for (int e = 0; e < RUN; ++e) run.sum[e].part[p] = values.lane[e];
  }
  return run;
}

PRODUCT_KERNEL(multiply, THREADS) {
  local Vector a_memory[STAGES][TILE_REALS(TILE_M) / RUN], b_memory[STAGES][TILE_REALS(TILE_N) / RUN];
#if BACKS_TENSOR_CORES
  if (problem.ticket != 0 && !is_flagged(problem, workspace)) return;
#endif
  const Share share = group_share(problem, TILE_M, TILE_N);
  Operand a = share_of(with_layout(OPERAND_A, A_DEPTH_MAJOR), share.row, share);
  Operand b = share_of(with_layout(OPERAND_B, B_DEPTH_MAJOR), share.col, share);
  const int steps = CEIL_DIV(share.depth_end - share.depth_begin, TILE_K);

  Sums sums;
  UNROLL for (int p = 0; p < PARTS; ++p) {
    UNROLL for (int j = 0; j < WORK_N; ++j) {
      UNROLL for (int i = 0; i < VECTORS_M; ++i) sums.at[p][j][i] = 0;
    }
  }

#if STAGES == 2
  // The next tiles travel from global memory while the current ones are multiplied.
  Run a_runs[RUNS_PER_ITEM(TILE_M, A_DEPTH_MAJOR)], b_runs[RUNS_PER_ITEM(TILE_N, B_DEPTH_MAJOR)];
  load_tile(a, TILE_M, A_DEPTH_MAJOR, a_runs);
  load_tile(b, TILE_N, B_DEPTH_MAJOR, b_runs);
#endif
  for (int step = 0; step < steps; ++step) {
    local real* const a_tile = (local real*)a_memory[step % STAGES];
    local real* const b_tile = (local real*)b_memory[step % STAGES];
#if STAGES == 2
    put_tile(a, TILE_M, A_DEPTH_MAJOR, INTERLEAVES, a_runs, a_tile);
    put_tile(b, TILE_N, B_DEPTH_MAJOR, false, b_runs, b_tile);
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    copy_tile(a, TILE_M, A_DEPTH_MAJOR, INTERLEAVES, a_tile);
    copy_tile(b, TILE_N, B_DEPTH_MAJOR, false, b_tile);
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    a = advanced(a, 0, TILE_K);
    b = advanced(b, 0, TILE_K);
#if STAGES == 2
    // After the last tile nothing is in bounds, so this reads nothing.
    load_tile(a, TILE_M, A_DEPTH_MAJOR, a_runs);
    load_tile(b, TILE_N, B_DEPTH_MAJOR, b_runs);
#endif
    multiply_tiles(a_tile, b_tile, &sums);
  }
#if GLOBAL_FENCE
  barrier(CLK_GLOBAL_MEM_FENCE);
#endif
  store_tile(OUTPUT(share.slice), share, &sums, INTERLEAVES ? THREADS_M : 1);
}
