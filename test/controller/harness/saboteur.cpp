// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into slurmctld. The file $ESPALIER_SABOTAGE says what goes wrong from then on:
//   throw 0     the solver throws
//   solver N    the solver's Nth allocation fails
//   anywhere N  every Nth allocation of C++ code fails

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "topology/solver.hpp"

namespace {

thread_local long left_in_solver = 0;
long since_failure = 0;

// The number after `kind`, or -1 if the file asks for something else.
long wanted(const char* kind) {
    char text[64] = {};
    const char* path = std::getenv("ESPALIER_SABOTAGE");
    const int file = path != nullptr ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return -1;
    const bool matches =
        read(file, text, sizeof text - 1) > 0 && std::string_view(text).starts_with(kind);
    close(file);
    return matches ? std::atol(text + std::strlen(kind)) : -1;
}

struct InSolver {
    InSolver() { left_in_solver = wanted("solver"); }
    ~InSolver() { left_in_solver = 0; }
};

}  // namespace

void* operator new(std::size_t size) {
    const long period = wanted("anywhere");
    const bool fails = (left_in_solver > 0 && --left_in_solver == 0) ||
                       (period > 0 && ++since_failure % period == 0);
    void* memory = fails ? nullptr : std::malloc(size + 1);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

std::optional<espalier::Placement> espalier::place(const Fabric& fabric,
                                                   std::span<const Candidate> candidates,
                                                   const Request& request,
                                                   const SolverOptions& options) {
    if (wanted("throw") == 0) throw std::logic_error("sabotage");
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&place), &self);
    void* library = dlopen("libespalier-topology.so.2", RTLD_LAZY | RTLD_NOLOAD);
    const auto real = reinterpret_cast<decltype(&place)>(dlsym(library, self.dli_sname));
    const InSolver in_solver;
    return real(fabric, candidates, request, options);
}
