tenure_library(Driver PASSES
  SOURCES Bufferize.cpp ExpandAggregates.cpp FastMath.cpp Pipeline.cpp PlainMemRefs.cpp
    PrepareTosa.cpp Registration.cpp SeparateTensors.cpp Shield.cpp StockNames.cpp
    TaskTensors.cpp
  LINK
    TenureFusion TenureSchedule TenureOwnership TenurePlanning TenureAsync
    TenureCheck TenureCodegen)

add_subdirectory(Commands)
