// Unloads a plugin that brought the next BLAS, and then leaves a product to that BLAS.
#include <cblas.h>
#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  void* const plugin = dlopen(argv[1], RTLD_NOW);
  if (plugin == nullptr) return 1;
  auto* const gemm = reinterpret_cast<decltype(&cblas_dgemm)>(dlsym(plugin, "cblas_dgemm"));
  dlclose(plugin);
  const double a = 2, b = 3;
  double c = 0;
  gemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &b, 1, 0, &c, 1);
  return c == 6 ? 0 : 2;
}
