#include "sim/check/checker.hpp"

#include "sim/check/workgroup_checker.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

class Checker final : public Observer {
public:
    explicit Checker(Findings::Write write) : findings_(std::move(write)) {}

    OnInvalidAccess on_invalid_access() const override { return OnInvalidAccess::skip; }

    void allocated(const Allocation& allocation) override { shadows_.add(allocation); }

    void released(const Allocation& allocation) override {
        shadows_.remove(allocation);
        if (allocation.kind == MemoryKind::image) {
            unloaded_ = true;
        }
    }

    void copied(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) override {
        const auto shadows = shadows_.list();
        const Shadow* source = find_shadow(*shadows, from);
        Shadow* target = find_shadow(*shadows, to);
        if (source == nullptr || !source->needs_tags()) {
            filled(to, bytes);
        } else if (target != nullptr && target->kind == MemoryKind::device) {
            copy_tags(*target, to, *source, from, bytes);
        } else if (source->has_nan) {
            origins_.reach_host(source->tags_at(from), bytes);
            findings_.flush();
        }
    }

    void filled(std::uint64_t to, std::uint64_t bytes) override {
        const auto shadows = shadows_.list();
        Shadow* target = find_shadow(*shadows, to);
        if (target == nullptr) {
            return;
        }
        if (bytes == target->size) {
            target->all_written = true;
        }
        if (target->has_nan) {
            origins_.count_nans(target->tags_at(to), bytes, -1);
        }
        if (target->needs_tags()) {
            std::memset(target->tags_at(to), Shadow::written, bytes);
        }
    }

    void begin_dispatch(const Dispatch& dispatch) override {
        if (unloaded_.exchange(false)) {
            tables_.clear(); // another program may come to have an unloaded one's address
        }
        const Program* program = dispatch.launch.program;
        FactsTable& facts = tables_.try_emplace(program, *program).first->second;
        findings_.begin_dispatch(dispatch);
        state_.emplace(DispatchState{findings_, origins_, facts, shadows_.list(),
                                     std::make_unique<GridOrder>(dispatch, next_serial_)});
        next_serial_ += dispatch.workgroup_count();
    }

    std::unique_ptr<WorkgroupObserver> begin_workgroup(const Workgroup& group) override {
        return make_workgroup_checker(*state_, group);
    }

    void end_dispatch(const Dispatch& /*dispatch*/) override {
        origins_.end_dispatch();
        findings_.flush();
        state_.reset();
    }

private:
    void copy_tags(Shadow& target, std::uint64_t to, const Shadow& source, std::uint64_t from, std::uint64_t bytes) {
        Tag* const tags = target.tags_at(to);
        origins_.count_nans(tags, bytes, -1);
        std::memmove(tags, source.tags_at(from), bytes);
        origins_.count_nans(tags, bytes, 1);
        if (source.all_written) {
            std::replace(tags, tags + bytes, Shadow::unwritten, Shadow::written);
        }
        target.has_nan = target.has_nan || source.has_nan;
    }

    Findings findings_;
    Origins origins_{findings_};
    Shadows shadows_;
    std::map<const Program*, FactsTable> tables_;
    std::atomic<bool> unloaded_ = false;
    std::uint32_t next_serial_ = 1;
    std::optional<DispatchState> state_;
};

} // namespace

std::shared_ptr<Observer> make_checker(std::function<void(const report::Finding&)> write) {
    return std::make_shared<Checker>(std::move(write));
}

} // namespace ckit::sim::check
