// Evaluates one expression in a store, in the order written. Each host operand is brought there once.
#pragma once

#include <functional>
#include <vector>

#include "resident/store.hpp"

namespace eigen_cl::detail {

/// What is copied of a host operand: its contiguous lines as columns, with no repeats.
View<const void> lines_of(const View<const void>& operand);

/// Whether two views of host memory cover the same elements in the same order.
bool are_same(const View<const void>& left, const View<const void>& right);

/// Throws Error if a side is negative or too long.
void expect_sides(Index rows, Index cols);

/// A whole new array. Throws NoRoom.
Term new_leaf(Store& store, ScalarType scalar, Index rows, Index cols);

class Evaluation {
 public:
  /// Gives the store's copy of a host operand, if it has one.
  using FindKept = std::function<std::optional<Term>(const View<const void>&)>;

  Evaluation(Store& store, const HostCode& code, FindKept find_kept = nullptr);

  /// destination = source + beta · destination, where beta is 0 or 1. The two may overlap.
  void assign(const Term& destination, const Term& source, double beta);

  /// The same value as a leaf of the store that is column-major, without gaps, a scale or conjugation.
  Term dense(const Term& term);

  void copy_to_host(const Term& source, const Result& result, Unwritten& unwritten);
  std::complex<double> dot(const Term& left, const Term& right);

 private:
  /// The destination is not in the source.
  void evaluate(const Term& destination, const Term& source, double beta);
  void multiply(const Term& destination, const Term& source, double beta);
  Term copy_of(const Term& term);
  /// The same value as a leaf of the store.
  Term operand(const Term& term);
  Term brought(const View<const void>& host);
  [[nodiscard]] std::optional<Term> kept(const View<const void>& host) const;

  Store& store_;
  HostCode code_;
  FindKept find_kept_;
  std::vector<std::pair<View<const void>, Term>> brought_;
};

}  // namespace eigen_cl::detail
