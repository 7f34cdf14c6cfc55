// Preloaded by `debug errors`, to find the reference that a program computes on the host. A heap block of one of the
// sizes in CKIT_HEAP_SIZES is written to CKIT_HEAP_FOLDER/heap-N when it is freed, or else when the program ends. Only
// the last ones are kept.
#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

// glibc's names for its own allocator.
extern "C" void* __libc_malloc(std::size_t);
extern "C" void* __libc_calloc(std::size_t, std::size_t);
extern "C" void __libc_free(void*);

namespace {

constexpr unsigned most_files = 48;

struct Block {
    std::atomic<void*> start;
    std::size_t bytes;
};

std::array<std::size_t, 8> sizes;
std::array<Block, 64> blocks;
std::atomic<unsigned> files;

/// The simulator's own arrays may have the output's size by chance.
bool is_called_by_simulator() {
    std::array<void*, 8> frames{};
    Dl_info simulator{};
    dladdr(dlsym(RTLD_DEFAULT, "hipMalloc"), &simulator);
    return std::any_of(frames.begin(), frames.begin() + backtrace(frames.data(), frames.size()), [&](void* frame) {
        Dl_info caller{};
        return dladdr(frame, &caller) != 0 && caller.dli_fbase == simulator.dli_fbase;
    });
}

void* watch(void* start, std::size_t bytes) {
    thread_local bool is_asking = false; // the question may allocate
    bool is_wanted = bytes != 0 && std::ranges::find(sizes, bytes) != sizes.end() && !is_asking;
    if (is_wanted) {
        is_asking = true;
        is_wanted = !is_called_by_simulator();
        is_asking = false;
    }
    for (std::size_t at = 0; is_wanted && at < blocks.size(); ++at) {
        if (void* none = nullptr; blocks[at].start.compare_exchange_strong(none, start)) {
            blocks[at].bytes = bytes;
            break;
        }
    }
    return start;
}

void keep(Block& block) {
    const std::size_t bytes = block.bytes;
    const void* start = block.start.exchange(nullptr);
    const char* folder = std::getenv("CKIT_HEAP_FOLDER");
    // The shell that starts the program has this library too.
    if (start == nullptr || folder == nullptr || dlsym(RTLD_DEFAULT, "hipMalloc") == nullptr) {
        return;
    }
    std::array<char, PATH_MAX> path{};
    std::snprintf(path.data(), path.size(), "%s/heap-%u", folder, files++ % most_files);
    const int file = open(path.data(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (write(file, start, bytes) != static_cast<ssize_t>(bytes)) {
        unlink(path.data());
    }
    close(file);
}

[[gnu::constructor]] void read_sizes() {
    char* text = std::getenv("CKIT_HEAP_SIZES");
    for (std::size_t& size : sizes) {
        size = text != nullptr ? std::strtoull(text, &text, 10) : 0;
    }
}

[[gnu::destructor]] void keep_all() {
    for (Block& block : blocks) {
        keep(block);
    }
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] void* malloc(std::size_t bytes) noexcept {
    return watch(__libc_malloc(bytes), bytes);
}

extern "C" [[gnu::visibility("default")]] void* calloc(std::size_t count, std::size_t bytes) noexcept {
    return watch(__libc_calloc(count, bytes), count * bytes);
}

extern "C" [[gnu::visibility("default")]] void free(void* start) noexcept {
    for (Block& block : blocks) {
        if (start != nullptr && block.start.load(std::memory_order_relaxed) == start) {
            keep(block);
        }
    }
    __libc_free(start);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
