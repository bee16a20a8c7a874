#pragma once

#include <eigen_cl/error.hpp>

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace eigen_cl::detail {

/// The row of a table with this `name`, in any case. Throws Error, listing the names there are.
template <class Table>
auto find_named(const Table& table, const std::string& name, std::string_view what) {
  std::string known;
  for (const auto& row : table) {
    if (row.name == folded(name)) return row;
    known += text(known.empty() ? "" : ", ", row.name);
  }
  throw Error(text("there is no ", what, " \"", name, "\"; there are: ", known));
}

}  // namespace eigen_cl::detail
