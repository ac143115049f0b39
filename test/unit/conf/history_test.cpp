// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "checks.hpp"
#include "conf/history/reader.hpp"
#include "conf/history/times.hpp"

namespace espalier::testing {
namespace {

struct Read {
    std::string rows;  // a line for each job that ran, and a word for each other row
    std::size_t unreadable = 0;
    std::string first_fault;
};

std::string describe(const HistoryRow& row) {
    using enum HistoryRow::Kind;
    if (row.kind != ran)
        return row.kind == step ? "step " : row.kind == still_runs ? "runs " : "never ";
    return fmt::format("{} in {} on {}: waits {}, runs {} of {}, {} CPUs\n", row.id, row.partition,
                       row.nodes, row.start - row.queued.value_or(0), row.end - row.start,
                       row.limit.value_or(0), row.cpus);
}

// In pieces that end anywhere in a line.
Result<Read> read(std::string_view text) {
    std::string rows;
    HistoryReader reader(true, [&](const HistoryRow& row) {
        rows += describe(row);
        return Result<void>{};
    });
    for (std::size_t at = 0; at < text.size(); at += 7) {
        if (const auto fed = reader.feed(text.substr(at, 7)); !fed)
            return tl::unexpected(fed.error());
    }
    return reader.finish().map([&] {
        return Read{rows, reader.unreadable(), reader.first_fault()};
    });
}

constexpr const char* header = "JobID|Partition|Submit|Start|End|Timelimit|AllocCPUS|NodeList\n";
constexpr const char* row = "7_1|big|100|130|250|01:00:00|16|a1,n[1,3]\n";
constexpr const char* clean = "7_1 in big on a1,n[1,3]: waits 30, runs 120 of 3600, 16 CPUs\n";

}  // namespace

TEST_CASE("sacct's output reads the same however it was asked for or saved", "[history]") {
    const std::string text = GENERATE(
        as<std::string>{}, std::string(header) + row,
        "JobID|Partition|Submit|Start|End|Timelimit|AllocCPUS|NodeList|\n"
        "7_1|big|100|130|250|01:00:00|16|a1,n[1,3]|",
        "\xEF\xBB\xBF$ sacct "
        "-P\r\n\r\nnodelist|NCPUS|TIMELIMITRAW|elapsed|start|submit|partition|jobid\r\n"
        "# a note\r\na1,n[1,3]|16|60|02:00|2026-01-31T23:59:50|2026-01-31 23:59:20|big|7_1\r\n\r\n",
        "JobID\tPartition\tSubmit\tEligible\tStart\tElapsedRaw\tTimelimit\tAllocTRES\tNodeList\t\n"
        "7_1\tbig\t5\t100\t130\t120\t01:00:00\tbilling=1,cpu=16,node=3\ta1,n[1,3]\t\n",
        "JobID^|^Partition^|^Submit^|^Start^|^End^|^Timelimit^|^AllocCPUS^|^NodeList\n"
        "7_1^|^big^|^100^|^130^|^250^|^01:00:00^|^16^|^a1,n[1,3]\n",
        "JobID,JobName,Partition,Submit,Start,End,Timelimit,NodeList,AllocTRES\n"
        "7_1,x,y,big,100,130,250,01:00:00,a1,n[1,3],cpu=16,node=3\n",
        "JobID,Partition,Submit,Start,End,Timelimit,NodeList,NCPUS\n7_1,big,100,130,250,01:00:00,"
        "\"a1,n[1,3]\",16\n",
        "JobName|JobID|Partition|Submit|Start|End|Timelimit|AllocCPUS|NodeList|Constraints\n"
        "#a|b|7_1|big|100|130|250|01:00:00|16|a1,n[1,3]|[x|y]\n",
        "JobID|Comment|Partition|Submit|Start|End|Timelimit|AllocCPUS|NodeList|SubmitLine\n"
        "7_1|two\nlines|big|100|130|250|01:00:00|16|a1,n[1,3]|sbatch --wrap=a\nb\n");
    CAPTURE(text);
    const auto result = value_of(read(text));
    CHECK(result.rows == clean);
    CHECK(result.first_fault.empty());
}

TEST_CASE("joined dumps may have other columns", "[history]") {
    const auto other = "NodeList;End;Start;Submit;JobIDRaw\nn1;9;5;4;8\n";
    CHECK(value_of(read(std::string(header) + row + other)).rows ==
          std::string(clean) + "8 in  on n1: waits 1, runs 4 of 0, 0 CPUs\n");
}

TEST_CASE("steps, and jobs that have not run to an end, are told apart", "[history]") {
    CHECK(value_of(read("JobID|State|Submit|Start|End|NodeList\n"
                        "1.batch|COMPLETED|1|2|3|n1\n"
                        "2_[1-9%2]|PENDING|1|Unknown|Unknown|None assigned\n"
                        "3|CANCELLED by 0|1|3|3|None assigned\n"
                        "4|CANCELLED by 0|1|None|3|None assigned\n"
                        "5+1|RUNNING|1|2|Unknown|n1\n"
                        "6|RUNNING|1|2|3|n1\n"))
              .rows == "step never never never runs runs ");
}

TEST_CASE("a row that makes no sense is counted, and costs no other", "[history]") {
    const auto [bad, cause] = GENERATE(table<std::string, std::string>({
        {"8|big|100|130", "line 2: it has 4 fields, and the header has 8"},
        {"8|big|100|01/02/26|250|1:00|1|n1", "Start is '01/02/26', not like 2026-01-31T12:00:00"},
        {"8|big|100|2026-02-30T00:00:00|250|1:00|1|n1", "Start is '2026-02-30T00:00:00'"},
        {"8|big|100|130|120|1:00|1|n1", "End is before Start"},
        {"8|big|100|130|250|n/a|1|n1", "Timelimit is 'n/a'"},
        {"8|big|100|130|250|1:00|-1|n1", "AllocCPUS is '-1', not a number"},
        {"\x1b|big|100|130|250|1:00|1|n1", "JobID is '\\x1b'"},
    }));
    const auto result = value_of(read(header + bad + "\n" + row));
    CHECK(result.rows == clean);
    CHECK(result.unreadable == 1);
    check_says(result.first_fault, cause);
}

TEST_CASE("a row that can be cut in two ways is not guessed at", "[history]") {
    CHECK(value_of(read("JobID,Submit,Start,End,JobName,NodeList\n1,1,2,3,x,a1,b1\n")).unreadable ==
          1);
}

TEST_CASE("a file of no use is refused with the sacct line to run", "[history]") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>({
        {"JobID|Start|End\n", "line 1: there is no column Submit or NodeList"},
        {"JobID           Start   End NodeList \n------ ---\n", "padded"},
        {row, "no header"},
        {"", "no header"},
    }));
    check_says(error_of(read(text)), cause);
    check_says(error_of(read(text)), "run: sacct -aXP");
}

TEST_CASE("what is no text, or has no end of line, is refused", "[history]") {
    check_says(error_of(read(std::string("J\0o\0", 4))), "UTF-8");
    HistoryReader reader(false, {});
    check_says(error_of(reader.feed(std::string(HistoryReader::longest_row + 1, 'x'))), "4 MiB");
}

TEST_CASE("the Standard Workload Format is read with what it leaves unknown", "[history]") {
    const auto rest = repeated(" -1", 9) + "\r\n";
    const auto result = value_of(read("; Note: x\n 1 10 5 60.4 4 1.5 -1 8 600" + rest +
                                      "2\t10 -1 60 -1 -1 -1 8 -1" + rest +
                                      "3 10 5 -1 4 -1 -1 4 600" + rest + "4 10 5\n"));
    CHECK(result.rows ==
          "1 in  on : waits 5, runs 60 of 600, 4 CPUs\n2 in  on : waits 0, runs 60 of 0, 8 "
          "CPUs\nnever ");
    CHECK(result.first_fault == "line 5: it has 3 of 18 fields");
}

TEST_CASE("times may count back from now", "[history]") {
    CHECK(parse_moment("now-2days", 1'000'000) == 827'200);
    CHECK(parse_moment("now-1hour", 4000) == 400);
    CHECK_FALSE(parse_moment("now-2years", 0));
    CHECK(parse_elapsed("1-00:01:01") == 86'461);
}

}  // namespace espalier::testing
