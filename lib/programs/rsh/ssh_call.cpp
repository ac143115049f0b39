// SPDX-License-Identifier: GPL-2.0-or-later
#include "programs/rsh/ssh_call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace espalier::rsh {
namespace {

// These only say how to connect or to log in, which a step does not do. Without a shared
// connection (-M, -S), ssh too makes one of its own.
constexpr std::string_view ignored_flags = "246aCdgKkMqTvxy";
constexpr std::string_view ignored_with_value = "BbcEeFIimPS";
// Forwarding, terminals and queries.
constexpr std::string_view unserved = "ADGJLNOQRtVWwXY";

// For scp. Each distribution keeps the server in another of these folders.
constexpr std::string_view sftp_command =
    "exec env PATH=/usr/lib/openssh:/usr/libexec/openssh:/usr/lib/ssh:/usr/libexec/ssh sftp-server";

// Settings of -o that a step cannot serve unless they are turned off.
constexpr std::array<std::string_view, 14> unserved_settings{
    "dynamicforward", "forkafterauthentication",
    "forwardagent",   "forwardx11",
    "hostname",       "localforward",
    "proxycommand",   "proxyjump",
    "remotecommand",  "remoteforward",
    "requesttty",     "sessiontype",
    "setenv",         "tunnel"};

tl::unexpected<Error> cannot_serve(std::string_view option) {
    return failure(fmt::format("{} needs a real ssh; this program only runs a command on a node",
                               printable(option)));
}

Result<void> read_setting(std::string_view text, SshCall& call) {
    constexpr std::string_view separators = " \t=";
    const auto end = std::min(text.find_first_of(separators), text.size());
    const auto name = lowercase(text.substr(0, end));
    const auto written =
        text.substr(std::min(text.find_first_not_of(separators, end), text.size()));
    const auto value = lowercase(written);
    const bool off = value == "no" || value == "none" || value == "false" || value == "auto";
    if (name == "user" && call.user.empty()) call.user = written;
    if (name == "stdinnull") call.no_input = !off;
    const bool no_session = name == "sessiontype" && value != "default";
    if ((name == "port" && value != "22") || no_session ||
        (!off && name != "sessiontype" && std::ranges::count(unserved_settings, name) > 0)) {
        return cannot_serve(fmt::format("-o {}", text));
    }
    return {};
}

Result<void> read_value(char option, const std::string& value, SshCall& call) {
    if (option == 'o') return read_setting(value, call);
    if (option == 'p' && value != "22") return cannot_serve("-p " + value);
    if (option == 'l' && call.user.empty()) call.user = value;
    return {};
}

// Reads one word of options, and takes it and its value off `rest`.
Result<void> read_options(std::span<const std::string>& rest, SshCall& call) {
    const std::string& word = rest.front();
    rest = rest.subspan(1);
    // Slurm puts this in Hydra's environment for srun, and Hydra gives it to ssh too.
    if (word == "--external-launcher") return {};
    for (std::size_t at = 1; at < word.size(); ++at) {
        const char option = word[at];
        const auto among = [&](std::string_view list) { return list.find(option) != list.npos; };
        if (among(unserved)) return cannot_serve(fmt::format("-{}", option));
        if (among("lop") || among(ignored_with_value)) {
            if (at + 1 < word.size()) return read_value(option, word.substr(at + 1), call);
            if (rest.empty()) return failure(fmt::format("-{} needs a value", option));
            const std::string& value = rest.front();
            rest = rest.subspan(1);
            return read_value(option, value, call);
        }
        if (!among("nfs") && !among(ignored_flags)) {
            return failure(fmt::format("unknown option {}; see --help", printable(word)));
        }
        call.no_input = call.no_input || among("nf");
        call.background = call.background || option == 'f';
        call.subsystem = call.subsystem || option == 's';
    }
    return {};
}

void read_destination(const std::string& word, SshCall& call) {
    const auto at = word.rfind('@');
    if (at != word.npos && call.user.empty()) call.user = word.substr(0, at);
    call.host = at == word.npos ? word : word.substr(at + 1);
}

}  // namespace

Result<SshCall> parse_ssh_call(std::span<const std::string> arguments) {
    SshCall call;
    bool options_ended = false;
    bool has_host = false;
    // Options may follow the host, too.
    while (!arguments.empty()) {
        const auto& word = arguments.front();
        if (!options_ended && word == "--") {
            options_ended = true;
        } else if (!options_ended && word.size() > 1 && word.front() == '-') {
            if (auto done = read_options(arguments, call); !done)
                return tl::unexpected(done.error());
            continue;
        } else if (has_host) {
            break;
        } else {
            read_destination(word, call);
            has_host = true;
        }
        arguments = arguments.subspan(1);
    }
    call.command = fmt::format("{}", fmt::join(arguments, " "));
    if (call.host.empty()) return failure("name a host and a command; see --help");
    if (call.command.empty()) {
        return failure("name a command; for a shell on a node, use srun --overlap --pty");
    }
    if (call.subsystem) {
        if (call.command != "sftp") return cannot_serve("-s " + call.command);
        call.command = sftp_command;
    }
    return call;
}

}  // namespace espalier::rsh
