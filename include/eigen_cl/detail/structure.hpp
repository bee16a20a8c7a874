// Triangular and self-adjoint matrices, in a form that survives cutting them into blocks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace eigen_cl::detail {

using Index = std::ptrdiff_t;

/// Which elements of a matrix count, and what stands in for the others. Those may hold anything.
struct Structure {
  enum class Half : std::uint8_t { both, lower, upper };
  enum class Diagonal : std::uint8_t { stored, real, unit };
  enum class Rest : std::uint8_t { zero, transposed, adjoint };

  Half half = Half::both;
  Diagonal diagonal = Diagonal::stored;
  Rest rest = Rest::zero;
  Index shift = 0;  // the column less the row, along the diagonal

  [[nodiscard]] constexpr bool is_general() const { return half == Half::both; }
  [[nodiscard]] constexpr bool is_mirrored() const { return rest != Rest::zero; }

  /// Of the block that starts at this element.
  [[nodiscard]] constexpr Structure from(Index row, Index col) const {
    return {half, diagonal, rest, shift + row - col};
  }

  [[nodiscard]] constexpr Structure transposed() const {
    if (is_general()) return {};
    return {half == Half::lower ? Half::upper : Half::lower, diagonal, rest, -shift};
  }

  /// The same half without its diagonal, amid zeros.
  [[nodiscard]] constexpr Structure strict() const {
    return {half, Diagonal::stored, Rest::zero, half == Half::lower ? shift - 1 : shift + 1};
  }
};

}  // namespace eigen_cl::detail
