// Options of the form -key=value, as CK's tile examples take them. -? lists them.
#pragma once

#include <cstdio>
#include <map>
#include <string>

namespace demo {

class ArgParser {
public:
    ArgParser& insert(const std::string& key, const std::string& value, const std::string& help) {
        options_[key] = {value, help};
        return *this;
    }

    bool parse(int argc, char** argv) {
        for (int i = 1; i < argc; ++i) {
            const std::string word = argv[i];
            const auto equals = word.find('=');
            const auto option =
                equals == std::string::npos ? options_.end() : options_.find(word.substr(1, equals - 1));
            if (option == options_.end()) {
                print();
                return false;
            }
            option->second.value = word.substr(equals + 1);
        }
        return true;
    }

    std::string get_str(const std::string& key) const { return options_.at(key).value; }
    int get_int(const std::string& key) const { return std::stoi(get_str(key)); }

private:
    struct Option {
        std::string value;
        std::string help;
    };

    void print() const {
        std::puts("args:");
        for (const auto& [key, option] : options_) {
            std::printf("  -%-8s %s (default:%s)\n", key.c_str(), option.help.c_str(), option.value.c_str());
        }
    }

    std::map<std::string, Option> options_;
};

} // namespace demo
