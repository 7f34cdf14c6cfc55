#include "cli/cli.hpp"

int main(int argc, char** argv) {
    return ckit::cli::run({argv, argv + argc});
}
