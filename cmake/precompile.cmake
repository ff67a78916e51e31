# For CMAKE_PROJECT_INCLUDE in a build of LAMMPS. Most of its files take longer over these headers
# than over their own code, so this saves a third of the time.
if(PROJECT_NAME STREQUAL lammps)
  cmake_language(DEFER CALL target_precompile_headers lammps PRIVATE
                 "$<$<COMPILE_LANGUAGE:CXX>:${PROJECT_SOURCE_DIR}/../src/utils.h>"
                 "$<$<COMPILE_LANGUAGE:CXX>:<map$<ANGLE-R>>" "$<$<COMPILE_LANGUAGE:CXX>:<cmath$<ANGLE-R>>")
endif()
