// SPDX-License-Identifier: GPL-2.0-or-later
// espalier-store SLURM_CONF CLUSTER: writes the notes on its input to slurmdbd, and prints the runs
// of those that are settled. Only slurmctld starts it; docs/architecture.md says why.

#include <slurm/slurm.h>
#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include "programs/store/database.hpp"

namespace espalier::store {
namespace {

// A row is locked from its change until the commit.
constexpr std::size_t notes_per_commit = 100;

Result<void> store(Database& database, std::span<const Note> notes) {
    const auto rows = database.rows_for(notes);
    if (!rows) return tl::unexpected(rows.error());
    const auto plan = plan_writes(notes, *rows);
    for (const auto& change : plan.writes) {
        const auto found = database.write(change);
        if (!found) return tl::unexpected(found.error());
        if (!*found) return database.commit(false);
    }
    return database.commit(true).map([&] {
        for (const auto& run : plan.settled) std::cout << encode_run_id(run) << '\n';
    });
}

Result<void> run(const char* slurm_conf, const char* cluster) {
    std::vector<Note> notes;
    for (std::string line; std::getline(std::cin, line);) {
        if (auto note = decode_note(line)) notes.push_back(std::move(*note));
    }
    slurm_init(slurm_conf);
    Database database(cluster);
    for (std::span<const Note> rest = notes; !rest.empty();) {
        const auto some = rest.first(std::min(rest.size(), notes_per_commit));
        if (auto done = store(database, some); !done) return done;
        rest = rest.subspan(some.size());
    }
    return {};
}

}  // namespace
}  // namespace espalier::store

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::cerr << "espalier-store is started by slurmctld, not by hand\n";
        return 2;
    }
    // The next controller has the same notes, or newer ones.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const auto done = espalier::store::run(argv[1], argv[2]);
    if (!done) std::cerr << done.error().message << '\n';
    return done ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
