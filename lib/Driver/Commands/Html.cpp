// The page of `tenure explain --html`. It has no script, and all text from the
// program goes through `escape`.

#include "Driver/Commands/Explanation.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;

namespace tenure {

static constexpr StringLiteral head = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;
  max-width: 1100px; margin: 0 auto; padding: 0 16px 48px }
h1 { font-size: 22px; overflow-wrap: anywhere }
h2 { font-size: 17px; margin-top: 32px }
nav a { margin-right: 16px }
a { color: #1f5fbf }
.scroll { overflow: auto; max-height: 420px }
svg text { font: 12px system-ui, sans-serif; fill: #1c2330 }
.before { fill: #d5d9e0; background: #d5d9e0 }
.after { fill: #2f7ed8; background: #2f7ed8 }
.key { display: inline-block; width: 12px; height: 12px; margin: 0 4px 0 12px }
.line { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap;
  overflow-wrap: anywhere; padding-left: 64px; text-indent: -56px;
  border-left: 5px solid transparent }
.line > a { display: inline-block; width: 56px; text-indent: 0; color: #6b7482;
  text-decoration: none; user-select: none }
.line:target { background: #fff3bf }
.note { font-size: 13px; margin: 2px 0 2px 69px; padding: 1px 8px;
  border-radius: 4px; overflow-wrap: anywhere }
.done { background: #e2f4e5 } .refused { background: #fdeadb }
.buffer { background: #e6eefb }
.groups li { border-left: 5px solid; padding-left: 8px; margin: 2px 0;
  list-style: none }
.groups { padding: 0 }
</style>
)";

static std::string escape(StringRef text) {
  std::string escaped;
  raw_string_ostream stream(escaped);
  printHTMLEscaped(text, stream);
  return escaped;
}

static std::string getColour(unsigned group) {
  return formatv("hsl({0} 65% 45%)", group * 137 % 360);
}

/// The lines that were fused with each other, by their first line.
static std::map<unsigned, Lines> findGroups(ArrayRef<Decision> decisions) {
  std::map<unsigned, unsigned> indices;
  IntEqClasses classes;
  for (const auto &[entry, lines] : decisions) {
    if (!entry.done || entry.stage != getStageName(Stage::Fusion) ||
        lines.size() < 2)
      continue;
    for (unsigned line : lines) {
      indices.try_emplace(line, indices.size());
      classes.grow(indices.size());
      classes.join(indices[lines.front()], indices[line]);
    }
  }
  std::map<unsigned, Lines> byLeader, groups;
  for (auto [line, index] : indices)
    byLeader[classes.findLeader(index)].push_back(line);
  for (const Lines &lines : make_second_range(byLeader))
    groups[lines.front()] = lines;
  return groups;
}

static void drawTimeline(raw_ostream &page, const FunctionMemory &function) {
  constexpr double width = 1000, height = 140;
  int64_t top = std::max({function.before.peak, function.after.peak});
  // One allocation makes no timeline.
  if (top == 0 || function.before.steps.size() < 2)
    return;
  page << "<svg viewBox='0 0 1000 160' role='img' aria-label='Live heap'>";
  for (auto [style, profile] : {std::pair("before", &function.before),
                                std::pair("after", &function.after)}) {
    page << "<path opacity='.8' class='" << style << "' d='M0 160";
    for (auto [index, bytes] : enumerate(profile->steps))
      page << formatv("V{0:F1}H{1:F1}", 160 - height * bytes / top,
                      width * (index + 1) / profile->steps.size());
    page << "V160Z'/>";
  }
  page << "<path stroke='#6b7482' stroke-dasharray='4' d='M0 20H1000'/>"
       << "<text y='14'>" << formatBytes(top) << "</text></svg>\n";
}

static void writeMemory(raw_ostream &page, const Explanation &explanation) {
  page << "<h2 id='memory'>Memory</h2><p>Live heap, in the order of "
          "allocations and frees:<span class='key before'></span>as written"
          "<span class='key after'></span>optimised</p>\n";
  for (const FunctionMemory &function : explanation.functions) {
    page << "<p>" << escape(describe(function)) << "</p>";
    drawTimeline(page, function);
  }
  if (explanation.functions.empty())
    page << "<p>No function allocates.</p>";
}

static void writeGroups(raw_ostream &page,
                        const std::map<unsigned, Lines> &groups) {
  page << "<h2 id='fusion'>Fusion groups</h2><ul class='groups scroll'>\n";
  for (auto [group, lines] : enumerate(make_second_range(groups))) {
    page << "<li style='border-color:" << getColour(group) << "'>Lines";
    for (unsigned line : lines)
      page << formatv(" <a href='#L{0}'>{0}</a>", line);
    page << "</li>\n";
  }
  page << "</ul>" << (groups.empty() ? "<p>Nothing was fused.</p>" : "");
}

/// Each task stands one column to the right of the last that it waits for.
static void writeTasks(raw_ostream &page, ArrayRef<Task> tasks) {
  page << "<h2 id='tasks'>Tasks</h2>";
  if (tasks.empty()) {
    page << "<p>The program starts no task.</p>";
    return;
  }
  constexpr unsigned columnWidth = 130, rowHeight = 40;
  std::vector<unsigned> columns, rows, heights;
  for (const Task &task : tasks) {
    unsigned column = 0;
    for (unsigned earlier : task.waitsFor)
      column = std::max(column, columns[earlier] + 1);
    heights.resize(std::max<size_t>(heights.size(), column + 1));
    columns.push_back(column);
    rows.push_back(heights[column]++);
  }
  page << formatv("<p>A task waits for those that it is joined to on its left."
                  "</p><div class='scroll'><svg width='{0}' height='{1}'>\n",
                  heights.size() * columnWidth,
                  *max_element(heights) * rowHeight);
  for (auto [index, task] : enumerate(tasks))
    for (unsigned earlier : task.waitsFor)
      page << formatv(
          "<path stroke='#6b7482' d='M{0} {1}L{2} {3}'/>",
          columns[earlier] * columnWidth + 90, rows[earlier] * rowHeight + 14,
          columns[index] * columnWidth, rows[index] * rowHeight + 14);
  for (auto [index, task] : enumerate(tasks))
    page << formatv(
        "<a href='#L{2}'><g transform='translate({0} {1})'><rect "
        "width='90' height='28' rx='5' fill='#e6eefb'/><text x='45' "
        "y='18' text-anchor='middle'>line {2}</text></g></a>\n",
        columns[index] * columnWidth, rows[index] * rowHeight,
        task.lines.empty() ? 0 : task.lines.front());
  page << "</svg></div>";
}

static void writeSource(raw_ostream &page, const Explanation &explanation,
                        const std::map<unsigned, Lines> &groups) {
  std::map<unsigned, std::string> notes, colours;
  auto annotate = [&](const Lines &lines, StringRef style, StringRef text) {
    notes[lines.empty() ? 0 : lines.front()] +=
        formatv("<div class='note {0}'>{1}</div>\n", style, escape(text));
  };
  for (const Decision &decision : explanation.decisions)
    annotate(decision.lines, decision.entry.done ? "done" : "refused",
             describe(decision));
  for (const BufferFate &buffer : explanation.buffers)
    annotate(buffer.lines, "buffer", describe(buffer));
  for (auto [group, lines] : enumerate(make_second_range(groups)))
    for (unsigned line : lines)
      colours[line] = " style='border-color:" + getColour(group) + "'";

  page << "<h2 id='source'>Source</h2>\n" << notes[0];
  // The rest of a longer line is a model's weights.
  constexpr size_t longestLine = 400;
  unsigned number = 0;
  for (StringRef line : split(explanation.source.rtrim(), '\n')) {
    ++number;
    page << formatv("<div class='line' id='L{0}'{1}><a href='#L{0}'>{0}</a>",
                    number, colours[number])
         << escape(line.rtrim().take_front(longestLine))
         << (line.size() > longestLine ? "&hellip;" : "") << "</div>\n"
         << notes[number];
  }
}

std::string formatHtml(const Explanation &explanation) {
  std::string text;
  raw_string_ostream page(text);
  page << head
       << formatv("<title>{0}</title><h1>{0}</h1>\n", escape(explanation.file))
       << "<nav><a href='#memory'>Memory</a><a href='#fusion'>Fusion groups</a>"
          "<a href='#tasks'>Tasks</a><a href='#source'>Source</a></nav>\n";
  std::map<unsigned, Lines> groups = findGroups(explanation.decisions);
  writeMemory(page, explanation);
  writeGroups(page, groups);
  writeTasks(page, explanation.tasks);
  writeSource(page, explanation, groups);
  page << "</html>\n";
  return text;
}

} // namespace tenure
