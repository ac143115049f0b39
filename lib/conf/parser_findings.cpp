// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/parser_findings.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "base/suggest.hpp"
#include "base/text.hpp"

namespace espalier {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t longest_quote = 300;

// Each message is compared with each line, so those past any that would be shown are passed over.
constexpr std::size_t max_messages = 4 * Findings::max_kept;

// Slurm logs these as errors, and goes on.
constexpr std::array harmless{"defunct",  "deprecated", "ignor",      "more than once",
                              "obsolete", "reset",      "is too high"};

// These only sum up what was logged before them, or what is found without them.
constexpr std::array summaries{"unable to process configuration file",
                               "could not open/read/parse",
                               "error opening/reading",
                               "something wrong with opening/reading",
                               "\"include\" failed",
                               "cannot find topo plugin",
                               "cannot create topo context",
                               "couldn't find the specified plugin name"};

bool has_any(std::string_view text, std::span<const char* const> parts) {
    return std::ranges::any_of(parts, [&](const char* part) { return text.find(part) != npos; });
}

bool is_harmless(std::string_view message) {
    return has_any(message, harmless) && !message.starts_with("invalid user");  // ends in "ignored"
}

bool is_word_character(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
}

bool mentions(std::string_view text, std::string_view word) {
    if (word.empty()) return false;
    for (auto at = text.find(word); at != npos; at = text.find(word, at + 1)) {
        const auto end = at + word.size();
        if ((at == 0 || !is_word_character(text[at - 1])) &&
            (end == text.size() || !is_word_character(text[end]))) {
            return true;
        }
    }
    return false;
}

std::optional<std::string_view> after(std::string_view text, std::string_view start) {
    const auto at = text.find(start);
    if (at == npos) return std::nullopt;
    return text.substr(at + start.size());
}

std::optional<std::string_view> repeated_node_in(std::string_view message) {
    auto rest = after(message, "Duplicated NodeName ");
    if (!rest) rest = after(message, "Duplicated NodeHostName ");
    if (!rest) return std::nullopt;
    return rest->substr(0, rest->find(' '));
}

// How much a message, in lower case, has of a line. A key with its value counts most, and a short
// number by itself next to nothing.
int likeness(std::string_view message, const ConfLine& line) {
    int score = 0;
    for (const auto& setting : line.settings) {
        const auto value = lowercase(setting.value);
        const bool has_key = mentions(message, lowercase(setting.key));
        const auto is_mentioned = [&](std::string_view item) { return mentions(message, item); };
        if (has_key) score += 2;
        if (is_mentioned(value) || std::ranges::any_of(split(value, ','), is_mentioned))
            score += (value.size() < 3 && is_digits(value) ? 1 : 3) + (has_key ? 2 : 0);
    }
    return score;
}

// From 'Parse error in file FILE line N: "REST"'.
struct Unread {
    FileLine where;
    std::string_view rest;
};

std::optional<Unread> unread_in(std::string_view message) {
    const auto tail = after(message, "Parse error in file ");
    const auto end = tail ? tail->find(": \"") : npos;
    const auto middle = end != npos ? tail->rfind(" line ", end) : npos;
    if (middle == npos) return std::nullopt;
    auto rest = tail->substr(end + 3);
    if (rest.ends_with('"')) rest.remove_suffix(1);
    const auto number = parse_digits<int>(tail->substr(middle + 6, end - middle - 6));
    return Unread{
        .where = {.file = std::string(tail->substr(0, middle)), .line = number.value_or(1)},
        .rest = trimmed(rest)};
}

class Interpreter {
public:
    Interpreter(const ConfFile& file, const Names& keys, std::string_view daemon)
        : file_(file), keys_(keys), daemon_(daemon) {}

    Findings run(std::span<const Reading> readings) && {
        const bool accepted = std::ranges::all_of(readings, &Reading::accepted);
        findings_ = accepted ? file_.findings.as_warnings() : file_.findings;
        for (const auto& each : file_.findings.all()) explained_.insert(each.where);
        // What Slurm says of a file that it cannot even open, or split into lines, adds nothing.
        if (!accepted && file_.coverage != Coverage::whole) return std::move(findings_);
        for (const auto& reading : readings) read(reading);
        if (!accepted && findings_.errors() == 0) explain_silent_end(readings.back());
        return std::move(findings_);
    }

private:
    void read(const Reading& reading) {
        const auto log = std::span(reading.log).first(std::min(reading.log.size(), max_messages));
        std::vector<std::string> of_no_line;
        for (std::size_t at = 0; at < log.size(); ++at) {
            const auto& [level, text] = log[at];
            const auto plain = lowercase(text);
            if (has_any(plain, summaries)) continue;
            const bool is_grave = level == LoggedLine::Level::fatal ||
                                  (level == LoggedLine::Level::error && !is_harmless(plain));
            const bool stops = is_grave && !reading.accepted;
            const auto where = line_for(text, at + 1 < log.size() ? log[at + 1].text : "");
            if (!where && stops) {
                of_no_line.push_back(text);
            } else if (!stops) {
                warn(where.value_or(start()), text);
            } else if (explained_.insert(*where).second) {
                findings_.error(*where, cause_and_remedy(text, true));
            }
        }
        // Beside an error with a line, they mostly follow from it.
        if (findings_.errors() == 0 && !of_no_line.empty())
            findings_.error(start(), cause_and_remedy(of_no_line.front(), true));
    }

    void warn(const FileLine& where, const std::string& text) {
        const bool repeats = unread_in(text) && warned_lines_.contains(where);
        warned_lines_.insert(where);
        if (!repeats && warned_.emplace(where, text).second)
            findings_.warn(where, cause_and_remedy(text, false));
    }

    void explain_silent_end(const Reading& reading) {
        if (reading.log.empty()) {
            return findings_.error(
                start(),
                fmt::format("{} crashes on this file, or takes more than a minute over it; "
                            "undo the last change",
                            daemon_));
        }
        const auto& last = reading.log[reading.log.size() > 1 ? reading.log.size() - 2 : 0].text;
        findings_.error(line_for(last, "").value_or(start()), cause_and_remedy(last, true));
    }

    FileLine start() const { return {.file = file_.path, .line = 1}; }

    std::optional<FileLine> stated_line(std::string_view message) const {
        const auto unread = unread_in(message);
        if (!unread) return std::nullopt;
        const auto is_that_file = [&](const ConfLine& line) {
            return line.where.file == unread->where.file;
        };
        // Else Slurm was given a copy.
        if (file_.path == unread->where.file || std::ranges::any_of(file_.lines, is_that_file))
            return unread->where;
        return std::nullopt;
    }

    std::optional<FileLine> line_for(const std::string& message, std::string_view next) {
        if (auto where = stated_line(message)) return where;
        if (const auto key = after(message, "unrecognized key: ")) {
            // Within a line, the next message says which. At its start, nothing does.
            const auto unread = unread_in(next);
            if (unread && unread->rest.starts_with(*key) && stated_line(next)) return unread->where;
            for (const auto& line : file_.lines) {
                if (line.settings[0].key == *key && blamed_.emplace(line.where, message).second)
                    return line.where;
            }
        }
        if (const auto name = repeated_node_in(message)) {
            const auto node = file_.node_lines.find(*name);
            if (node != file_.node_lines.end()) return node->second;
        }
        return likeliest_line(message);
    }

    // Of equals the last, as that is the one that counts; but a message that comes again is about
    // another of them.
    std::optional<FileLine> likeliest_line(const std::string& message) {
        const auto plain = lowercase(message);
        const ConfLine* best = nullptr;
        std::pair best_rank(2, false);
        for (const auto& line : file_.lines) {
            const auto score = likeness(plain, line);
            if (score < best_rank.first) continue;
            const std::pair rank(score, !blamed_.contains({line.where, message}));
            if (rank < best_rank) continue;
            best = &line;
            best_rank = rank;
        }
        if (best == nullptr) return std::nullopt;
        blamed_.emplace(best->where, message);
        return best->where;
    }

    std::string remedy_for_key(std::string_view key) const {
        // Those within a node's or a partition's line are others, which Slurm does not list.
        const bool starts_a_line = std::ranges::any_of(
            file_.lines, [&](const ConfLine& line) { return line.settings[0].key == key; });
        const auto* meant = starts_a_line ? nearest_choice(key, keys_) : nullptr;
        if (meant == nullptr || lowercase(*meant) == lowercase(key)) return "correct or remove it";
        return fmt::format("remove it, or did you mean '{}'?", *meant);
    }

    std::string cause_and_remedy(std::string_view text, bool stops) const {
        if (const auto key = after(text, "unrecognized key: ")) {
            return fmt::format("this Slurm has no key '{}' here; {}", excerpt(*key),
                               remedy_for_key(*key));
        }
        if (const auto unread = unread_in(text)) {
            return fmt::format(
                "Slurm cannot read '{}'; correct it, or give a setting a line of its own",
                excerpt(unread->rest));
        }
        if (const auto name = repeated_node_in(text)) {
            return fmt::format("node {} is defined twice; keep it on one NodeName line",
                               excerpt(*name));
        }
        while (text.ends_with('.') || text.ends_with('!')) text.remove_suffix(1);
        return fmt::format("{} {} \"{}\"; correct that", daemon_, stops ? "stops with" : "logs",
                           excerpt(text, longest_quote));
    }

    const ConfFile& file_;
    const Names& keys_;
    std::string_view daemon_;
    Findings findings_;
    std::set<FileLine> explained_;  // the lines that have their error
    std::set<FileLine> warned_lines_;
    std::set<std::pair<FileLine, std::string>> warned_;
    std::set<std::pair<FileLine, std::string>> blamed_;  // by a message
};

FileLine line_of_rule(const ParserRecord& rule, const ConfFile& conf) {
    const auto& nodes = conf.node_lines;
    const auto& key = rule.text("key");
    const auto& name = rule.text("name");
    if (const auto node = nodes.find(name); key == "NodeName" && node != nodes.end())
        return node->second;
    const auto last = std::find_if(conf.lines.rbegin(), conf.lines.rend(), [&](const auto& line) {
        return line.settings[0].is(key) && line.settings[0].value == name;
    });
    return last != conf.lines.rend() ? last->where : conf[key].where;
}

}  // namespace

Findings findings_of_readings(const ConfFile& file, std::span<const Reading> readings,
                              std::string_view daemon, const Names& keys) {
    return Interpreter(file, keys, daemon).run(readings);
}

Findings findings_of_rules(const ConfFile& slurm_conf, const ParserAnswer& answer) {
    Findings findings;
    std::set<std::string> said;
    for (const auto& [kind, severity] : {std::pair("fault", Finding::Severity::error),
                                         std::pair("doubt", Finding::Severity::warning)}) {
        for (const auto& rule : answer.all(kind)) {
            if (!said.insert(rule.text("message")).second) continue;
            findings.add({.severity = severity,
                          .where = line_of_rule(rule, slurm_conf),
                          .message = rule.text("message")});
        }
    }
    return findings;
}

}  // namespace espalier
