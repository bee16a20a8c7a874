// Float, complex float, half and bfloat16 GEMM on Hopper's tensor cores, from the planes of hopper_pack.cl.
// Each of two warpgroups computes SLABS slabs of 128 real rows by 64 columns. One work-item feeds a ring of STAGES
// tiles with bulk copies. The instruction's columns run along C's rows, so that a work-item holds adjacent elements.

// The driver's compiler rejects wgmma, so these lines are comments until the host retargets the PTX.
#define SM_90A "//sm_90a "

#define WARPGROUPS 2
#define SLABS (TILE_N / 64 / WARPGROUPS)
#define A_BYTES (PLANES * PLANE_BYTES(A_ROWS))
#define B_BYTES (PLANES * PLANE_BYTES(TILE_N))
#define STAGE_BYTES (A_BYTES + B_BYTES)

#if IS_HALF
#define INPUT_TYPES "f16.f16"
#else
#define INPUT_TYPES "bf16.bf16"
#endif

#define REGISTERS_4(x, i) "+f"(x[i]), "+f"(x[i + 1]), "+f"(x[i + 2]), "+f"(x[i + 3])
#define REGISTERS_16(x, i) REGISTERS_4(x, i), REGISTERS_4(x, i + 4), REGISTERS_4(x, i + 8), REGISTERS_4(x, i + 12)
#define REGISTERS(x) REGISTERS_16(x, 0), REGISTERS_16(x, 16), REGISTERS_16(x, 32), REGISTERS_16(x, 48)

// Stops the compiler from moving arithmetic on a slab across the asynchronous instructions around it.
INLINE void pin(float* slab) { asm volatile("" : REGISTERS(slab)::"memory"); }

// Addresses in local memory.
typedef struct {
  uint tiles, filled, drained;
} Ring;

INLINE void await(uint barriers, uint step) {
  uint done;
  do {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barriers + step % STAGES * 8), "r"(step / STAGES % 2)
                 : "memory");
  } while (!done);
}

INLINE void copy_bulk(uint to, global const uchar* from, uint bytes, uint arrival) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
               "l"(from), "r"(bytes), "r"(arrival)
               : "memory");
}

INLINE void fill(const Ring ring, global const uchar* a, global const uchar* b, uint step) {
  const uint tile = ring.tiles + step % STAGES * STAGE_BYTES, filled = ring.filled + step % STAGES * 8;
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(filled), "n"(STAGE_BYTES) : "memory");
  copy_bulk(tile, a + (long)step * A_BYTES, A_BYTES, filled);
  copy_bulk(tile + A_BYTES, b + (long)step * B_BYTES, B_BYTES, filled);
}

// Refills the stage of the step before this one.
INLINE void refill(const Ring ring, global const uchar* a, global const uchar* b, uint step, uint steps) {
  if (get_local_id(0) == THREADS - 128 && step > 0 && step - 1 + STAGES < steps) {
    await(ring.drained, step - 1);
    fill(ring, a, b, step - 1 + STAGES);
  }
}

INLINE void release(const Ring ring, uint step) {
  if (get_local_id(0) % 128 == 0) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(ring.drained + step % STAGES * 8) : "memory");
  }
}

// The unswizzled matrix descriptor: the address, then the distances between chunks and between groups of eight rows,
// all in units of 16 bytes.
INLINE ulong describe(uint tile, int rows, int plane, int chunk) {
  const uint start = ((tile & 0x3ffff) >> 4) + (plane * CHUNKS + chunk) * rows;
  return upsample(8u, start + (rows << 16));
}

INLINE int slab_col(int slab) { return ((uint)get_local_id(0) / 128 * SLABS + slab) * 64; }

// Starts sums = (accumulates ? sums : 0) + the product of two planes over the whole depth of a tile.
INLINE void start_product(float* sums, bool accumulates, uint tile, int slab, int a_plane, int b_plane) {
  UNROLL for (int chunk = 0; chunk < CHUNKS; chunk += 2) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %66, 0;\n" SM_90A
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32." INPUT_TYPES
                 " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,"
                 "%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,"
                 "%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63}, %64, %65, p, 1, 1, 0, 0;\n}"
                 : REGISTERS(sums)
                 : "l"(describe(tile + A_BYTES + slab_col(slab) * 16, TILE_N, b_plane, chunk)),
                   "l"(describe(tile, A_ROWS, a_plane, chunk)), "r"((int)(accumulates || chunk > 0)));
  }
}

INLINE void begin_products(void) { asm volatile(SM_90A "wgmma.fence.sync.aligned;" ::: "memory"); }
INLINE void commit_products(void) { asm volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory"); }
INLINE void await_products(void) { asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" ::: "memory"); }

struct Sums {
  float slab[SLABS][64];
};

// The tensor core truncates as it adds, so each tile gets a fresh sum, smallest terms first, that rounding adds
// collect. The three plane pairs that are left out lie below float's precision.
INLINE void multiply_tiles(const Ring ring, global const uchar* a, global const uchar* b, uint steps, Sums* sums) {
  float fresh[64];
  UNROLL for (int i = 0; i < 64; ++i) fresh[i] = 0;
  _Pragma("unroll 1") for (uint step = 0; step < steps; ++step) {
    const uint tile = ring.tiles + step % STAGES * STAGE_BYTES;
    await(ring.filled, step);
    UNROLL for (int s = 0; s < SLABS; ++s) {
      pin(fresh);
      begin_products();
      UNROLL for (int order = PLANES - 1; order >= 0; --order) {
        UNROLL for (int a_plane = 0; a_plane < PLANES; ++a_plane) {
          if (a_plane <= order) start_product(fresh, order < PLANES - 1 || a_plane > 0, tile, s, a_plane, order - a_plane);
        }
      }
      commit_products();
      if (s == 0) refill(ring, a, b, step, steps);  // while the tensor core works
      await_products();
      pin(fresh);
      if (s == SLABS - 1) release(ring, step);
      UNROLL for (int i = 0; i < 64; ++i) sums->slab[s][i] += fresh[i];
      pin(sums->slab[s]);
    }
  }
}

INLINE OutputRun output_run(const Sums* sums, int index) {
  const uint id = get_local_id(0);
  const int slab = index / 32, pair = index % 32;
  OutputRun run;
  run.row = (pair / 2 * 4 + id % 4) * OUTPUT_RUN;
  run.col = slab_col(slab) + id % 128 / 32 * 16 + pair % 2 * 8 + id % 32 / 4;
  UNROLL for (int i = 0; i < 2; ++i) run.sum[i / PARTS].part[i % PARTS] = sums->slab[slab][2 * pair + i];
  return run;
}

PRODUCT_KERNEL(multiply, THREADS) {
  local uint4 tiles[STAGES * STAGE_BYTES / 16] __attribute__((aligned(128)));
  local ulong filled[STAGES], drained[STAGES];
  if (!IS_NARROW && is_flagged(problem, workspace)) return;

  const Share share = group_share(problem, TILE_M, TILE_N);
  const long steps_per_tile = CEIL_DIV(problem.k, TILE_K), first_step = share.depth_begin / TILE_K;
  const uint steps = CEIL_DIV(share.depth_end - share.depth_begin, TILE_K);
  global const uchar* const a = workspace + problem.packed_a + (share.row / TILE_M * steps_per_tile + first_step) * A_BYTES;
  global const uchar* const b = workspace + problem.packed_b + (share.col / TILE_N * steps_per_tile + first_step) * B_BYTES;

  const Ring ring = {(uint)(size_t)tiles, (uint)(size_t)filled, (uint)(size_t)drained};
  if (get_local_id(0) == 0) {
    for (int stage = 0; stage < STAGES; ++stage) {
      asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(ring.filled + stage * 8) : "memory");
      asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(ring.drained + stage * 8), "n"(WARPGROUPS) : "memory");
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    for (uint step = 0; step < min(steps, (uint)STAGES); ++step) fill(ring, a, b, step);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Sums sums;
  UNROLL for (int s = 0; s < SLABS; ++s) {
    UNROLL for (int i = 0; i < 64; ++i) sums.slab[s][i] = 0;
  }
  multiply_tiles(ring, a, b, steps, &sums);
  store_tile(OUTPUT(share.slice), share, &sums, 1);
}
