// The one way in which kernels read A and B. A Run is RUN elements that are adjacent in memory: along the depth in a
// depth-major operand, else along the rows. Elements outside the operand read as zero. In a MASKED kernel, so do
// those outside its triangle.

typedef struct {
  global const stored* data;
  long row_stride, depth_stride;
  int rows, depth;
  bool conjugated;
  Mask mask;
} Operand;

typedef union {
  JOIN(STORED, RUN_PARTS) whole;
  stored part[RUN * PARTS];
} Run;

INLINE Operand make_operand(global const stored* data, Placement at, int rows, int depth, int conjugated, Mask mask) {
  const Operand x = {data + at.offset * PARTS, at.row_stride, at.col_stride, rows, depth, conjugated != 0, mask};
  return x;
}
#define OPERAND_A make_operand(a_data, problem.a, problem.m, problem.k, problem.a_conjugated, problem.a_mask)
#define OPERAND_B make_operand(b_data, problem.b, problem.n, problem.k, problem.b_conjugated, problem.b_mask)

INLINE global const stored* address_of(const Operand x, int row, int depth) {
  return x.data + (row * x.row_stride + depth * x.depth_stride) * PARTS;
}

// What remains from (row, depth) on.
INLINE Operand advanced(Operand x, int row, int depth) {
  x.data = address_of(x, row, depth);
  x.rows -= row;
  x.depth -= depth;
  if (MASKED) x.mask.shift += row - depth;
  return x;
}

// Tells the compiler which stride is 1.
INLINE Operand with_layout(Operand x, bool depth_major) {
  if (depth_major) {
    x.depth_stride = 1;
  } else {
    x.row_stride = 1;
  }
  return x;
}

// The part of an operand that a work-group multiplies.
INLINE Operand share_of(Operand x, int first_row, const Share share) {
  x.depth = share.depth_end;
  return advanced(x, first_row, share.depth_begin);
}

// Negative inside the triangle, zero on its diagonal, and positive outside.
INLINE int beyond_diagonal(const Operand x, int row, int depth) {
  return MASKED && x.mask.side != 0 ? x.mask.side * (depth - row - x.mask.shift) : -1;
}

INLINE bool holds(const Operand x, int row, int depth) {
  return row < x.rows && depth < x.depth && beyond_diagonal(x, row, depth) <= 0;
}

// What a part of an element counts as.
INLINE stored as_counted(const Operand x, int row, int depth, int part, stored bits) {
  if (beyond_diagonal(x, row, depth) != 0 || x.mask.diagonal == STORED_DIAGONAL) return bits;
  return part == 1 ? 0 : x.mask.diagonal == UNIT_DIAGONAL ? narrow(1) : bits;
}

INLINE real part_value(const Operand x, stored bits, int part) {
  return part == 1 && x.conjugated ? -widen(bits) : widen(bits);
}

INLINE Value load_element(const Operand x, int row, int depth) {
  Value value = zero_value();
  if (holds(x, row, depth)) {
    UNROLL for (int p = 0; p < PARTS; ++p) {
      value.part[p] = part_value(x, as_counted(x, row, depth, p, address_of(x, row, depth)[p]), p);
    }
  }
  return value;
}

// Runs stay in their stored form, so that nothing waits for the load until run_element() is called.
INLINE Run load_run(const Operand x, bool depth_major, bool at_edge, int row, int depth) {
  global const stored* const address = address_of(x, row, depth);
  Run run;
  if (at_edge) {
    UNROLL for (int e = 0; e < RUN; ++e) {
      const int its_row = depth_major ? row : row + e, its_depth = depth_major ? depth + e : depth;
      const bool inside = holds(x, its_row, its_depth);
      UNROLL for (int p = 0; p < PARTS; ++p) {
        run.part[e * PARTS + p] = inside ? as_counted(x, its_row, its_depth, p, address[e * PARTS + p]) : 0;
      }
    }
  } else {
#if ALIGNED
    run.whole = *(global const JOIN(STORED, RUN_PARTS)*)address;
#else
    run.whole = JOIN(vload, RUN_PARTS)(0, address);
#endif
  }
  return run;
}

INLINE Value run_element(const Operand x, const Run run, int element) {
  Value value;
  UNROLL for (int p = 0; p < PARTS; ++p) value.part[p] = part_value(x, run.part[element * PARTS + p], p);
  return value;
}

// How the THREADS work-items share a tile of `rows` x TILE_K. A line is a row of a depth-major tile, else a column.
// Neighbouring work-items take neighbouring runs of a line.
#define LINES(rows, depth_major) ((depth_major) ? (rows) : TILE_K)
#define RUNS_PER_LINE(rows, depth_major) (((depth_major) ? TILE_K : (rows)) / RUN)
#define LANES_ALONG(rows, depth_major) MIN(THREADS, RUNS_PER_LINE(rows, depth_major))
#define LANES_ACROSS(rows, depth_major) (THREADS / LANES_ALONG(rows, depth_major))
#define STEPS_ALONG(rows, depth_major) (RUNS_PER_LINE(rows, depth_major) / LANES_ALONG(rows, depth_major))
#define RUNS_PER_ITEM(rows, depth_major) \
  (STEPS_ALONG(rows, depth_major) * CEIL_DIV(LINES(rows, depth_major), LANES_ACROSS(rows, depth_major)))

typedef struct {
  int row, depth;
  bool exists;  // false where a tile has fewer runs than the group has work-items
} RunPosition;

INLINE RunPosition run_position(int rows, bool depth_major, int index) {
  const uint id = get_local_id(0);
  const int lanes = LANES_ALONG(rows, depth_major), steps = STEPS_ALONG(rows, depth_major);
  const int along = (id % lanes + index % steps * lanes) * RUN;
  const int line = id / lanes + index / steps * LANES_ACROSS(rows, depth_major);
  const RunPosition at = {depth_major ? line : along, depth_major ? along : line,
                          LANES_ACROSS(rows, depth_major) <= LINES(rows, depth_major) || line < LINES(rows, depth_major)};
  return at;
}

INLINE bool is_edge_tile(const Operand x, int rows) {
  return x.rows < rows || x.depth < TILE_K || beyond_diagonal(x, 0, TILE_K - 1) >= 0 || beyond_diagonal(x, rows - 1, 0) >= 0;
}

INLINE void load_runs(const Operand x, int rows, bool depth_major, bool at_edge, Run* runs) {
  UNROLL for (int i = 0; i < RUNS_PER_ITEM(rows, depth_major); ++i) {
    const RunPosition at = run_position(rows, depth_major, i);
    if (at.exists) runs[i] = load_run(x, depth_major, at_edge, at.row, at.depth);
  }
}

// Loads this work-item's runs of the tile at the start of x. Only edge tiles pay for bounds checks.
INLINE void load_tile(const Operand x, int rows, bool depth_major, Run* runs) {
  if (is_edge_tile(x, rows)) {
    load_runs(x, rows, depth_major, true, runs);
  } else {
    load_runs(x, rows, depth_major, false, runs);
  }
}
