tenure_library(Fusion PASSES
  SOURCES Fuse.cpp
  LINK TenureAnalysis TenureReport)
