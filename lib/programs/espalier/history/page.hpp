// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

// A report, to be shown as text or as HTML. All strings are plain, and may be anyone's.

namespace espalier::cli {

struct Table {
    using Row = std::vector<std::string>;

    Row header = {};
    std::vector<Row> rows = {};
    std::size_t text_columns = 1;  // the rest are numbers
};

struct Chart {
    enum class Kind { bars, timeline };
    enum class Unit { percent, seconds };
    enum class Tone { good, bad, plain, pale };

    struct Series {
        std::string name;  // empty if it needs no legend
        Tone tone = Tone::plain;
        std::vector<double> values = {};  // one for each label; NaN for none
    };

    Kind kind = Kind::bars;
    std::string title = {};
    Unit unit = Unit::percent;
    std::vector<std::string> labels = {};
    std::vector<Series> series = {};
};

struct Section {
    std::string title = {};
    std::string explanation = {};  // only in HTML, as are the charts
    std::vector<Chart> charts = {};
    Table table = {};
    bool folds_table = false;  // in HTML, since its charts say enough
    std::vector<std::string> notes = {};
};

struct Page {
    struct Figure {
        std::string value;
        std::string meaning;
    };

    std::string title = {};
    std::string scope = {};
    std::vector<std::string> findings = {};
    std::vector<Figure> figures = {};  // only in HTML, as is the next
    std::string background = {};
    std::vector<Section> sections = {};
};

std::string as_text(const Page& page);
// It needs no other file, and has no script.
std::string as_html(const Page& page);
std::string as_svg(const Chart& chart);

}  // namespace espalier::cli
