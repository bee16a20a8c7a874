// An expression as plain data, for the library to evaluate with its intermediate results on the device.
#pragma once

#include <eigen_cl/detail/product.hpp>
#include <eigen_cl/error.hpp>

#include <memory>
#include <string>

namespace eigen_cl::detail {

/// The storage of a DeviceMatrix.
struct Array;

struct Term {
  enum class Kind : std::uint8_t { leaf, product, sum, elementwise };

  Kind kind = Kind::leaf;
  std::complex<double> scale = 1;
  View<const void> view;              // of other kinds than a leaf, only the rows and columns
  std::shared_ptr<Array> array;       // that a leaf lies in; without one it lies in host memory
  std::shared_ptr<const void> owner;  // of that host memory, if it is a temporary
  std::shared_ptr<const Term> left, right;

  [[nodiscard]] Index rows() const { return view.rows; }
  [[nodiscard]] Index cols() const { return view.cols; }
  [[nodiscard]] std::string shape() const { return std::to_string(rows()) + 'x' + std::to_string(cols()); }
};

inline Term leaf(const View<const void>& view, std::shared_ptr<Array> array = nullptr) {
  Term term;
  term.view = view;
  term.array = std::move(array);
  return term;
}

/// A complex multiplication would give an infinite real factor a NaN as its imaginary part.
inline std::complex<double> times(std::complex<double> left, std::complex<double> right) {
  return left.imag() == 0 && right.imag() == 0 ? left.real() * right.real() : left * right;
}

inline Term scaled(Term term, std::complex<double> factor) {
  term.scale = times(term.scale, factor);
  return term;
}

[[noreturn]] inline void throw_mismatch(const char* operation, const Term& left, const Term& right) {
  throw Error("eigen_cl: the shapes " + left.shape() + " and " + right.shape() + " do not match for " + operation);
}

inline Term joined(Term::Kind kind, Term left, Term right) {
  if (kind == Term::Kind::product) {
    if (left.cols() != right.rows()) throw_mismatch("a product", left, right);
  } else if (left.rows() != right.rows() || left.cols() != right.cols()) {
    throw_mismatch(kind == Term::Kind::sum ? "a sum" : "cwiseProduct", left, right);
  }
  Term term;
  term.kind = kind;
  term.view.rows = left.rows();
  term.view.cols = right.cols();
  term.left = std::make_shared<const Term>(std::move(left));
  term.right = std::make_shared<const Term>(std::move(right));
  return term;
}

// These three pass down to the leaves, where they cost nothing.

inline Term transposed(Term term) {
  if (term.kind == Term::Kind::leaf) {
    term.view = term.view.transposed();
    return term;
  }
  if (term.kind == Term::Kind::product) term.left.swap(term.right);
  return scaled(joined(term.kind, transposed(*term.left), transposed(*term.right)), term.scale);
}

inline Term conjugated(Term term) {
  term.scale = std::conj(term.scale);
  if (term.kind != Term::Kind::leaf)
    return scaled(joined(term.kind, conjugated(*term.left), conjugated(*term.right)), term.scale);
  term.view.conjugated = !term.view.conjugated;
  return term;
}

inline Term block_of(Term term, Range rows, Range cols) {
  const auto is_within = [](Range range, Index size) {
    return range.start >= 0 && range.size >= 0 && range.size <= size - range.start;
  };
  if (!is_within(rows, term.rows()) || !is_within(cols, term.cols())) {
    throw Error("eigen_cl: a block of " + std::to_string(rows.size) + 'x' + std::to_string(cols.size) + " at (" +
                std::to_string(rows.start) + ", " + std::to_string(cols.start) + ") does not lie in a matrix of " +
                term.shape());
  }
  if (term.kind == Term::Kind::leaf) {
    term.view = term.view.block(rows, cols);
    return term;
  }
  const bool is_product = term.kind == Term::Kind::product;
  const Range depth{0, term.left->cols()};
  return scaled(joined(term.kind, block_of(*term.left, rows, is_product ? depth : cols),
                       block_of(*term.right, is_product ? depth : rows, cols)),
                term.scale);
}

}  // namespace eigen_cl::detail
