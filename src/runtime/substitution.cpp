// Triangular solves and products in place. Halving the matrix leaves two smaller ones and a general product, which is
// routed like any other. That is blocked substitution, with no inverse, so it is as backward stable as Eigen's own.
#include <eigen_cl/detail/backend.hpp>

#include "base/scalar.hpp"
#include "plan/cost.hpp"
#include "plan/halves.hpp"

namespace eigen_cl::detail {
namespace {

constexpr Index smallest_half = 16;

class Substitution {
 public:
  Substitution(const Offer& offer, const InPlace& job, OnDiagonal on_cpu) : offer_(offer), job_(job), on_cpu_(on_cpu) {}

  void run(Range rows, std::complex<double> alpha) const {
    const Range cols{0, job_.x.cols};
    const AddressRange written = addresses_of(job_.x.block(rows, cols), offer_.scalar);
    if (rows.size < 2 * smallest_half) {
      on_cpu_(rows, alpha);
      return note_write(written);
    }
    Range source{rows.start, rows.size / 2 / smallest_half * smallest_half};
    Range target{source.end(), rows.size - source.size};
    if (job_.t.structure.half == Structure::Half::upper) std::swap(source, target);
    const HostProduct update{offer_.scalar,
                             job_.solves ? -1 : alpha,
                             as_general(job_.t.block(target, source)),
                             job_.x.block(source, cols).on<const void>(job_.x.storage),
                             job_.solves ? alpha : 1,
                             job_.x.block(target, cols)};
    Offer offer = describing(offer_, update);
    offer.c = written;
    multiply(
        offer, [&] { on_cpu_(rows, alpha); },
        [&](UseProduct use) {
          run(job_.solves ? source : target, alpha);
          use(update);
          job_.solves ? run(target, 1) : run(source, alpha);
        });
  }

 private:
  const Offer& offer_;
  const InPlace& job_;
  OnDiagonal on_cpu_;
};

}  // namespace

void substitute(const Offer& offer, const InPlace& job, OnDiagonal on_cpu) {
  Substitution(offer, job, on_cpu).run({0, job.x.rows}, job.alpha);
}

}  // namespace eigen_cl::detail
