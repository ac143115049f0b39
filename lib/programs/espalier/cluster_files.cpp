// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/espalier/cluster_files.hpp"

#include "conf/parser_findings.hpp"
#include "programs/espalier/input.hpp"
#include "programs/espalier/parsed_cluster.hpp"
#include "programs/espalier/slurm_parser.hpp"

namespace espalier::cli {

Result<OfflineCluster> read_cluster_files(const std::filesystem::path& slurm_conf) {
    const auto conf = read_slurm_conf(slurm_conf, reader_support());
    // A copy would hide what is wrong with the way in which the file is saved.
    if (conf.findings.errors() > 0) return as_failure(conf.findings.first_error());
    auto answer = parse_portably(conf, [](const ConfLine&) { return false; });
    if (!answer) return tl::unexpected(answer.error());
    auto findings = findings_in_slurm_conf(conf, *answer);
    answer->keep_only_faults_of_nodes_and_partitions();
    findings.append(findings_of_rules(conf, *answer));
    if (findings.errors() > 0) return as_failure(findings.first_error());
    if (!answer->is_complete())
        return failure("Slurm's parser gave no list of the nodes; run 'espalier check'");
    return cluster_of(*answer, conf);
}

}  // namespace espalier::cli
