// Text that does not depend on the program's locale.
#pragma once

#include <eigen_cl/detail/product.hpp>

#include <locale>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>

namespace eigen_cl::detail {

inline std::ostream& operator<<(std::ostream& out, const Shape& shape) {
  return out << shape.m << 'x' << shape.n << 'x' << shape.k;
}

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

/// Without surrounding white space.
std::string trimmed(std::string_view value);

/// Trimmed and in lower case, for comparing what people type.
std::string folded(std::string_view value);

constexpr std::size_t digest_length = 16;

/// A checksum in hexadecimal digits.
std::string digest(std::string_view bytes);

/// Writes "eigen_cl: <message>" to stderr as one line.
void report(std::string_view message);

}  // namespace eigen_cl::detail
