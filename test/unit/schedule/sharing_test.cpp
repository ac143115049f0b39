// SPDX-License-Identifier: GPL-2.0-or-later
#include "schedule/sharing.hpp"

#include "checks.hpp"

using namespace espalier;
using enum Sharing::Change;

namespace {

constexpr SlurmSharing shared{};
constexpr SlurmSharing exclusive{.exclusive = true, .keeps_others_out = true};
constexpr SlurmSharing forced_to_share{.exclusive = true, .keeps_others_out = false};

void check(Sharing got, Sharing::Change change, bool closed) {
    CHECK(got.change == change);
    CHECK(got.closed == closed);
}

}  // namespace

TEST_CASE("away from pools, a job that gets what it asked for is left as it is", "[sharing]") {
    for (const auto job : {shared, exclusive, forced_to_share})
        check(sharing_for_run(job, {}), none, false);
    check(sharing_for_run(exclusive, {.whole_nodes = true}), none, false);
}

TEST_CASE("whole nodes make a job exclusive where Slurm has not", "[sharing]") {
    for (const auto job : {shared, forced_to_share})
        check(sharing_for_run(job, {.whole_nodes = true}), to_exclusive, true);
}

TEST_CASE("beside a pool, a job is open to the other side and as closed to its own as before",
          "[sharing]") {
    constexpr Grant beside{.beside_pool = true};
    constexpr Grant whole_beside{.whole_nodes = true, .beside_pool = true};
    check(sharing_for_run(shared, beside), none, false);
    check(sharing_for_run(exclusive, beside), to_shared, true);
    check(sharing_for_run(forced_to_share, beside), to_shared, false);
    check(sharing_for_run(shared, whole_beside), none, true);
    check(sharing_for_run(forced_to_share, whole_beside), to_shared, true);
}
