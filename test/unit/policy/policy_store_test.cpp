// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/policy_store.hpp"

#include <sys/stat.h>

#include <fstream>
#include <iterator>

#include "checks.hpp"
#include "scratch.hpp"

using namespace espalier;
using namespace espalier::testing;
namespace fs = std::filesystem;
using Source = LoadedPolicy::Source;

namespace {

ino_t inode_of(const fs::path& path) {
    struct stat status {};
    REQUIRE(stat(path.c_str(), &status) == 0);
    return status.st_ino;
}

struct Store : Scratch {
    fs::path file = folder / "espalier.yaml";
    fs::path copy = folder / "espalier.yaml.saved";
    Site site;

    Result<LoadedPolicy> load() const { return load_policy(file, copy, site); }

    Result<LoadedPolicy> load(std::string_view text) const {
        std::ofstream(file) << text;
        return load();
    }

    auto files() const { return std::distance(fs::directory_iterator(folder), {}); }
};

void check_loaded(const Result<LoadedPolicy>& result, Source source, Mode mode,
                  std::string_view problem = {}) {
    const auto loaded = value_of(result);
    CHECK(loaded.source == source);
    CHECK(loaded.policy.mode == mode);
    REQUIRE(loaded.problems.size() == (problem.empty() ? 0U : 1U));
    if (!problem.empty()) check_says(loaded.problems.front(), problem);
}

}  // namespace

TEST_CASE_METHOD(Store, "a site without a policy is quiet and gets no copy", "[store]") {
    check_loaded(load(), Source::none, Mode::active);
    CHECK(files() == 0);
}

TEST_CASE_METHOD(Store, "the last accepted policy stands in for a bad file", "[store]") {
    check_loaded(load("mode: off"), Source::file, Mode::off);
    check_loaded(load("mode: observe"), Source::file, Mode::observe);
    check_loaded(load("\nmode: of"), Source::saved_copy, Mode::observe, "espalier.yaml:2: ");
    check_loaded(load(repeated("#", max_policy_bytes + 1)), Source::saved_copy, Mode::observe,
                 "larger than");
    fs::remove(file);
    check_loaded(load(), Source::saved_copy, Mode::observe, "the file is missing");
    CHECK(files() == 1);
}

TEST_CASE_METHOD(Store, "what is not a file is reported without waiting on it", "[store]") {
    check_loaded(load("mode: off"), Source::file, Mode::off);
    fs::remove(file);
    REQUIRE(mkfifo(file.c_str(), 0600) == 0);
    check_loaded(load(), Source::saved_copy, Mode::off, "not a regular file");
    fs::remove(file);
    fs::create_directory(file);
    check_loaded(load(), Source::saved_copy, Mode::off, "not a regular file");
    fs::remove(file);
    fs::create_symlink("nowhere", file);
    check_loaded(load(), Source::saved_copy, Mode::off, "cannot read it");
}

TEST_CASE_METHOD(Store, "the copy is replaced only when the policy changes", "[store]") {
    check_loaded(load("mode: off"), Source::file, Mode::off);
    const auto first = inode_of(copy);
    check_loaded(load(), Source::file, Mode::off);
    CHECK(inode_of(copy) == first);
    check_loaded(load("mode: observe"), Source::file, Mode::observe);
    CHECK(inode_of(copy) != first);
}

TEST_CASE_METHOD(Store, "an empty file drops the policy for good", "[store]") {
    const auto* empty = GENERATE(as<const char*>{}, "", "# nothing\n");
    check_loaded(load("mode: off"), Source::file, Mode::off);
    check_loaded(load(empty), Source::file, Mode::active);
    check_loaded(load("mode: of"), Source::saved_copy, Mode::active, "unknown value");
    fs::remove(file);
    check_loaded(load(), Source::none, Mode::active);
}

TEST_CASE_METHOD(Store, "a policy with no usable version is a failure", "[store]") {
    check_says(error_of(load("mode: of")), "espalier.yaml:1: ");
    CHECK_FALSE(fs::exists(copy));
    std::ofstream(copy) << "mode";
    check_says(error_of(load()), "espalier.yaml.saved:1: ");
    fs::remove(file);
    check_says(error_of(load()), "the file is missing");
    check_loaded(load("mode: off"), Source::file, Mode::off);
}

TEST_CASE_METHOD(Store, "a policy that cannot be saved is still in force", "[store]") {
    fs::create_directory(copy);
    check_loaded(load("mode: off"), Source::file, Mode::off, "was not saved");
    CHECK(files() == 2);
    copy = folder / "absent" / "copy";
    check_loaded(load(), Source::file, Mode::off, "was not saved");
}

TEST_CASE_METHOD(Store, "the copy outlives a partition that it names", "[store]") {
    site.partitions = std::vector<std::string>{"old", "kept"};
    const auto before = value_of(load("placement: {partitions: {old: {}, KEPT: {max_wait: 1}}}"));
    site.partitions = std::vector<std::string>{"kept"};
    check_loaded(load(), Source::saved_copy, Mode::active, "no partition 'old'");
    CHECK(value_of(load()).policy == before.policy);
}
