// Loops come from the control-flow graph. A backward branch alone does not make one, since the compiler moves cold
// blocks to the end of a kernel and jumps back from there.
#include "explore/code/machine_code.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ckit::explore {
namespace {

using Indexes = std::vector<std::size_t>;
using Graph = std::vector<Indexes>;

Graph successors_of(const std::vector<report::Instruction>& instructions) {
    Graph successors(instructions.size());
    for (std::size_t i = 0; i < instructions.size(); ++i) {
        const std::string_view mnemonic = instructions[i].mnemonic();
        const bool falls_through = mnemonic != "s_branch" && mnemonic != "s_endpgm" && mnemonic != "s_setpc_b64";
        if (falls_through && i + 1 < instructions.size()) {
            successors[i].push_back(i + 1);
        }
        if (const auto address = instructions[i].branch_target) {
            const auto target = std::ranges::lower_bound(instructions, *address, {}, &report::Instruction::address);
            if (target != instructions.end() && target->address == *address) {
                successors[i].push_back(target - instructions.begin());
            }
        }
    }
    return successors;
}

/// For each loop's first instruction, those that go back to it: the edges to the path of a depth-first search.
std::map<std::size_t, Indexes> back_edges(const Graph& successors) {
    enum class State { unseen, on_path, done };
    std::map<std::size_t, Indexes> edges;
    std::vector<State> states(successors.size(), State::unseen);
    std::vector<std::pair<std::size_t, std::size_t>> path = {{0, 0}}; // an instruction, and its next successor
    while (!path.empty()) {
        const auto [from, next] = path.back();
        ++path.back().second;
        states[from] = State::on_path;
        if (next == successors[from].size()) {
            states[from] = State::done;
            path.pop_back();
        } else if (const std::size_t to = successors[from][next]; states[to] == State::on_path) {
            edges[to].push_back(from);
        } else if (states[to] == State::unseen) {
            path.emplace_back(to, 0);
        }
    }
    return edges;
}

/// Whatever reaches one of the loop's ends without passing its head.
Indexes body_of(std::size_t head, Indexes pending, const Graph& predecessors) {
    std::set<std::size_t> body = {head};
    while (!pending.empty()) {
        const std::size_t index = pending.back();
        pending.pop_back();
        if (body.insert(index).second) {
            pending.insert(pending.end(), predecessors[index].begin(), predecessors[index].end());
        }
    }
    return {body.begin(), body.end()};
}

std::vector<Indexes> loops_of(const std::vector<report::Instruction>& instructions) {
    const Graph successors = successors_of(instructions);
    Graph predecessors(successors.size());
    for (std::size_t from = 0; from < successors.size(); ++from) {
        for (const std::size_t to : successors[from]) {
            predecessors[to].push_back(from);
        }
    }
    std::vector<Indexes> loops;
    for (const auto& [head, ends] : back_edges(successors)) {
        loops.push_back(body_of(head, ends, predecessors));
    }
    return loops;
}

} // namespace

std::vector<std::size_t> find_hot_loop(const report::Listing& listing) {
    const std::vector<Indexes> loops = listing.instructions.empty() ? Graph{} : loops_of(listing.instructions);
    std::vector<unsigned> depths(listing.instructions.size());
    for (const Indexes& loop : loops) {
        std::ranges::for_each(loop, [&](std::size_t index) { ++depths[index]; });
    }
    const auto heat = [&](const Indexes& loop) {
        const unsigned depth = depths[std::ranges::min(loop, {}, [&](std::size_t index) { return depths[index]; })];
        const auto own_matrix = std::ranges::count_if(loop, [&](std::size_t index) {
            return depths[index] == depth && kind_of(listing.instructions[index], listing.kernel) == Kind::matrix;
        });
        return std::tuple(own_matrix > 0, depth, own_matrix, loop.size());
    };
    return loops.empty() ? Indexes{} : *std::ranges::max_element(loops, {}, heat);
}

} // namespace ckit::explore
