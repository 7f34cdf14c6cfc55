// An Ownership as SVG. It uses presentation attributes only, so that it looks the same wherever Markdown is shown.
#include "explore/layout/ownership.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

#include <array>

namespace ckit::explore {
namespace {

constexpr unsigned margin = 12;
constexpr unsigned line_height = 17;
constexpr unsigned axis_width = 30;
constexpr unsigned panel_rows = 64; ///< a taller matrix is folded into panels that stand side by side
constexpr unsigned panel_gap = 14;
constexpr unsigned legend_step = 84;

// A light and a darker shade of each hue, which neighbouring lanes take in turn.
constexpr auto palette = std::to_array<std::array<std::string_view, 2>>({
    {"#cfe3f7", "#a9cbee"},
    {"#fde3bd", "#f9c885"},
    {"#cdebd6", "#a3d8b4"},
    {"#f3d3e5", "#e6aecf"},
    {"#faf3b8", "#efe27e"},
    {"#ddd7f3", "#c1b6e8"},
    {"#c9eeee", "#9bdcdc"},
    {"#f8d0c6", "#f0ab9a"},
});

class Picture {
public:
    Picture(const Ownership& ownership, const Strings& captions)
        : ownership_(ownership), captions_(captions), run_(longest_run(ownership)),
          cell_width_(run_.columns > 1 ? std::max(4U, (64 + run_.columns - 1) / run_.columns) : 34),
          cell_height_(run_.columns > 1 ? 15 : std::max(4U, (28 + run_.rows - 1) / run_.rows)),
          rows_per_panel_(std::min(ownership.rows(), std::max(1U, folded_rows() / run_.rows) * run_.rows)),
          top_(margin + (captions.size() + 3) * line_height) {}

    std::string draw() {
        const unsigned panels = (ownership_.rows() + rows_per_panel_ - 1) / rows_per_panel_;
        std::size_t width = std::max(panels * panel_width(), legend_entries() * (legend_step + 20) + 260);
        for (std::size_t i = 0; i < captions_.size(); ++i) {
            text(margin, margin + (i + 1) * line_height - 5,
                 i == 0 ? R"(font-size="13" font-weight="bold")" : R"(font-size="12")", captions_[i]);
            width = std::max(width, captions_[i].size() * 8);
        }
        legend();
        for (unsigned panel = 0; panel < panels; ++panel) {
            draw_panel(panel);
        }
        return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                           R"(font-family="monospace" font-size="10" fill="#1b1f24">)"
                           "\n"
                           R"(<rect width="{0}" height="{1}" fill="white"/>)"
                           "\n{2}</svg>\n",
                           width + 2 * margin, top_ + rows_per_panel_ * cell_height_ + margin, body_);
    }

private:
    /// Only a narrow matrix is folded.
    unsigned folded_rows() const { return ownership_.columns() * cell_width_ <= 520 ? panel_rows : ownership_.rows(); }
    unsigned panel_width() const { return axis_width + ownership_.columns() * cell_width_ + panel_gap; }
    bool by_wave() const { return ownership_.waves() > 1; }
    unsigned legend_entries() const { return by_wave() ? std::min<unsigned>(ownership_.waves(), palette.size()) : 4; }

    void text(std::size_t x, std::size_t y, std::string_view attributes, std::string_view words) {
        const std::string escaped = replace_all(replace_all(words, "&", "&amp;"), "<", "&lt;");
        body_ += fmt::format("<text x=\"{}\" y=\"{}\" {}>{}</text>\n", x, y, attributes, escaped);
    }

    void box(unsigned x, unsigned y, unsigned width, unsigned height, std::string_view colour) {
        body_ += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"{}\" stroke=\"white\"/>\n", x,
                             y, width, height, colour);
    }

    void legend() {
        const unsigned y = top_ - 2 * line_height - 8;
        unsigned x = margin;
        for (unsigned i = 0; i < legend_entries(); ++i, x += legend_step + (by_wave() ? 0 : 20)) {
            box(x, y, 14, 14, palette[i][1]);
            text(x + 18, y + 11, "", by_wave() ? fmt::format("wave {}", i) : "lanes " + range_text(i * 16, 16));
        }
        text(x, y + 11, R"(fill="#57606a")", "L: lane, r: index in the lane's registers");
    }

    void draw_panel(unsigned panel) {
        const unsigned left = margin + panel * panel_width() + axis_width;
        const unsigned first_row = panel * rows_per_panel_;
        for (unsigned column = 0; column < ownership_.columns(); column += run_.columns) {
            text(left + column * cell_width_ + 2, top_ - 4, R"(fill="#57606a")", std::to_string(column));
        }
        for (unsigned row = first_row; row < std::min(first_row + rows_per_panel_, ownership_.rows());
             row += run_.rows) {
            const unsigned y = top_ + (row - first_row) * cell_height_;
            text(left - 4, y + 11, R"(text-anchor="end" fill="#57606a")", std::to_string(row));
            for (unsigned column = 0; column < ownership_.columns(); column += run_.columns) {
                draw_run(left + column * cell_width_, y, ownership_.at(row, column));
            }
        }
    }

    void draw_run(unsigned x, unsigned y, const std::optional<Owner>& owner) {
        const unsigned width = run_.columns * cell_width_;
        const unsigned height = run_.rows * cell_height_;
        if (!owner) {
            box(x, y, width, height, "#eeeeee");
            return;
        }
        box(x, y, width, height,
            palette[(by_wave() ? owner->wave : owner->lane / 16) % palette.size()][owner->lane % 2]);
        const std::string lane = fmt::format("L{}", owner->lane);
        const std::string slots = "r" + range_text(owner->slot, run_.length());
        if (run_.columns > 1) {
            text(x + 3, y + 11, R"(font-weight="bold")", lane);
            text(x + width - 3, y + 11, R"(text-anchor="end" font-size="8")", slots);
        } else {
            text(x + width / 2, y + height / 2 - 1, R"(text-anchor="middle" font-weight="bold")", lane);
            text(x + width / 2, y + height / 2 + 9, R"(text-anchor="middle" font-size="8")", slots);
        }
    }

    const Ownership& ownership_;
    const Strings& captions_;
    Run run_;
    unsigned cell_width_;
    unsigned cell_height_;
    unsigned rows_per_panel_;
    unsigned top_;
    std::string body_;
};

} // namespace

std::string to_svg(const Ownership& ownership, const Strings& captions) {
    return Picture(ownership, captions).draw();
}

std::string write_picture(const Path& file, std::string_view svg) {
    if (to_lower(file.extension().string()) != ".svg") {
        throw Error(Status::usage, file.string() + " is not named as a picture", "give a file name that ends in .svg");
    }
    write_file(file, svg);
    return file;
}

} // namespace ckit::explore
