#include "Planning/Profile.h"

#include <numeric>

using namespace llvm;

namespace tenure {

std::vector<uint64_t> sumTenants(Span period, ArrayRef<Tenant> tenants) {
  std::vector<uint64_t> bytes(period.last - period.first + 2);
  for (const Tenant &tenant : tenants) {
    bytes[tenant.life.first - period.first] += tenant.bytes;
    bytes[tenant.life.last - period.first + 1] -= tenant.bytes;
  }
  bytes.pop_back();
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return bytes;
}

Profile::Profile(unsigned length, ArrayRef<Tenant> tenants,
                 ArrayRef<unsigned> unbounded) {
  for (uint64_t bytes : sumTenants({0, length - 1}, tenants))
    append({bytes});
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

bool Profile::tryToKeep(unsigned begin, unsigned end, uint64_t bytes) {
  auto next = [&](unsigned time) { return (time + 1) % getLength(); };
  begin %= getLength();
  Load highest;
  for (unsigned time = begin; time != end; time = next(time))
    highest.raiseTo(loads[time]);
  uint64_t atUnbounded = keptAtUnbounded + (highest.unbounded ? bytes : 0);
  if (atUnbounded > getTolerance() ||
      highest.bytes + bytes > peak.bytes + getTolerance())
    return false;
  keptAtUnbounded = atUnbounded;
  for (unsigned time = begin; time != end; time = next(time))
    loads[time].bytes += bytes;
  return true;
}

} // namespace tenure
