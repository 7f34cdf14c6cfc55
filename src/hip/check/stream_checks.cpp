#include "hip/check/stream_checks.hpp"

namespace ckit::hip {
namespace {

using sim::Footprint;
using sim::MemoryKind;
using sim::page_bytes;
using sim::Use;

/// A system call that is given guarded memory fails, and the rest of a page that is partly in flight may rightly go to
/// one. So such pages are guarded only in allocations that are too small to be buffers for files.
constexpr std::uint64_t small_allocation_bytes = 16 << 10;

/// They are also guarded where a command writes only parts of so few pages, which is a result and no piece of a file.
constexpr std::size_t pages_of_a_result = 2;

bool is_host_memory(MemoryKind kind) {
    return kind == MemoryKind::pinned || kind == MemoryKind::managed || kind == MemoryKind::registered;
}

bool can_guard(const sim::Allocation& allocation, std::uint64_t page, Use use, const sim::PageBytes& bytes) {
    const std::uint64_t bytes_in_page = std::min(page_bytes, allocation.address + allocation.size - page);
    if (allocation.kind == MemoryKind::registered) {
        // The program's own pages hold other things too, and may be read-only.
        return changes_memory(use) && bytes_in_page == page_bytes && bytes.has_all(0, page_bytes);
    }
    return allocation.size <= small_allocation_bytes || bytes.has_all(0, bytes_in_page);
}

} // namespace

StreamChecks::StreamChecks(const sim::Memory& memory)
    : memory_(memory), guard_([this](std::uint64_t address) { return on_fault(address); }) {}

void StreamChecks::forbid_host(const sim::Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    guard_.add_device_memory(allocation);
}

void StreamChecks::resume(const sim::Command& place, const Command& command) {
    const std::scoped_lock lock(mutex_);
    // A host function may use the results before it, and may tell other threads of them.
    if (std::holds_alternative<HostFunction>(command)) {
        host_waited(place.after);
        return;
    }
    auto actor = std::make_shared<sim::Actor>(sim::Actor{place});
    if (const auto* kernel = std::get_if<Kernel>(&command)) {
        actor->object = kernel->function.module->shared_object();
        actor->symbol = kernel->function.kernel->symbol;
    }
    const auto open = [this](std::uint64_t page) {
        const std::scoped_lock held(mutex_);
        guard_.open(page, page_bytes);
    };
    working_ = &unfinished_.try_emplace(place.number, std::move(actor), open).first->second;
}

void StreamChecks::pause(sim::Progress progress) {
    const std::scoped_lock lock(mutex_);
    if (Working* command = std::exchange(working_, nullptr);
        command != nullptr && progress == sim::Progress::finished) {
        finish(*command);
        unfinished_.erase(command->actor->command.number);
        settle();
    } else if (command != nullptr) {
        // It waits for others, and may have told them how far it has come.
        host_waited(command->actor->command.after);
    }
}

void StreamChecks::touch(std::uint64_t address, std::uint64_t bytes, Use use) {
    const std::scoped_lock lock(mutex_);
    if (memory_.find(address)) {
        guard_.open(address, bytes);
        working_->footprint.add(address, bytes, use);
    }
}

void StreamChecks::allocate_in_order(std::uint64_t address, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    races_.allocate(working_->actor, address, bytes);
}

void StreamChecks::free_in_order(std::uint64_t address, std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (const sim::Race& race : races_.free(working_->actor, address, bytes)) {
        findings_.report(race);
    }
}

void StreamChecks::host_waited(const sim::Clock& commands) {
    const std::scoped_lock lock(mutex_);
    races_.retire(commands);
    settle();
}

std::unique_ptr<sim::WorkgroupObserver> StreamChecks::begin_workgroup(const sim::Workgroup& group) {
    // A kernel that waits is given new recorders while another is the working one.
    const std::scoped_lock lock(mutex_);
    return footprints_.try_emplace(group.dispatch, &working_->footprint).first->second->recorder();
}

void StreamChecks::released(const sim::Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    races_.forget(allocation.address, allocation.size);
    guard_.remove(allocation);
}

void StreamChecks::finish(Working& command) {
    std::erase_if(footprints_, [&](const auto& entry) { return entry.second == &command.footprint; });
    const bool signals_host = guard_host_memory(command);
    for (const sim::Race& race : races_.add(command.actor, command.footprint)) {
        findings_.report(race);
    }
    if (signals_host) {
        races_.retire_up_to(command.actor->command);
    }
}

// It also drops the pages of the runtime's own memory, through which all kernels print and allocate.
bool StreamChecks::guard_host_memory(Working& command) {
    std::vector<std::pair<bool, std::uint64_t>> guarded; // whether it stays readable, and the page
    std::vector<std::pair<bool, std::uint64_t>> partly_written;
    std::optional<sim::Allocation> allocation;
    bool signals_host = false;
    std::erase_if(command.footprint.pages(), [&](const auto& entry) {
        const std::uint64_t page = Footprint::page_of(entry.first);
        const Use use = Footprint::use_of(entry.first);
        const std::uint64_t first_byte = page + entry.second.first_in_common({}).value_or(0);
        if (!allocation || !allocation->holds(first_byte)) {
            allocation = memory_.find(first_byte);
        }
        if (allocation && is_host_memory(allocation->kind)) {
            signals_host =
                signals_host || use >= Use::signal || (changes_memory(use) && command.footprint.has_released());
            if (page >= allocation->address && can_guard(*allocation, page, use, entry.second)) {
                guarded.emplace_back(!changes_memory(use), page);
            } else if (changes_memory(use) && allocation->kind != MemoryKind::registered) {
                partly_written.emplace_back(false, page);
            }
        }
        return !allocation || allocation->kind == MemoryKind::internal;
    });

    const bool writes_whole_pages = std::ranges::any_of(guarded, [](const auto& page) { return !page.first; });
    if (!writes_whole_pages && partly_written.size() <= pages_of_a_result) {
        guarded.insert(guarded.end(), partly_written.begin(), partly_written.end());
    }
    std::ranges::sort(guarded);
    guarded.erase(std::ranges::unique(guarded).begin(), guarded.end());
    const sim::Command& place = command.actor->command;
    for (auto page = guarded.begin(); page != guarded.end() && !signals_host;) {
        HostGuard::Pages run{page->second, 0, page->first, place.stream, place.number};
        for (; page != guarded.end() && *page == std::pair(run.readable, run.start + run.bytes); ++page) {
            run.bytes += page_bytes;
        }
        guard_.add_pages(run);
    }
    return signals_host;
}

void StreamChecks::settle() {
    guard_.remove_pages([&](const HostGuard::Pages& pages) {
        return !races_.in_flight({.number = pages.command, .stream = pages.stream});
    });
    if (unfinished_.empty()) {
        guard_.close();
    }
}

bool StreamChecks::on_fault(std::uint64_t address) {
    const std::scoped_lock lock(mutex_);
    const auto allocation = memory_.find_even_if_freed(address / page_bytes * page_bytes);
    if (guard_.is_device_memory(address)) {
        guard_.open(address / page_bytes * page_bytes, 1);
        if (working_ == nullptr) { // else it may be the simulator, which looks a little beyond what it uses
            findings_.report_host_access(address);
        }
    } else if (const HostGuard::Pages* pages = guard_.pages_at(address)) {
        // Only a write faults on a readable page. On the others, a byte that is only read may just have been read.
        const auto touch = races_.use_in_flight(address);
        if (working_ == nullptr && touch && (pages->readable || changes_memory(touch->use))) {
            findings_.report_early_access(address, *touch);
        }
        guard_.open_page(address);
    } else if (allocation && allocation->kind == MemoryKind::device && allocation->freed) {
        guard_.open_page(address);
        findings_.report_host_access(address);
    } else {
        // Another thread may have lifted the guard since the fault, so the access gets a second try.
        thread_local std::uint64_t last_tried = 0;
        return allocation && std::exchange(last_tried, address) != address;
    }
    return true;
}

} // namespace ckit::hip
