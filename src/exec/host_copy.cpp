#include "exec/host_copy.hpp"

#include "base/numbers.hpp"
#include "base/platform.hpp"
#include "base/scalar.hpp"
#include "base/visit_scalar.hpp"
#include "plan/halves.hpp"
#include "plan/tiling.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index piece_bytes = 128 * kib;
constexpr Index smallest_prefault = 8 * mib;

template <class Work>
std::unique_ptr<Crew::Job> start_in_pieces(Crew& crew, Index rows, Index cols, Index element_bytes, Work work) {
  std::vector<Region> pieces = stretches(rows, cols, rows, piece_bytes / element_bytes);
  const std::size_t count = pieces.size();
  return std::make_unique<Crew::Job>(crew, count, [pieces = std::move(pieces), work](std::size_t piece) {
    work(pieces[piece]);
    end_streaming();
  });
}

bool is_one_stretch(const View<const void>& view, Index pitch) {
  return view.row_stride == 1 && view.rows == pitch && view.col_stride == pitch;
}

template <class Scalar>
void pack(const View<const void>& from, Scalar* to, Index pitch) {
  if (is_one_stretch(from, pitch)) {
    return copy_streaming(to, static_cast<const Scalar*>(from.storage) + from.offset,
                          as_size(from.size()) * sizeof(Scalar));
  }
  for (Index col = 0; col < from.cols; ++col) {
    const Scalar* const source = static_cast<const Scalar*>(from.storage) + from.index_of(0, col);
    Scalar* const target = to + col * pitch;
    if (from.row_stride == 1) {
      copy_streaming(target, source, as_size(from.rows) * sizeof(Scalar));
    } else {
      for (Index row = 0; row < from.rows; ++row) target[row] = source[row * from.row_stride];
    }
  }
}

template <class Scalar, class Incoming, class Update>
void update_column(Scalar* c, Index stride, const Incoming* incoming, Index rows, const Update& update) {
  const auto updated = [&](Index row, const Scalar& old) {
    return static_cast<Scalar>(update(static_cast<SumOf<Scalar>>(incoming[row]), old));
  };
  if (stride == 1) {  // apart, so that it is vectorised
    for (Index row = 0; row < rows; ++row) c[row] = updated(row, c[row]);
  } else {
    for (Index row = 0; row < rows; ++row) c[row * stride] = updated(row, c[row * stride]);
  }
}

template <class Scalar, class Incoming>
void commit(const Result& result, const Incoming* incoming, Index pitch) {
  using Sum = SumOf<Scalar>;
  const View<void>& c = result.c;
  const auto beta = from_complex<Sum>(result.beta);
  for (Index col = 0; col < c.cols; ++col) {
    const Range rows = stored_rows(c, {col, 1});
    Scalar* const column = static_cast<Scalar*>(c.storage) + c.index_of(rows.start, col);
    const Incoming* const sums = incoming + rows.start + col * pitch;
    const auto update = [&](const auto& formula) { update_column(column, c.row_stride, sums, rows.size, formula); };
    if (beta == Sum(1)) {
      update([](Sum sum, const Scalar& old) { return sum + static_cast<Sum>(old); });
    } else if (beta != Sum(0)) {
      update([&](Sum sum, const Scalar& old) { return sum + beta * static_cast<Sum>(old); });
    } else if (std::is_same_v<Incoming, Scalar> && c.row_stride == 1) {
      copy_streaming(column, sums, as_size(rows.size) * sizeof(Scalar));
    } else {
      update([](Sum sum, const Scalar& /*old*/) { return sum; });
    }
  }
}

template <class Scalar>
bool is_finite(const View<const void>& view) {
  using Sum = SumOf<Scalar>;
  int misfits = 0;  // counted, so that the loop is vectorised
  for (Index col = 0; col < view.cols; ++col) {
    const Scalar* const column = static_cast<const Scalar*>(view.storage) + view.index_of(0, col);
    for (Index row = 0; row < view.rows; ++row) {
      const auto value = static_cast<Sum>(column[row * view.row_stride]);
      misfits += std::isfinite(std::real(value)) && std::isfinite(std::imag(value)) ? 0 : 1;
    }
  }
  return misfits == 0;
}

}  // namespace

std::vector<Region> stretches(Index rows, Index cols, Index pitch, Index most_elements) {
  std::vector<Region> regions;
  for (const Range col_range : ranges(cols, std::max<Index>(1, most_elements / pitch))) {
    for (const Range row_range : ranges(rows, most_elements)) regions.push_back({row_range, col_range});
  }
  return regions;
}

std::unique_ptr<Crew::Job> start_packing(Crew& crew, ScalarType scalar, const View<const void>& from, void* to,
                                         Index pitch) {
  return start_in_pieces(crew, from.rows, from.cols, info(scalar).bytes, [=](const Region& piece) {
    visit_scalar(scalar, [&](auto zero) {
      auto* const target = static_cast<decltype(zero)*>(to) + piece.rows.start + piece.cols.start * pitch;
      pack(from.block(piece.rows, piece.cols), target, pitch);
    });
  });
}

std::unique_ptr<Crew::Job> start_committing(Crew& crew, const Result& result, const void* incoming, Index pitch) {
  return start_in_pieces(crew, result.c.rows, result.c.cols, result.incoming_bytes(), [=](const Region& piece) {
    visit_scalar(result.scalar, [&](auto zero) {
      using Scalar = decltype(zero);
      const Index first = piece.rows.start + piece.cols.start * pitch;
      if (result.takes_sums)
        return commit<Scalar>(result.part(piece), static_cast<const SumOf<Scalar>*>(incoming) + first, pitch);
      commit<Scalar>(result.part(piece), static_cast<const Scalar*>(incoming) + first, pitch);
    });
  });
}

bool is_finite(Crew& crew, ScalarType scalar, const View<const void>& view) {
  const View<const void> lines = is_column_major(view) ? view : view.transposed();
  std::atomic<bool> all_are{true};
  start_in_pieces(crew, lines.rows, lines.cols, info(scalar).bytes, [&](const Region& piece) {
    const View<const void> block = lines.block(piece.rows, piece.cols);
    if (!visit_scalar(scalar, [&](auto zero) { return is_finite<decltype(zero)>(block); })) all_are = false;
  }).reset();
  return all_are;
}

void prefault(Crew& crew, const Result& result) {
  const Range extent = result.c.extent();
  const Index element_bytes = info(result.scalar).bytes;
  const Index bytes = extent.size * element_bytes;
  const bool is_overwritten = result.beta == 0.0 && extent.size == result.c.size() && result.c.structure.is_general();
  if (!is_overwritten || bytes < smallest_prefault) return;
  std::byte* const start = static_cast<std::byte*>(result.c.storage) + extent.start * element_bytes;
  if (!request_huge_pages_if_untouched(start, as_size(bytes))) return;
  // One thread to a page: threads that fault on the same huge page each clear a copy of it.
  const Crew::Job job(crew, as_size(bytes) / huge_page_bytes, [start](std::size_t page) {
    volatile std::byte& byte = start[page * huge_page_bytes];
    byte = std::byte{0};
  });
}

}  // namespace eigen_cl::detail
