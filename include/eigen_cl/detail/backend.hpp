// What front ends call in the compiled library. It needs no header of Eigen's.
#pragma once

#include <eigen_cl/detail/export.hpp>
#include <eigen_cl/detail/function_ref.hpp>
#include <eigen_cl/detail/product.hpp>

#include <atomic>
#include <functional>
#include <string>

namespace eigen_cl::detail {

struct Term;

/// Products with fewer multiply-adds stay on the CPU without a call into the library. It is negative until the options
/// have been read.
EIGEN_CL_EXPORT extern std::atomic<double> smallest_routed;
/// The same for offload(), but zero while a matrix is kept, since even the smallest product may write to it.
/// Intercepted programs change matrices in many ways that no hook sees, so they call refresh() anyway.
EIGEN_CL_EXPORT extern std::atomic<double> smallest_considered;

inline bool is_routed(double multiply_adds) { return multiply_adds >= smallest_routed.load(std::memory_order_relaxed); }
inline bool is_considered(double multiply_adds) {
  return multiply_adds >= smallest_considered.load(std::memory_order_relaxed);
}

/// What the speed of the caller's Eigen depends on, for one scalar type.
struct CpuBuild {
  int lanes = 1;  // elements in a vector register
  int threads = 1;
  bool has_fma = false;
  bool uses_blas = false;
  bool is_optimised = true;
  const void* blas_routine = nullptr;  // tells one BLAS from another, where the front end knows it
};

/// The OpenMP threads that the caller's Eigen would use.
struct Team {
  int size = 1;
  /// Calls work(0) on this thread, and work(1) and so on side by side on the others.
  void (*run)(int size, FunctionRef<int> work) = nullptr;
};

/// c = a · b for column-major arrays without gaps, as the caller's Eigen does it on all its threads or on one.
using MultiplyArrays = void (*)(const Shape& shape, const void* a, const void* b, void* c, bool on_threads);

/// A product whose operands have not been evaluated, and the caller's own Eigen to compare the device with.
struct Offer {
  ScalarType scalar = ScalarType::float32;
  Shape shape;
  CpuBuild build;
  /// The library times this.
  MultiplyArrays multiply_arrays = nullptr;
  /// The same for the type of the sums. It finishes what a failed device has left.
  MultiplyArrays multiply_sums = nullptr;
  Team team = {};
  bool c_is_row_major = false;
  bool adds_to_c = false;
  bool is_intercepted = false;  // by a hook or a BLAS symbol
  bool must_not_throw = false;  // the CPU takes over even in Mode::device
  /// For their structures, and for finding kept copies. An operand that must be evaluated has no storage.
  View<const void> a = {}, b = {};
  AddressRange c = {};
  Structure c_structure = {};
  double work_if_refused = 1;  // in such products; a refused half leaves the whole solve or LU to the CPU
};

/// The caller's own Eigen, for arrays that are in host memory.
struct HostCode {
  ScalarType scalar = ScalarType::float32;
  Team team = {};
  MultiplyArrays multiply_sums = nullptr;
  /// If there is one, it saves copying the operands for multiply_sums.
  void (*multiply)(const HostProduct& product) = nullptr;
  std::complex<double> (*dot)(const void* left, const void* right, Index size) = nullptr;
};

/// Says where a kept matrix is now.
using Locate = std::function<View<const void>()>;

using UseProduct = FunctionRef<const HostProduct&>;

/// Completes a product by calling one of the two: `by_eigen`, or `lower`, which evaluates the operands and hands the
/// product on. May start the device.
EIGEN_CL_EXPORT void multiply(const Offer& offer, FunctionRef<> by_eigen, FunctionRef<UseProduct> lower);

/// The same for a product whose operands are all in memory. Of the offer it needs only what describes the CPU.
EIGEN_CL_EXPORT void multiply_views(const Offer& offer, const HostProduct& product, FunctionRef<> by_eigen);

/// x = alpha · t⁻¹ · x, or alpha · t · x, for a square triangular t.
struct InPlace {
  View<const void> t;
  View<void> x;
  std::complex<double> alpha = 1;
  bool solves = true;
};

/// Does a part of such a job on the CPU. Unless the caller uses a BLAS, its team may call this side by side.
using OnDiagonal = FunctionRef<const InPlace&>;

/// Sends what lies off t's diagonal to the device, as far as that pays. Of the offer it needs as little as the above.
EIGEN_CL_EXPORT void substitute(const Offer& offer, const InPlace& job, OnDiagonal on_diagonal);

/// LU with row pivoting, in place, of a matrix that is at least as tall as it is wide.
struct Lu {
  View<void> a;
  /// Factorises these columns from the diagonal down, and swaps rows only within them.
  FunctionRef<Range> factorise_panel;
  /// Repeats the swaps of the first range's pivots in the second range's columns. The team calls it side by side.
  FunctionRef<Range, Range> swap_rows;
  OnDiagonal solve;
  /// c -= a · b on one thread, for three blocks of the matrix. It is called side by side as `solve` is.
  FunctionRef<const View<const void>&, const View<const void>&, const View<void>&> subtract;
};

/// Sends the updates between panels to the device, as far as that pays. Of the offer it needs as little as the above.
EIGEN_CL_EXPORT void factorise(const Offer& offer, const Lu& job);

/// c = chain + beta · c, with intermediate results on the device. Returns false, with c untouched, if its products are
/// better routed one by one. The offer has no shape.
EIGEN_CL_EXPORT bool multiply_chain(const Offer& offer, const Term& chain, double beta, const View<void>& c);

/// Tells kept copies that this memory has changed.
EIGEN_CL_EXPORT void note_write(const AddressRange& addresses);

/// A line for each product if multiply_chain() would take the chain now; else empty.
EIGEN_CL_EXPORT std::string explain_chain(const Offer& offer, const Term& chain);

/// One line on where multiply() would run the product now, and why.
EIGEN_CL_EXPORT std::string explain_route(const Offer& offer);

}  // namespace eigen_cl::detail
