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

// Returns what remains of x.
INLINE Operand copy_tile_async(const Operand x, int rows, bool depth_major, local Element* tile) {
  if (!is_edge_tile(x, rows)) {
    copy_runs_async(x, rows, depth_major, false, tile);
  } else if (x.depth > 0) {
    copy_runs_async(x, rows, depth_major, true, tile);
  }
  return advanced(x, 0, TILE_K);
}

INLINE Value tile_value(const Operand x, local const Element* tile, int index) {
  Element element;
  element.whole = tile[index].whole;
  Value value;
  // Flipping the bit keeps conjugation off the pipeline that the tensor cores use.
  UNROLL for (int p = 0; p < PARTS; ++p) {
    value.part[p] = as_double(as_ulong(element.part[p]) ^ (ulong)(p == 1 && x.conjugated) << 63);
  }
  return value;
}

struct Sums {
  real at[PARTS][BLOCKS_N][BLOCKS_M][4];
};

INLINE int warp_row(void) { return (uint)get_local_id(0) / 32 % WARPS_M * WARP_ROWS; }
INLINE int warp_col(void) { return (uint)get_local_id(0) / 32 / WARPS_M * WARP_COLS; }
INLINE int quad(void) { return (uint)get_local_id(0) % 32 / 4; }
INLINE int lane_in_quad(void) { return (uint)get_local_id(0) % 4; }

// One instruction multiplies four depths.
#define SUBSTEPS (TILE_K / 4)

// What a work-item gives to the instructions of one substep.
typedef struct {
  Value a[BLOCKS_M], b[2 * BLOCKS_N];
} Fragments;

INLINE Fragments load_fragments(const Operand a, const Operand b, local const Element* a_tile,
                                local const Element* b_tile, int substep) {
  const int depth = substep * 4 + lane_in_quad();
  Fragments fragments;
  UNROLL for (int j = 0; j < 2 * BLOCKS_N; ++j) {
    fragments.b[j] = tile_value(b, b_tile, tile_index(TILE_N, B_DEPTH_MAJOR, warp_col() + j * 8 + quad(), depth));
  }
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    fragments.a[i] = tile_value(a, a_tile, tile_index(TILE_M, A_DEPTH_MAJOR, warp_row() + i * 8 + quad(), depth));
  }
  return fragments;
}

INLINE void multiply_fragments(const Fragments x, Sums* sums) {
  FOR_PART_PAIRS(p, q) {
    UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
      UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
        real* const sum = sums->at[p ^ q][j][i];
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                     : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
                     : "d"(x.b[2 * j].part[q]), "d"(x.b[2 * j + 1].part[q]), "d"(SIGNED_FOR_PAIR(x.a[i].part[p], p, q)));
      }
    }
  }
}

INLINE OutputRun output_run(const Sums* sums, int index) {
  const int i = index % BLOCKS_M, j = index / BLOCKS_M;
  OutputRun run;
  run.row = warp_row() + i * 8 + lane_in_quad() * 2;
  run.col = warp_col() + j * 8 + quad();
  UNROLL for (int e = 0; e < 2; ++e) {
    UNROLL for (int p = 0; p < PARTS; ++p) run.sum[e].part[p] = sums->at[p][j / 2][i][j % 2 * 2 + e];
  }
  return run;
}

INLINE void commit_copies(void) { asm volatile("cp.async.commit_group;" ::: "memory"); }

INLINE void await_next_tiles(void) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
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

  _Pragma("unroll 1") for (int stage = 0; stage < STAGES - 1; ++stage) {
    a = copy_tile_async(a, TILE_M, A_DEPTH_MAJOR, a_tiles[stage]);
    b = copy_tile_async(b, TILE_N, B_DEPTH_MAJOR, b_tiles[stage]);
    commit_copies();
  }
  await_next_tiles();

  // Fragments are loaded a substep ahead, so that the tensor cores have work during copies and barriers.
  Fragments fragments = load_fragments(a, b, a_tiles[0], b_tiles[0], 0);
  uint stage = 0, free_stage = STAGES - 1;
  _Pragma("unroll 1") for (int step = 0; step < steps; ++step) {
    UNROLL for (int substep = 0; substep < SUBSTEPS; ++substep) {
      if (substep == SUBSTEPS - 1) {
        commit_copies();
        await_next_tiles();
        free_stage = stage;
        stage = stage == STAGES - 1 ? 0 : stage + 1;
      }
      const Fragments next = load_fragments(a, b, a_tiles[stage], b_tiles[stage], (substep + 1) % SUBSTEPS);
      if (substep == 0) a = copy_tile_async(a, TILE_M, A_DEPTH_MAJOR, a_tiles[free_stage]);
      if (substep == SUBSTEPS / 2 - 1) b = copy_tile_async(b, TILE_N, B_DEPTH_MAJOR, b_tiles[free_stage]);
      multiply_fragments(fragments, &sums);
      fragments = next;
    }
  }
  store_tile(OUTPUT(share.slice), share, &sums, 1);
}
