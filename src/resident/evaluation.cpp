#include "resident/evaluation.hpp"

#include <algorithm>
#include <tuple>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "plan/tiling.hpp"
#include "reference/host_array.hpp"

namespace eigen_cl::detail {
namespace {

// Kernels count rows and columns in 32 bits.
constexpr Index longest_side = gib;

View<const Array> reading(const Term& leaf) { return leaf.view.on<const Array>(leaf.array.get()); }
View<Array> writing(const Term& leaf) { return leaf.view.on(leaf.array.get()); }

bool has_no_gaps(const View<const void>& view) {
  return (view.rows == 1 || view.row_stride == 1) && (view.cols == 1 || view.col_stride == view.rows);
}

Term without_gaps(Term leaf) {
  leaf.view.row_stride = 1;
  leaf.view.col_stride = leaf.rows();
  return leaf;
}

bool is_plain_leaf(const Term& term) {
  return term.kind == Term::Kind::leaf && term.scale == 1.0 && !term.view.conjugated;
}

bool reads(const Term& term, const Array* array) {
  return term.kind == Term::Kind::leaf ? term.array.get() == array
                                       : reads(*term.left, array) || reads(*term.right, array);
}

/// Whether each element of the destination needs no other of its elements, in a single pass.
bool is_safe_in_place(const Term& destination, const Term& source) {
  if (!reads(source, destination.array.get())) return true;
  if (source.kind == Term::Kind::leaf) return are_same(source.view, destination.view);
  // A sum writes its left side first.
  if (source.kind == Term::Kind::sum)
    return is_safe_in_place(destination, *source.left) && !reads(*source.right, destination.array.get());
  return false;
}

View<const void> distinct_part_of(const View<const void>& operand) {
  return operand.block({0, operand.row_stride == 0 ? 1 : operand.rows},
                       {0, operand.col_stride == 0 ? 1 : operand.cols});
}

}  // namespace

View<const void> lines_of(const View<const void>& operand) {
  View<const void> lines = distinct_part_of(operand);
  lines.conjugated = false;
  return is_column_major(lines) ? lines : lines.transposed();
}

bool are_same(const View<const void>& left, const View<const void>& right) {
  const auto identity = [](const View<const void>& view) {
    return std::tuple(view.storage, view.offset, view.rows, view.cols, view.rows == 1 ? 0 : view.row_stride,
                      view.cols == 1 ? 0 : view.col_stride);
  };
  return identity(left) == identity(right);
}

void expect_sides(Index rows, Index cols) {
  if (std::min(rows, cols) < 0 || std::max(rows, cols) > longest_side) {
    throw Error(text("eigen_cl: a DeviceMatrix of ", rows, 'x', cols, " has a side outside 0 to 2^30"));
  }
}

Term new_leaf(Store& store, ScalarType scalar, Index rows, Index cols) {
  if (std::max(rows, cols) > longest_side || rows * cols > std::numeric_limits<Index>::max() / 32)
    throw NoRoom(text("there is no room for a matrix of ", rows, 'x', cols));
  return leaf(dense_view<const void>(nullptr, rows, cols),
              rows * cols == 0 ? nullptr : store.allocate(rows * cols * info(scalar).bytes));
}

Evaluation::Evaluation(Store& store, const HostCode& code, FindKept find_kept)
    : store_(store), code_(code), find_kept_(std::move(find_kept)) {}

std::optional<Term> Evaluation::kept(const View<const void>& host) const {
  return find_kept_ ? find_kept_(host) : std::nullopt;
}

Term Evaluation::brought(const View<const void>& host) {
  if (store_.is_host())
    return leaf(host, std::make_shared<Array>(Array{store_.shared_from_this(), {}, const_cast<void*>(host.storage)}));
  if (std::optional<Term> copy = kept(host)) return *copy;
  const View<const void> lines = lines_of(host);
  auto known = std::ranges::find_if(brought_, [&](const auto& each) { return are_same(each.first, lines); });
  if (known == brought_.end()) {
    const Term copy = new_leaf(store_, code_.scalar, lines.rows, lines.cols);
    store_.write(code_, lines, writing(copy));
    known = brought_.emplace(known, lines, copy);
  }
  Term copy = is_column_major(distinct_part_of(host)) ? known->second : transposed(known->second);
  copy.view = {nullptr,
               0,
               host.rows,
               host.cols,
               host.row_stride == 0 ? 0 : copy.view.row_stride,
               host.col_stride == 0 ? 0 : copy.view.col_stride,
               host.conjugated};
  return copy;
}

Term Evaluation::copy_of(const Term& term) {
  Term copy = new_leaf(store_, code_.scalar, term.rows(), term.cols());
  evaluate(copy, term, 0);
  return copy;
}

Term Evaluation::operand(const Term& term) {
  if (term.kind != Term::Kind::leaf) return copy_of(term);
  if (!term.array) return scaled(brought(term.view), term.scale);
  Store& home = *term.array->store;
  if (&home == &store_ || (home.is_host() && store_.is_host())) return term;
  // It was made before configure() changed the options, so it travels through the host.
  HostArray passing(code_.scalar, term.view.size());
  Unwritten ignored;
  Evaluation(home, code_)
      .copy_to_host(term, {code_.scalar, dense_view(passing.data(), term.rows(), term.cols())}, ignored);
  Term copy = new_leaf(store_, code_.scalar, term.rows(), term.cols());
  store_.write(code_, dense_view<const void>(passing.data(), term.rows(), term.cols()), writing(copy));
  return copy;
}

void Evaluation::multiply(const Term& destination, const Term& source, double beta) {
  if (source.left->cols() == 0) {
    constexpr std::complex<double> zero;  // in every scalar type
    if (beta == 0)
      Evaluation(store_, code_).evaluate(destination, leaf({&zero, 0, source.rows(), source.cols(), 0, 0}), 0);
    return;
  }
  const auto factor = [&](const Term& term) {
    const Term lying = operand(term);
    return lying.view.row_stride == 1 || lying.view.col_stride == 1 ? lying : copy_of(lying);
  };
  const Term a = factor(*source.left);
  const Term b = factor(*source.right);
  store_.multiply(code_, {code_.scalar, times(source.scale, times(a.scale, b.scale)), reading(a), reading(b), beta,
                          writing(destination)});
}

void Evaluation::evaluate(const Term& destination, const Term& source, double beta) {
  if (source.kind == Term::Kind::product) return multiply(destination, source, beta);
  if (source.kind == Term::Kind::sum) {
    if (beta != 0 || (source.scale != 1.0 && source.scale != -1.0)) {  // its sides must meet first, as they may cancel
      return evaluate(destination, scaled(copy_of(joined(source.kind, *source.left, *source.right)), source.scale),
                      beta);
    }
    evaluate(destination, scaled(*source.left, source.scale), beta);
    return evaluate(destination, scaled(*source.right, source.scale), 1);
  }
  if (source.kind == Term::Kind::elementwise) {
    const Term a = operand(*source.left);
    const Term b = operand(*source.right);
    return store_.elementwise({code_.scalar, times(source.scale, times(a.scale, b.scale)), reading(a), reading(b), beta,
                               writing(destination)});
  }
  const bool is_upload =
      !source.array && is_plain_leaf(source) && beta == 0 && are_same(source.view, lines_of(source.view));
  if (is_upload && has_no_gaps(destination.view) && !kept(source.view))
    return store_.write(code_, source.view, writing(without_gaps(destination)));
  const Term a = operand(source);
  store_.elementwise({code_.scalar, a.scale, reading(a), {}, beta, writing(destination)});
}

void Evaluation::assign(const Term& destination, const Term& source, double beta) {
  if (destination.view.size() == 0) return;
  if (is_safe_in_place(destination, source)) return evaluate(destination, source, beta);
  if (source.kind == Term::Kind::sum) {  // such as p = r + s * p
    const Term swapped = scaled(joined(Term::Kind::sum, *source.right, *source.left), source.scale);
    if (is_safe_in_place(destination, swapped)) return evaluate(destination, swapped, beta);
  }
  evaluate(destination, copy_of(source), beta);
}

Term Evaluation::dense(const Term& term) {
  const Term lying = operand(term);
  return is_plain_leaf(lying) && has_no_gaps(lying.view) ? without_gaps(lying) : copy_of(lying);
}

void Evaluation::copy_to_host(const Term& source, const Result& result, Unwritten& unwritten) {
  if (result.c.size() > 0) store_.read(code_, reading(dense(source)), result, unwritten);
}

std::complex<double> Evaluation::dot(const Term& left, const Term& right) {
  if (left.view.size() == 0) return 0;
  const auto as_column = [](const Term& leaf) {
    return View<const Array>{leaf.array.get(), leaf.view.offset, leaf.view.size(), 1, 1, leaf.view.size()};
  };
  const Term x = dense(left);
  const Term y = &left == &right ? x : dense(right);
  return store_.dot(code_, as_column(x), as_column(y));
}

}  // namespace eigen_cl::detail
