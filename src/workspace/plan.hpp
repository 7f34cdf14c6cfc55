// From what the user asked for to a plan for the build.
#pragma once

#include "workspace/build/build.hpp"
#include "workspace/request/resolve.hpp"
#include "workspace/subject.hpp"

namespace ckit::workspace {

/// The request with all that the session knows: the GPU target, the options, and the configured tree's targets.
Request request_for(const Session& session, const Checkout& checkout, const Subject& subject, const GpuChoice& gpu);

/// Resolves to one target. Throws UnsettledRequest otherwise.
Resolution settle(const Checkout& checkout, const Request& request);
std::vector<Resolution> settle_each(const Checkout& checkout, const Request& request, const Strings& texts);

TreeSettings tree_settings(const Subject& subject, GpuChoice gpu);

/// The plan for building the resolved targets together.
BuildPlan plan_for(const Subject& subject, const std::vector<Resolution>& resolutions, const GpuChoice& gpu);

/// What the resolution has to tell the user, the words that it could not use included.
Strings notices_of(const Resolution& resolution);

/// Resolves the subject, which may also be several exact names, or nothing for the default targets.
BuildPlan plan_request(const Session& session, const Checkout& checkout, const Subject& subject);

/// Builds that, or compiles the source file that the subject names.
BuildResult build_request(const Session& session, const Subject& subject);

} // namespace ckit::workspace
