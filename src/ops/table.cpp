#include "ops/operation.hpp"

namespace ckit::ops {

#define CKIT_GROUP(name) void add_##name(Table& table);
#include "groups.inc"
#undef CKIT_GROUP

Table make_table() {
    Table table;
#define CKIT_GROUP(name) add_##name(table);
#include "groups.inc"
#undef CKIT_GROUP
    return table;
}

} // namespace ckit::ops
