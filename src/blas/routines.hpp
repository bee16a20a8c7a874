// BLAS's products as the library's own, for both calling conventions and every scalar type. A call with an invalid
// argument, or nothing to multiply, goes to the next BLAS, which knows how to report or shorten it.
#pragma once

#include <eigen_cl/detail/backend.hpp>

namespace eigen_cl::blas {

// These have CBLAS's values, and may hold any other.
enum class Layout : int { rows = 101, columns };
enum class Operation : int { none = 111, transpose, adjoint };
enum class Half : int { upper = 121, lower };
enum class Diagonal : int { stored = 131, unit };
enum class Side : int { left = 141, right };

/// Symmetric or Hermitian.
using Mirror = detail::Structure::Rest;
using Scale = std::complex<double>;

/// A matrix and its leading dimension, or a vector and its increment.
template <class Storage>
struct Strided {
  Storage* data;
  int stride;
};
using Input = Strided<const void>;
using Output = Strided<void>;

struct Call {
  detail::ScalarType scalar;
  Layout layout;
  detail::FunctionRef<> by_next_blas;
};

void gemm(const Call& call, Operation on_a, Operation on_b, detail::Shape shape, Scale alpha, Input a, Input b,
          Scale beta, Output c);
void gemv(const Call& call, Operation on_a, int m, int n, Scale alpha, Input a, Input x, Scale beta, Output y);
void symm(const Call& call, Mirror mirror, Side side, Half half, int m, int n, Scale alpha, Input a, Input b,
          Scale beta, Output c);
void symv(const Call& call, Mirror mirror, Half half, int n, Scale alpha, Input a, Input x, Scale beta, Output y);
void syrk(const Call& call, Mirror mirror, Half half, Operation on_a, int n, int k, Scale alpha, Input a, Scale beta,
          Output c);

struct Triangle {
  Side side;
  Half half;
  Operation operation;
  Diagonal diagonal;
  Input elements;
};

/// Calls the next BLAS with another m, n, alpha, A and B.
using OnBlock = detail::FunctionRef<int, int, Scale, const void*, void*>;

/// trsm if it `solves`, else trmm.
void trsm_or_trmm(const Call& call, bool solves, const Triangle& a, int m, int n, Scale alpha, Output b,
                  OnBlock on_block);

}  // namespace eigen_cl::blas
