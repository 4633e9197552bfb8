tenure_library(Ownership PASSES
  SOURCES
    Allocators.cpp
    Boundary.cpp
    Buffers.cpp
    Dealloc.cpp
    Emission.cpp
    EmitFrees.cpp
    EmitHolds.cpp
    Failures.cpp
    Normalize.cpp
    Plan.cpp
    Program.cpp
    ReleaseMerger.cpp
    Sharing.cpp
    Summaries.cpp
    Widening.cpp
  LINK TenureAnalysis TenureReport)
