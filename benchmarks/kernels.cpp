// eigen_cl itself: through offload() from the host, and through its launcher when operands are resident.
#include <eigen_cl/options.hpp>

#include "base/text.hpp"
#include "contender.hpp"
#include "launch/launcher.hpp"
#include "launch/trial.hpp"
#include "runtime/startup.hpp"

namespace eigen_cl::bench {

constexpr const char* own_blas_library = "libeigen_cl_blas.so";

Contender eigen_cl_contender(const std::shared_ptr<KernelCache>& kernels) {
  const auto launcher_for = [&](Kernels allowed) {
    Options settings = options();
    settings.kernels = allowed;
    return std::make_shared<Launcher>(kernels, load_kernel_table(kernels->context().info(), settings));
  };
  const auto any = launcher_for(options().kernels);
  const auto portable = launcher_for(Kernels::portable);
  return {"eigen_cl", false, [=](const Case& test, Operands& operands) -> std::optional<Attempt> {
            if (test.form == Form::blas) return prepare_blas(own_blas_library, test, operands);
            if (test.is_from_host()) return prepare_offload(test, operands);
            const auto launcher = test.form == Form::portable ? portable : any;
            const auto trial = std::make_shared<Trial>(kernels->context(), operands.a, operands.b, operands.c);
            const DeviceProduct product = trial->product(test.shape, {test.a_transposed, !test.b_transposed});
            const Choice choice = launcher->prepare(request_for(product)).choice();
            // Choosing the kernel is part of every call, as it is for the peers.
            return Attempt{[=] { trial->run(launcher->prepare(request_for(product)), product); },
                           [=, &operands] {
                             trial->download(product);
                             operands.c = trial->c();
                           },
                           [] {}, text(name_of(choice.spec.kernel_class), " /", choice.slices(choice.piece.k))};
          }};
}

}  // namespace eigen_cl::bench
