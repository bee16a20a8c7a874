// Where arrays live, and the few operations that every expression comes down to.
#pragma once

#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/detail/term.hpp>

#include <memory>
#include <optional>
#include <vector>

#include "device/context.hpp"
#include "exec/host_copy.hpp"

namespace eigen_cl::detail {

class Store;

struct Array {
  std::shared_ptr<Store> store;
  Buffer buffer;           // on a device
  void* memory = nullptr;  // on the host
};

class NoRoom : public Error {
 public:
  using Error::Error;
};

/// After a failure, the regions of a result that have not been written, when any have.
using Unwritten = std::optional<std::vector<Region>>;

/// Operations take effect in the order of the calls, from whichever thread. None has an empty result. All throw Error.
class Store : public std::enable_shared_from_this<Store> {
 public:
  Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  virtual ~Store() = default;

  [[nodiscard]] virtual bool is_host() const = 0;

  /// Throws NoRoom.
  virtual std::shared_ptr<Array> allocate(Index bytes) = 0;

  /// These two wait. The array's view is column-major, and writing may overwrite the gaps between its columns.
  virtual void write(const HostCode& code, const View<const void>& from, const View<Array>& to) = 0;
  virtual void read(const HostCode& code, const View<const Array>& from, const Result& to, Unwritten& unwritten) = 0;

  /// C is column-major, A and B each have a stride of 1, and k is not 0.
  virtual void multiply(const HostCode& code, const Product<Array>& product) = 0;
  /// c = alpha · a + beta · c, where a is first multiplied by b element by element if b has storage.
  virtual void elementwise(const Product<Array>& operation) = 0;
  /// Of two contiguous columns. It waits.
  virtual std::complex<double> dot(const HostCode& code, const View<const Array>& left,
                                   const View<const Array>& right) = 0;

  /// Waits for the work so far.
  virtual void finish() = 0;
};

std::shared_ptr<Store> host_store();

}  // namespace eigen_cl::detail
