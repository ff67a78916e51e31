# FUSE under KOKKOS. Such a LAMMPS takes too long to build here, so the tests are given one.
set(FUSE_TEST_KOKKOS "" CACHE STRING "lmp programs with KOKKOS and with FUSE compiled in, as a list")

function(fuse_test_kokkos name program plugins)
  fuse_test(${name} LABEL kokkos
            ENV "FUSE_TEST_LMP=${program}" "FUSE_TEST_BUILD=${CMAKE_CURRENT_BINARY_DIR}"
                "FUSE_TEST_LAMMPS_SOURCE=${FUSE_LAMMPS_DIR}" "FUSE_TEST_PLUGINS=${plugins}"
                PYTHONDONTWRITEBYTECODE=1
            COMMAND ${Python3_EXECUTABLE} "${CMAKE_CURRENT_SOURCE_DIR}/test_kokkos.py")
endfunction()

if(FUSE_KOKKOS_BUILD)
  fuse_test_kokkos(kokkos_plugin "${FUSE_KOKKOS_BUILD}/lmp" "${FUSE_PLUGIN_DIR}")
  # The plug-in as it is without that option.
  set(plain "${CMAKE_CURRENT_BINARY_DIR}/without_kokkos")
  file(CONFIGURE OUTPUT "${plain}/fuse_packages.h" CONTENT "#define FUSE_PACKAGES \"MOLECULE\"\n")
  foreach(library libfuse_styles.so libfuse_styles_MOLECULE.so)
    file(CREATE_LINK "${FUSE_PLUGIN_DIR}/${library}" "${plain}/${library}" SYMBOLIC)
  endforeach()
  add_library(without_kokkos MODULE ../src/plugin/loader.cpp)
  set_target_properties(without_kokkos PROPERTIES CXX_STANDARD 17 PREFIX "" OUTPUT_NAME fuseplugin
                        LIBRARY_OUTPUT_DIRECTORY "${plain}" EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(without_kokkos PRIVATE "${plain}")
  target_link_libraries(without_kokkos PRIVATE fuse_lammps_headers)
elseif(NOT FUSE_TEST_KOKKOS)
  fuse_test_kokkos(kokkos "" "")
endif()
set(number 0)
foreach(program IN LISTS FUSE_TEST_KOKKOS)
  math(EXPR number "${number} + 1")
  fuse_test_kokkos(kokkos_compiled_in_${number} "${program}" "")
endforeach()
