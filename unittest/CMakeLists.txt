include(fuse_test.cmake)

find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
find_package(CUDAToolkit QUIET)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

find_library(lammps_library lammps PATHS "${FUSE_TEST_LAMMPS}" NO_DEFAULT_PATH NO_CACHE REQUIRED)
add_library(tested_lammps INTERFACE)
target_link_libraries(tested_lammps INTERFACE "${lammps_library}" fuse_lammps_headers MPI::MPI_CXX
                                              GTest::gmock)

function(fuse_test_program name)
  add_executable(${name} ${ARGN})
  fuse_configure(${name})
  set_target_properties(${name} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(${name} fuseplugin)
endfunction()

fuse_test_program(test_styles simulation.cpp backends.cpp comparison.cpp test_agreement.cpp
                  test_interface.cpp test_runs.cpp test_stages.cpp test_ensembles.cpp test_stock_code.cpp
                  test_ranks.cpp molecules.cpp test_electrostatics.cpp test_molecules.cpp test_water.cpp
                  test_materials.cpp test_hybrids.cpp materials.cpp test_dpd.cpp test_sph.cpp test_iad.cpp
                  test_tuner.cpp test_versions.cpp test_check.cpp test_faults.cpp test_restarts.cpp
                  test_virial.cpp)
target_link_libraries(test_styles PRIVATE tested_lammps)
fuse_match_lammps(test_styles)
# It only drives LAMMPS, and would take twice as long to compile.
target_compile_options(test_styles PRIVATE -O0)
target_compile_definitions(test_styles PRIVATE "FUSE_LAMMPS_DIR=\"${FUSE_LAMMPS_DIR}\"")

# The engine finds its device modules beside the binary that holds it.
fuse_test_program(test_kernels test_kernels.cpp test_planner.cpp test_lists.cpp)
target_link_libraries(test_kernels PRIVATE fuse_engine GTest::gmock)
foreach(backend opencl cuda hip)
  file(RELATIVE_PATH module "${CMAKE_CURRENT_BINARY_DIR}" "${FUSE_PLUGIN_DIR}/libfuse_${backend}.so")
  file(CREATE_LINK "${module}" "${CMAKE_CURRENT_BINARY_DIR}/libfuse_${backend}.so" SYMBOLIC)
endforeach()
if(TARGET CUDA::nvrtc)
  # The target CUDA::nvrtc would bring the driver, which a machine with no GPU lacks.
  target_link_libraries(test_kernels PRIVATE CUDA::toolkit "${CUDA_nvrtc_LIBRARY}")
  target_compile_definitions(test_kernels PRIVATE FUSE_HAVE_NVRTC)
endif()

# What a LAMMPS with ENABLE_TESTING has as its target style_tests.
set(upstream "${FUSE_LAMMPS_DIR}/unittest/force-styles")
file(GLOB_RECURSE shared_support "${FUSE_LAMMPS_DIR}/unittest/error_stats.cpp"
     "${FUSE_LAMMPS_DIR}/unittest/yaml_writer.cpp")
add_library(style_tests STATIC "${upstream}/test_main.cpp" "${upstream}/test_config_reader.cpp"
            ${shared_support})
target_include_directories(style_tests SYSTEM PUBLIC "${upstream}" "${FUSE_LAMMPS_DIR}/unittest")
target_compile_definitions(style_tests PRIVATE "TEST_INPUT_FOLDER=${upstream}/tests")
target_compile_options(style_tests PRIVATE -O0 -w)
fuse_match_lammps(style_tests)
target_link_libraries(style_tests PUBLIC tested_lammps PkgConfig::YAML)
include(references.cmake)
include(devices.cmake)

fuse_test(interface COMMAND test_styles --gtest_filter=Interface.*:FixFuse.*:Properties.*:CheckCommand.*)
fuse_test(out_of_memory ENV MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=16384
          COMMAND test_styles --gtest_filter=OutOfMemory.*)
fuse_test(kernel_cache COMMAND test_kernels --gtest_filter=KernelCache.*:DeviceMemory.*)
fuse_test(planner COMMAND test_kernels --gtest_filter=Planner.*:TunersWalk.*:Noise.*:Stencils.*:IndexChecks.*)
fuse_test(fluid_statistics COMMAND test_styles --gtest_filter=DpdStatistics.*:SphExamples.*:IadCommands.*)
foreach(model spce tip4p)
  fuse_test(density_of_${model} LABEL long COMMAND test_styles --gtest_filter=LongWaterRuns.*Density/${model})
  fuse_test(drift_of_${model} COMMAND test_styles --gtest_filter=LongWaterRuns.Drift*/${model})
endforeach()
fuse_test(opencl_optimiser LABEL opencl ENV POCL_EXTRA_BUILD_FLAGS=
          COMMAND test_kernels --gtest_filter=Optimiser.TakesEachFile)
fuse_test(opencl_optimiser_all LABEL opencl ENV POCL_EXTRA_BUILD_FLAGS=
          COMMAND test_kernels --gtest_filter=Optimiser.TakesEveryVariant)
fuse_mark_long(opencl_optimiser_all)
fuse_test(nvrtc COMMAND test_kernels --gtest_filter=Nvrtc.*)

foreach(device cpu ${FUSE_TEST_GPUS})
  foreach(precision mixed double)
    set(way ${device}_${precision})
    set(lengthy Ensembles.*/${way}:Runs.Conserve*/${way}:Leaks.AThousand*/${way}:Faults.AnExplosion*/${way})
    fuse_test(${way} LABEL ${device} COMMAND test_styles --gtest_filter=*/${way}*-*reduce*:${lengthy})
    fuse_test(${way}_lengthy LABEL ${device} COMMAND test_styles --gtest_filter=${lengthy})
    # Each number of ranks gets the cases that it can add most to.
    set(slow *reduce*:*simd*:*threads_3*:*threads_4*:*Conserve*:Ensembles*:Faults*:Leaks*)
    set(molecules Mesh.Agrees*/${way}:Bonded.Agree*Stock/${way}:Bonded.Get*/${way}:Shake.Holds*/${way}:Sites.Agree*/${way}:ManyBody.Agree*Stock/${way}:Dpd.*/${way}:Sph.*/${way}:Iad.*/${way})
    set(filter_2 */${way}*-${slow})
    set(filter_3 Agreement*/${way}*:Random*/${way}:Ranks*/${way}*-${slow})
    set(filter_4 Agreement*/${way}_*tilted*:RandomSystems*/${way}:Ranks*/${way}*-${slow})
    set(filter_8 Ranks*/${way}*)
    if(device STREQUAL cpu)
      string(PREPEND filter_3 ${molecules}:)
      string(PREPEND filter_8 ${molecules}:)
    endif()
    foreach(ranks 2 3 4 8)
      fuse_test(${way}_${ranks}_ranks LABEL ${device}
                COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_styles>
                        --gtest_filter=${filter_${ranks}})
      set_tests_properties(${way}_${ranks}_ranks PROPERTIES PROCESSORS 2)
      if(device STREQUAL opencl OR (precision STREQUAL double AND ranks GREATER 2))
        fuse_mark_long(${way}_${ranks}_ranks)
      endif()
    endforeach()
    fuse_test(${way}_lists LABEL ${device} COMMAND test_kernels --gtest_filter=Lists.*/${way}*)
  endforeach()
endforeach()
# PoCL takes about a second for each variant of a kernel, and there are over a thousand.
fuse_mark_long(opencl_double opencl_double_lengthy opencl_mixed_lengthy drift_of_tip4p)
set_tests_properties(opencl_mixed PROPERTIES COST 1000)
set(sample RandomSystems.*/@:Ranks.Agree*/@:Ranks.CanOwn*/@:Dpd.Polymers*/@:Sph.Summed*/@:Bonded.Get*/@:Check.Stops*/@)
string(REPLACE @ opencl_double sample ${sample})
fuse_test(opencl_double_sample LABEL opencl
          COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:test_styles> --gtest_filter=${sample})
fuse_test_references("" cpu ${FUSE_TEST_GPUS})

foreach(device ${FUSE_TEST_GPUS})
  foreach(reduce shared shuffle)
    fuse_test(${device}_${reduce}_lanes LABEL ${device} COMMAND test_styles --gtest_filter=*/${device}*reduce_${reduce}*)
    fuse_test(${device}_${reduce}_macros LABEL ${device} COMMAND test_kernels --gtest_filter=*/${device}_${reduce})
  endforeach()
endforeach()

# Loaders built for another version, other integer sizes and no MPI, each in a folder of its own.
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/other_version/version.h" "#define LAMMPS_VERSION \"2 Aug 2023\"\n")
foreach(kind version tagint MPI)
  add_library(misfit_${kind} MODULE ../src/plugin/loader.cpp)
  set_target_properties(misfit_${kind} PROPERTIES CXX_STANDARD 17 PREFIX "" OUTPUT_NAME fuseplugin
                        LIBRARY_OUTPUT_DIRECTORY misfit_${kind} EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(misfit_${kind} SYSTEM PRIVATE "${FUSE_LAMMPS_DIR}/src" "${CMAKE_BINARY_DIR}/generated")
endforeach()
target_include_directories(misfit_version PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/other_version")
target_link_libraries(misfit_version PRIVATE fuse_lammps_headers)
target_compile_definitions(misfit_tagint PRIVATE LAMMPS_BIGBIG)
target_link_libraries(misfit_tagint PRIVATE MPI::MPI_CXX)
target_include_directories(misfit_MPI PRIVATE "${FUSE_LAMMPS_DIR}/src/STUBS")

set(script_environment "FUSE_TEST_LMP=${FUSE_TEST_LAMMPS}/lmp" "FUSE_TEST_BUILD=${CMAKE_CURRENT_BINARY_DIR}"
                       "FUSE_TEST_LAMMPS_SOURCE=${FUSE_LAMMPS_DIR}" PYTHONDONTWRITEBYTECODE=1)
foreach(model openmp openacc)
  fuse_test_program(launcher_${model} ../examples/standalone/launcher.cpp)
  target_include_directories(launcher_${model} PRIVATE ../lib)
  target_compile_options(launcher_${model} PRIVATE -f${model})
  target_link_options(launcher_${model} PRIVATE -f${model})
endforeach()
set_target_properties(launcher_openacc PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
foreach(script programs shocks standalone fields manual sweep install compiled_in)
  fuse_test(${script} ENV ${script_environment}
            COMMAND ${Python3_EXECUTABLE} "${CMAKE_CURRENT_SOURCE_DIR}/test_${script}.py")
endforeach()
set_tests_properties(compiled_in PROPERTIES PROCESSORS 2)
include(kokkos.cmake)

# It counts the bins of LAMMPS's sort.
set_source_files_properties(test_ranks.cpp PROPERTIES COMPILE_OPTIONS -fno-access-control)
