// The exported functions behind DeviceMatrix and keep_on_device().
#include <eigen_cl/detail/resident.hpp>
#include <eigen_cl/keep.hpp>
#include <eigen_cl/runtime.hpp>

#include "base/lifetime.hpp"
#include "base/text.hpp"
#include "resident/evaluation.hpp"
#include "runtime/process.hpp"

namespace eigen_cl {
namespace detail {
namespace {

// The CPU may multiply a smaller matrix by a vector from its caches, so a solver might never earn the upload back.
constexpr Index least_bytes_to_upload_at_once = 32 * mib;

std::shared_ptr<Store> current_store(ScalarType scalar) {
  const std::shared_ptr<Session> session = Process::instance().session();
  return session->warm_up(scalar) ? session->store() : host_store();
}

const Array* first_array(const Term& term) {
  if (term.kind == Term::Kind::leaf) return term.array.get();
  const Array* const left = first_array(*term.left);
  return left != nullptr ? left : first_array(*term.right);
}

bool uses_a_device(const Term& term) {
  if (term.kind == Term::Kind::leaf) return term.array && !term.array->store->is_host();
  return uses_a_device(*term.left) || uses_a_device(*term.right);
}

void expect_opencl() {
  if (const char* const reason = reason_opencl_is_gone())
    throw Error(text("eigen_cl: a DeviceMatrix cannot be used: ", reason));
}

/// The data is only on the device, so the CPU cannot make a failure good.
template <class Work>
auto guarded(Store& store, const Work& work) {
  std::optional<DriverUse> use;
  if (!store.is_host()) {
    use.emplace();
    expect_opencl();
  }
  try {
    return work();
  } catch (const Error& error) {
    const auto* const device = dynamic_cast<const DeviceStore*>(&store);
    if (device != nullptr && dynamic_cast<const NoRoom*>(&error) == nullptr)
      ++Process::instance().counters().device_failures;
    throw Error(text("eigen_cl: ", error.what(), device != nullptr ? " on " + device->device().name : ""));
  }
}

/// Evaluates in the store of the first array of `first` or else `second`.
template <class Use>
auto evaluate(const HostCode& code, const Term& first, const Term& second, const Use& use) {
  const Array* const array = first_array(first) != nullptr ? first_array(first) : first_array(second);
  const std::shared_ptr<Store> store = array != nullptr ? array->store : current_store(code.scalar);
  if (uses_a_device(first) || uses_a_device(second)) expect_opencl();
  const auto find_kept = [&](const View<const void>& operand) {
    return store->is_host() ? std::nullopt : Process::instance().kept().take(code.scalar, operand, *store, code.team);
  };
  return guarded(*store, [&] { return use(Evaluation(*store, code, std::cref(find_kept))); });
}

/// Products find the copy until the last of the returned pointers ends.
std::shared_ptr<KeptCopy> registered(const std::shared_ptr<KeptCopy>& copy) {
  Process& process = Process::instance();
  process.kept().add(copy);
  process.update_smallest_considered();
  return {copy.get(), [&process, copy](const KeptCopy* ended) {
            process.kept().remove(ended);
            process.update_smallest_considered();
          }};
}

}  // namespace

Term new_array(const HostCode& code, Index rows, Index cols) {
  expect_sides(rows, cols);
  const std::shared_ptr<Store> store = current_store(code.scalar);
  return guarded(*store, [&] { return new_leaf(*store, code.scalar, rows, cols); });
}

void assign_array(const HostCode& code, const Term& destination, const Term& source, double beta) {
  if (destination.view.size() == 0) return;
  evaluate(code, destination, source, [&](Evaluation&& evaluation) { evaluation.assign(destination, source, beta); });
}

void copy_to_host(const HostCode& code, const Term& source, const View<void>& destination) {
  if (destination.size() == 0) return;
  if (!is_column_major(destination)) return copy_to_host(code, transposed(source), destination.transposed());
  Unwritten ignored;
  evaluate(code, source, source,
           [&](Evaluation&& evaluation) { evaluation.copy_to_host(source, {code.scalar, destination}, ignored); });
  note_write(addresses_of(destination, code.scalar));
}

std::complex<double> dot_product(const HostCode& code, const Term& left, const Term& right) {
  if (left.view.size() == 0) return 0;
  return evaluate(code, left, right, [&](Evaluation&& evaluation) { return evaluation.dot(left, right); });
}

NativeHandles native_handles(const Array& array) {
  const auto* const store = dynamic_cast<const DeviceStore*>(array.store.get());
  return store != nullptr ? NativeHandles{array.buffer.handle(), store->queue().handle()} : NativeHandles();
}

}  // namespace detail

void finish() {
  for (const auto& store : detail::device_stores()) detail::guarded(*store, [&] { store->finish(); });
}

Kept::Kept(detail::ScalarType scalar, detail::Locate locate, bool compares_all, bool owns_storage)
    : scalar_(scalar), compares_all_(compares_all), owns_storage_(owns_storage) {
  if (!detail::Process::instance().session()->warm_up(scalar)) return;
  locate_ = std::move(locate);
  refresh();
}

void Kept::refresh() {
  if (!locate_) return;
  if (copy_ && copy_->has_moved()) copy_.reset();
  const detail::View<const void> matrix = locate_();
  // Other guards may hold the same memory, and this upload may not be possible now.
  detail::note_write(addresses_of(matrix, scalar_));
  const std::shared_ptr<detail::Session> session = detail::Process::instance().session();
  const detail::Index bytes = matrix.size() * info(scalar_).bytes;
  // The products of so small a matrix may all stay on the CPU, and those that do not will hardly notice its upload.
  if (session->uses_cost_model() && bytes < detail::mib) return;
  if (!copy_) copy_ = detail::registered(std::make_shared<detail::KeptCopy>(scalar_, locate_, compares_all_));
  const detail::DriverUse use;
  if (!session->obstacle(scalar_).empty()) return;
  const bool may_go_unread = session->uses_cost_model() && bytes < detail::least_bytes_to_upload_at_once;
  using Upload = detail::KeptCopy::Upload;
  try {
    copy_->refresh(*session->store(), may_go_unread && owns_storage_ ? Upload::when_read : Upload::now);
  } catch (const Error& error) {
    const std::string message = session->note_failure(error.what());
    if (session->options().mode == Mode::device) throw Error("eigen_cl: " + message);
  }
}

bool Kept::is_on_device() const { return copy_ && copy_->is_on_device() && !copy_->has_moved(); }

}  // namespace eigen_cl
