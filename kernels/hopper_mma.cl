// Double and complex double GEMM on Hopper's tensor cores, whose mma.sync rounds as a chain of FMAs does.
// Tiles are copied asynchronously, STAGES deep, and keep their operand's layout in local memory.
// The instruction's columns run along C's rows, so that each work-item ends up with adjacent elements of C.

#define WARPS_M (THREADS_M / 4)
#define WARP_ROWS (TILE_M / WARPS_M)
#define WARP_COLS (TILE_N / (THREADS_N / 8))
#define BLOCKS_M (WARP_ROWS / 8)
#define BLOCKS_N (WARP_COLS / 16)

// These paddings make the fragment loads free of bank conflicts.
#define PITCH(rows, depth_major) ((depth_major) ? TILE_K + 4 : (rows) + 4 / PARTS)
#define TILE_VALUES(rows, depth_major) (LINES(rows, depth_major) * PITCH(rows, depth_major))

typedef union {
  JOIN(REAL, PARTS) whole;
  real part[PARTS];
} Element;

INLINE int tile_index(int rows, bool depth_major, int row, int depth) {
  return depth_major ? row * PITCH(rows, true) + depth : depth * PITCH(rows, false) + row;
}

// Copies a run, of which only the first `elements` exist; the rest become zero.
INLINE void copy_run_async(local Element* to, global const stored* from, int elements) {
  const uint address = (uint)(size_t)to;
#if ALIGNED
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(elements * 8 * PARTS));
#else
  UNROLL for (int word = 0; word < 2; ++word) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(address + 8 * word), "l"(from + word),
                 "r"(word < elements * PARTS ? 8 : 0));
  }
#endif
}

INLINE void copy_runs_async(const Operand x, int rows, bool depth_major, bool at_edge, local Element* tile) {
  UNROLL for (int i = 0; i < RUNS_PER_ITEM(rows, depth_major); ++i) {
    const RunPosition at = run_position(rows, depth_major, i);
    const int left = depth_major ? x.depth - at.depth : x.rows - at.row;
    const int elements = !at_edge ? RUN : holds(x, at.row, at.depth) ? min(left, RUN) : 0;
    if (at.exists) {
      copy_run_async(tile + tile_index(rows, depth_major, at.row, at.depth), address_of(x, at.row, at.depth), elements);
    }
  }
}

INLINE void copy_tile_async(const Operand x, int rows, bool depth_major, local Element* tile) {
  if (!is_edge_tile(x, rows)) {
    copy_runs_async(x, rows, depth_major, false, tile);
  } else if (x.depth > 0) {
    copy_runs_async(x, rows, depth_major, true, tile);
  }
}

INLINE Value tile_value(const Operand x, local const Element* tile, int index) {
  Element element;
  element.whole = tile[index].whole;
  Value value;
  UNROLL for (int p = 0; p < PARTS; ++p) value.part[p] = part_value(x, element.part[p], p);
  return value;
}

typedef struct {
  real at[PARTS][BLOCKS_N][BLOCKS_M][4];
} Sums;

INLINE int warp_row(void) { return (uint)get_local_id(0) / 32 % WARPS_M * WARP_ROWS; }
INLINE int warp_col(void) { return (uint)get_local_id(0) / 32 / WARPS_M * WARP_COLS; }
INLINE int quad(void) { return (uint)get_local_id(0) % 32 / 4; }
INLINE int lane_in_quad(void) { return (uint)get_local_id(0) % 4; }

// Multiplies the eight depths from `first` on.
INLINE void multiply_step(const Operand a, const Operand b, local const Element* a_tile, local const Element* b_tile,
                          int first, Sums* sums) {
  const int depth = first + lane_in_quad();
  Value b_values[BLOCKS_N][4];
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    UNROLL for (int f = 0; f < 4; ++f) {
      const int col = warp_col() + j * 16 + f % 2 * 8 + quad();
      b_values[j][f] = tile_value(b, b_tile, tile_index(TILE_N, B_DEPTH_MAJOR, col, depth + f / 2 * 4));
    }
  }
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    Value a_values[2];
    UNROLL for (int f = 0; f < 2; ++f) {
      a_values[f] = tile_value(a, a_tile, tile_index(TILE_M, A_DEPTH_MAJOR, warp_row() + i * 8 + quad(), depth + f * 4));
    }
    FOR_PART_PAIRS(p, q) {
      UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
        real* const sum = sums->at[p ^ q][j][i];
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
            : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
            : "d"(b_values[j][0].part[q]), "d"(b_values[j][1].part[q]), "d"(b_values[j][2].part[q]),
              "d"(b_values[j][3].part[q]), "d"(SIGNED_FOR_PAIR(a_values[0].part[p], p, q)),
              "d"(SIGNED_FOR_PAIR(a_values[1].part[p], p, q)));
      }
    }
  }
}

INLINE void store_tile(const Output c, const Share share, const Sums* sums, bool as_vectors) {
  UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) {
    UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
      Value run[2];
      UNROLL for (int e = 0; e < 2; ++e) {
        UNROLL for (int p = 0; p < PARTS; ++p) run[e].part[p] = sums->at[p][j / 2][i][j % 2 * 2 + e];
      }
      const int row = warp_row() + i * 8 + lane_in_quad() * 2, col = warp_col() + j * 8 + quad();
      store_run(c, as_vectors, share.row + row, share.col + col, run);
    }
  }
}

PRODUCT_KERNEL(multiply, THREADS) {
  local Element a_tiles[STAGES][TILE_VALUES(TILE_M, A_DEPTH_MAJOR)] __attribute__((aligned(16)));
  local Element b_tiles[STAGES][TILE_VALUES(TILE_N, B_DEPTH_MAJOR)] __attribute__((aligned(16)));
  const Share share = group_share(problem, TILE_M, TILE_N);
  Operand a = share_of(with_layout(OPERAND_A, A_DEPTH_MAJOR), share.row, share);
  Operand b = share_of(with_layout(OPERAND_B, B_DEPTH_MAJOR), share.col, share);
  const int steps = CEIL_DIV(share.depth_end - share.depth_begin, TILE_K);

  Sums sums;
  UNROLL for (int p = 0; p < PARTS; ++p) {
    UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
      UNROLL for (int i = 0; i < 4 * BLOCKS_M; ++i) sums.at[p][j][i / 4][i % 4] = 0;
    }
  }

#define COPY_NEXT_TILES(stage)                                \
  copy_tile_async(a, TILE_M, A_DEPTH_MAJOR, a_tiles[stage]);  \
  copy_tile_async(b, TILE_N, B_DEPTH_MAJOR, b_tiles[stage]);  \
  asm volatile("cp.async.commit_group;" ::: "memory");        \
  a = advanced(a, 0, TILE_K);                                 \
  b = advanced(b, 0, TILE_K)

  _Pragma("unroll 1") for (int stage = 0; stage < STAGES - 1; ++stage) { COPY_NEXT_TILES(stage); }
  _Pragma("unroll 1") for (uint step = 0; step < steps; ++step) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint stage = step % STAGES;
    // The tensor cores get work first, and stay busy while the copies are issued.
    multiply_step(a, b, a_tiles[stage], b_tiles[stage], 0, &sums);
    COPY_NEXT_TILES((step + STAGES - 1) % STAGES);
    UNROLL for (int first = 8; first < TILE_K; first += 8) {
      multiply_step(a, b, a_tiles[stage], b_tiles[stage], first, &sums);
    }
  }
  const Output c = OUTPUT(share.slice);
  STORE_TILE(c, share, &sums)
}
