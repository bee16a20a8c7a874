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

INLINE bool is_inside(const Output c, int row, int col) { return row < c.rows && col < c.cols; }

// The address of an element, as `real` parts if C is wide, else as `stored` ones.
#define ELEMENT(Part, c, row, col) \
  ((global Part*)c.data + (c.at.offset + (row)*c.at.row_stride + (col)*c.at.col_stride) * PARTS)

INLINE Value plus_old(const Output c, bool wide, int row, int col, const Value value) {
  Value old = zero_value();
  if (is_inside(c, row, col)) {
    UNROLL for (int p = 0; p < PARTS; ++p) {
      old.part[p] = wide ? ELEMENT(real, c, row, col)[p] : widen(ELEMENT(stored, c, row, col)[p]);
    }
  }
  return multiply_add(c.beta, old, value);
}

INLINE void write_element(const Output c, bool wide, int row, int col, const Value value) {
  if (!is_inside(c, row, col)) return;
  UNROLL for (int p = 0; p < PARTS; ++p) {
    if (wide) {
      ELEMENT(real, c, row, col)[p] = value.part[p];
    } else {
      ELEMENT(stored, c, row, col)[p] = narrow(value.part[p]);
    }
  }
}

INLINE void store_element(const Output c, int row, int col, const Value sum) {
  const Value scaled = multiply_add(c.alpha, sum, zero_value());
  write_element(c, c.wide, row, col, c.reads_old ? plus_old(c, c.wide, row, col, scaled) : scaled);
}

// A holds the slices' partial results. They are added in a fixed order, so the same product gives the same bits.
// To hide the latency of memory, `slice_ways` work-items share an element, and each loads its slices in batches.
#define SLICE_BATCH 8

PRODUCT_KERNEL(add_slices, SLICE_THREADS) {
  local Value totals[SLICE_THREADS];
  const uint id = get_local_id(0), ways = problem.slice_ways, elements = SLICE_THREADS / ways;
  const uint index = (uint)get_group_id(0) * elements + id % elements;
  const int row = index % problem.m, col = index / problem.m, slices = col < problem.n ? problem.slices : 0;
  const long slice_stride = problem.n * problem.a.col_stride;
  global const Value* const partials = (global const Value*)a_data + problem.a.offset + row + col * problem.a.col_stride;
  Value total = zero_value();
  for (int first = id / elements * SLICE_BATCH; first < slices; first += ways * SLICE_BATCH) {
    Value terms[SLICE_BATCH];
    UNROLL for (int s = 0; s < SLICE_BATCH; ++s) {
      terms[s] = first + s < slices ? partials[(first + s) * slice_stride] : zero_value();
    }
    UNROLL for (int s = 1; s < SLICE_BATCH; ++s) terms[0] = add(terms[0], terms[s]);
    total = add(total, terms[0]);
  }
  totals[id] = total;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id < elements) {
    for (uint way = 1; way < ways; ++way) total = add(total, totals[way * elements + id]);
    store_element(OUTPUT(0), row, col, total);
  }
}
