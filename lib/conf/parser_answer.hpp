// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What espalier-parser prints: Slurm's log, and in it records between two NULs. A record is a line
// with its kind, and then a line of KEY=VALUE for each field.
//
//   begin, end                  around the log that is about one file; no end if Slurm stopped
//   key                         a key that slurm.conf may have
//   settings, node, partition   what Slurm made of slurm.conf; fields are named as in slurm.h
//   plugin                      one that Slurm would load
//   fault, doubt                what would stop slurmctld, and what it would only log
//   complete                    all nodes and partitions were given

namespace espalier {

struct ParserRecord {
    std::map<std::string, std::string, std::less<>> fields;

    // Empty, and zero, for a field that is missing.
    const std::string& text(std::string_view key) const;
    std::uint64_t number(std::string_view key) const;
};

struct LoggedLine {
    enum class Level { fatal, error, warning };

    Level level = Level::error;
    std::string text;  // without the name of the function that logged it
};

// Slurm's reading of one file.
struct Reading {
    std::string file;       // as in "gres.conf"
    std::string node = {};  // for which it was read, if that matters
    std::vector<LoggedLine> log = {};
    bool accepted = false;
};

struct ParserAnswer {
    std::vector<Reading> readings;
    std::map<std::string, std::vector<ParserRecord>, std::less<>> records;  // by kind

    std::span<const ParserRecord> all(std::string_view kind) const;
    std::vector<Reading> readings_of(std::string_view file) const;
    bool is_complete() const { return !all("complete").empty(); }

    // For a caller that needs just those, or that has changed the other settings.
    void keep_only_faults_of_nodes_and_partitions();
};

ParserAnswer read_parser_answer(std::string_view output);

}  // namespace espalier
