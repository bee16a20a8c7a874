// Arrays in host memory, for machines with no device.
#include <cstdlib>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/visit_scalar.hpp"
#include "exec/cpu_product.hpp"
#include "resident/store.hpp"

namespace eigen_cl::detail {
namespace {

View<const void> in_memory(const View<const Array>& view) { return view.on<const void>(view.storage->memory); }
View<void> in_memory(const View<Array>& view) { return view.on(view.storage->memory); }

template <class Scalar>
void combine(const Product<Array>& operation) {
  using Sum = SumOf<Scalar>;
  const auto reader = [](const View<const Array>& view, Index col) {
    return [column = static_cast<const Scalar*>(view.storage->memory) + view.index_of(0, col), stride = view.row_stride,
            conjugated = view.conjugated](Index row) {
      const auto value = static_cast<Sum>(column[row * stride]);
      return conjugated ? Eigen::numext::conj(value) : value;
    };
  };
  const auto alpha = from_complex<Sum>(operation.alpha);
  const bool is_real = operation.alpha.imag() == 0;
  const bool adds = operation.beta != 0.0;
  for (Index col = 0; col < operation.c.cols; ++col) {
    Scalar* const c = static_cast<Scalar*>(operation.c.storage->memory) + operation.c.index_of(0, col);
    const auto assign = [&, rows = operation.c.rows](const auto& value_at) {
      for (Index row = 0; row < rows; ++row) {
        const Sum value = is_real ? std::real(alpha) * value_at(row) : alpha * value_at(row);
        c[row] = static_cast<Scalar>(adds ? static_cast<Sum>(c[row]) + value : value);
      }
    };
    const auto a = reader(operation.a, col);
    if (operation.b.storage == nullptr) {
      assign(a);
    } else {
      assign([a, b = reader(operation.b, col)](Index row) { return a(row) * b(row); });
    }
  }
}

class HostStore final : public Store {
 public:
  [[nodiscard]] bool is_host() const override { return true; }

  std::shared_ptr<Array> allocate(Index bytes) override {
    constexpr Index alignment = 64;
    const std::shared_ptr<void> memory(std::aligned_alloc(alignment, as_size(round_up(bytes, alignment))), std::free);
    if (!memory) throw NoRoom(text("the host has no room for ", bytes, " bytes"));
    return {new Array{shared_from_this(), {}, memory.get()}, [memory](const Array* array) { delete array; }};
  }

  void write(const HostCode& code, const View<const void>& from, const View<Array>& to) override {
    start_packing(crew_, code.scalar, from, first_byte(in_memory(to), code.scalar), to.col_stride).reset();
  }

  void read(const HostCode& code, const View<const Array>& from, const Result& to, Unwritten& /*unwritten*/) override {
    start_committing(crew_, to, first_byte(in_memory(from), code.scalar), from.col_stride).reset();
  }

  void multiply(const HostCode& code, const Product<Array>& product) override {
    const HostProduct on_host{product.scalar,       product.alpha, in_memory(product.a),
                              in_memory(product.b), product.beta,  in_memory(product.c)};
    if (code.multiply != nullptr) return code.multiply(on_host);
    multiply_on_cpu(on_host, code.multiply_sums, true);
  }

  void elementwise(const Product<Array>& operation) override {
    visit_scalar(operation.scalar, [&](auto zero) { combine<decltype(zero)>(operation); });
  }

  std::complex<double> dot(const HostCode& code, const View<const Array>& left,
                           const View<const Array>& right) override {
    return code.dot(first_byte(in_memory(left), code.scalar), first_byte(in_memory(right), code.scalar), left.rows);
  }

  void finish() override {}

 private:
  Crew crew_{1};
};

}  // namespace

std::shared_ptr<Store> host_store() { return std::make_shared<HostStore>(); }

}  // namespace eigen_cl::detail
