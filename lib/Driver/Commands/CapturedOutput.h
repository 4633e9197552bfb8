#ifndef TENURE_DRIVER_COMMANDS_CAPTUREDOUTPUT_H
#define TENURE_DRIVER_COMMANDS_CAPTUREDOUTPUT_H

#include <string>

namespace tenure {

/// Collects what the process writes to standard output while it exists.
class CapturedOutput {
public:
  CapturedOutput();
  ~CapturedOutput();
  CapturedOutput(const CapturedOutput &) = delete;

  std::string getText() const;

private:
  int original, memory;
};

} // namespace tenure

#endif // TENURE_DRIVER_COMMANDS_CAPTUREDOUTPUT_H
