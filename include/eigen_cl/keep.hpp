#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/export.hpp>
#include <eigen_cl/detail/lowering.hpp>

#include <Eigen/Core>
#include <memory>

namespace eigen_cl {
namespace detail {
class KeptCopy;
}  // namespace detail

/// While it lives, offloaded products on any thread read the matrix, its transpose and its blocks from the device.
class [[nodiscard]] EIGEN_CL_EXPORT Kept {
 public:
  Kept() = default;
  Kept(detail::ScalarType scalar, detail::Locate locate, bool compares_all, bool owns_storage);

  /// Renews the device's copy. Call it after changing, resizing or moving into the matrix.
  void refresh();

  /// False if there is no device or no room. Products then upload the matrix as usual.
  [[nodiscard]] bool is_on_device() const;

 private:
  detail::ScalarType scalar_ = {};
  detail::Locate locate_;  // empty if there is no device
  bool compares_all_ = false;
  bool owns_storage_ = false;  // so all of it can be read whenever a part can
  std::shared_ptr<detail::KeptCopy> copy_;
};

/// Starts the device, as warm_up() does, and gives it a copy of the matrix, which must outlive the guard.
template <class Matrix>
Kept keep_on_device(const Eigen::DenseBase<Matrix>& matrix) {
  using Traits = detail::ScalarTraits<typename Matrix::Scalar>;
  static_assert(detail::is_in_memory<Matrix>,
                "keep_on_device needs a matrix, Map, Ref or block, not a computed expression");
#ifdef NDEBUG
  constexpr bool compares_all = false;
#else
  constexpr bool compares_all = true;
#endif
  if constexpr (!Traits::supported) {
    return {};
  } else if constexpr (std::is_base_of_v<Eigen::PlainObjectBase<Matrix>, Matrix>) {
    // Assigning a temporary to it replaces its storage.
    return {Traits::type, [&owner = matrix.derived()] { return detail::view_of<const void>(owner); }, compares_all,
            true};
  } else {
    return {Traits::type, [view = detail::view_of<const void>(matrix.derived())] { return view; }, compares_all, false};
  }
}

/// A temporary would end before its guard.
template <class Matrix>
Kept keep_on_device(Eigen::PlainObjectBase<Matrix>&& matrix) = delete;

}  // namespace eigen_cl
