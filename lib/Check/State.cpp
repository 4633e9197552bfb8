#include "Check/State.h"

#include <map>

using namespace mlir;

namespace tenure::check {

Fact State::add(Fact::Kind kind, const Cell &cell) {
  cells.push_back(cell);
  return {kind, int64_t(cells.size() - 1)};
}

static auto findPlace(auto &facts, unsigned number) {
  return llvm::partition_point(
      facts, [&](const auto &entry) { return entry.first < number; });
}

std::optional<Fact> State::lookup(unsigned number) const {
  auto place = findPlace(facts, number);
  if (place == facts.end() || place->first != number)
    return std::nullopt;
  return place->second;
}

void State::remember(unsigned number, Fact fact) {
  auto place = findPlace(facts, number);
  if (place != facts.end() && place->first == number)
    place->second = fact;
  else
    facts.emplace(place, number, fact);
}

bool State::forget(unsigned number) {
  auto place = findPlace(facts, number);
  if (place == facts.end() || place->first != number)
    return false;
  facts.erase(place);
  return true;
}

std::optional<bool> State::getTruth(Fact fact) const {
  if (fact.kind == Fact::Constant)
    return fact.number != 0;
  if (fact.kind != Fact::Truth || cells[fact.number].count < 0)
    return std::nullopt;
  return bool(cells[fact.number].count) != bool(fact.flags & Fact::Negated);
}

void State::assume(Operation *op, const char *note, unsigned doubt) {
  uint64_t total = (trail ? trail->totalDoubt : 0) + doubt;
  // Past a few conditions, more notes help nobody, and only a guess matters.
  if (total < 16 || (doubt >= Step::guess && total < 2 * Step::guess))
    trail = std::make_shared<const Step>(Step{trail, op, note, total});
}

uint64_t State::getDoubt() const {
  return (trail ? trail->totalDoubt : 0) + (isOutOfOrder ? Step::guess : 0);
}

void State::collect(function_ref<void(const Cell &)> onDrop) {
  SmallVector<int64_t, 64> numbers(cells.size(), -1);
  std::vector<Cell> kept;
  kept.reserve(cells.size());
  auto keep = [&](Fact &fact) {
    if (!fact.hasCell())
      return;
    if (numbers[fact.number] < 0) {
      numbers[fact.number] = kept.size();
      kept.push_back(cells[fact.number]);
    }
    fact.number = numbers[fact.number];
  };
  for (auto &[value, fact] : facts)
    keep(fact);
  llvm::for_each(passed, keep);
  for (size_t next = 0; next < kept.size(); ++next) {
    Fact payload = kept[next].payload;
    keep(payload);
    kept[next].payload = payload;
  }
  for (auto [cell, number] : llvm::zip_equal(cells, numbers))
    if (number < 0)
      onDrop(cell);
  cells = std::move(kept);

  for (TaskAccess &access : std::exchange(accesses, {})) {
    access.buffer = numbers[access.buffer];
    for (int64_t &handle : access.doneBy)
      handle = numbers[handle];
    llvm::erase(access.doneBy, -1);
    llvm::sort(access.doneBy);
    access.doneBy.erase(llvm::unique(access.doneBy), access.doneBy.end());
    if (access.buffer >= 0 && !llvm::is_contained(accesses, access))
      accesses.push_back(std::move(access));
  }
}

std::vector<int64_t> State::getKey() const {
  SmallVector<int64_t, 1024> key = {isOutOfOrder, int64_t(facts.size()),
                                    int64_t(cells.size())};
  auto addFact = [&](Fact fact) {
    key.append({fact.kind, fact.number, fact.flags});
  };
  for (const auto &[value, fact] : facts) {
    key.push_back(value);
    addFact(fact);
  }
  llvm::for_each(passed, addFact);
  for (const Cell &cell : cells) {
    key.append({cell.end != nullptr, int64_t(cell.owner), cell.isHidden,
                cell.count, cell.isOfRecursion, cell.isUnset, cell.isListed});
    addFact(cell.payload);
  }
  for (const TaskAccess &access : accesses) {
    key.append({access.buffer, reinterpret_cast<intptr_t>(access.op),
                access.orderedIn, access.isDoubtful, access.isConditional, -1});
    llvm::append_range(key, access.doneBy);
  }
  return {key.begin(), key.end()};
}

void mergeEqual(States &states) {
  if (states.size() < 2)
    return;
  std::map<std::vector<int64_t>, size_t> positions;
  for (State &state : std::exchange(states, {})) {
    auto [entry, isNew] = positions.try_emplace(state.getKey(), states.size());
    if (isNew) {
      states.push_back(std::move(state));
      continue;
    }
    State &twin = states[entry->second];
    if (state.getDoubt() < twin.getDoubt())
      twin = std::move(state);
  }
}

void mergeTrips(States &states) {
  std::map<std::vector<int64_t>, size_t> positions;
  for (State &state : std::exchange(states, {})) {
    std::vector<TaskAccess> accesses = std::exchange(state.accesses, {});
    auto [entry, isNew] = positions.try_emplace(state.getKey(), states.size());
    if (isNew) {
      state.accesses = std::move(accesses);
      states.push_back(std::move(state));
      continue;
    }
    std::vector<TaskAccess> &merged = states[entry->second].accesses;
    for (TaskAccess &access : merged)
      access.isConditional |= std::erase(accesses, access) == 0;
    for (TaskAccess &access : accesses) {
      access.isConditional = true;
      merged.push_back(std::move(access));
    }
  }
}

} // namespace tenure::check
