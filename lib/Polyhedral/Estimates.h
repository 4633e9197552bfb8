// Guesses at the trips, bytes and work of loop trees, for the cost models.

#ifndef TENURE_POLYHEDRAL_ESTIMATES_H
#define TENURE_POLYHEDRAL_ESTIMATES_H

#include "Polyhedral/Tree.h"

namespace tenure::nest {

/// A guess at the number of trips, exact where that is constant.
double estimateTrips(const Space &space, const Loop &loop);
/// A guess at how often the end of `path` runs when its start runs once.
double estimateRuns(const Space &space, ArrayRef<const Node *> path);
/// A guess at the bytes that `site` touches when the start of its path runs.
double estimateFootprint(const Model &model, const Site &site);
double estimateBytes(const Model &model, ArrayId array);

/// The work of one step, in units of an addition.
double estimateWork(const Step &step);
/// The work of `root`, counting each load and store as an addition.
double estimateWork(const Space &space, const Node &root);

} // namespace tenure::nest

#endif // TENURE_POLYHEDRAL_ESTIMATES_H
