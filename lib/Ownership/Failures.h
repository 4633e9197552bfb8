// Where a task may end early, leaving the rest of its code unrun.

#ifndef TENURE_OWNERSHIP_FAILURES_H
#define TENURE_OWNERSHIP_FAILURES_H

#include "Ownership/Program.h"

namespace tenure {

/// Takes the `failurePoints` of each function as all its asserts and awaits.
/// Leaves those that may fail in a task, and adds the calls through which such
/// a failure returns. Outside a task a failure ends the process.
void narrowFailurePoints(Program &program);

} // namespace tenure

#endif // TENURE_OWNERSHIP_FAILURES_H
