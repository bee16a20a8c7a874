// Portable GEMV: B and C have one column. A work-group computes TILE_M elements of C. Each work-item multiplies the
// runs of A that it loads by x, which is staged in local memory, and the group adds up the items' sums at the end.
// RUN = 1 is the general form, RUN > 1 the vectorised one, and A_DEPTH_MAJOR the transposed one.

#define RUNS RUNS_PER_ITEM(TILE_M, A_DEPTH_MAJOR)
#define STEPS STEPS_ALONG(TILE_M, A_DEPTH_MAJOR)
#define LANES LANES_ALONG(TILE_M, A_DEPTH_MAJOR)

// SUM_OF names the sum that element e of a work-item's run i belongs to. LANES_K work-items share each row.
#if A_DEPTH_MAJOR
#define SUMS (RUNS / STEPS)
#define SUM_OF(i, e) ((i) / STEPS)
#define ROW_OF_SUM(s) run_position(TILE_M, true, (s)*STEPS).row
#define LANES_K LANES
#define LANE_K(id) ((id) % LANES)
#else
#define SUMS (STEPS * RUN)
#define SUM_OF(i, e) ((i) % STEPS * RUN + (e))
#define ROW_OF_SUM(s) (run_position(TILE_M, false, (s) / RUN).row + (s) % RUN)
#define LANES_K (THREADS / LANES)
#define LANE_K(id) ((id) / LANES)
#endif

PRODUCT_KERNEL(multiply, THREADS) {
  local Value x_tiles[2][TILE_K] __attribute__((aligned(64)));
  local Value partials[LANES_K][TILE_M + 1];
  const uint id = get_local_id(0);
  const Share share = group_share(problem, TILE_M, 1);
  Operand a = share_of(with_layout(OPERAND_A, A_DEPTH_MAJOR), share.row, share);
  Operand x = share_of(OPERAND_B, 0, share);
  const int steps = CEIL_DIV(share.depth_end - share.depth_begin, TILE_K);

  Value sums[SUMS];
  UNROLL for (int s = 0; s < SUMS; ++s) sums[s] = zero_value();

  for (int step = 0; step < steps; ++step) {
    Run runs[RUNS];
    load_tile(a, TILE_M, A_DEPTH_MAJOR, runs);
    local Value* const x_tile = x_tiles[step % 2];
    UNROLL for (int first = 0; first < TILE_K; first += THREADS) {
      if (THREADS <= TILE_K || id < TILE_K) x_tile[first + id] = load_element(x, 0, first + id);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < RUNS; ++i) {
      const int depth = run_position(TILE_M, A_DEPTH_MAJOR, i).depth;
      UNROLL for (int e = 0; e < RUN; ++e) {
        const Value factor = x_tile[A_DEPTH_MAJOR ? depth + e : depth];
        sums[SUM_OF(i, e)] = multiply_add(run_element(a, runs[i], e), factor, sums[SUM_OF(i, e)]);
      }
    }
    a = advanced(a, 0, TILE_K);
    x = advanced(x, 0, TILE_K);
  }

  UNROLL for (int s = 0; s < SUMS; ++s) partials[LANE_K(id)][ROW_OF_SUM(s)] = sums[s];
  barrier(CLK_LOCAL_MEM_FENCE);
  // Where there are more work-items than rows, they all help to shorten the columns of partial sums first.
#define HELPERS MIN(LANES_K, CEIL_DIV(THREADS, TILE_M))
#if HELPERS > 1
  if (id < HELPERS * TILE_M) {
    const int row = id % TILE_M, first = id / TILE_M;
    Value total = partials[first][row];
    for (int lane = first + HELPERS; lane < LANES_K; lane += HELPERS) total = add(total, partials[lane][row]);
    partials[first][row] = total;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  for (int row = id; row < TILE_M; row += THREADS) {
    Value total = partials[0][row];
    for (int lane = 1; lane < (HELPERS > 1 ? HELPERS : LANES_K); ++lane) total = add(total, partials[lane][row]);
    store_element(OUTPUT(share.slice), share.row + row, 0, total);
  }
}
