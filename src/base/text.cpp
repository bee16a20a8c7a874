#include "base/text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdio>

namespace eigen_cl::detail {

std::string trimmed(std::string_view value) { return boost::trim_copy(std::string(value), std::locale::classic()); }

std::string folded(std::string_view value) { return boost::to_lower_copy(trimmed(value), std::locale::classic()); }

void report(std::string_view message) { std::fputs(text("eigen_cl: ", message, '\n').c_str(), stderr); }

}  // namespace eigen_cl::detail
