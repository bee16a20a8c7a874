// Triangular solves, triangular products in place, and LU. Halving the matrix leaves two smaller jobs and a general
// product, which is routed like any other. No inverse is formed, so they are as backward stable as Eigen's own.
#include <eigen_cl/detail/backend.hpp>

#include <tuple>

#include "base/scalar.hpp"
#include "base/team.hpp"
#include "plan/cost.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index smallest_half = 16;

std::pair<Range, Range> halves_of(Range whole) {
  const Range first{whole.start, whole.size / 2 / smallest_half * smallest_half};
  return {first, {first.end(), whole.size - first.size}};
}

View<const void> as_operand(const View<void>& view) { return view.on<const void>(view.storage); }

/// Does a job that writes to `target`: in halves if the product between them goes to the device, and else on the CPU.
void halve_or_not(const Offer& cpu, const View<void>& target, const HostProduct& between, FunctionRef<> on_cpu,
                  FunctionRef<UseProduct> in_halves) {
  Offer offer = describing(cpu, between);
  offer.c = addresses_of(target, offer.scalar);
  offer.work_if_refused = 2;
  multiply(offer, on_cpu, in_halves);
}

/// A BLAS has threads of its own.
Team team_for_diagonal(const Offer& offer) { return offer.build.uses_blas ? Team() : offer.team; }

InPlace diagonal_part(const InPlace& job, Range rows, std::complex<double> alpha) {
  return {job.t.block(rows, rows), job.x.block(rows, {0, job.x.cols}), alpha, job.solves};
}

/// What stays on the CPU is shared out to the team, if it is part of a job that uses the device.
void substitute(const Offer& offer, const InPlace& job, OnDiagonal on_diagonal, const Team& team) {
  const Range rows{0, job.x.rows}, cols{0, job.x.cols};
  const auto on_cpu = [&] {
    share(team, cols, [&](Range some) { on_diagonal({job.t, job.x.block(rows, some), job.alpha, job.solves}); });
  };
  if (rows.size < 2 * smallest_half) {
    on_cpu();
    return note_write(addresses_of(job.x, offer.scalar));
  }
  Range source, target;
  std::tie(source, target) = halves_of(rows);
  if (job.t.structure.half == Structure::Half::upper) std::swap(source, target);
  const HostProduct update{offer.scalar,
                           job.solves ? -1 : job.alpha,
                           as_general(job.t.block(target, source)),
                           as_operand(job.x.block(source, cols)),
                           job.solves ? job.alpha : 1,
                           job.x.block(target, cols)};
  const auto do_half = [&](Range half, std::complex<double> alpha) {
    substitute(offer, diagonal_part(job, half, alpha), on_diagonal, team_for_diagonal(offer));
  };
  halve_or_not(offer, job.x, update, on_cpu, [&](UseProduct use) {
    do_half(job.solves ? source : target, job.alpha);
    use(update);
    job.solves ? do_half(target, 1) : do_half(source, job.alpha);
  });
}

/// Factorises these columns, from the diagonal down.
void factorise(const Offer& offer, const Lu& job, Range cols) {
  note_write(addresses_of(job.a, offer.scalar));  // a kept copy must not serve what follows
  if (cols.size < 2 * smallest_half) return job.factorise_panel(cols);
  Range left, right;
  std::tie(left, right) = halves_of(cols);
  const Range below{right.start, job.a.rows - right.start};
  const HostProduct update{offer.scalar,
                           -1,
                           as_operand(job.a.block(below, left)),
                           as_operand(job.a.block(left, right)),
                           1,
                           job.a.block(below, right)};
  const auto swap_rows = [&](Range pivots, Range in_cols) {
    share(offer.team, in_cols, [&](Range some) { job.swap_rows(pivots, some); });
  };
  halve_or_not(
      offer, job.a, update, [&] { job.factorise_panel(cols); },
      [&](UseProduct use) {
        factorise(offer, job, left);
        swap_rows(left, right);
        InPlace solve{as_operand(job.a.block(left, left)), job.a.block(left, right)};
        solve.t.structure = {Structure::Half::lower, Structure::Diagonal::unit};
        Offer on_one_thread = offer;
        on_one_thread.build.threads = 1;
        substitute(on_one_thread, solve, job.solve, team_for_diagonal(offer));
        use(update);
        factorise(offer, job, right);
        swap_rows(right, left);
      });
}

}  // namespace

void substitute(const Offer& offer, const InPlace& job, OnDiagonal on_diagonal) {
  substitute(offer, job, on_diagonal, {});
}

void factorise(const Offer& offer, const Lu& job) { factorise(offer, job, {0, job.a.cols}); }

}  // namespace eigen_cl::detail
