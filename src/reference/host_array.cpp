#include "reference/host_array.hpp"

#include <algorithm>

#include "base/numbers.hpp"
#include "base/scalar.hpp"
#include "base/visit_scalar.hpp"

namespace eigen_cl::detail {

std::complex<double> element_of(ScalarType scalar, const View<const void>& view, Index row, Index col) {
  const std::complex<double> value = visit_scalar(scalar, [&](auto zero) {
    return to_complex(static_cast<const decltype(zero)*>(view.storage)[view.index_of(row, col)]);
  });
  return view.conjugated ? std::conj(value) : value;
}

HostArray::HostArray(ScalarType scalar, Index size) : scalar_(scalar), bytes_(as_size(size * info(scalar).bytes)) {}

HostArray HostArray::random(ScalarType scalar, Index size, std::uint64_t seed) {
  RandomNumbers numbers(seed);
  HostArray array(scalar, size);
  visit_scalar(scalar, [&](auto zero) {
    using Scalar = decltype(zero);
    std::generate_n(static_cast<Scalar*>(array.data()), size, [&] { return from_complex<Scalar>(numbers.next()); });
  });
  return array;
}

std::complex<double> HostArray::get(Index index) const {
  return element_of(scalar_, dense_view(data(), index + 1, 1), index, 0);
}

void HostArray::set(Index index, std::complex<double> value) {
  visit_scalar(scalar_, [&](auto zero) {
    using Scalar = decltype(zero);
    static_cast<Scalar*>(data())[index] = from_complex<Scalar>(value);
  });
}

}  // namespace eigen_cl::detail
