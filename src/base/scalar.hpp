// What the untemplated code knows about each scalar type.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <array>
#include <string_view>

namespace eigen_cl::detail {

struct ScalarInfo {
  ScalarType type;
  std::string_view name;
  Index bytes;
  int parts;       // 2 when complex
  ScalarType sum;  // the type in which products are added up
};

inline constexpr std::array<ScalarInfo, 6> all_scalars{{
    {ScalarType::float32, "float", 4, 1, ScalarType::float32},
    {ScalarType::float64, "double", 8, 1, ScalarType::float64},
    {ScalarType::complex64, "complex-float", 8, 2, ScalarType::complex64},
    {ScalarType::complex128, "complex-double", 16, 2, ScalarType::complex128},
    {ScalarType::float16, "half", 2, 1, ScalarType::float32},
    {ScalarType::bfloat16, "bfloat16", 2, 1, ScalarType::float32},
}};

constexpr const ScalarInfo& info(ScalarType scalar) { return all_scalars[static_cast<std::size_t>(scalar)]; }
constexpr Index sum_bytes(ScalarType scalar) { return info(info(scalar).sum).bytes; }
constexpr bool is_narrow(ScalarType scalar) { return info(scalar).sum != scalar; }

inline const std::byte* first_byte(const View<const void>& view, ScalarType scalar) {
  return static_cast<const std::byte*>(view.storage) + view.offset * info(scalar).bytes;
}
inline std::byte* first_byte(const View<void>& view, ScalarType scalar) {
  return static_cast<std::byte*>(view.storage) + view.offset * info(scalar).bytes;
}

template <class Storage>
AddressRange addresses_of(const View<Storage>& view, ScalarType scalar) {
  return addresses_of(view.template on<const void>(view.storage), static_cast<std::size_t>(info(scalar).bytes));
}

constexpr bool needs_fp64(ScalarType scalar) { return info(scalar).bytes / info(scalar).parts == 8; }

}  // namespace eigen_cl::detail
