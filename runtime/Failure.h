// Why a handle failed. Dependents share their cause's failure, so looking at
// any of them counts as looking at it.

#ifndef TENURE_RUNTIME_FAILURE_H
#define TENURE_RUNTIME_FAILURE_H

#include "tenure/Runtime.h"

namespace tenure::runtime {

/// Counted. Functions that return one return a reference.
class Failure;

/// Copies the strings. It is reported at exit unless somebody looks at it.
Failure *createFailure(const char *location, const char *message);
/// These two are never reported.
Failure *getCancellation();
Failure *getUnexplainedFailure();
bool isCancellation(const Failure *failure);

/// Reads as `first`; looking at it counts as looking at both. Takes over a
/// reference to each.
Failure *combineFailures(Failure *first, Failure *second);

Failure *retainFailure(Failure *failure);
void releaseFailure(Failure *failure);

/// Marks `failure` as looked at, and describes it.
TenureFailure lookAt(Failure *failure);

/// Prints the failures that nobody has looked at, once each, and returns
/// whether there were any.
bool reportUnseenFailures();

/// Prints "LOCATION: SEVERITY: MESSAGE" on standard error, after whatever the
/// program has printed.
void printDiagnostic(const char *location, const char *severity,
                     const char *message);

} // namespace tenure::runtime

#endif // TENURE_RUNTIME_FAILURE_H
