// Operands that lie on both the host and the device, for checking and timing kernels with no transfers.
#pragma once

#include "launch/launch.hpp"
#include "reference/errors.hpp"
#include "reference/host_array.hpp"

namespace eigen_cl::detail {

class Trial {
 public:
  /// Uploads all three arrays.
  Trial(const Context& context, HostArray a, HostArray b, HostArray c);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { queue_.finish_quietly(); }

  /// Random operands that are large enough for the shape.
  static Trial random(const Context& context, ScalarType scalar, const Shape& shape);

  /// C = A · B over the starts of the arrays.
  [[nodiscard]] DeviceProduct product(const Shape& shape, const Layout& layout);

  /// Runs the product, and waits for it.
  void run(const Launch& launch, const DeviceProduct& product);

  /// The same product over the host's arrays.
  [[nodiscard]] HostProduct on_host(const DeviceProduct& product);

  void download(const DeviceProduct& product);

  /// Runs the product into a C that is full of NaN, so that an element that is not written shows, and measures it.
  ProductErrors check(const Launch& launch, const DeviceProduct& product, const Reference& reference);
  ProductErrors check(const Launch& launch, const DeviceProduct& product, Index most_samples) {
    return check(launch, product, Reference(on_host(product), most_samples));
  }

  [[nodiscard]] const HostArray& a() const { return a_; }
  [[nodiscard]] const HostArray& b() const { return b_; }
  [[nodiscard]] HostArray& c() { return c_; }

 private:
  void poison(const DeviceProduct& product);
  [[nodiscard]] Buffer uploaded(const HostArray& array) const;

  Context context_;
  Queue queue_;
  HostArray a_, b_, c_;
  Buffer a_buffer_, b_buffer_, c_buffer_, workspace_;
};

}  // namespace eigen_cl::detail
