// Files of this machine. Reading and writing throw Error with the path and the system's reason.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace ckit {

namespace fs = std::filesystem;
using Path = fs::path;

/// Both are false for a path that cannot be looked at, such as one that is too long or in a closed folder.
bool is_present(const Path& path);
bool is_file(const Path& path);

/// The file's bytes.
std::string read_file(const Path& path);

/// The same, or nothing where there is no such file.
std::optional<std::string> read_file_if_present(const Path& path);

/// Replaces the file in one step, so that a reader or a crash never sees half of it. Makes missing folders, keeps an
/// existing file's permissions, and writes through a symbolic link.
void write_file(const Path& path, std::string_view bytes);

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept;
    Descriptor& operator=(Descriptor&& other) noexcept;
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_;
};

/// An exclusive lock between processes and threads, held until destruction or the holder's death.
class FileLock {
public:
    /// Waits for the lock, and calls `on_wait` once if somebody else has it.
    explicit FileLock(const Path& path, const std::stop_token& stop = {}, const std::function<void()>& on_wait = {});

private:
    Descriptor file_;
};

/// A new private folder, removed with all that it holds on destruction.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const Path& path() const { return path_; }

private:
    Path path_;
};

} // namespace ckit
