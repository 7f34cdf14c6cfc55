#include "explore/knowledge/article.hpp"
#include "ops/define.hpp"
#include "support/paths.hpp"
#include "workspace/find_ck.hpp"

namespace ckit::ops {
namespace {

struct Arguments {
    Strings term;
};

template <explore::Layer layer>
explore::Article look_up(const Session& session, const Arguments& arguments) {
    const auto with_ck = workspace::find_ck({session.directory});
    return explore::look_up(explore::load_entries(data_directory() / "knowledge"), join(arguments.term, " "), layer,
                            with_ck ? with_ck : workspace::find_checkout(session.directory));
}

} // namespace

void add_explore_knowledge(Table& table) {
    table.push_back(
        Define<Arguments>("explore explain", "Explain a term of CK, aiter or the GPU, and find it in the checkout")
            .positional(&Arguments::term, "term", "a term, a symbol or a question; none lists all entries")
            .example("ckit explore explain tile distribution")
            .example("ckit explore explain pipeline selection")
            .run(look_up<explore::Layer::concepts>, explore::to_text));
    table.push_back(
        Define<Arguments>("explore deep", "Read a deep dive: pipelines, fp8, online softmax, paged KV, LDS, API layers")
            .positional(&Arguments::term, "topic", "the topic; none lists them")
            .example("ckit explore deep online softmax")
            .run(look_up<explore::Layer::deep>, explore::to_text));
}

} // namespace ckit::ops
