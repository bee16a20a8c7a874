#include "launch/launcher.hpp"

#include <eigen_cl/error.hpp>

#include "base/text.hpp"
#include "launch/trial.hpp"

namespace eigen_cl::detail {
namespace {

// Whole tiles and edge tiles, deep enough to go round the ring of stages, and aligned for every kernel variant.
constexpr Shape check_shape{264, 264, 584};
constexpr Index check_samples = 512;

// With few terms in each sum, a lost low-order plane stands out from rounding.
HostArray sparse_operand(ScalarType scalar, Index size) {
  HostArray array = HostArray::random(scalar, size, 2);
  for (Index index = 0; index < size; ++index) {
    if (index % 29 != 0) array.set(index, 0);
  }
  return array;
}

}  // namespace

Launcher::Launcher(std::shared_ptr<KernelCache> cache, KernelTable table)
    : cache_(std::move(cache)), table_(std::move(table)) {}

Launch Launcher::prepare(const Request& request) {
  DeviceInfo const& device = cache_->context().info();
  for (;;) {
    std::unique_lock lock(mutex_);
    const Choice choice = choose(table_, request, device);
    const KernelSpec& spec = choice.spec;
    const std::optional<KernelSpec> backup = backup_for(spec, table_);
    lock.unlock();

    if (uses_tensor_cores(spec.family())) {
      try {
        Launch launch(*cache_, request, choice, backup);
        check_once(launch, request, backup);
        return launch;
      } catch (const Error& error) {
        report(text("the tensor-core kernel for ", info(spec.scalar).name, " cannot be used on ", device.name,
                    ", so the portable one runs: ", error.what()));
        lock.lock();
        table_.drop_tensor_cores(spec.scalar);
        continue;
      }
    }

    Launch launch(*cache_, request, choice, backup);
    // NVIDIA's driver reports 256 for every kernel, and compiles each to fit the size that it asks for.
    if (spec.threads() <= launch.kernels().multiply.max_group_size || device.vendor == "nvidia") return launch;
    DeviceInfo limited = device;  // by the registers that this kernel needs
    limited.max_group_size = launch.kernels().multiply.max_group_size;
    lock.lock();
    table_.at(spec.scalar, spec.kernel_class) = shrunk_to_fit(spec, limited);
  }
}

void Launcher::check_once(const Launch& launch, const Request& request, const std::optional<KernelSpec>& backup) {
  if (const std::lock_guard lock(mutex_); checked_.contains(&launch.kernels())) return;
  const auto [m, n, k] = check_shape;
  const ScalarType scalar = request.scalar;
  Trial trial(cache_->context(), HostArray::random(scalar, m * k, 1), sparse_operand(scalar, k * n),
              HostArray(scalar, m * n));
  const Launch small(*cache_, {scalar, check_shape, request.layout}, {launch.choice().spec, check_shape, k}, backup);
  if (!trial.check(small, trial.product(check_shape, request.layout), check_samples).is_rounding_only()) {
    throw Error("it gave a wrong result in its check");
  }
  const std::lock_guard lock(mutex_);
  checked_.insert(&launch.kernels());
}

}  // namespace eigen_cl::detail
