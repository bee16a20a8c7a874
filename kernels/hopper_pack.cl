// Rewrites A and B as 16-bit planes in the order that hopper_wgmma.cl reads them, padded with zeros to whole tiles.
//
// A float is split exactly into three bfloat16 planes, largest first. A complex product becomes a real one of twice
// the depth and twice the rows: an element of B gives the row (re, im), and one of A the rows (re, -im) and (im, re).
// The order is [tile][step][plane][chunk][row], where a chunk is eight real depths in 16 bytes.

#define PLANES (IS_NARROW ? 1 : 3)
#define CHUNK_ELEMENTS (8 / PARTS)
#define CHUNKS (TILE_K / CHUNK_ELEMENTS)
#define A_ROWS (TILE_M * PARTS)
#define PLANE_BYTES(rows) (CHUNKS * (rows)*16)

#define PACK_THREADS 256
#define PACK_ROWS (PACK_THREADS / CHUNKS)

// Between these bounds no plane, product or 32-term sum overflows or loses bits to underflow. NaN is outside them.
INLINE bool splits_safely(float x) { return x == 0 || (fabs(x) >= 0x1p-50f && fabs(x) < 0x1p60f); }

INLINE uint round_pair(float low, float high) {
  uint pair;
#if IS_HALF
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#else
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
  return pair;
}

INLINE void load_chunk(const Operand x, int row, int depth, Value* values) {
  if (x.depth_stride == 1 && holds(x, row, depth + CHUNK_ELEMENTS - 1)) {
    UNROLL for (int first = 0; first < CHUNK_ELEMENTS; first += RUN) {
      const Run run = load_run(x, true, false, row, depth + first);
      UNROLL for (int e = 0; e < RUN; ++e) values[first + e] = run_element(x, run, e);
    }
  } else {
    UNROLL for (int e = 0; e < CHUNK_ELEMENTS; ++e) values[e] = load_element(x, row, depth + e);
  }
}

INLINE uint pack_groups(const Operand x, int tile_rows, int rows_per_element) {
  return CEIL_DIV((uint)x.rows * rows_per_element, tile_rows) * (tile_rows / PACK_ROWS) * CEIL_DIV((uint)x.depth, TILE_K);
}

// Packs one chunk for each work-item. Returns whether its values are safe.
INLINE bool pack_operand(const Operand x, int tile_rows, int rows_per_element, uint group, global uint4* packed) {
  // Work-items and groups both follow the operand's own order in memory.
  const uint id = get_local_id(0), steps = CEIL_DIV((uint)x.depth, TILE_K);
  const uint row_groups = CEIL_DIV((uint)x.rows * rows_per_element, tile_rows) * (tile_rows / PACK_ROWS);
  const bool depth_major = x.depth_stride == 1;
  const uint step = depth_major ? group % steps : group / row_groups;
  const uint chunk = depth_major ? id % CHUNKS : id / PACK_ROWS;
  const uint row = depth_major ? group / steps * PACK_ROWS + id / CHUNKS : group % row_groups * PACK_ROWS + id % PACK_ROWS;

  Value values[CHUNK_ELEMENTS];
  load_chunk(x, row / rows_per_element, step * TILE_K + chunk * CHUNK_ELEMENTS, values);
  float rest[8];
  bool safe = true;
  UNROLL for (int i = 0; i < 8; ++i) {
    const float same = values[i / PARTS].part[i % PARTS], other = values[i / PARTS].part[(i + 1) % PARTS];
    rest[i] = rows_per_element == 1 ? same : row % 2 == 1 ? other : i % 2 == 1 ? -same : same;
    safe &= IS_NARROW || splits_safely(same);
  }

  packed += (((long)(row / tile_rows) * steps + step) * PLANES * CHUNKS + chunk) * tile_rows + row % tile_rows;
  UNROLL for (int plane = 0; plane < PLANES; ++plane) {
    uint pairs[4];
    UNROLL for (int i = 0; i < 4; ++i) {
      pairs[i] = round_pair(rest[2 * i], rest[2 * i + 1]);
      rest[2 * i] -= as_float(pairs[i] << 16);
      rest[2 * i + 1] -= as_float(pairs[i] & 0xffff0000u);
    }
    packed[plane * CHUNKS * tile_rows] = (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
  }
  return safe;
}

PRODUCT_KERNEL(pack, PACK_THREADS) {
  const Operand a = OPERAND_A, b = OPERAND_B;
  const uint group = get_group_id(0), a_groups = pack_groups(a, A_ROWS, PARTS);
  const bool safe = group < a_groups
                        ? pack_operand(a, A_ROWS, PARTS, group, (global uint4*)(workspace + problem.packed_a))
                        : pack_operand(b, TILE_N, 1, group - a_groups, (global uint4*)(workspace + problem.packed_b));
  if (!safe) *(global ulong*)workspace = problem.ticket;
}
