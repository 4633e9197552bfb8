tenure_library(Analysis
  SOURCES
    Effects.cpp
    FlowGraph.cpp
    Overlap.cpp
    ReleasePoints.cpp
    Roots.cpp
  LINK TenureDialect)
