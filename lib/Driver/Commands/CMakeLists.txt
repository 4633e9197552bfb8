tenure_library(Commands
  SOURCES Build.cpp Input.cpp Output.cpp Program.cpp Run.cpp
  LINK TenureDriver)
