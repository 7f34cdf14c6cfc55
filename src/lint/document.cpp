#include "lint/document.hpp"

#include <md4c.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::lint {
namespace {

/// Takes md4c's events. Its text mostly points into the source, which gives the line.
class MarkdownReader {
public:
    MarkdownReader(Document& document, std::string_view text, int first_line)
        : document_(&document), text_(text), line_(first_line) {}

    void read() {
        MD_PARSER parser{};
        parser.flags = MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH;
        parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* self) {
            if (type == MD_BLOCK_CODE) {
                of(self).document_->fences.push_back(
                    {to_lower(text_of(static_cast<MD_BLOCK_CODE_DETAIL*>(detail)->lang))});
                of(self).in_fence_ = true;
            }
            return 0;
        };
        parser.leave_block = [](MD_BLOCKTYPE /*type*/, void* /*detail*/, void* self) {
            of(self).in_fence_ = false;
            return 0;
        };
        parser.enter_span = [](MD_SPANTYPE type, void* detail, void* self) { return of(self).open(type, detail); };
        parser.leave_span = [](MD_SPANTYPE /*type*/, void* /*detail*/, void* self) {
            of(self).piece_.reset();
            return 0;
        };
        parser.text = [](MD_TEXTTYPE /*type*/, const MD_CHAR* text, MD_SIZE size, void* self) {
            return of(self).take({text, size});
        };
        md_parse(text_.data(), static_cast<MD_SIZE>(text_.size()), &parser, this);
    }

private:
    static MarkdownReader& of(void* self) { return *static_cast<MarkdownReader*>(self); }
    static std::string text_of(const MD_ATTRIBUTE& attribute) {
        return attribute.size == 0 ? "" : std::string(attribute.text, attribute.size);
    }

    /// Returns whether the place is in the source.
    bool move_to(const char* place) {
        if (std::less()(place, text_.data() + position_) || !std::less()(place, text_.data() + text_.size())) {
            return false;
        }
        line_ += static_cast<int>(std::count(text_.data() + position_, place, '\n'));
        position_ = place - text_.data();
        return true;
    }

    int open(MD_SPANTYPE type, void* detail) {
        if (type == MD_SPAN_A || type == MD_SPAN_IMG) {
            link_ = text_of(type == MD_SPAN_A ? static_cast<MD_SPAN_A_DETAIL*>(detail)->href
                                              : static_cast<MD_SPAN_IMG_DETAIL*>(detail)->src);
        } else if (type == MD_SPAN_CODE || type == MD_SPAN_STRONG) {
            piece_ = type == MD_SPAN_CODE ? PieceKind::code : PieceKind::strong;
            is_new_piece_ = true;
        }
        return 0;
    }

    int take(std::string_view text) {
        const bool is_source = !text.empty() && move_to(&text.front());
        auto& pieces = document_->pieces;
        if (link_) {
            pieces.push_back({PieceKind::link, *std::exchange(link_, std::nullopt), line_});
        }
        if (in_fence_ && is_source) {
            auto& fence = document_->fences.back();
            fence.first_line = fence.lines.empty() ? line_ : fence.first_line;
            const auto& whole = document_->line(line_);
            // With its indentation, less a quotation's marks.
            const auto margin = whole.size() - std::min(whole.size(), text.size());
            fence.lines.resize(line_ - fence.first_line + 1);
            fence.lines.back() = replace_all(whole.substr(0, margin), ">", " ").append(text);
        } else if (piece_ && std::exchange(is_new_piece_, false)) {
            pieces.push_back({*piece_, std::string(text), line_});
        } else if (piece_) {
            pieces.back().text += text;
        }
        return 0;
    }

    Document* document_;
    std::string_view text_;
    std::size_t position_ = 0;
    int line_;
    bool in_fence_ = false;
    std::optional<PieceKind> piece_;
    bool is_new_piece_ = false;
    std::optional<std::string> link_;
};

/// Of reStructuredText, only inline literals, code blocks and the directives that name a file matter here.
void read_restructured(Document& document) {
    static const RE2 block(R"(^\s*\.\. (?:code-block|code|sourcecode)::\s*(\S*)|^\s*[^.\s].*::\s*$)", RE2::Latin1);
    static const RE2 file(R"(^\s*\.\. (?:literalinclude|include|image|figure)::\s*([^/\s]\S*))", RE2::Latin1);
    static const RE2 literal("``([^`]+)``", RE2::Latin1);
    const auto indentation = [&](int number) { return document.line(number).find_first_not_of(" \t"); };
    for (int number = 1; number <= std::ssize(document.lines); ++number) {
        re2::StringPiece rest(document.line(number));
        std::string text;
        if (RE2::PartialMatch(rest, file, &text)) {
            document.pieces.push_back({PieceKind::link, text, number});
        }
        while (RE2::FindAndConsume(&rest, literal, &text)) {
            document.pieces.push_back({PieceKind::code, text, number});
        }
        if (RE2::PartialMatch(document.line(number), block, &text)) {
            auto& fence = document.fences.emplace_back(Fence{to_lower(text), number + 1});
            for (const auto margin = indentation(number);
                 number < std::ssize(document.lines) && indentation(number + 1) > margin;) {
                const auto& line = document.line(++number);
                fence.lines.push_back(trim(line).starts_with(':') ? "" : line);
            }
        }
    }
}

} // namespace

Document parse_document(std::string path, std::string_view bytes) {
    const auto lines = split_lines(strip_bom(bytes));
    Document document{std::move(path), {lines.begin(), lines.end()}};
    if (document.path.ends_with(".rst")) {
        read_restructured(document);
        return document;
    }
    auto body = document.lines.begin();
    const auto is_rule = [](const std::string& line) { return line.starts_with("---") && trim(line) == "---"; };
    if (!lines.empty() && is_rule(*body)) {
        if (const auto end = std::find_if(body + 1, document.lines.end(), is_rule); end != document.lines.end()) {
            document.frontmatter = join({body + 1, end}, "\n") + "\n";
            body = end + 1;
        }
    }
    const auto text = join({body, document.lines.end()}, "\n");
    MarkdownReader(document, text, static_cast<int>(body - document.lines.begin()) + 1).read();
    return document;
}

} // namespace ckit::lint
