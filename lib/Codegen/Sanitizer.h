#ifndef TENURE_CODEGEN_SANITIZER_H
#define TENURE_CODEGEN_SANITIZER_H

namespace tenure {

enum class Sanitizer { None, Address, Thread };

} // namespace tenure

#endif // TENURE_CODEGEN_SANITIZER_H
