// The rates that the cost model uses: measured or stored ones where there are any, else typical ones.
#pragma once

#include <eigen_cl/options.hpp>

#include <optional>
#include <vector>

#include "exec/engine.hpp"
#include "plan/cost.hpp"
#include "route/profile_store.hpp"

namespace eigen_cl::detail {

struct Rates {
  CpuRates cpu;
  DeviceRates device;
  bool are_measured = false;  // all of them
};

/// Not for use by several threads at once.
class Profile {
 public:
  Profile(const Options& options, std::filesystem::path cache_folder);

  /// From now on stored measurements count. Until then the disk is left alone.
  void open_store();

  [[nodiscard]] Rates rates_for(const Offer& offer);

  /// Measures the link and the kernels, unless that has been done on this very device. Throws Error.
  void measure_kernels(ScalarType scalar, Engine& engine);
  /// Measures whatever the offer's rates lack. Throws Error.
  void measure(const Offer& offer, Engine& engine);

 private:
  /// A measurement, and whether the store has been asked for it.
  struct Slot {
    std::optional<Measurement> measurement;
    bool looked_up = false;
  };
  struct CpuSlot : Slot {
    ScalarType scalar;
    CpuBuild build;
  };

  void measure_link(Engine& engine);
  Slot& link_slot();
  Slot& kernel_slot(ScalarType scalar);
  Slot& cpu_slot(const Offer& offer);
  template <class MakeKey>
  Slot& looked_up(Slot& slot, const MakeKey& make_key, std::size_t count);
  void keep(Slot& slot, const std::string& key, Measurement measurement);
  [[nodiscard]] std::string kernel_key(ScalarType scalar) const;

  std::filesystem::path cache_folder_;
  std::string device_key_;
  unsigned processors_;
  std::optional<ProfileStore> store_;
  Slot link_;
  std::array<Slot, all_scalars.size()> kernels_;
  std::vector<CpuSlot> cpus_;
};

}  // namespace eigen_cl::detail
