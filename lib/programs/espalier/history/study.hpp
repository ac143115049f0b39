// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "programs/espalier/history/collector.hpp"
#include "schedule/history/workload.hpp"

// What `report` and `replay` look at, and the options that name it.

namespace espalier::cli {

std::vector<Option> study_options();

// The error is that of a wrong call.
Result<Window> check_study_options(const Call& call);

// Fails unless it has a tree.
Result<Scene> study_scene(const Call& call);

// Rows of one kind that are not among the jobs.
struct Omission {
    std::string key;    // in JSON
    std::string words;  // after the count
    std::size_t count = 0;
};

struct Study {
    Scene scene;
    Workload workload;  // it has jobs
    std::vector<Omission> left_out;
    std::vector<std::string> assumptions;  // about the cluster
};

enum class Purpose { report, replay };

Result<Study> load_study(const Call& call, Scene scene, Window window, Purpose purpose);

// "12 job steps, 3 jobs that never started"
std::string describe(const std::vector<Omission>& left_out);

}  // namespace espalier::cli
