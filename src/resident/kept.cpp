#include "resident/kept.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "plan/tiling.hpp"
#include "resident/evaluation.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index samples_per_side = 8;
constexpr std::size_t most_fresh_regions = 256;

bool contains(const Region& outer, const Region& inner) {
  const auto spans = [](Range a, Range b) { return a.start <= b.start && b.end() <= a.end(); };
  return spans(outer.rows, inner.rows) && spans(outer.cols, inner.cols);
}

}  // namespace

KeptCopy::KeptCopy(ScalarType scalar, Locate locate, bool compares_all)
    : scalar_(scalar),
      locate_(std::move(locate)),
      matrix_(locate_()),
      lines_(is_column_major(matrix_) ? matrix_ : matrix_.transposed()),
      row_step_(compares_all ? 1 : 1 + lines_.rows / samples_per_side),
      col_step_(compares_all ? 1 : 1 + lines_.cols / samples_per_side) {
  if (lines_.cols == 1) lines_.col_stride = lines_.rows;
}

std::optional<KeptCopy::Place> KeptCopy::place_of(const View<const void>& operand) const {
  const auto address_of = [&](const View<const void>& view) {
    return reinterpret_cast<std::intptr_t>(first_byte(view, scalar_));
  };
  const Index distance = address_of(operand) - address_of(lines_);
  if (distance < 0 || distance % info(scalar_).bytes != 0) return std::nullopt;
  const auto [col, row] = std::div(distance / info(scalar_).bytes, lines_.col_stride);
  for (const bool is_transposed : {false, true}) {
    const View<const void> view = is_transposed ? operand.transposed() : operand;
    const Region region{{row, view.rows}, {col, view.cols}};
    const bool has_its_strides =
        (view.rows == 1 || view.row_stride == 1) && (view.cols == 1 || view.col_stride == lines_.col_stride);
    if (has_its_strides && contains(whole(), region)) return Place{region, is_transposed};
  }
  return std::nullopt;
}

bool KeptCopy::holds(ScalarType scalar, const View<const void>& operand) const {
  return is_on_device_ && scalar == scalar_ && operand.storage != nullptr && place_of(operand) && !has_moved();
}

bool KeptCopy::has_moved() const { return !are_same(matrix_, locate_()); }

bool KeptCopy::has_array_in(Store& store) {
  if (array_ && array_->store.get() == &store) return true;
  is_on_device_ = false;
  array_.reset();
  fresh_.clear();
  if (lines_.size() == 0 || lines_.row_stride != 1 || lines_.col_stride < lines_.rows) return false;
  const Index bytes = info(scalar_).bytes;
  try {
    array_ = store.allocate(tile_pitch(lines_.rows, bytes) * lines_.cols * bytes);
  } catch (const NoRoom&) {
    return false;
  }
  samples_.resize(as_size(ceil_div(lines_.rows, row_step_) * ceil_div(lines_.cols, col_step_) * bytes));
  is_on_device_ = true;
  return true;
}

Term KeptCopy::leaf_of(const Region& region) const {
  const View<const void> whole{nullptr, 0, lines_.rows, lines_.cols, 1, tile_pitch(lines_.rows, info(scalar_).bytes)};
  return leaf(whole.block(region.rows, region.cols), array_);
}

bool KeptCopy::resample(const Region& region) {
  const Index bytes = info(scalar_).bytes;
  const Index run = row_step_ == 1 ? region.rows.size : 1;
  bool has_changed = false;
  for (Index col = round_up(region.cols.start, col_step_); col < region.cols.end(); col += col_step_) {
    for (Index row = round_up(region.rows.start, row_step_); row < region.rows.end(); row += run * row_step_) {
      std::byte* const sample =
          &samples_[as_size((row / row_step_ + col / col_step_ * ceil_div(lines_.rows, row_step_)) * bytes)];
      const std::byte* const now = first_byte(lines_.block({row, run}, {col, 1}), scalar_);
      if (std::memcmp(sample, now, as_size(run * bytes)) == 0) continue;
      std::memcpy(sample, now, as_size(run * bytes));
      has_changed = true;
    }
  }
  return has_changed;
}

void KeptCopy::upload(const Region& region, Store& store, const Team& team) {
  const HostCode code{scalar_, team};
  const View<const void> from = lines_.block(region.rows, region.cols);
  const Term to = leaf_of(region);
  if (region.rows.size == lines_.rows) {
    store.write(code, from, to.view.on(array_.get()));
  } else {
    Evaluation(store, code).assign(to, leaf(from), 0);
    store.finish();
  }
  resample(region);
  if (fresh_.size() == most_fresh_regions) fresh_.clear();
  fresh_.push_back(region);
}

void KeptCopy::refresh(Store& store, Upload when) {
  const std::lock_guard lock(mutex_);
  is_written_ = false;
  fresh_.clear();
  is_deferred_ = when == Upload::when_read;
  if (has_array_in(store) && !is_deferred_) upload(whole(), store, {});
}

std::optional<Term> KeptCopy::take(const View<const void>& operand, Store& store, const Team& team) {
  const Place place = place_of(operand).value();
  const Region& region = place.region;
  const std::lock_guard lock(mutex_);
  if (!has_array_in(store)) return std::nullopt;
  if (is_written_.exchange(false)) fresh_.clear();
  const auto covers_it = [&](const Region& fresh) { return contains(fresh, region); };
  if (std::ranges::any_of(fresh_, covers_it) && resample(region)) {
    if (!std::exchange(change_reported_, true)) {
      report(
          "a matrix was changed while keep_on_device() held it, so it is uploaded again; call refresh() after each "
          "change");
    }
    fresh_.clear();
  }
  try {
    if (std::ranges::none_of(fresh_, covers_it))
      upload(std::exchange(is_deferred_, false) ? whole() : region, store, team);
  } catch (const NoRoom&) {
    return std::nullopt;
  }
  Term copy = place.is_transposed ? transposed(leaf_of(region)) : leaf_of(region);
  copy.view.conjugated = operand.conjugated;
  copy.view.structure = operand.structure;
  return copy;
}

AddressRange KeptCopy::addresses() const { return addresses_of(lines_, scalar_); }

void KeptCopy::note_write(const AddressRange& written) {
  if (addresses().overlaps(written)) is_written_ = true;
}

void KeptCopies::add(std::shared_ptr<KeptCopy> copy) {
  const std::lock_guard lock(mutex_);
  copies_.push_back(std::move(copy));
  summarise();
}

void KeptCopies::remove(const KeptCopy* copy) {
  const std::lock_guard lock(mutex_);
  std::erase_if(copies_, [&](const auto& each) { return each.get() == copy; });
  summarise();
}

void KeptCopies::summarise() {
  AddressRange all{UINTPTR_MAX, 0};
  for (const auto& copy : copies_)
    all = {std::min(all.begin, copy->addresses().begin), std::max(all.end, copy->addresses().end)};
  lowest_ = all.begin;
  highest_ = all.end;
  is_empty_ = copies_.empty();
}

std::shared_ptr<KeptCopy> KeptCopies::holder_of(ScalarType scalar, const View<const void>& operand) {
  if (is_empty_) return nullptr;
  const std::lock_guard lock(mutex_);
  // The newest guard has the newest contents.
  const auto found =
      std::find_if(copies_.rbegin(), copies_.rend(), [&](const auto& copy) { return copy->holds(scalar, operand); });
  return found == copies_.rend() ? nullptr : *found;
}

std::optional<Term> KeptCopies::take(ScalarType scalar, const View<const void>& operand, Store& store,
                                     const Team& team) {
  const std::shared_ptr<KeptCopy> holder = holder_of(scalar, operand);
  return holder ? holder->take(operand, store, team) : std::nullopt;
}

void KeptCopies::note_write(const AddressRange& addresses) {
  if (!addresses.overlaps({lowest_, highest_})) return;
  const std::lock_guard lock(mutex_);
  for (const auto& copy : copies_) copy->note_write(addresses);
}

}  // namespace eigen_cl::detail
