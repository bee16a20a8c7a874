#include "launch/kernel_cache.hpp"

#include <algorithm>

#include "base/lifetime.hpp"
#include "base/scalar.hpp"
#include "base/text.hpp"
#include "device/program_cache.hpp"
#include "launch/embedded.hpp"

namespace eigen_cl::detail {
namespace {

/// The part of a layout that a kernel is compiled for.
struct Variant {
  bool a_depth_major;
  bool b_depth_major;
  bool aligned;
  bool masked;
};

Variant variant_of(const KernelSpec& spec, const Layout& layout) {
  const Family family = spec.family();
  const Index run_bytes = spec.run() * info(spec.scalar).bytes;
  // hopper_pack.cl takes layouts at run time, and gemv.cl takes any x.
  return {family != Family::hopper_wgmma && layout.a_depth_major,
          (family == Family::gemm || family == Family::hopper_mma) && layout.b_depth_major,
          spec.run() * info(spec.scalar).parts == 1 || (layout.alignment > 0 && layout.alignment % run_bytes == 0),
          layout.is_masked};
}

std::string shared_source() {
  return text(embedded::scalar_cl, embedded::problem_cl, embedded::loader_cl, embedded::epilogue_cl);
}

std::string source_of(Family family) {
  using namespace embedded;
  const std::string shared = shared_source();
  switch (family) {
    case Family::gemm: return text(shared, tile_epilogue_cl, gemm_cl);
    case Family::gemv: return text(shared, gemv_cl);
    case Family::hopper_mma: return text(shared, tile_epilogue_cl, hopper_mma_cl);
    case Family::hopper_wgmma: break;
  }
  return text(shared, tile_epilogue_cl, hopper_pack_cl, hopper_wgmma_cl);
}

/// Elements that a work-item writes to C at once.
int output_run_of(const KernelSpec& spec) {
  switch (spec.family()) {
    case Family::gemm: return spec.config.vector;
    case Family::gemv: return 1;
    case Family::hopper_mma: return 2;
    case Family::hopper_wgmma: break;
  }
  return 2 / info(spec.scalar).parts;
}

Index slice_threads_of(const KernelSpec& spec) { return std::min(spec.threads(), 128); }

std::string options_of(const KernelSpec& spec, const Variant& variant, const DeviceInfo& device) {
  const KernelConfig& c = spec.config;
  const int parts = info(spec.scalar).parts;
  std::string options = text("-cl-std=CL1.2 -w -DREAL=", needs_fp64(spec.scalar) ? "double" : "float");
  const auto define = [&](const char* name, auto value) { options += text(" -D", name, '=', value); };
  define("NEEDS_FP64", needs_fp64(spec.scalar));
  define("IS_HALF", spec.scalar == ScalarType::float16);
  define("IS_BFLOAT16", spec.scalar == ScalarType::bfloat16);
  define("PARTS", parts);
  define("A_DEPTH_MAJOR", variant.a_depth_major);
  define("B_DEPTH_MAJOR", variant.b_depth_major);
  define("ALIGNED", variant.aligned);
  define("MASKED", variant.masked);
  define("THREADS", spec.threads());
  define("SLICE_THREADS", slice_threads_of(spec));
  define("RUN", spec.run());
  define("RUN_PARTS", spec.run() * parts);
  define("RUN_N", std::clamp(c.tile_n / c.threads_n, 1, c.vector));
  define("OUTPUT_RUN", output_run_of(spec));
  define("OUTPUT_RUN_PARTS", output_run_of(spec) * parts);
  define("BACKS_TENSOR_CORES", device.is_hopper());
  define("TILE_M", c.tile_m);
  define("TILE_N", spec.tile_n());
  define("TILE_K", c.tile_k);
  define("THREADS_M", c.threads_m);
  define("THREADS_N", c.threads_n);
  define("UNROLL_K", c.unroll_k);
  define("PAIRED_N", c.paired_n);
  define("PAD", c.pad);
  define("STAGES", c.stages);
  define("USE_MAD", c.mad);
  define("STAGGER", c.stagger);
  define("GLOBAL_FENCE", c.global_fence);
  return options;
}

}  // namespace

KernelCache::KernelCache(Context context, std::filesystem::path cache_folder)
    : context_(std::move(context)), cache_folder_(std::move(cache_folder)) {}

void KernelCache::watch_new_programs() {
  if (has_new_programs_.exchange(false)) watch_exit();
}

template <class Build>
std::shared_ptr<const BuiltKernels> KernelCache::built_once(const Key& key, const Build& build) {
  std::unique_lock lock(mutex_);
  Slot& slot = slots_[key];
  lock.unlock();
  const std::lock_guard building(slot.building);
  if (!slot.kernels) {
    slot.kernels = std::make_shared<const BuiltKernels>(build());
    has_new_programs_ = true;
  }
  return slot.kernels;
}

std::shared_ptr<const BuiltKernels> KernelCache::elementwise(ScalarType scalar) {
  return built_once({static_cast<int>(scalar), -1}, [&] {
    KernelSpec spec{scalar, KernelClass::gemv, {}};
    for (spec.config.threads_m = 128; spec.threads() > context_.info().max_group_size;) spec.config.threads_m /= 2;
    const ProgramRecipe recipe{text(shared_source(), embedded::elementwise_cl),
                               options_of(spec, variant_of(spec, {}), context_.info())};
    return BuiltKernels{load_or_build(context_, recipe, cache_folder_).kernel("elementwise"), {}, spec.threads(), {}};
  });
}

std::shared_ptr<const BuiltKernels> KernelCache::get(const KernelSpec& spec, const Layout& layout) {
  const Variant variant = variant_of(spec, layout);
  Key key{static_cast<int>(spec.scalar),           static_cast<int>(spec.family()),
          static_cast<int>(variant.a_depth_major), static_cast<int>(variant.b_depth_major),
          static_cast<int>(variant.aligned),       static_cast<int>(variant.masked)};
  std::size_t next = 6;
  for (const Parameter& parameter : all_parameters()) key.at(next++) = spec.config.*parameter.field;

  return built_once(key, [&] {
    const bool packs = spec.family() == Family::hopper_wgmma;
    const ProgramRecipe recipe{source_of(spec.family()), options_of(spec, variant, context_.info()), packs};
    const Program program = load_or_build(context_, recipe, cache_folder_);
    return BuiltKernels{program.kernel("multiply"), program.kernel("add_slices"), slice_threads_of(spec),
                        packs ? program.kernel("pack") : Kernel()};
  });
}

}  // namespace eigen_cl::detail
