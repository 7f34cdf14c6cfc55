// Reads the template instantiations that a compiler prints. It prints arguments by position only, and CK's templates
// take dozens, so their names come from the header where that is on this machine, or else from a table.
#pragma once

#include "triage/triage.hpp"

namespace ckit::triage {

/// Without CK's namespaces, and with deeper template arguments left out until it fits on a line.
std::string shorten_instantiation(std::string_view instantiation);

/// The arguments of the first template in `instantiation`, with the names that `header` declares for them.
/// Empty if the header does not declare it.
std::vector<TemplateParameter> name_arguments(std::string_view instantiation, std::string_view header);

/// The arguments of the well-known shape templates of CK Tile, wherever they occur in `instantiation`.
std::vector<TemplateParameter> find_tile_shapes(std::string_view instantiation);

} // namespace ckit::triage
