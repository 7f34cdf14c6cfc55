// A line is read in steps, the surest first. Phrases that only look like a failure ("0 failed", "error bound") are
// taken out, and the rest is searched for a failure, for the line's own verdict, and then for weaker signs.
#include "runner/wording.hpp"

#include "support/text.hpp"

#include <re2/re2.h>

namespace ckit::runner {
namespace {

/// Any of the alternatives, in any letter case but within (?-i:...). These names stand for lists of words:
RE2 any_of(const Strings& alternatives) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> word_lists{{
        {"<bad>", "fail(?:ed|ures?|ing|s)?|errors?|mismatch(?:es|ed)?|differ(?:ences?|ent|ing|s)?|wrong|incorrect|"
                  "miscompares?|discrepancies|nans?|invalid"},
        {"<things>",
         "tests?|test ?cases?|cases?|checks?|assertions?|elements?|values?|results?|entries|items|outputs?"},
        {"<check>", "ver?ification|verify|validation|checks?|tests?|testing|comparison|compare|assert(?:ion)?|"
                    "correctness|accuracy|allclose"},
        {"<end>", R"([^\w\x80-\xff]*$)"},
    }};
    auto pattern = "(?i)" + join(alternatives, "|");
    for (const auto& [name, words] : word_lists) {
        pattern = replace_all(pattern, name, "(?:" + std::string(words) + ")");
    }
    return {pattern, RE2::Latin1};
}

struct Patterns {
    /// Most lines have none of these, and need no more reading.
    RE2 keyword =
        any_of({"fail|err|match|differ|wrong|correct|miscompare|discrepanc|nan|pass|ok|succe|valid|verif|"
                "support|implemented|instance|perf|toleran|threshold|equal|close|expected|!=|fault|abort|"
                "\\xe2[\\x9c\\x9d]|exception|traceback|fatal|assert|identical|exiting|cannot|could not|unable"});

    RE2 harmless = any_of({
        R"(\b(?:expected|known|allowed|ignored|intentional)[ -](?:to )?(?:fail\w*|errors?)(?: *[:=] *\d+)?)",
        R"(\b(?:fail\w*|errors?\b.*?),? \(?as expected)",
        R"(\b(?:should|must|may|can|will|would|on|if|for|until)[ -](?:fail(?:ures?|s)?|errors?|mismatch(?:es)?)\b)",
        R"(\b(?:error|fail(?:ure)?|mismatch)[ -](?:threshold|tolerance|bounds?|limit|budget|norm|handl\w+|check\w*|inject\w*|paths?|modes?)\b)",
        R"(\berror(?: code)? *[:=] *(?:hip|cuda)?success\b|error\W+no error)",
        R"(\bstrings? passed|\bpassed (?:to|in|as|by|through) [a-z])",
    });

    /// "Failed: 2", which is read before "2 failed" because of "Passed: 0 Failed: 2" and "Passed: 2 Failed: 0".
    RE2 labelled_failures = any_of({R"((?:\b|_)fail(?:ed|ures?|s)?(?:[ _](?:<things>|count))? *[:=] *[1-9])"});
    RE2 labelled_zero = any_of({
        R"((?:\b|_)<bad>(?:[ _](?:<things>|count|found|detected|rate|ratio))?(?: *[:=] *| +))"
        R"((?:0(?:\.0+)?%?|none|no|false)(?:\.?$| *[,;|)\]]| +\(| +\w+ *[:=]| *(?:/|of|out of) *\d+ *(?:$|[,(])| <things>$))",
    });
    /// The 0 is a count only where no noun stands before it, as one does in "test 0 failed".
    RE2 counted_zero = any_of({
        R"((?:^|[:,;(\[|] *|[=*-] +|\b(?:with|and|found|got|had|were|detected|passed) ))"
        R"((?:0|0(?:\.0+)?%|0 ?/ ?\d+|0 (?:out )?of \d+) (?:<things>(?:\(s\))? )?(?:are |were |have )?<bad>\b)",
        R"(\b(?:no|zero|without(?: any)?|none(?: of the(?: \d+)?)?|nothing) (?:<things> |<check> |numerical )?<bad>\b)",
    });

    RE2 failure = any_of({
        R"((?:^|[^\w/.-]|\.\.|--)(?-i:FAIL(?:ED|URES?|S)?)(?:$|[^\w/.-]|\.(?:\W|$)|--))",
        R"(\b[1-9]\d* (?:(?:out )?of \d+ )?(?:<things>(?:\(s\))? )?(?:have |has )?fail(?:ed|ures?|ing)\b)",
        R"(\bvalid: ?n\b|^not ok\b|\[ *fail(?:ed)? *\](?: |$))",
        R"(\b(?:pass(?:ed)?|correct|valid(?:ate[sd])?|verified|match(?:es)?|success|ok|allclose|equal)\b *[:=?]+ *(?:false|no)\b)",
        R"(\b(?:correct|verified|allclose)\b *[:=?]+ *0$)", // a bool, as a stream prints it
        R"((?:\bnot|n't) (?:all )?(?:<things> )?(?:pass(?:ed)?|ok|correct|successful)\b)",
    });

    /// "3/5 tests passed" and "passed 3 of 5", but not "test 3/5 passed".
    RE2 tally = any_of({R"((?:^[^\w\[]*|[:,] +|\bonly )(\d+) ?(?:/|of|out of) ?(\d+) (?:\w+ )?(?:passed|correct)\b)"});
    RE2 tally_after = any_of({R"(\b(?:passed|correct):? (\d+) ?(?:/|of|out of) ?(\d+)\b)"});
    RE2 skips = any_of({R"(skip|not supported|unsupported)"});
    RE2 none_passed = any_of({R"((?:^|[^\w./])0 (?:<things> )?passed|\bpass(?:ed)? *[:=] *0\b|\b0/0\b)"});

    /// The line gives its own verdict, so that its other words are a test's name or its figures.
    RE2 own_pass = any_of({
        R"((?:^|[:=.,)\]|>-] *|  |\t)(?:pass(?:ed)?|ok|correct)(?: +[\d.]+ sec| +\[ *\d+%\])?<end>)",
        R"((?-i:\b(?:PASS(?:ED)?|OK))(?: +\[ *\d+%\]| *\([^()]*\))?<end>)",
        R"(^\W*(?:pass(?:ed)? *[!\]]|pass(?:ed)?: +\D|ok \d+\b))",
    });

    RE2 failed_check = any_of({
        R"(\b<check>\b.{0,60}\bfail(?:ed|s|ure)?\b|\bfail(?:ed|s|ing)? (?:to |the )?(?:<check>|validate|match)\b)",
        R"(\b(?:result|status|verdict|outcome)s?(?: is)?\W+(?:fail(?:ed|ure)?|wrong|incorrect|mismatch|error)\b)",
        R"(\b(?:wrong|incorrect|mismatch(?:ed|ing)) (?:<things>|answers?|sum|data)\b)",
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one pattern on two lines
        R"(\b(?:<things>|data|sum|checksum|answer|matrices|arrays|tensors)(?: \S+)? (?:is |are )?)"
        R"((?:wrong|incorrect|differs?|mismatch(?:es|ed)?|(?:do(?:es)?|did)(?: not|n't) match|not (?:equal|close))\b)",
        R"((?:^|[^\w.])[1-9]\d*(?:\.\d+%|%)? (?:(?:out )?of \d+ )?(?:errors|error\(s\)|error found|mismatch\w*|miscompares?|wrong|incorrect)(?:\W|$))",
        R"((?:\b|_)(?:errors|error[ _]count|mismatch(?:es|ed)|mismatch[ _]count)(?: <things>| found)? *[:=] *[1-9]\d*(?:$|[^\d.e]|\.$))",
        R"(\w\[\d+\] != \w+\[\d+\])",
        R"(\b(?:exceed(?:s|ed)?|above|outside(?: of)?|out of|not within|beyond) (?:the )?tolerance|tolerance exceeded)",
        R"(\b(?:err(?:or)?|diff(?:erence)?)\b.{0,30}(?:exceed(?:s|ed)|>) (?:the )?(?:threshold|tol|[ar]tol|eps)|\b(?:err(?:or)?|diff) (?:is )?too (?:large|high|big))",
        R"(\b(?:err(?:or)?|diff) *[:=] *-?(?:nan|inf)\b)",
        R"(Segmentation fault|\(core dumped\)|ERROR: \w+Sanitizer|\bAssertionError\b)",
    });

    /// These are a failure unless the line says how the program goes on.
    RE2 likely_failure = any_of({
        R"(\bfail(?:ed|ure)<end>|(?:^|[:=.,>-] *|  )fail<end>|^\W*fail(?:ed|ure)? *[:(!\]-]|[:=>] *fail(?:ed)? *[(,])",
        R"(^\W*(?:mismatch|miscompare|incorrect)|\b(?:mismatch(?:es)?|incorrect|wrong)(?: at| found| detected|<end>)|mismatch[:!])",
        R"(^ *\xe2(?:\x9d\x8c|\x9c[\x97\x98])|\b\w+ and \w+ differ<end>)", // a line that starts with a cross
        R"((?:\bnot|n't) match(?:ing)?\b|\bnot equal\b|\berrors? (?:found|detected|at (?:index|element|position|\W?\d))|\berrors occurred)",
        R"(\bexpected:? \S+,? (?:but )?(?:got|found|was|actual)\b.*!|\bexpected:? \S+,? but (?:got|found|was)\b)",
        R"(\b(?:hip|cuda|gpu|rocm|hsa|\w+blas\w*)(?: runtime| api)? ?(?:error|assert)(?: *[:!]| \d| at | in )|\b(?:launch|kernel) fail(?:ed|ure))",
        R"(\bnans?(?: values?)? (?:detected|found)|\b(?:found|contains?|detected) nans?\b)",
    });
    RE2 recovery =
        any_of({R"(^\W*(?:warn(?:ing)?|note|hint)\b|fall(?:ing|s)?[ -]?back|[,;:.] (?:using|will use|trying)\b|)"
                R"(\bretry|\bcontinuing|\bignor(?:ed|ing)|\binstead\b|\boptional\b)"});

    RE2 verified = any_of({
        R"(\bvalid: ?y\b|\bpassed\b|(?-i:\bPASS\b))",
        R"(\b(?:<check>|results?)\b.{0,40}\b(?:pass(?:es)?<end>|ok\b|correct\b|success|succeeded))",
        R"(\b(?:<things>|matrices|arrays|tensors) (?:are |is )?(?:match(?:es|ed)?|equal|identical|verified)\b)",
        R"(\b\w+ and \w+ match<end>)",
        R"(\bmatch(?:es)? (?:the )?(?:cpu|host|ref|expected)|\bwithin (?:the )?tolerance|^\W*verified\b|(?:successfully|and) verified)",
        R"(\b(?:pass|correct|valid|verified|match(?:es)?|allclose)\b *[:=?]+ *(?:true|yes)\b)",
    });
    RE2 unverified = any_of({R"(\b(?:not|never) (?:be |been )?verified|\bskip)"});

    RE2 declined = any_of(
        {R"((?:\bnot|n't) (?:yet |currently )?support|\bunsupported\b|not implemented|no device .*instance found)"});

    RE2 trouble = any_of({
        R"((?:^|[^\w/.-])fail(?:ed|ure)(?:$|[^\w/-]))",
        R"((?:^\W*|[:\]] +|\b(?:fatal|runtime) )error\b(?:<end>|\]| *[:!] *[^\d\s.+-]| (?:in|at|while|during|\w+ing) ))",
        R"((?-i:\bhipError[A-Z]\w+|^\w+(?:Error|Exception): |^\W*(?:ERROR|FATAL)\b *[^\d\s:=])|^Traceback \(most recent|^wrong!)",
        R"(^\W*(?:invalid|cannot|could not|unable to) |\bis (?:an )?invalid\b|[,.!] (?:exiting|aborting)\b|\berror!)",
    });

    RE2 ran = any_of({R"((?-i:Perf: +[0-9.e+-]*[1-9][0-9.e+-]* ms|^Perf: )|\bsuccess(?:ful(?:ly)?)?<end>)"});
};

bool has(const std::string& line, const RE2& pattern) {
    return RE2::PartialMatch(line, pattern);
}

bool falls_short(const std::string& line, const Patterns& patterns) {
    std::uint64_t passed = 0;
    std::uint64_t all = 0;
    return (RE2::PartialMatch(line, patterns.tally, &passed, &all) ||
            RE2::PartialMatch(line, patterns.tally_after, &passed, &all)) &&
           passed < all && !has(line, patterns.skips);
}

} // namespace

Wording wording_of(std::string_view line) {
    static const Patterns patterns;
    if (!RE2::PartialMatch(line, patterns.keyword)) {
        return Wording::none;
    }
    std::string rest(line);
    RE2::GlobalReplace(&rest, patterns.harmless, " ~ ");
    if (has(rest, patterns.labelled_failures)) {
        return Wording::failure;
    }
    // "Failed: 0 Errors: 0" takes two turns, since a match includes the label that follows it.
    bool counts_none = false;
    for (re2::StringPiece zero; patterns.labelled_zero.Match(rest, 0, rest.size(), RE2::UNANCHORED, &zero, 1);) {
        const auto start = static_cast<std::size_t>(zero.data() - rest.data());
        rest.replace(start, rest.find_first_of(" :=", start) - start, "~");
        counts_none = true;
    }
    counts_none = RE2::GlobalReplace(&rest, patterns.counted_zero, ", ~ ") > 0 || counts_none;

    if (has(rest, patterns.failure) || falls_short(rest, patterns)) {
        return Wording::failure;
    }
    if (has(rest, patterns.own_pass)) {
        return Wording::verified;
    }
    const bool recovers = has(rest, patterns.recovery);
    if (has(rest, patterns.failed_check) || (has(rest, patterns.likely_failure) && !recovers)) {
        return Wording::failure;
    }
    if (has(rest, patterns.verified) && !has(rest, patterns.none_passed) &&
        (contains(to_lower(rest), "passed") || !has(rest, patterns.unverified))) {
        return Wording::verified;
    }
    if (!recovers && has(rest, patterns.declined)) {
        return Wording::declined;
    }
    if (!recovers && has(rest, patterns.trouble)) {
        return Wording::trouble;
    }
    // "no error" is also what HIP calls the success of a call.
    if (counts_none && !has(rest, patterns.none_passed) && !to_lower(line).ends_with("no error")) {
        return Wording::verified;
    }
    return has(rest, patterns.ran) ? Wording::ran : Wording::none;
}

} // namespace ckit::runner
