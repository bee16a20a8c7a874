// The arguments that every kernel takes, and the share of the product that one work-group computes.

// In elements. Both operands are described as rows x depth, so B arrives transposed.
typedef struct {
  long offset, row_stride, col_stride;
} Placement;

// The elements that count in a triangular operand: those with side * (depth - row - shift) <= 0.
typedef struct {
  int side;  // 0 in a general operand
  int shift;
  int diagonal;
} Mask;
enum { STORED_DIAGONAL, REAL_DIAGONAL, UNIT_DIAGONAL };

// Mirrors KernelProblem in src/launch/launch.cpp.
typedef struct {
  Placement a, b, c;
  ulong ticket;     // see is_flagged()
  long packed_a;    // byte offsets into the workspace
  long packed_b;
  int m, n, k;
  int slice_depth;  // below k, each slice of the depth writes its own m x n partial result
  int a_conjugated, b_conjugated;
  int c_is_wide;    // C holds `real` parts although the operands are narrow
  int slices, slice_ways, unused;
  Mask a_mask, b_mask;  // read only by MASKED kernels
} Problem;

#define PRODUCT_KERNEL(name, threads)                                                                   \
  kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void name(                                \
      const Problem problem, const JOIN(REAL, 4) alpha_beta, global const stored* restrict a_data,      \
      global const stored* restrict b_data, global stored* c_data, global uchar* workspace)

// The packing pass writes the launch's ticket here when it meets values that tensor cores would get wrong.
INLINE bool is_flagged(const Problem problem, global const uchar* workspace) {
  return *(global const ulong*)workspace == problem.ticket;
}

typedef struct {
  int row, col, slice, depth_begin, depth_end;
} Share;

// Leaves out the tiles in which these rows of an operand have only zeros.
INLINE Share without_zeros(Share share, const Mask mask, int first_row, int rows) {
  const int corner = first_row + mask.shift;
  if (mask.side > 0) share.depth_end = clamp(corner + rows, share.depth_begin, share.depth_end);
  if (mask.side < 0) {
    share.depth_begin += (clamp(corner, share.depth_begin, share.depth_end) - share.depth_begin) / TILE_K * TILE_K;
  }
  return share;
}

// Neighbouring groups walk down bands of tiles, so that they find each other's operands in the cache.
#define BAND_TILES 8

INLINE Share group_share(const Problem problem, int tile_rows, int tile_cols) {
  const uint tiles_m = CEIL_DIV((uint)problem.m, tile_rows), tiles_n = CEIL_DIV((uint)problem.n, tile_cols);
  const uint group = get_group_id(0), slice = group / (tiles_m * tiles_n), tile = group % (tiles_m * tiles_n);
  const uint band_start = tile / (BAND_TILES * tiles_n) * BAND_TILES;
  const uint band_height = min((uint)BAND_TILES, tiles_m - band_start), in_band = tile - band_start * tiles_n;
  const uint tile_m = band_start + in_band % band_height;
  uint tile_n = in_band / band_height;
#if STAGGER
  tile_n = (tile_n + tile_m) % tiles_n;  // spreads power-of-two strides over the memory channels
#endif
  Share share;
  share.row = tile_m * tile_rows;
  share.col = tile_n * tile_cols;
  share.slice = slice;
  share.depth_begin = slice * problem.slice_depth;
  share.depth_end = share.depth_begin + min(problem.slice_depth, problem.k - share.depth_begin);
#if MASKED
  share = without_zeros(without_zeros(share, problem.a_mask, share.row, tile_rows), problem.b_mask, share.col, tile_cols);
#endif
  return share;
}
