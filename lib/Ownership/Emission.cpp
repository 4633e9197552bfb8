#include "Ownership/Emission.h"

#include "Report/Report.h"
#include "tenure/Dialect/Tenure.h"

using namespace mlir;

namespace tenure {

void Emission::widenCalls() {
  Type flag = builder.getI1Type();
  for (Operation *call : plan.flow.calls) {
    const Convention &convention = getConvention(call);
    for (unsigned number : convention.heldResults)
      callHolds[call->getResult(number)] =
          widener.addResult(call, HoldType::get(call->getContext()));
    for (auto [number, allocator] : convention.flags)
      flags[{call->getResult(number), allocator}] =
          Condition(widener.addResult(call, flag));
    for (unsigned number : convention.freedParameters)
      freedFlags[{call, number}] = widener.addResult(call, flag);
  }
}

void Emission::giveAway(const Transfer &transfer, unsigned lane,
                        Condition isOwned) {
  if (isOwned.is(true))
    return;
  reportDone(Stage::Ownership, transfer.op->getLoc(), "copy",
             "a caller outside the module gets a copy of a borrowed buffer");
  OpOperand &operand = transfer.op->getOpOperand(
      lane - plan.flow.junctions.of(transfer).firstLane);
  Value given = builder.giveAway(operand.get(), isOwned);
  needsMark = true;
  hasFailed |= !given;
  if (given)
    operand.set(given);
}

} // namespace tenure
