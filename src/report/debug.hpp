// What `ckit debug` and the simulator say to each other. A command is several runs of the same program, each with one
// Question in its environment. The simulator answers in records of the kind "debug", each an object with one of the
// keys below, and puts what is too large for that into files of Question::folder.
#pragma once

#include "report/element_type.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace ckit::report {

inline constexpr const char* debug_variable = "CKIT_SIM_DEBUG"; ///< a Question, as JSON

namespace debug {

using Triple = std::array<unsigned, 3>;

/// Every run records each "buffer", "copy" and "launch". A task ends the program once it has given its
/// "answer" or an "error", or has seen the question's launch.
enum class Task {
    survey,      ///< launches have digests
    find_writer, ///< launches say who stored `byte` of `buffer`
    capture,     ///< `buffer` after `launch`, and all stores to it: a Listing, `data_file` and Store in `list_file`
    why,         ///< the path of `byte` of `buffer` through `workgroup` of `launch`: an Explanation
    events,      ///< the data that `workgroup` moves: a Listing, and Event in `list_file`
    slice,       ///< all that `origin` depends on, back to the nearest loads: the same
    at,          ///< a Halt
    serve,       ///< an editor's requests, a line each, from `request_pipe`, with replies to `reply_pipe`
};

inline constexpr const char* data_file = "data";
inline constexpr const char* list_file = "list";
inline constexpr const char* request_pipe = "requests";
inline constexpr const char* reply_pipe = "replies";

struct SourceLine {
    std::string file;
    int line = 0;

    auto operator<=>(const SourceLine&) const = default;
};
CKIT_DECLARE_JSON(SourceLine);

/// "gemm.hip:31".
std::string to_text(const SourceLine& line);

/// "(1,0,0)".
std::string to_text(const Triple& index);

/// Whether `typed` is the path or its last components.
bool names_file(std::string_view typed, std::string_view path);

/// Where an instruction comes from, without the compiler's, HIP's and CK's plumbing.
struct Site {
    std::string file; ///< empty without line tables
    int line = 0;
    std::vector<SourceLine> callers; ///< innermost first
    std::string instruction;

    SourceLine source() const { return {file, line}; }
};
CKIT_DECLARE_JSON(Site);

/// Where a slice starts: a part of what one thread gives to one executed instruction.
struct Origin {
    enum class Part { stored_data, address, operand_a, operand_b, nothing }; ///< the last leaves the thread's branches

    std::uint64_t position = 0; ///< of the instruction among all that its workgroup executes
    unsigned thread = 0;
    Part part = Part::stored_data;
    unsigned buffer = 0;    ///< of stored data; 0 is LDS
    std::uint64_t byte = 0; ///< of that, or of the operand's registers
};
CKIT_DECLARE_JSON(Origin);

struct Question {
    Task task = Task::survey;
    std::string folder;
    unsigned buffer = 0;
    std::uint64_t byte = 0;
    std::uint64_t launch = 0; ///< from 1. With 0, `at` and `serve` take the first that has the line.
    std::optional<Triple> workgroup;
    std::string type;             ///< of the buffer's elements, if the user says
    bool follows_address = false; ///< of the last store, or of the access at `line` on the value's path
    std::optional<SourceLine> line;
    std::optional<Triple> thread; ///< for `at`, either this
    std::optional<unsigned> wave; ///< or all lanes of this
    std::uint64_t hit = 1;
    Strings print;
    Origin origin;
    bool lets_program_end = false; ///< after a capture
};
CKIT_DECLARE_JSON(Question);

struct Buffer {
    unsigned number = 0; ///< from 1, in the order in which the program allocates
    std::uint64_t bytes = 0;
};
CKIT_DECLARE_JSON(Buffer);

/// A record "copy": a copy or a fill of the host read or wrote a buffer.
struct Copy {
    unsigned buffer = 0;
    std::uint64_t first_byte = 0;
    std::uint64_t bytes = 0;
    bool is_read = false;
    std::uint64_t after_launch = 0;
};
CKIT_DECLARE_JSON(Copy);

/// Pointers in a buffer count as the buffer and byte that they point to, since addresses change from run to run.
struct Digest {
    unsigned buffer = 0;
    std::uint64_t before = 0;
    std::uint64_t after = 0;
};
CKIT_DECLARE_JSON(Digest);

/// `normalised` may change each 64-bit word first.
template <typename Normalise = std::identity>
std::uint64_t digest_of(std::string_view data, Normalise normalised = {}) {
    std::uint64_t digest = 0;
    for (; !data.empty(); data.remove_prefix(std::min<std::size_t>(data.size(), 8))) {
        std::uint64_t word = 0;
        data.size() >= 8 ? std::memcpy(&word, data.data(), 8) : std::memcpy(&word, data.data(), data.size());
        digest = std::rotl((digest ^ normalised(word)) * 0x9e37'79b9'7f4a'7c15, 29) + 1;
    }
    return digest;
}

/// How near a launch came to having the moment that Task::at asks for. The nearest one's miss is reported.
enum class Closeness { no_code, no_workgroup, no_thread, not_reached, other_threads, fewer_hits };

struct Launch {
    std::uint64_t number = 0;
    std::string kernel; ///< demangled
    Triple workgroups{};
    Triple workgroup_size{};
    unsigned wave_size = 64;
    std::map<unsigned, std::string> declared_types; ///< by buffer, where a parameter is a pointer to a known type
    std::vector<Digest> digests;

    // Of Task::find_writer.
    std::vector<unsigned> stored_buffers;
    std::optional<Triple> writer;
    std::uint64_t writer_count = 0;
    std::optional<std::uint64_t> stored_below; ///< the nearest bytes to the question's that the launch stored
    std::optional<std::uint64_t> stored_above;

    // Of Task::at and Task::serve, where the launch was passed over.
    std::string miss;
    std::string miss_advice;
    Closeness closeness = Closeness::no_code;
};
CKIT_DECLARE_JSON(Launch);

/// What an instruction does on the path of a value.
enum class Action : std::uint8_t {
    store,
    atomic,
    load,
    out_of_range, ///< a load that gives 0, since a buffer's range check fails or it is outside LDS
    lds_store,
    lds_load,
    matrix,
    shuffle,
    compute,
    select,
    condition,
    constant,
    argument,
    operand_a, ///< only in the list of Task::events
    operand_b,
};
std::string_view to_string(Action action);

/// The instructions of one line that do the same, with the one of them that ran last.
struct PathStep : Site {
    std::string action;
    Json value;
    std::string type;
    std::string place; ///< in memory, or the operands of a condition
    unsigned wave = 0;
    unsigned lane = 0;
    Triple thread{};
    Triple workgroup{};
    std::uint64_t launch = 0;
    std::uint64_t count = 0;
};
CKIT_DECLARE_JSON(PathStep);

/// `count` elements, `stride` apart.
struct Run {
    std::uint64_t first = 0;
    std::uint64_t count = 1;
    std::uint64_t stride = 1;

    bool operator==(const Run&) const = default;
};
CKIT_DECLARE_JSON(Run);

/// The elements of one buffer that a value is made of.
struct Input {
    unsigned buffer = 0;
    std::string type;
    std::uint64_t count = 0;
    std::vector<Run> runs; ///< the first hundred
    std::uint64_t first_byte = 0;
    bool is_factor = false; ///< each is multiplied with an element of something else
    std::string text;
};
CKIT_DECLARE_JSON(Input);

struct Explanation {
    std::string type;
    bool type_is_guessed = false;
    std::vector<PathStep> steps; ///< from the last store backwards
    std::vector<Input> inputs;
    Strings other_sources; ///< the thread's index, LDS that was never written
};
CKIT_DECLARE_JSON(Explanation);

struct Listing {
    std::vector<Site> sites;
    std::string type; ///< of the data at a slice's origin
};
CKIT_DECLARE_JSON(Listing);

/// The stores of `lanes` neighbouring threads to neighbouring places.
struct Store {
    std::uint64_t byte;
    std::uint32_t workgroup; ///< x runs fastest
    std::uint32_t site;
    std::uint16_t thread;
    std::uint16_t lanes;
    std::uint32_t bytes; ///< of each
};

/// One thread's part in one executed instruction. Lists of them are in the order of execution.
struct Event {
    std::uint64_t position = 0;
    std::uint64_t byte = 0; ///< in `buffer`, or in LDS
    std::uint32_t site = 0;
    std::uint32_t buffer = 0;
    std::uint16_t thread = 0;
    Action action = Action::compute;
    std::uint8_t bytes = 0;    ///< of `data`
    bool is_control = false;   ///< in a slice: it serves an address or a condition, and is not the data itself
    bool is_of_branch = false; ///< in a slice: it serves one of the thread's branches, which may not matter
    ElementType type{};        ///< in a slice; of a condition, that of what it compares
    std::array<char, 32> data{};

    std::string_view value() const { return {data.data(), bytes}; }
};

/// A workgroup, stopped before a line.
struct Halt : SourceLine {
    std::string kernel;
    std::uint64_t launch = 0;
    Triple workgroup{};
    std::optional<Triple> thread;
    unsigned wave = 0;
    std::optional<unsigned> lane;
    std::uint64_t hit = 0;
    std::uint64_t hits = 0;
    std::vector<SourceLine> callers;
    std::string instruction;
    Json values = Json::object();
    Strings order; ///< of the values' names, as they were asked for
    Strings notices;
};
CKIT_DECLARE_JSON(Halt);

} // namespace debug
} // namespace ckit::report
