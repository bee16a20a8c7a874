// Picks the kernel for a product, and how to divide the product for it. Pure functions: no device is needed.
#pragma once

#include <optional>

#include "launch/request.hpp"
#include "launch/tuning.hpp"

namespace eigen_cl::detail {

/// Byte offsets into the scratch buffer of a launch. Its first bytes are the flag of hopper_pack.cl.
struct WorkspaceMap {
  Index packed_a = 0;
  Index packed_b = 0;
  Index partials = 0;
  Index bytes = 0;
};

struct Choice {
  KernelSpec spec;
  Shape piece;            // the most that one launch multiplies: its workspace and its duration are bounded
  Index slice_depth = 0;  // of the split-k slices within a piece

  [[nodiscard]] Index slices(Index depth) const;
  [[nodiscard]] WorkspaceMap workspace() const;
};

/// The column stride of a slice's partial result.
Index partials_pitch(Index rows);

/// Whether sums of this many terms are as accurate on this kernel as in a plain FMA loop.
bool is_accurate_at(const KernelSpec& spec, Index depth);

/// The best way to run a given kernel. Nothing if its workspace cannot be made to fit.
std::optional<Choice> choose_with(const KernelSpec& spec, const Request& request, const DeviceInfo& device);

/// The fastest kernel of the table, by estimate. Throws Error if the device has none for the scalar type.
Choice choose(const KernelTable& table, const Request& request, const DeviceInfo& device);

/// The portable kernel that stands in for a float tensor-core kernel on data that it would get wrong.
std::optional<KernelSpec> backup_for(const KernelSpec& spec, const KernelTable& table);

}  // namespace eigen_cl::detail
