// SPDX-License-Identifier: GPL-2.0-or-later
#include "mpi/step_pmi.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "mpi/launchers.hpp"
#include "mpi/stack_environment.hpp"
#include "mpi/stacks.hpp"

namespace espalier {
namespace {

// Each costs a search of PATH.
constexpr std::size_t max_arguments = 64;

MpiKind kind_in_use(const MpiStack& stack, const StepFacts& step) {
    const auto kind = step.own ? step.own->kind.value_or(stack.kind) : stack.kind;
    const auto family = step.linked ? step.linked : family_of_daemon(step.command);
    if (!family || family == family_of(kind)) return kind;
    if (family == family_of(stack.kind)) return stack.kind;
    return family == MpiFamily::openmpi ? MpiKind::openmpi : MpiKind::mpich;
}

bool belongs_to_another(std::string_view pmi, MpiKind kind) {
    if (kind == MpiKind::openmpi) return pmi == "pmi2";
    return kind == MpiKind::mpich && pmi.starts_with("pmix");  // Intel MPI speaks both
}

}  // namespace

PmiChoice choose_pmi(const MpiStack& stack, const StepFacts& step) {
    const auto kind = kind_in_use(stack, step);
    const auto fitting = kind == stack.kind ? stack.pmi : std::string(usual_pmi(kind));
    PmiChoice choice{.pmi = step.users_pmi.value_or(fitting)};
    if (!step.linked) return choice;
    const auto built = fmt::format("warning: {} is built with {}", printable(step.command, 200),
                                   title_of(*step.linked));
    if (belongs_to_another(choice.pmi, kind) && !belongs_to_another(fitting, kind)) {
        choice.warning = fmt::format(
            "{}, and with --mpi={} each task may be rank 0 of a world of its own; leave out --mpi "
            "and SLURM_MPI_TYPE, or give --mpi={}",
            built, printable(choice.pmi), fitting);
    } else if (!step.users_pmi && !step.own && step.linked != family_of(stack.kind)) {
        choice.warning = fmt::format(
            "{}, which is not the job's MPI stack, {}; it starts with --mpi={}. Give the job the "
            "--mpi-stack that it is built with",
            built, printable(stack.name), fitting);
    }
    return choice;
}

// The options of each mpirun differ, so the program is the first argument that names one with MPI.
void choose_pmi_library(Environment& environment) {
    const auto counts = value_in(environment, "SLURM_STEP_TASKS_PER_NODE").value_or("");
    if (value_in(environment, pmi_variable) != "pmi2" || counts.find(',') == counts.npos) return;
    apply_edits({{EnvironmentEdit::Kind::suggest, "I_MPI_PMI_LIBRARY", "libpmi2.so.0"}},
                environment);
}

std::string launcher_warning(MpiFamily launcher, std::span<const std::string> arguments,
                             const Environment& environment) {
    for (const auto& word : arguments.first(std::min(arguments.size(), max_arguments))) {
        if (word.starts_with('-')) continue;
        auto file = find_program(word, environment);
        if (!file) file = find_program("./" + word, environment);
        const auto family = file ? linked_family(*file) : std::nullopt;
        if (!family) continue;
        if (family == launcher) break;
        return fmt::format(
            "warning: {} is built with {}, but this mpirun belongs to {}, so each process may be "
            "rank 0 of a world of its own; start it with srun, or give the job the --mpi-stack "
            "that it is built with",
            printable(word, 200), title_of(*family), title_of(launcher));
    }
    return {};
}

}  // namespace espalier
