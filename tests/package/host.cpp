// Loads and unloads a plugin that uses eigen_cl, twice, and must then exit cleanly.
#include <dlfcn.h>

int main(int /*argc*/, char** argv) {
  for (int round = 0; round < 2; ++round) {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    if (plugin == nullptr) return 1;
    if (!reinterpret_cast<bool (*)()>(dlsym(plugin, "multiplies_on_device"))()) return 2;
    dlclose(plugin);
  }
  return 0;
}
