#include "runtime/startup.hpp"

#include "base/text.hpp"
#include "plan/device_choice.hpp"
#include "runtime/settings.hpp"

namespace eigen_cl::detail {

std::shared_ptr<KernelCache> start_device(const Options& options, KernelStorage storage) {
  const Discovery discovery = discover_devices();
  const DeviceChoice choice = choose_device(discovery.infos(), options);
  if (!choice.index && !discovery.failures.empty()) throw Error(discovery.failures.front());
  if (!choice.index) throw NoDevice(choice.reason);
  const FoundDevice& device = discovery.devices[*choice.index];
  try {
    return std::make_shared<KernelCache>(Context(device),
                                         storage == KernelStorage::on_disk ? cache_folder(options) : "");
  } catch (const Error& error) {
    throw Error(text(error.what(), " on ", device.info.name));
  }
}

KernelTable load_kernel_table(const DeviceInfo& device, const Options& options) {
  Tuning user;
  try {
    user = read_tuning(user_tuning_file(cache_folder(options)));
  } catch (const Error& error) {
    report(text(error.what(), "; until then the shipped tuning applies"));
  }
  KernelTable table(device, shipped_tuning(), user);
  if (options.kernels == Kernels::portable) {
    for (const ScalarInfo& scalar : all_scalars) table.drop_tensor_cores(scalar.type);
  }
  return table;
}

}  // namespace eigen_cl::detail
