// Panels of this length, 1024 deep, would overflow ScaLAPACK's count of their bytes. Run it on two ranks.
#include <array>
#include <vector>

#include "../../examples/scalapack.hpp"

int main() {
  int rank = 0, ranks = 0, context = 0;
  Cblacs_pinfo(&rank, &ranks);
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "Row", 1, 2);
  const int m = 270000, k = 8, block = 4, first = 1;
  const std::array<int, 9> tall{1, context, m, k, block, block, 0, 0, m},
      small{1, context, k, k, block, block, 0, 0, k};
  const std::vector<double> ones(std::size_t{m} * block, 1);
  std::vector<double> c(ones.size());
  const double one = 1, zero = 0;
  pdgemm_("N", "N", &m, &k, &k, &one, ones.data(), &first, &first, tall.data(), ones.data(), &first, &first,
          small.data(), &zero, c.data(), &first, &first, tall.data());
  Cblacs_exit(0);
  return c == std::vector<double>(c.size(), k) ? 0 : 1;
}
