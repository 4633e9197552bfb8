#include "Dialect/Marks.h"
#include "Driver/Commands/Explanation.h"
#include "Driver/Commands/Output.h"
#include "Driver/Commands/Program.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
namespace json = llvm::json;

namespace tenure {

static unsigned getFirst(const Lines &lines) {
  return lines.empty() ? 0 : lines.front();
}

/// Stands for the source of the versions that run when arguments overlap.
static Location getRareLocation(MLIRContext *context) {
  return NameLoc::get(StringAttr::get(context, plainAttrName));
}

/// What happens to those versions would only confuse the reader.
static void relocateRareVersions(ModuleOp module) {
  Location rare = getRareLocation(module.getContext());
  module.walk([&](FunctionOpInterface function) {
    if (!function->hasAttr(plainAttrName))
      return;
    function->walk([&](Block *block) {
      for (BlockArgument argument : block->getArguments())
        argument.setLoc(rare);
      for (Operation &op : *block)
        op.setLoc(rare);
    });
  });
}

/// In the order of the source, and once each, though code may have been cloned.
static std::vector<Decision> arrange(std::vector<ReportEntry> entries,
                                     StringRef file) {
  std::multimap<unsigned, Decision> byLine;
  llvm::StringSet<> seen;
  for (ReportEntry &entry : entries) {
    // The list of buffers says more.
    if (entry.stage == getStageName(Stage::Ownership) && entry.action == "free")
      continue;
    if (entry.location == getRareLocation(entry.location.getContext()))
      continue;
    Lines lines = getLines(entry.location, file);
    Decision decision{std::move(entry), lines};
    if (seen.insert(llvm::utostr(getFirst(lines)) + describe(decision)).second)
      byLine.emplace(getFirst(lines), std::move(decision));
  }
  auto decisions = llvm::make_second_range(byLine);
  return {decisions.begin(), decisions.end()};
}

static FailureOr<Explanation> investigate(Program &program,
                                          PipelineOptions pipeline) {
  ModuleOp module = program.getModule();
  Explanation explanation;
  explanation.file = program.getSource().getBufferIdentifier();
  if (!isBytecode(program.getSource()))
    explanation.source = program.getSource().getBuffer();
  explanation.tasks = findTasks(module, explanation.file);

  pipeline.stopAtLoops = true;
  PipelineOptions asWritten = pipeline;
  asWritten.optLevel = 0;
  OwningOpRef<ModuleOp> plain = module.clone();
  if (failed(program.lower(*plain, asWritten)))
    return failure();

  // The context keeps a reference, and lives until the process ends.
  static std::vector<ReportEntry> entries;
  module.getContext()->disableMultithreading();
  collectReport(*module.getContext(), entries);
  if (failed(program.lower(module, pipeline, [&](StringRef pass) {
        if (pass == "tenure-fuse" || pass == "tenure-schedule")
          relocateRareVersions(module);
        // Planning merges buffers, and loses track of the lines that made them.
        if (pass == "tenure-dealloc")
          explanation.buffers = findBufferFates(module, explanation.file);
      })))
    return failure();
  explanation.decisions = arrange(std::move(entries), explanation.file);

  auto optimised = profileHeap(module);
  for (auto &[name, before] : profileHeap(*plain)) {
    auto *after = optimised.find(name);
    if (after != optimised.end() && !before.steps.empty())
      explanation.functions.push_back({name.str(), before, after->second});
  }
  return explanation;
}

static std::string formatText(const Explanation &explanation) {
  std::multimap<unsigned, std::string> notes;
  for (const Decision &decision : explanation.decisions)
    notes.emplace(getFirst(decision.lines), describe(decision));
  for (const BufferFate &buffer : explanation.buffers)
    notes.emplace(getFirst(buffer.lines), describe(buffer));

  std::string text;
  for (const auto &[line, note] : notes)
    text += explanation.file + (line ? ":" + llvm::utostr(line) : "") + ": " +
            note + "\n";
  for (const FunctionMemory &function : explanation.functions)
    text += describe(function) + "\n";
  return text.empty() ? "nothing to fuse, schedule or free\n" : text;
}

static std::string formatJson(const Explanation &explanation) {
  auto toText = [](const std::string &bytes) {
    return json::isUTF8(bytes) ? bytes : json::fixUTF8(bytes);
  };
  json::Array decisions, buffers, functions, tasks;
  for (const auto &[entry, lines] : explanation.decisions) {
    json::Object metrics;
    for (const Metric &metric : entry.metrics)
      metrics[metric.name] = metric.value;
    decisions.push_back(json::Object{{"stage", entry.stage},
                                     {"action", entry.action},
                                     {"done", entry.done},
                                     {"lines", json::Array(lines)},
                                     {"message", toText(entry.message)},
                                     {"advice", entry.advice},
                                     {"metrics", std::move(metrics)}});
  }
  for (const BufferFate &buffer : explanation.buffers)
    buffers.push_back(
        json::Object{{"lines", json::Array(buffer.lines)},
                     {"type", toText(buffer.type)},
                     {"fate", buffer.fate},
                     {"freedAfter", json::Array(buffer.freedAfter)}});
  for (const FunctionMemory &function : explanation.functions)
    functions.push_back(
        json::Object{{"name", toText(function.name)},
                     {"peakBefore", function.before.peak},
                     {"peakAfter", function.after.peak},
                     {"lowerBound", function.after.lowerBound},
                     {"dynamicSizes", function.hasDynamicSizes()}});
  for (const Task &task : explanation.tasks)
    tasks.push_back(json::Object{{"lines", json::Array(task.lines)},
                                 {"waitsFor", json::Array(task.waitsFor)}});
  return llvm::formatv(
      "{0:2}\n", json::Value(json::Object{{"file", toText(explanation.file)},
                                          {"decisions", std::move(decisions)},
                                          {"buffers", std::move(buffers)},
                                          {"functions", std::move(functions)},
                                          {"tasks", std::move(tasks)}}));
}

int explain(const CommonOptions &common, const ExplainOptions &options) {
  if (failed(checkNotInput(options.html, common.input)))
    return 1;
  Program *program = Program::load(common);
  if (!program)
    return 1;
  FailureOr<Explanation> explanation = investigate(*program, common.pipeline);
  if (failed(explanation))
    return 1;
  if (!options.html.empty() &&
      failed(writeFile(options.html, formatHtml(*explanation))))
    return 1;
  if (options.json)
    return failed(writeFile("-", formatJson(*explanation)));
  return options.html.empty() &&
         failed(writeFile("-", formatText(*explanation)));
}

} // namespace tenure
