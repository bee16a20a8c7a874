#include "base/text.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/crc.hpp>
#include <cstdio>
#include <format>

namespace eigen_cl::detail {

std::string trimmed(std::string_view value) { return boost::trim_copy(std::string(value), std::locale::classic()); }

std::string folded(std::string_view value) { return boost::to_lower_copy(trimmed(value), std::locale::classic()); }

std::string digest(std::string_view bytes) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;  // CRC-64/XZ
  crc.process_bytes(bytes.data(), bytes.size());
  return std::format("{:0{}x}", crc.checksum(), digest_length);
}

void report(std::string_view message) { std::fputs(text("eigen_cl: ", message, '\n').c_str(), stderr); }

}  // namespace eigen_cl::detail
