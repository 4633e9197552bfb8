tenure_library(Driver PASSES
  SOURCES
    Bufferize.cpp FastMath.cpp Shield.cpp Pipeline.cpp PlainMemRefs.cpp
    PrepareTensors.cpp PrepareTosa.cpp Registration.cpp StockNames.cpp
    TaskTensors.cpp
  LINK
    TenureFusion TenureSchedule TenureOwnership TenurePlanning TenureAsync
    TenureCheck TenureCodegen)

add_subdirectory(Commands)
