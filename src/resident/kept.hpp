// Device copies of host matrices, held by keep_on_device() guards.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "resident/store.hpp"

namespace eigen_cl::detail {

// The storage under a Map or a block may have been freed, so only refresh() reads more of it than the operand at hand.
class KeptCopy {
 public:
  /// With `compares_all`, every use compares the whole operand with what was uploaded; otherwise a sample of it.
  KeptCopy(ScalarType scalar, Locate locate, bool compares_all);

  /// Whether the matrix has other storage now, which needs a new copy.
  [[nodiscard]] bool has_moved() const;

  enum class Upload { now, when_read };
  /// Takes room for the whole matrix, if there is any. `when_read` needs a matrix that owns its storage. Throws Error.
  void refresh(Store& store, Upload when);
  [[nodiscard]] bool is_on_device() const { return is_on_device_; }

  [[nodiscard]] bool holds(ScalarType scalar, const View<const void>& operand) const;
  /// The operand as a leaf of the store, brought up to date. Nothing if there is no room. Throws Error.
  std::optional<Term> take(const View<const void>& operand, Store& store, const Team& team);

  [[nodiscard]] AddressRange addresses() const;
  void note_write(const AddressRange& written);

 private:
  struct Place {
    Region region;
    bool is_transposed;
  };
  [[nodiscard]] std::optional<Place> place_of(const View<const void>& operand) const;
  [[nodiscard]] Region whole() const { return {{0, lines_.rows}, {0, lines_.cols}}; }
  bool has_array_in(Store& store);
  [[nodiscard]] Term leaf_of(const Region& region) const;
  void upload(const Region& region, Store& store, const Team& team);
  /// Updates the samples in the region, and returns whether any has changed.
  bool resample(const Region& region);

  ScalarType scalar_;
  Locate locate_;
  View<const void> matrix_, lines_;
  Index row_step_, col_step_;  // between samples
  std::atomic<bool> is_on_device_{false};
  std::atomic<bool> is_written_{false};
  std::mutex mutex_;
  std::shared_ptr<Array> array_;
  std::vector<Region> fresh_;
  std::vector<std::byte> samples_;
  bool is_deferred_ = false;
  bool change_reported_ = false;
};

class KeptCopies {
 public:
  void add(std::shared_ptr<KeptCopy> copy);
  void remove(const KeptCopy* copy);
  [[nodiscard]] bool is_empty() const { return is_empty_; }

  /// Null if no copy on the device holds the operand.
  std::shared_ptr<KeptCopy> holder_of(ScalarType scalar, const View<const void>& operand);
  std::optional<Term> take(ScalarType scalar, const View<const void>& operand, Store& store, const Team& team);
  void note_write(const AddressRange& addresses);

  /// To be held across a fork.
  std::mutex& mutex() { return mutex_; }

 private:
  void summarise();

  std::mutex mutex_;
  std::vector<std::shared_ptr<KeptCopy>> copies_;
  std::atomic<bool> is_empty_{true};
  std::atomic<std::uintptr_t> lowest_{0}, highest_{0};  // around all copies, so that most writes need no lock
};

}  // namespace eigen_cl::detail
