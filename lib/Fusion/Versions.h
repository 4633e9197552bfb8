// Removes the false dependences that come from reusing a temporary.

#ifndef TENURE_FUSION_VERSIONS_H
#define TENURE_FUSION_VERSIONS_H

#include "Polyhedral/Tree.h"

namespace tenure::nest {

/// Whose overwrites start a new array. After fusion, a reused buffer is one
/// that should stay so.
enum class Overwrites { OfAll, OfScalars };

/// Gives each full overwrite of a local array a new array, and makes an array
/// local to a loop if no trip reads what another wrote. Drops a nest whose
/// whole result is overwritten unread. Returns whether it changed anything.
bool splitVersions(Model &model, Overwrites overwrites);

/// Whether each loop on the path of `site` drives one subscript by itself, with
/// no guard, so that every run touches another element and can be named by it.
bool isOneToOne(const Space &space, const Site &site);

/// Whether `site` touches each element of its array exactly once.
bool coversArray(const Model &model, const Site &site);

} // namespace tenure::nest

#endif // TENURE_FUSION_VERSIONS_H
