// With one of these macros defined, this must not compile, and the error must be short and say why.
#include <dsekit/dsekit.hpp>

using namespace dsekit;

struct Core {
    int width;
};

struct Trace {};

struct NoAsk {};

struct WrongTell : Random {
    void tell(const Trial&);
};

struct TraceCritic {
    using Report = Trace;
    Critique critique(Context&, std::span<const Reported<Trace>>);
};

Metrics simulate(const Core&);

void misuse(const Space<Core>& space) {
#if defined(NOT_A_POLICY)
    search(space, simulate, NoAsk{});
#elif defined(WRONG_TELL)
    search(space, simulate, WrongTell{});
#elif defined(MISSING_REPORT)
    search(space, simulate, Loop{Random{}, TraceCritic{}});
#else
    search(space, simulate, Random{});
#endif
}
