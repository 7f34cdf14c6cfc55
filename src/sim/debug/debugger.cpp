#include "sim/debug/debugger.hpp"

#include "codeobj/code_object.hpp"
#include "sim/debug/at.hpp"
#include "sim/debug/events.hpp"
#include "sim/debug/hits.hpp"
#include "sim/debug/stepper.hpp"
#include "sim/debug/stores.hpp"
#include "sim/debug/why.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

namespace ckit::sim::debug {
namespace {

template <typename T>
std::string_view as_text(const std::vector<T>& list) {
    return {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)};
}

[[noreturn]] void end_program() {
    std::fflush(nullptr);
    std::_Exit(0);
}

/// A launch, while it runs.
struct Running {
    report::debug::Launch record;
    std::unique_ptr<Stores> stores;
    std::optional<Triple> recorded_workgroup;
    std::unique_ptr<Recording> recording; ///< null once it was used
    SourceLine line;                      ///< of Task::at
};

class Debugger final : public Observer {
public:
    Debugger(Question question, std::function<void(const Json&)> write)
        : question_(std::move(question)), write_(std::move(write)) {}

    void allocated(const Allocation& allocation) override {
        const std::scoped_lock lock(mutex_);
        if (const Buffer* buffer = buffers_.add(allocation)) {
            write_({{"buffer", *buffer}});
        }
    }

    void released(const Allocation& allocation) override {
        const std::scoped_lock lock(mutex_);
        buffers_.remove(allocation);
        if (allocation.kind == MemoryKind::image) {
            infos_.clear(); // another code object may come to have its address
        }
    }

    void copied(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) override {
        const std::scoped_lock lock(mutex_);
        note_copy(from, bytes, true);
        note_copy(to, bytes, false);
    }

    void filled(std::uint64_t to, std::uint64_t bytes) override {
        const std::scoped_lock lock(mutex_);
        note_copy(to, bytes, false);
    }

    void begin_dispatch(const Dispatch& dispatch) override {
        const std::scoped_lock lock(mutex_);
        Running& running = running_[&dispatch];
        running.record = {.number = ++launches_,
                          .kernel = codeobj::demangled(dispatch.launch.kernel->symbol),
                          .workgroups = dispatch.workgroups,
                          .workgroup_size = dispatch.launch.workgroup_size,
                          .wave_size = dispatch.launch.kernel->descriptor.wave_size(),
                          .declared_types = buffers_.declared_types(dispatch)};
        if (question_.task == Task::survey) {
            running.record.digests = buffers_.digests();
        } else if (question_.task == Task::find_writer) {
            running.stores = std::make_unique<Stores>(dispatch, buffers_, question_.buffer, question_.byte);
        } else if (question_.launch == 0 || question_.launch == launches_) {
            guarded(running, [&] { prepare(dispatch, running); });
        }
    }

    std::unique_ptr<WorkgroupObserver> begin_workgroup(const Workgroup& group) override {
        const std::scoped_lock lock(mutex_);
        Running& running = running_.at(group.dispatch);
        if (running.recorded_workgroup != group.id) {
            return running.stores != nullptr ? running.stores->watcher() : nullptr;
        }
        running.recording = std::make_unique<Recording>(group, question_.folder);
        return running.recording->recorder([this, &running] {
            const std::scoped_lock answering(mutex_);
            use_recording(running);
        });
    }

    void end_dispatch(const Dispatch& dispatch) override {
        const std::scoped_lock lock(mutex_);
        Running& running = running_.at(&dispatch);
        if (running.recording != nullptr) { // a fault stopped it
            use_recording(running);
        }
        for (Digest& digest : running.record.digests) {
            const LiveBuffer* buffer = buffers_.numbered(digest.buffer);
            digest.after = buffer != nullptr ? buffers_.digest_of(*buffer) : digest.before;
        }
        if (running.stores != nullptr) {
            running.stores->describe(running.record);
        }
        if (running.stores != nullptr && question_.task == Task::capture) {
            guarded(running, [&] { capture(running); });
        }
        write_({{"launch", running.record}});
        if (running.record.number == question_.launch && question_.task != Task::serve && !question_.lets_program_end) {
            end_program();
        }
        running_.erase(&dispatch);
    }

private:
    void note_copy(std::uint64_t address, std::uint64_t bytes, bool is_read) {
        if (const LiveBuffer* buffer = buffers_.holding(address)) {
            write_({{"copy", Copy{buffer->number, address - buffer->address, bytes, is_read, launches_}}});
        }
    }

    codeobj::DebugInfo& info_of(const Dispatch& dispatch) {
        const codeobj::CodeObject* object = dispatch.launch.program->object();
        return infos_.try_emplace(object, object->bytes(), object->origin()).first->second;
    }

    [[noreturn]] void finish(const Running& running, const char* key, const Json& value) const {
        write_({{"launch", running.record}});
        write_({{key, value}});
        end_program();
    }

    /// A Miss lets the program go on to its next launch.
    template <typename Work>
    void guarded(Running& running, Work work) const {
        try {
            work();
        } catch (const Miss& miss) {
            running.record.miss = miss.cause;
            running.record.miss_advice = miss.advice;
            running.record.closeness = miss.closeness;
        } catch (const Error& error) {
            finish(running, "error",
                   {{"status", error.status()}, {"cause", error.cause()}, {"next_step", error.next_step()}});
        }
    }

    void prepare(const Dispatch& dispatch, Running& running) {
        if (question_.task == Task::capture) {
            running.record.digests = buffers_.digests();
            running.stores = std::make_unique<Stores>(dispatch, buffers_, question_.buffer, std::nullopt);
            return;
        }
        if (question_.task == Task::at) {
            try {
                running.line = line_with_code(info_of(dispatch), question_.line.value_or(SourceLine{}));
            } catch (const Error& error) {
                throw Miss{Closeness::no_code, error.cause(), error.next_step()};
            }
        }
        const Triple chosen = question_.workgroup.value_or(Triple{});
        const auto [x, y, z] = dispatch.workgroups;
        if (chosen[0] >= x || chosen[1] >= y || chosen[2] >= z) {
            throw Miss{Closeness::no_workgroup, "there is no workgroup " + to_text(chosen),
                       "the last is " + to_text(Triple{x - 1, y - 1, z - 1})};
        }
        running.recorded_workgroup = chosen;
    }

    const LiveBuffer& chosen_buffer() const {
        const LiveBuffer* buffer = buffers_.numbered(question_.buffer);
        if (buffer == nullptr || question_.byte >= buffer->bytes) {
            throw Error(Status::failed, fmt::format("buffer {} is not the same in each run", question_.buffer),
                        "make the program allocate the same buffers in the same order each time");
        }
        return *buffer;
    }

    void capture(const Running& running) const {
        const LiveBuffer& buffer = chosen_buffer();
        write_file(Path(question_.folder) / data_file, buffer.data());
        write_file(Path(question_.folder) / list_file, as_text(running.stores->list()));
        write_({{"answer", Listing{running.stores->sites().all()}}});
    }

    Json answer(Recording& recording, const Running& running) {
        if (question_.task == Task::at) {
            return halt_at(recording, buffers_, info_of(recording.dispatch()), question_, running.line);
        }
        if (recording.is_cut_short()) {
            throw Error(Status::failed, "one workgroup runs for too long to be recorded", "use a smaller problem");
        }
        if (question_.task == Task::why) {
            chosen_buffer();
            return explain(recording, buffers_, question_);
        }
        Listing listing;
        write_file(Path(question_.folder) / list_file,
                   as_text(question_.task == Task::events
                               ? list_events(recording, buffers_)
                               : list_slice(recording, buffers_, question_.origin, listing.type)));
        if (question_.task == Task::events) {
            write_file(Path(question_.folder) / data_file, as_text(list_accesses(recording, buffers_)));
        }
        listing.sites = recording.sites().all();
        return listing;
    }

    void use_recording(Running& running) {
        guarded(running, [&] {
            Recording& recording = *running.recording;
            if (question_.task != Task::serve) {
                finish(running, "answer", answer(recording, running));
            }
            if (editor_ == nullptr) {
                editor_ = std::make_unique<Editor>(question_.folder);
            }
            step_through(recording, buffers_, info_of(recording.dispatch()), running.record, *editor_);
        });
        running.recording = nullptr;
    }

    Question question_;
    std::function<void(const Json&)> write_;

    std::mutex mutex_;
    Buffers buffers_;
    std::uint64_t launches_ = 0;
    std::map<const Dispatch*, Running> running_;
    std::map<const codeobj::CodeObject*, codeobj::DebugInfo> infos_;
    std::unique_ptr<Editor> editor_;
};

} // namespace

std::shared_ptr<Observer> make_debugger(std::string_view question, std::function<void(const Json&)> write) {
    const Json parsed = Json::parse(question, nullptr, false);
    if (!parsed.is_object()) {
        throw Error(Status::usage, fmt::format("{} is not a question of `ckit debug`", report::debug_variable),
                    "unset it");
    }
    return std::make_shared<Debugger>(parsed.get<Question>(), std::move(write));
}

} // namespace ckit::sim::debug
