#include "Planning/Profile.h"

#include <numeric>

using namespace llvm;

namespace tenure {

std::vector<uint64_t> sumTenants(Span period, ArrayRef<Tenant> tenants,
                                 uint64_t Tenant::*measure) {
  std::vector<uint64_t> bytes(period.last - period.first + 2);
  for (const Tenant &tenant : tenants) {
    bytes[tenant.life.first - period.first] += tenant.*measure;
    bytes[tenant.life.last - period.first + 1] -= tenant.*measure;
  }
  bytes.pop_back();
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return bytes;
}

Profile::Profile(unsigned length, ArrayRef<Tenant> tenants,
                 ArrayRef<unsigned> unbounded) {
  Span period = {0, length - 1};
  for (auto [bytes, known] :
       llvm::zip_equal(sumTenants(period, tenants),
                       sumTenants(period, tenants, &Tenant::knownBytes)))
    append({.bytes = bytes, .knownBytes = known});
  for (const Tenant &tenant : tenants)
    changes[tenant.life.first] = changes[tenant.life.last] = true;
  for (unsigned time : unbounded)
    loads[time].unbounded = peak.unbounded = true;
}

void Profile::append(Load load) {
  loads.push_back(load);
  changes.push_back(false);
  peak.raiseTo(load);
}

bool Profile::tryToKeep(unsigned begin, unsigned end, Load kept) {
  auto next = [&](unsigned time) { return (time + 1) % getLength(); };
  begin %= getLength();
  Load highest;
  for (unsigned time = begin; time != end; time = next(time))
    highest.raiseTo(loads[time]);
  uint64_t atUnbounded = keptAtUnbounded + (highest.unbounded ? kept.bytes : 0);
  if (atUnbounded > getTolerance() ||
      highest.bytes + kept.bytes > peak.bytes + getTolerance() ||
      highest.knownBytes + kept.knownBytes >
          peak.knownBytes + getTolerance(peak.knownBytes))
    return false;
  keptAtUnbounded = atUnbounded;
  for (unsigned time = begin; time != end; time = next(time)) {
    loads[time].bytes += kept.bytes;
    loads[time].knownBytes += kept.knownBytes;
  }
  return true;
}

} // namespace tenure
