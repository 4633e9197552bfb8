tenure_library(Async PASSES
  SOURCES
    Coroutines.cpp
    Cost.cpp
    Estimates.cpp
    Flatten.cpp
    Frames.cpp
    Helpers.cpp
    LinearForm.cpp
    LowerCoroutines.cpp
    LowerHandles.cpp
    Passes.cpp
    Payloads.cpp
    RefCount.cpp
    RuntimeLibrary.cpp
    TaskPlans.cpp
    Unwinding.cpp
  LINK TenureAnalysis TenureDialect TenureReport)
