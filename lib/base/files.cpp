// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "base/text.hpp"

namespace espalier {
namespace {

namespace fs = std::filesystem;

struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

// Null, with errno set, if the descriptor is not valid.
File adopt(int descriptor, const char* mode) {
    if (descriptor < 0) return nullptr;
    File file(fdopen(descriptor, mode));
    if (!file) close(descriptor);
    return file;
}

tl::unexpected<Error> cannot_read(const fs::path& path, int error) {
    return failure(fmt::format("{}: cannot read it ({}); check its path, owner and permissions",
                               printable_path(path.native()),
                               std::generic_category().message(error)));
}

tl::unexpected<Error> cannot_write(const fs::path& path, int error) {
    return failure(
        fmt::format("{}: cannot write it ({}); check its folder's permissions and free space",
                    printable_path(path.native()), std::generic_category().message(error)));
}

// Best effort: some file systems cannot sync a folder, and the file is whole either way.
void sync_folder(const fs::path& folder) {
    const int descriptor = open((folder / ".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

}  // namespace

Result<std::optional<std::string>> read_file(const fs::path& path, std::size_t max_bytes) {
    struct stat status {};
    const auto file = adopt(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), "r");
    if (!file) {
        const int error = errno;
        // A link that leads nowhere is a mistake, not an absence.
        const bool absent =
            (error == ENOENT || error == ENOTDIR) && lstat(path.c_str(), &status) != 0;
        if (absent) return std::optional<std::string>{};
        return cannot_read(path, error);
    }
    if (fstat(fileno(file.get()), &status) != 0) return cannot_read(path, errno);
    if (!S_ISREG(status.st_mode)) {
        return failure(fmt::format("{}: not a regular file; replace it with one",
                                   printable_path(path.native())));
    }
    std::string content(max_bytes, '\0');
    content.resize(std::fread(content.data(), 1, content.size(), file.get()));
    if (std::ferror(file.get()) != 0) return cannot_read(path, errno);
    return content;
}

Result<void> replace_file(const fs::path& path, std::string_view content) {
    // A unique name, because a backup controller shares the folder.
    auto temporary = path.native() + ".XXXXXX";
    const auto file = adopt(mkostemp(temporary.data(), O_CLOEXEC), "w");
    if (!file) return cannot_write(path, errno);
    if (std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
        std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
        std::rename(temporary.c_str(), path.c_str()) != 0) {
        const int error = errno;
        unlink(temporary.c_str());
        return cannot_write(path, error);
    }
    sync_folder(path.parent_path());
    return {};
}

Result<void> append_to_file(const fs::path& path, std::string_view content) {
    const auto file = adopt(
        open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), "a");
    if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
        std::fflush(file.get()) != 0) {
        return cannot_write(path, errno);
    }
    return {};
}

}  // namespace espalier
