// Builds a plug-in's routing, allocator or pattern inside a wrapper that checks its every answer, so that the
// built-in ones pay nothing for the checks. These functions, and the wrappers, throw PluginError.
#pragma once

#include "flitwave/tb/plugin/registry.hpp"

namespace flitwave {

std::unique_ptr<Routing> make_checked(const PluginRow<MakePluginRouting>& row, const PluginSettings& settings,
                                      const std::shared_ptr<const Topology>& topology,
                                      const RoutingParams& params);

std::unique_ptr<Allocator> make_checked(const PluginRow<MakePluginAllocator>& row,
                                        const PluginSettings& settings, const AllocatorParams& params,
                                        AllocatorScratch& scratch);

std::unique_ptr<Pattern> make_checked(const PluginRow<MakePluginPattern>& row, const PluginSettings& settings,
                                      const Topology& topology);

}  // namespace flitwave
