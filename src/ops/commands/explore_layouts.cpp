#include "explore/calculators/lds.hpp"
#include "explore/layout/distribution.hpp"
#include "explore/sizes.hpp"
#include "ops/define.hpp"

#include <re2/re2.h>

namespace ckit::ops {
namespace {

struct DistArguments {
    Strings encoding;
    Strings define;
    std::optional<std::string> element;
    std::optional<unsigned> wave;
    std::optional<unsigned> lane;
    bool all = false;
    std::optional<std::string> svg;
};

explore::Encoding read_encoding(const Session& session, const DistArguments& arguments) {
    const std::string given = join(arguments.encoding, " ");
    if (contains(given, "<")) {
        return explore::parse_encoding(given, arguments.define);
    }
    std::string file = given;
    std::size_t line = 1;
    RE2::FullMatch(given, R"((.+):(\d{1,9}))", &file, &line);
    return explore::parse_encoding(read_file(session.path(file)), arguments.define, line);
}

explore::Distribution dist(const Session& session, const DistArguments& arguments) {
    explore::Selection selection{arguments.all, arguments.wave, arguments.lane};
    if (arguments.element) {
        selection.element = explore::parse_sizes(*arguments.element, "an element's coordinates", 0, 0);
    }
    explore::Distribution distribution = explore::describe(read_encoding(session, arguments), selection);
    if (arguments.svg) {
        distribution.svg = explore::write_picture(session.path(*arguments.svg), explore::to_svg(distribution));
    }
    return distribution;
}

struct LdsArguments {
    std::string tile;
    std::string type = "fp16";
    std::string instruction = "ds_read_b128";
    std::string pattern = "mfma32";
    unsigned pad = 0;
    std::string swizzle;
};

explore::LdsAnswer lds(const Session& session, const LdsArguments& arguments) {
    const auto tile = explore::parse_sizes(arguments.tile, "a tile's rows and columns", 2);
    return explore::analyse_lds({gpu::target(session.gpu.value_or(gpu::default_target)).arch,
                                 tile[0],
                                 tile[1],
                                 explore::element_type(arguments.type),
                                 to_lower(arguments.instruction),
                                 arguments.pattern,
                                 {arguments.pad, arguments.swizzle}});
}

} // namespace

void add_explore_layouts(Table& table) {
    table.push_back(
        Define<DistArguments>("explore dist",
                              "Show which wave, lane and register own each element of a tile distribution")
            .positional(&DistArguments::encoding, "encoding",
                        "a pasted tile_distribution_encoding<...>, or FILE or FILE:LINE")
            .required()
            .option(&DistArguments::define, "define", "NAME=VALUE for a constant that the encoding uses")
            .letter('D')
            .option(&DistArguments::element, "element", "list the owners of this element, such as 5,17")
            .option(&DistArguments::wave, "wave", "list the elements of this wave")
            .option(&DistArguments::lane, "lane", "list the elements of this lane")
            .option(&DistArguments::all, "all", "list the owners of every element")
            .option(&DistArguments::svg, "svg", "write the picture to this .svg file")
            .effect(Effect::writes)
            .example(
                "ckit explore dist 'tile_distribution_encoding<sequence<>, tuple<sequence<4, 16>, sequence<4, 8>>, "
                "tuple<sequence<1>, sequence<1, 2>>, tuple<sequence<0>, sequence<1, 0>>, sequence<2>, sequence<1>>'")
            .example("ckit explore dist policy.hpp:212 -D kMPerBlock=128 --svg tile.svg")
            .run(dist, explore::to_text));
    table.push_back(
        Define<LdsArguments>("explore lds", "Count the bank conflicts of a tile in LDS, and find a layout without them")
            .positional(&LdsArguments::tile, "tile", "rows x columns, such as 64x32; a row is contiguous")
            .required()
            .option(&LdsArguments::type, "type", "the elements' type (default: fp16)")
            .option(&LdsArguments::instruction, "instruction", "the access (default: ds_read_b128)")
            .option(&LdsArguments::pattern, "pattern",
                    join(explore::lds_patterns(), ", ") +
                        ", or each lane's 'ROW, COLUMN' in terms of lane and vector (default: mfma32)")
            .option(&LdsArguments::pad, "pad", "elements of padding after each row")
            .option(&LdsArguments::swizzle, "swizzle",
                    "a key in terms of row, XORed into the index of each 16-byte chunk")
            .example("ckit explore lds 64x64 --pattern mfma16 --pad 8 --gpu gfx950")
            .example("ckit explore lds 64x32 --instruction ds_read_u16 --pattern 'lane % 8 * 8, lane / 8' --swizzle "
                     "'row / 2 % 8'")
            .run(lds, explore::to_text));
}

} // namespace ckit::ops
