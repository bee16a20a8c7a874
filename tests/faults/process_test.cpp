// What needs a process of its own: odd drivers, the cache, fork and exit.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <locale>
#include <thread>

#include "support/offload.hpp"
#include "support/scratch.hpp"
#include "support/shim.hpp"

namespace eigen_cl::test {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void exit_with_verdict() {
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? 1 : 0);
}

/// Runs `work` in a new process that has not used eigen_cl yet.
template <class Work>
void in_new_process(const Work& work, const char* expected_stderr = "") {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((work(), exit_with_verdict()), testing::ExitedWithCode(0), expected_stderr);
}

template <class Work>
pid_t start_child(const Work& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(300);
  work();
  exit_with_verdict();
}

bool succeeds(pid_t child) {
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

void offload_everything() { setenv("EIGEN_CL_THRESHOLD", "0", 1); }

TEST(Start, IsAvoidedByAShortProgram) {
  in_new_process(
      [] {
        shim.is_gpu = true;
        for (const Index n : {4, 64, 100, 200}) EXPECT_FALSE(multiplies_on_device(n, n, n));
        EXPECT_EQ(shim.calls, 0);
      },
      "^$");
}

TEST(Start, NeverHappensInCpuMode) {
  in_new_process(
      [] {
        offload_everything();
        setenv("EIGEN_CL_MODE", " CPU\r", 1);
        EXPECT_FALSE(warm_up());
        EXPECT_FALSE(multiplies_on_device());
        EXPECT_EQ(shim.calls, 0);
      },
      "^$");
}

TEST(Start, ReportsABadSettingAndLogsEachProduct) {
  in_new_process(
      [] {
        shim.is_gpu = true;
        setenv("EIGEN_CL_THREADS", "many", 1);
        setenv("EIGEN_CL_THRESHOLD", "1e3", 1);
        setenv("EIGEN_CL_LOG", "1", 1);
        EXPECT_FALSE(multiplies_on_device(9, 10, 11));
        EXPECT_TRUE(multiplies_on_device(10, 10, 10));
      },
      "EIGEN_CL_THREADS is \"many\".*\neigen_cl: cpu float 9x10x11 .*threshold.* ms\neigen_cl: device float 10x10x10 "
      ".* ms\n$");
}

TEST(Start, KeepsTheProgramsSignalHandlers) {
  in_new_process([] {
    static void (*const handler)(int) = [](int /*signal*/) { std::abort(); };
    for (const int number : {SIGINT, SIGSEGV, SIGFPE}) std::signal(number, handler);
    shim.during_build = [] { std::signal(SIGTERM, handler); };  // as another thread might
    configure(on_device());
    EXPECT_TRUE(multiplies_on_device());
    for (const int number : {SIGINT, SIGSEGV, SIGFPE, SIGTERM}) EXPECT_EQ(std::signal(number, SIG_DFL), handler);
  });
}

TEST(Drivers, ThatAreMissingLeaveProductsOnTheCpu) {
  for (bool Shim::* const lack : {&Shim::has_no_platform, &Shim::has_no_device}) {
    in_new_process(
        [&] {
          shim.*lack = true;
          offload_everything();
          EXPECT_FALSE(multiplies_on_device());
          EXPECT_EQ(stats().device_failures, 0U);
          configure(on_device());
          EXPECT_THROW(multiplies_on_device(), Error);
        },
        "^$");
  }
}

TEST(Drivers, ThatAreBrokenDoNotHideAGoodOne) {
  in_new_process([] {
    shim.has_broken_platform = true;
    configure(on_device());
    EXPECT_TRUE(multiplies_on_device());
  });
}

TEST(Devices, WithoutDoublePrecisionStillTakeFloat) {
  in_new_process(
      [] {
        shim.lacks_fp64 = true;
        configure(on_device_or_cpu());
        EXPECT_TRUE(multiplies_on_device());
        EXPECT_FALSE(multiplies_on_device<Eigen::MatrixXd>());
      },
      "^$");
}

TEST(Devices, WithSmallLimitsGetKernelsThatFit) {
  in_new_process([] {
    shim.has_small_limits = true;
    configure(on_device());
    EXPECT_TRUE(multiplies_on_device(300, 300, 300));
    EXPECT_TRUE(multiplies_on_device(300, 1, 300));
  });
}

TEST(Devices, WhoseTensorCoresFailTheirCheckRunThePortableKernel) {
  in_new_process([] {
    configure(on_device());
    const MatrixXf a = MatrixXf::Ones(1024, 1024);
    const bool has_tensor_cores = testing::Value(device_name(), testing::ContainsRegex("H[12]00"));
    shim.spoils_blocking_reads = true;
    MatrixXf c;
    const std::string messages = stderr_of([&] { c = offload(a * a); });
    EXPECT_EQ(testing::Value(messages, HasSubstr("wrong result in its check")), has_tensor_cores) << messages;
    EXPECT_EQ(stats().device_products, 1U);
    EXPECT_TRUE(same(c, 1024 * a));
  });
}

TEST(Devices, OfCpuTypeAreLeftAloneAndExplainSaysWhy) {
  in_new_process(
      [] {
        shim.is_cpu = true;
        const MatrixXf a(2048, 2048);
        EXPECT_THAT(explain(a * a),
                    testing::AllOf(testing::StartsWith("cpu float 2048x2048x2048"), HasSubstr("no GPU")));
        EXPECT_FALSE(warm_up());
      },
      "^$");
}

class Cache : public testing::Test {
 protected:
  /// In a child, because a parent that has started OpenCL could not fork.
  template <class Prepare>
  static pid_t start_product(const fs::path& folder, std::optional<bool> builds, const Prepare& prepare) {
    return start_child([&] {
      prepare();
      Options settings = on_device();
      settings.cache_dir = folder;
      configure(settings);
      EXPECT_TRUE(multiplies_on_device());
      EXPECT_EQ(shim.source_builds > 0, builds.value_or(shim.source_builds > 0));
    });
  }

  static bool product_succeeds(const fs::path& folder, bool builds) {
    return succeeds(start_product(folder, builds, [] {}));
  }
};

TEST_F(Cache, IsFilledByManyProcessesAtOnceAndRebuiltWhenStale) {
  in_new_process([] {
    const ScratchFolder folder;
    std::vector<pid_t> children(8);
    for (pid_t& child : children) child = start_product(folder.path(), std::nullopt, [] {});
    for (const pid_t child : children) EXPECT_TRUE(succeeds(child));
    EXPECT_TRUE(product_succeeds(folder.path(), false));
    for (const auto& file : fs::directory_iterator(folder.path() / "kernels"))
      fs::resize_file(file, file.file_size() / 2);
    EXPECT_TRUE(product_succeeds(folder.path(), true));
    EXPECT_TRUE(product_succeeds(folder.path(), false));
    EXPECT_TRUE(succeeds(start_product(folder.path(), true, [] { shim.has_other_driver = true; })));
  });
}

TEST_F(Cache, IsNotNeeded) {
  in_new_process([] {
    EXPECT_TRUE(product_succeeds("/proc/not writable", true));
    EXPECT_TRUE(succeeds(start_product("", true, [] {
      unsetenv("HOME");
      unsetenv("XDG_CACHE_HOME");
    })));
  });
}

TEST_F(Cache, AndBuildOptionsIgnoreTheLocale) {
  struct DottedThousands : std::numpunct<char> {
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  in_new_process(
      [] {
        std::locale::global(std::locale(std::locale(), new DottedThousands));
        const ScratchFolder folder;
        write_text(folder.path() / "tuning.json", R"({"version": 1, "entries": [{"records": [{"parameters":
        {"tile_m": 2, "tile_k": 1024, "threads_m": 64, "vector": 1}, "classes": ["gemv-transposed"]}]}]})");
        Options settings = on_device();
        settings.cache_dir = folder.path();
        configure(settings);
        EXPECT_TRUE((multiplies_on_device<Dense<float, Eigen::RowMajor>>(8, 1, 2048)));
      },
      "^$");
}

TEST(Fork, LeavesTheChildOnTheCpu) {
  in_new_process([] {
    configure(on_device());
    EXPECT_TRUE(multiplies_on_device());
    EXPECT_TRUE(succeeds(start_child([] { EXPECT_FALSE(multiplies_on_device()); })));
    EXPECT_TRUE(multiplies_on_device());
  });
}

TEST(Exit, AllowsProductsInStaticDestructors) {
  struct Late {
    ~Late() {
      const MatrixXf ones = MatrixXf::Ones(32, 32);
      if (offload(ones * ones).sum() == 32 * 32 * 32) std::fputs("right", stderr);
    }
  };
  in_new_process(
      [] {
        static const Late before_the_start;
        configure(on_device());
        EXPECT_TRUE(multiplies_on_device());
        static const Late after_the_start;
      },
      "rightright");
}

TEST(Exit, IsCleanWithQueuedWorkAndAStaticDeviceMatrix) {
  in_new_process(
      [] {
        static DeviceMatrix<float> late;
        configure(on_device());
        const DeviceMatrix<float> ones(MatrixXf::Ones(256, 256));
        for (int product = 0; product < 10; ++product) late = ones * ones;
        EXPECT_TRUE(late.is_on_device());
      },
      "^$");
}

TEST(Exit, FromInsideAProductDoesNotWaitForEver) {
  in_new_process([] {
    Options settings = on_device();
    settings.memory_limit = 1 << 20;
    configure(settings);
    ASSERT_TRUE(multiplies_on_device(512, 512, 8));
    static std::atomic<bool> holds_the_memory{false};
    std::thread([] {
      while (!holds_the_memory) std::this_thread::yield();
      multiplies_on_device(512, 512, 8);
    }).detach();
    shim.during_launch = [] {  // as a signal handler might
      holds_the_memory = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      exit_with_verdict();
    };
    alarm(20);
    multiplies_on_device(512, 512, 8);
    FAIL();
  });
}

TEST(Exit, IsCleanWhileAnotherThreadOffloads) {
  in_new_process(
      [] {
        configure(on_device());
        std::thread([] {
          const MatrixXf a = integers(200, 200, 1);
          for (MatrixXf c;;) c = offload(a * a);
        }).detach();
        while (stats().device_products < 3) std::this_thread::yield();
      },
      "^$");
}

}  // namespace
}  // namespace eigen_cl::test
