// Long and many-threaded use.
#include <sched.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "support/offload.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

Options staged(Options settings) {
  settings.transfer = Transfer::staged;
  return settings;
}

template <class Work>
void on_eight_threads(const Work& work) {
  std::vector<std::thread> threads;
  for (unsigned index = 0; index < 8; ++index) threads.emplace_back(work, index);
  for (std::thread& thread : threads) thread.join();
}

void multiply_many(unsigned thread) {
  for (unsigned round = 0; round < 10; ++round)
    multiplies_on_device(200 + 4 * thread, 160 + round, 64, 100 * thread + round);
}

long thread_count() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

long resident_pages() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages;
}

TEST(Threads, ShareTheDeviceAndItsMemory) {
  Options settings = on_device();
  settings.memory_limit = 1 << 20;
  for (const Options& each : {settings, staged(settings)}) {
    configure(each);
    EXPECT_EQ(stats_of([] { on_eight_threads(multiply_many); }).device_products, 80U);
  }
}

TEST(Threads, MayLaunchOneKernelWithEverMoreGroups) {
  configure(on_device());
  const Stats used = stats_of([] {
    on_eight_threads([](unsigned thread) {
      for (unsigned round = 0; round < 20; ++round)
        multiplies_on_device(Eigen::Index{16} * (1 + 8 * round + thread), 16, 64);
    });
  });
  EXPECT_EQ(used.device_products, 160U);
}

TEST(Threads, MayMultiplyWhileTheOptionsChange) {
  configure(on_device());
  const Stats used = stats_of([] {
    on_eight_threads([](unsigned thread) {
      if (thread > 0) return multiply_many(thread);
      for (int round = 0; round < 10; ++round) configure(round % 2 == 0 ? staged(on_device()) : on_device());
    });
  });
  EXPECT_EQ(used.device_products, 70U);
}

TEST(Threads, SeeEachOthersQueuedWork) {
  configure(on_device());
  const MatrixXf a = integers(64, 64, 1);
  const DeviceMatrix<float> shared(a);
  ASSERT_TRUE(shared.is_on_device());
  std::vector<DeviceMatrix<float>> sums(4, DeviceMatrix<float>(64, 64));
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (DeviceMatrix<float>& sum : sums) {
    threads.emplace_back([&] {
      for (int round = 0; round < 20; ++round) sum = shared * (shared + a) + sum;
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const DeviceMatrix<float>& sum : sums) EXPECT_TRUE(same(sum.to_host(), 40 * by_loops(a, a)));
}

TEST(Threads, ShareAKeptMatrix) {
  configure(staged(on_device()));
  const MatrixXf a = integers(64, 64, 1);
  const Kept kept = keep_on_device(a);
  const Stats used = stats_of([&] {
    on_eight_threads([&](unsigned thread) {
      const MatrixXf b = integers(64, 8, thread);
      EXPECT_TRUE(same(MatrixXf(offload(a * b)), by_loops(a, b)));
    });
  });
  EXPECT_EQ(used.bytes_uploaded, sizeof(float) * 8 * 64 * 8);
}

TEST(Threads, OfTheLibraryUseNoCpuWhenIdle) {
  configure(staged(on_device()));
  ASSERT_TRUE(multiplies_on_device(400, 400, 64));
  // The driver's own threads may still be busy for a while, but a thread that spins is never quiet.
  bool was_quiet = false;
  for (int attempt = 0; attempt < 50 && !was_quiet; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    was_quiet = std::clock() - before < CLOCKS_PER_SEC / 200;
  }
  EXPECT_TRUE(was_quiet);
}

TEST(Threads, OfTheLibraryRespectAffinity) {
  Options alone = on_device();
  alone.threads = 1;
  configure(alone);
  ASSERT_TRUE(multiplies_on_device());
  const long without_helpers = thread_count();
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    configure(on_device());
    EXPECT_TRUE(multiplies_on_device());
    EXPECT_LE(thread_count(), without_helpers + 1);
  }).join();
}

TEST(Leaks, DoNotShowAfterTenThousandProducts) {
  for (const Options& each : {on_device(), staged(on_device())}) {
    configure(each);
    const auto run = [](int count) {
      for (int product = 0; product < count; ++product) ASSERT_TRUE(multiplies_on_device(4 + product % 5 * 4, 8, 8));
    };
    run(500);
    const long handles = shim.live_handles;
    const long pages = resident_pages();
    run(5000);
    EXPECT_EQ(shim.live_handles, handles);
    EXPECT_LT(resident_pages() - pages, 256);
  }
}

}  // namespace
}  // namespace eigen_cl::test
