// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// What --json prints:  print_json(Fields{{"name", name}, {"nodes", List{1, 2}}});

namespace espalier::cli {

struct Value;
struct Field;
using List = std::vector<Value>;
using Fields = std::vector<Field>;  // an object, printed in this order

struct Value {
    Value() = default;  // null
    Value(bool truth) : held(truth) {}
    template <std::integral T>
    Value(T number) : held(static_cast<std::int64_t>(number)) {}
    Value(double number) : held(number) {}
    Value(const char* text) : held(std::string(text)) {}
    Value(std::string text) : held(std::move(text)) {}
    Value(const std::vector<std::string>& texts) : held(List(texts.begin(), texts.end())) {}
    Value(List list) : held(std::move(list)) {}
    Value(Fields fields);
    template <typename T>
    Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}

    std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, List,
                 std::shared_ptr<const Fields>>
        held;
};

struct Field {
    std::string name;
    Value value;
};

inline Value::Value(Fields fields) : held(std::make_shared<const Fields>(std::move(fields))) {}

// In ASCII. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Value& value);

void print_json(const Value& value);

}  // namespace espalier::cli
