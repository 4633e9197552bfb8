// Takes guards that depend on a loop's variable out of the way of its vectors.

#ifndef TENURE_SCHEDULE_GUARDS_H
#define TENURE_SCHEDULE_GUARDS_H

#include "Polyhedral/Tree.h"

namespace tenure::nest {

/// Turns guards that the whole body of `loop` has into bounds.
void absorbGuards(Space &space, Loop &loop);

/// Splits each innermost loop under `nodes` into a long middle part, in which
/// its guards are decided, and the parts before and after.
void splitAtGuards(Model &model, std::vector<Node> &nodes);

} // namespace tenure::nest

#endif // TENURE_SCHEDULE_GUARDS_H
