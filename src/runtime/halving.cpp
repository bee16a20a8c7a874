// Triangular solves, triangular products in place, and LU. Halving the matrix leaves two smaller jobs and a general
// product, which is routed like any other. No inverse is formed, so they are as backward stable as Eigen's own.
#include <eigen_cl/detail/backend.hpp>

#include <utility>

#include "base/scalar.hpp"
#include "base/team.hpp"
#include "plan/cost.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index smallest_half = 16;
constexpr Index narrowest_panel = 8;
// In multiply-adds. OpenMP may have to start a team's threads anew, which takes half a millisecond.
constexpr double least_work_to_gather_team = 0x1p25;
constexpr double least_work_to_share = 0x1p20;

std::pair<Range, Range> halves_of(Range whole, Index granule) {
  const Range first{whole.start, whole.size / 2 / granule * granule};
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

/// For what stays on the CPU in a job that uses the device. A BLAS has threads of its own.
Team team_beside_device(const Offer& offer) { return offer.build.uses_blas ? Team() : offer.team; }

InPlace diagonal_part(const InPlace& job, Range rows, std::complex<double> alpha) {
  return {job.t.block(rows, rows), job.x.block(rows, {0, job.x.cols}), alpha, job.solves};
}

/// `team` shares this job if it stays on the CPU, and `team_for_parts` its halves.
void substitute(const Offer& offer, const InPlace& job, OnDiagonal on_diagonal, const Team& team,
                const Team& team_for_parts) {
  const Range rows{0, job.x.rows}, cols{0, job.x.cols};
  const auto on_cpu = [&] {
    share(team, cols, [&](Range some) { on_diagonal({job.t, job.x.block(rows, some), job.alpha, job.solves}); });
  };
  if (rows.size < 2 * smallest_half) {
    on_cpu();
    return note_write(addresses_of(job.x, offer.scalar));
  }
  auto [source, target] = halves_of(rows, smallest_half);
  if (job.t.structure.half == Structure::Half::upper) std::swap(source, target);
  const HostProduct update{offer.scalar,
                           job.solves ? -1 : job.alpha,
                           as_general(job.t.block(target, source)),
                           as_operand(job.x.block(source, cols)),
                           job.solves ? job.alpha : 1,
                           job.x.block(target, cols)};
  const auto do_half = [&](Range half, std::complex<double> alpha) {
    substitute(offer, diagonal_part(job, half, alpha), on_diagonal, team_for_parts, team_for_parts);
  };
  halve_or_not(offer, job.x, update, on_cpu, [&](UseProduct use) {
    do_half(job.solves ? source : target, job.alpha);
    use(update);
    job.solves ? do_half(target, 1) : do_half(source, job.alpha);
  });
}

/// Each step factorises a range of columns, from the diagonal down.
class Factorisation {
 public:
  Factorisation(const Offer& offer, const Lu& job) : offer_(offer), job_(job), team_(team_beside_device(offer)) {}

  void with_device(Range cols, FunctionRef<> if_refused) const {
    note_write(addresses_of(job_.a, offer_.scalar));  // a kept copy must not serve what follows
    if (cols.size < 2 * smallest_half) return if_refused();
    const auto recurse = [&](Range half) { with_device(half, [&] { on_cpu(half); }); };
    const auto solve = [&](const InPlace& part) {
      Offer on_one_thread = offer_;
      on_one_thread.build.threads = 1;
      substitute(on_one_thread, part, job_.solve, team_, team_);
    };
    const Halves halves = halves_of(cols, smallest_half);
    halve_or_not(offer_, job_.a, update_between(halves), if_refused,
                 [&](UseProduct update) { in_halves(halves, recurse, solve, update); });
  }

 private:
  using Halves = std::pair<Range, Range>;

  /// Eigen's own LU of a tall panel would change the size of its team, and so start threads, every few columns.
  void on_cpu(Range cols) const {
    if (cols.size < 2 * narrowest_panel) return job_.factorise_panel(cols);
    const auto update = [&](const HostProduct& product) {
      const Shape shape = product.shape();
      share(shape.multiply_adds() < least_work_to_share ? Team() : team_, {0, shape.m}, [&](Range rows) {
        job_.subtract(product.a.block(rows, {0, shape.k}), product.b, product.c.block(rows, {0, shape.n}));
      });
    };
    in_halves(halves_of(cols, narrowest_panel), [&](Range half) { on_cpu(half); }, job_.solve, update);
  }

  [[nodiscard]] HostProduct update_between(const Halves& halves) const {
    const auto& [left, right] = halves;
    const Range below{right.start, job_.a.rows - right.start};
    return {offer_.scalar,
            -1,
            as_operand(job_.a.block(below, left)),
            as_operand(job_.a.block(left, right)),
            1,
            job_.a.block(below, right)};
  }

  void in_halves(const Halves& halves, FunctionRef<Range> recurse, OnDiagonal solve, UseProduct update) const {
    const auto& [left, right] = halves;
    recurse(left);
    swap_rows(left, right);
    InPlace top_right{as_operand(job_.a.block(left, left)), job_.a.block(left, right)};
    top_right.t.structure = {Structure::Half::lower, Structure::Diagonal::unit};
    solve(top_right);
    update(update_between(halves));
    recurse(right);
    swap_rows(right, left);
  }

  void swap_rows(Range pivots, Range cols) const {
    share(offer_.team, cols, [&](Range some) { job_.swap_rows(pivots, some); });
  }

  const Offer& offer_;
  const Lu& job_;
  Team team_;
};

}  // namespace

void substitute(const Offer& offer, const InPlace& job, OnDiagonal on_diagonal) {
  const double work = Shape{job.x.rows, job.x.cols, job.x.rows}.multiply_adds() / 2;
  substitute(offer, job, on_diagonal, {}, work < least_work_to_gather_team ? Team() : team_beside_device(offer));
}

void factorise(const Offer& offer, const Lu& job) {
  const Range all{0, job.a.cols};
  Factorisation(offer, job).with_device(all, [&] { job.factorise_panel(all); });
}

}  // namespace eigen_cl::detail
