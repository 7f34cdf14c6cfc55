#include "run_transpose.hpp"

int main(int argc, char** argv) {
    return run_transpose<demo::ConflictFreeLayout>(argc, argv);
}
