// SPDX-License-Identifier: GPL-2.0-or-later
#include "policy/yaml_tree.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "base/text.hpp"

namespace espalier::yaml {
namespace {

constexpr std::size_t max_depth = 16;
constexpr std::size_t max_values = 100'000;

// yaml-cpp reports errors by exception, and only an exception stops its parser.
struct Refusal {
    int line;
    std::string message;
};

int line_of(const YAML::Mark& mark) {
    return std::max(mark.line, 0) + 1;
}

// Builds from events because YAML::Load sets no limits and lets aliases form cycles.
class TreeBuilder : public YAML::EventHandler {
public:
    std::shared_ptr<const Node> root() const { return root_ ? root_ : std::make_shared<Node>(); }

    void OnDocumentStart(const YAML::Mark& mark) override {
        if (!root_) return;
        throw Refusal{line_of(mark),
                      "a second YAML document starts here; remove the '---' before it, or "
                      "correct the line's indentation"};
    }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        open(Node::Kind::empty, mark, anchor);
        close();
    }
    void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  const std::string& value) override {
        open(Node::Kind::scalar, mark, anchor).text = value;
        close();
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchored_.find(anchor);
        if (found == anchored_.end()) {
            throw Refusal{line_of(mark),
                          "this alias is inside its own anchor; write the value out"};
        }
        count(found->second.values, mark);
        attach(found->second.node);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Node::Kind::list, mark, anchor);
    }
    void OnSequenceEnd() override { close(); }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Node::Kind::map, mark, anchor);
    }
    void OnMapEnd() override { close(); }

private:
    struct Unfinished {
        Node node;
        YAML::anchor_t anchor;
        std::size_t values_before;
    };
    struct Anchored {
        std::shared_ptr<const Node> node;
        std::size_t values;
    };

    void count(std::size_t values, const YAML::Mark& mark) {
        values_ += values;
        if (values_ <= max_values) return;
        throw Refusal{line_of(mark),
                      fmt::format("more than {} keys and values, with aliases written out; "
                                  "shorten the file",
                                  max_values)};
    }

    Node& open(Node::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (unfinished_.size() > max_depth) {
            throw Refusal{line_of(mark),
                          fmt::format("nested more than {} deep; check the brackets and the "
                                      "indentation",
                                      max_depth)};
        }
        unfinished_.push_back({Node{kind, line_of(mark), {}, {}}, anchor, values_});
        count(1, mark);
        return unfinished_.back().node;
    }

    void close() {
        auto finished = std::move(unfinished_.back());
        unfinished_.pop_back();
        const auto node = std::make_shared<const Node>(std::move(finished.node));
        if (finished.anchor != YAML::NullAnchor) {
            anchored_[finished.anchor] = {node, values_ - finished.values_before};
        }
        attach(node);
    }

    void attach(const std::shared_ptr<const Node>& node) {
        if (unfinished_.empty()) {
            root_ = node;
        } else {
            unfinished_.back().node.children.push_back(node);
        }
    }

    std::shared_ptr<const Node> root_;
    std::vector<Unfinished> unfinished_;
    std::map<YAML::anchor_t, Anchored> anchored_;
    std::size_t values_ = 0;
};

bool has_content(std::string_view line) {
    const auto first = line.find_first_not_of(" \t");
    return first != line.npos && line[first] != '#';
}

// Faults that yaml-cpp lets pass or blames on something else.
std::optional<std::string> fault_in(std::string_view line) {
    const auto control =
        std::ranges::find_if(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
    if (control != line.end()) {
        return fmt::format(
            "binary data or a control character ({}); save the file as UTF-8 text with LF or CRLF "
            "line ends",
            printable({&*control, 1}));
    }
    if (line.find("\xc2\xa0") < line.find('#')) {
        return "this line has a no-break space; type ordinary spaces";
    }
    if (has_content(line) && line.find('\t') < line.find_first_not_of(" \t")) {
        return "this line is indented with a tab; indent with spaces";
    }
    return std::nullopt;
}

// The text to give to yaml-cpp, which would refuse a tab at the start of a blank or comment line.
Result<std::string> checked_text(std::string_view text, std::string_view file) {
    const bool utf16 = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
    if (utf16) return std::string(text);
    std::string checked;
    int number = 0;
    for (auto line : split(text, '\n')) {
        if (number++ > 0) checked += '\n';
        if (line.ends_with('\r')) line.remove_suffix(1);
        if (const auto fault = fault_in(line))
            return tl::unexpected(error_at(file, number, *fault));
        if (has_content(line) || line.find('\t') == line.npos) checked += line;
    }
    return checked;
}

}  // namespace

Result<std::shared_ptr<const Node>> parse(std::string_view text, std::string_view file) {
    const auto checked = checked_text(text, file);
    if (!checked) return tl::unexpected(checked.error());
    try {
        std::istringstream stream(*checked);
        YAML::Parser parser(stream);
        TreeBuilder builder;
        while (parser.HandleNextDocument(builder)) {
        }
        return builder.root();
    } catch (const Refusal& refusal) {
        return tl::unexpected(error_at(file, refusal.line, refusal.message));
    } catch (const YAML::Exception& error) {
        return tl::unexpected(
            error_at(file, line_of(error.mark),
                     fmt::format("not valid YAML ({}); check the indentation, colons, brackets "
                                 "and quotes on this line and the one before",
                                 printable(error.msg))));
    }
}

Error error_at(std::string_view file, int line, std::string_view message) {
    return {fmt::format("{}:{}: {}", printable_path(file), line, message)};
}

}  // namespace espalier::yaml
