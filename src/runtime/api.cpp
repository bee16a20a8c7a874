// The exported functions for products from the host, and for the library as a whole.
#include <eigen_cl/detail/backend.hpp>
#include <eigen_cl/options.hpp>
#include <eigen_cl/runtime.hpp>

#include "base/scope.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/on_cpu.hpp"
#include "runtime/process.hpp"
#include "runtime/settings.hpp"

namespace eigen_cl {
namespace detail {
namespace {

/// However the writing ends, and whichever side does it, kept copies of the memory learn of it.
auto writing_to(const AddressRange& addresses) {
  return AtScopeEnd([addresses] { note_write(addresses); });
}

template <class Use>
auto dispatch(const Offer& offer, const Use& use) {
  const std::shared_ptr<Session> session = Process::instance().session();
  return use(Dispatch(*session, Process::instance().kept(), offer));
}

}  // namespace

void note_write(const AddressRange& addresses) {
  if (!Process::is_needless_for(0)) Process::instance().kept().note_write(addresses);
}

void multiply(const Offer& offer, FunctionRef<> by_eigen, FunctionRef<UseProduct> lower) {
  if (OnCpu::covers(offer) || Process::is_needless_for(offer.shape.multiply_adds())) return by_eigen();
  const auto writing = writing_to(offer.c);
  Process::instance();  // reads the options
  if (!is_routed(offer.shape.multiply_adds())) return by_eigen();
  dispatch(offer, [&](Dispatch&& product) { product.multiply(by_eigen, lower); });
}

void multiply_views(const Offer& offer, const HostProduct& product, FunctionRef<> by_eigen) {
  multiply(describing(offer, product), by_eigen, [&](UseProduct use) { use(product); });
}

bool multiply_chain(const Offer& offer, const Term& chain, double beta, const View<void>& c) {
  const auto writing = writing_to(addresses_of(c, offer.scalar));
  return dispatch(offer, [&](Dispatch&& products) { return products.multiply_chain(chain, {offer.scalar, c, beta}); });
}

std::string explain_route(const Offer& offer) {
  return dispatch(offer, [](Dispatch&& product) { return product.explain(); });
}

std::string explain_chain(const Offer& offer, const Term& chain) {
  return dispatch(offer, [&](Dispatch&& products) { return products.explain_chain(chain); });
}

}  // namespace detail

Options options() { return detail::Process::instance().session()->options(); }

void configure(const Options& options) {
  detail::validate(options);
  detail::Process::instance().configure(options);
}

Stats stats() {
  const detail::Counters& counters = detail::Process::instance().counters();
  return {counters.device_products, counters.device_failures, counters.bytes_uploaded, counters.bytes_downloaded};
}

bool warm_up() { return detail::Process::instance().session()->warm_up(detail::ScalarType::float32); }

std::string device_name() {
  const std::shared_ptr<detail::Session> session = detail::Process::instance().session();
  return session->warm_up(detail::ScalarType::float32) ? session->engine().device().name : std::string();
}

}  // namespace eigen_cl
