# fuse_test(NAME [ENV VARIABLE=value...] [LABEL label] COMMAND words...)
function(fuse_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABEL" "ENV;COMMAND")
  add_test(NAME ${name} COMMAND ${arg_COMMAND})
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tools/mpi.env" mpi_settings REGEX "^OMPI")
  # PoCL would compile each kernel twice. MPI would load it into every process, where it
  # keeps Debian's HIP from starting.
  set(environment POCL_WORK_GROUP_SPECIALIZATION=0 HWLOC_COMPONENTS=-opencl
      "LAMMPS_PLUGIN_PATH=${FUSE_PLUGIN_DIR}" "XDG_CACHE_HOME=${CMAKE_BINARY_DIR}/cache"
      FUSE_OPTIONS= OMP_NUM_THREADS=1 OMP_WAIT_POLICY=passive ${mpi_settings} ${arg_ENV})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77
                                          LABELS "${arg_LABEL}" TIMEOUT 1500)
endfunction()

# CI has no time for these.
function(fuse_mark_long)
  set_property(TEST ${ARGN} APPEND PROPERTY LABELS long)
endfunction()
