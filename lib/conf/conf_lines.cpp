// SPDX-License-Identifier: GPL-2.0-or-later
#include "conf/conf_lines.hpp"

#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <optional>

namespace espalier {
namespace {

constexpr auto npos = std::string_view::npos;

char lower(char c) {
    return static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
}

bool same_word(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lower, lower);
}

bool is_blank(char c) {
    return blanks.find(c) != npos;
}

void skip_blanks(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

// Adds a line to `joined`, less its comment and escapes. True if the next line continues it.
bool append_line(std::string_view line, std::string& joined) {
    for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
        if (line[at] == '\\') {
            const auto next = line.find_first_not_of(blanks, ++at);
            if (next == npos || (next > at && line[next] == '#')) return true;
        }
        joined += line[at];
    }
    return false;
}

// Cuts KEY=VALUE off the front of `text`, if it starts with that.
std::optional<Setting> take_setting(std::string_view& text) {
    const auto key_end = std::ranges::find_if_not(
        text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
    const auto key = text.substr(0, key_end - text.begin());
    auto rest = text.substr(key.size());
    skip_blanks(rest);
    if (rest.find_first_of("-*+/") == 0) rest.remove_prefix(1);
    if (key.empty() || !rest.starts_with('=')) return std::nullopt;
    rest.remove_prefix(1);
    skip_blanks(rest);
    if (rest.empty()) return std::nullopt;

    const auto quote = rest.starts_with('"') ? rest.find('"', 1) : npos;
    const bool quoted = quote != npos && (quote + 1 == rest.size() || is_blank(rest[quote + 1]));
    const auto value =
        quoted ? rest.substr(1, quote - 1) : rest.substr(0, rest.find_first_of(blanks));
    text = rest.substr(quoted ? quote + 1 : value.size());
    skip_blanks(text);
    return Setting{.key = std::string(key), .value = std::string(value)};
}

bool is_include(std::string_view line) {
    return line.size() > 7 && same_word(line.substr(0, 7), "include") && is_blank(line[7]);
}

const char* remedy_for(std::string_view rest, const std::vector<Setting>& before) {
    if (rest.find(no_break_space) != npos) return "replace the no-break space with a plain blank";
    if (is_include(rest)) return "put Include at the very start of a line";
    if (!before.empty() && (before.back().value.ends_with(',') || rest.starts_with(','))) {
        return "remove the blank from the list";
    }
    return rest.ends_with('=') ? "give it a value" : "write KEY=VALUE, or start a comment with #";
}

class Reader {
public:
    Reader(const ReaderSupport& support, Findings& findings,
           const std::function<void(const ConfLine&)>& visit)
        : support_(support), findings_(findings), visit_(visit) {}

    Coverage coverage() const { return coverage_; }

    void read(const std::string& path, const std::optional<FileLine>& included_at) {
        const auto content = read_conf_text(path, support_, findings_);
        if (!content) {
            const auto& why = content.error();
            if (!included_at) return give_up(why.where, why.message);
            return give_up(*included_at, fmt::format("Include {}: {}", path, why.message));
        }
        open_.push_back(std::filesystem::path(path).lexically_normal());
        std::string joined;
        int number = 0;
        for (std::string_view text = *content; !text.empty();) {
            const FileLine where{.file = path, .line = number + 1};
            joined.clear();
            do {
                ++number;
            } while (append_line(take_line(text), joined) && !text.empty());
            if (!is_include(joined)) {
                read_settings(trimmed(joined), where);
                continue;
            }
            if (text.empty() && !is_blank(content->back())) {
                findings_.warn(where,
                               "Slurm may misread an Include that ends the file; end the line "
                               "with a newline");
            }
            include(std::string(trimmed(std::string_view(joined).substr(7))), where);
        }
        open_.pop_back();
    }

private:
    void give_up(const FileLine& where, const std::string& message,
                 Coverage coverage = Coverage::partial) {
        findings_.error(where, message);
        coverage_ = std::max(coverage_, coverage);
    }

    void read_settings(std::string_view rest, const FileLine& where) {
        ConfLine line{.where = where, .settings = {}};
        while (auto setting = take_setting(rest)) line.settings.push_back(std::move(*setting));
        line.whole = rest.empty();
        if (!line.whole) {
            findings_.error(where, fmt::format("Slurm cannot read '{}'; {}", excerpt(rest),
                                               remedy_for(rest, line.settings)));
        }
        if (line.settings.empty()) return;
        if (line.settings[0].is("ClusterName")) {
            cluster_ = line.settings[0].value;
            std::ranges::transform(cluster_, cluster_.begin(), lower);
        }
        visit_(line);
    }

    void include(std::string name, const FileLine& where) {
        if (name.empty() || name.find_first_of(blanks) != npos || name.find('*') != npos) {
            return give_up(where,
                           "Include takes one path, with no blanks or patterns; write one "
                           "Include for each file");
        }
        for (auto at = name.find("%c"); at != npos; at = name.find("%c", at + cluster_.size())) {
            if (cluster_.empty()) {
                return give_up(where, "%c needs a ClusterName earlier in the file; write the name");
            }
            name.replace(at, 2, cluster_);
        }
        const auto& from = support_.includes_from_top_folder ? open_.front() : open_.back();
        const auto path = from.parent_path() / name;
        if (std::ranges::count(open_, path.lexically_normal()) > 0) {
            return give_up(where,
                           fmt::format("{} includes itself; remove this line", path.native()),
                           Coverage::endless);
        }
        if (++included_ <= max_included_files) return read(path, where);
        if (included_ == max_included_files + 1) {
            give_up(where,
                    fmt::format("more than {} files are included; join some of them",
                                max_included_files),
                    Coverage::endless);
        }
    }

    const ReaderSupport& support_;
    Findings& findings_;
    const std::function<void(const ConfLine&)>& visit_;
    std::vector<std::filesystem::path> open_;
    std::string cluster_;
    std::size_t included_ = 0;
    Coverage coverage_ = Coverage::whole;
};

}  // namespace

bool Setting::is(std::string_view name) const {
    return same_word(key, name);
}

Coverage read_conf_lines(const std::string& path, const ReaderSupport& support, Findings& findings,
                         const std::function<void(const ConfLine&)>& visit) {
    Reader reader(support, findings, visit);
    reader.read(path, std::nullopt);
    return reader.coverage();
}

tl::expected<std::string, Finding> read_conf_text(const std::string& path,
                                                  const ReaderSupport& support,
                                                  Findings& findings) {
    const auto refuse = [&](int line, std::string message) {
        return tl::unexpected(
            Finding{.where = {.file = path, .line = line}, .message = std::move(message)});
    };
    auto text = support.read_file(path);
    if (!text) return refuse(0, text.error());
    if (text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff")) {
        return refuse(1, "the file is in UTF-16, which Slurm cannot read; save it as UTF-8");
    }
    if (text->find('\0') != npos) {
        return refuse(1, "the file is binary, not text; check that it is the right one");
    }
    if (text->find('\r') < text->size() - 1 && text->find('\n') == npos) {
        return refuse(1,
                      "lines end in a bare carriage return (CR), so Slurm sees only one; save "
                      "the file with LF line ends");
    }
    if (text->starts_with(byte_order_mark)) {
        findings.error({.file = path, .line = 1},
                       "the file starts with a byte order mark (BOM), which Slurm "
                       "rejects; save it as UTF-8 without one");
        text->erase(0, byte_order_mark.size());
    }
    return std::move(*text);
}

std::optional<std::string> no_break_space_in(const ConfLine& line) {
    for (const auto& setting : line.settings) {
        if (setting.value.find(no_break_space) == npos) continue;
        return fmt::format(
            "'{}' has a no-break space, which Slurm takes for part of the value; replace it with a "
            "plain blank",
            excerpt(setting.value));
    }
    return std::nullopt;
}

std::string_view take_line(std::string_view& text) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

std::string_view trimmed(std::string_view text) {
    skip_blanks(text);
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

}  // namespace espalier
