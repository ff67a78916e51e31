# The kernel cache, HIP, and the tests on mock devices. Sets FUSE_TEST_GPUS, the back ends that get
# the whole suite.

target_sources(test_kernels PRIVATE kernel_variants.cpp test_cache.cpp)
target_sources(test_styles PRIVATE test_devices.cpp)

# Hundreds of tests would each start LAMMPS only to skip.
set(FUSE_TEST_GPUS opencl cuda)
if(TARGET fuse_hip AND EXISTS /dev/kfd)
  list(APPEND FUSE_TEST_GPUS hip)
else()
  fuse_test(hip LABEL hip COMMAND test_kernels --gtest_filter=*/hip_*)
endif()

function(fuse_add_mock name)
  list(TRANSFORM ARGN PREPEND mocks/)
  add_library(mock_${name} MODULE mocks/driver.cpp ${ARGN})
  fuse_configure(mock_${name})
  target_link_libraries(mock_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(test_kernels mock_${name})
  add_dependencies(test_styles mock_${name})
endfunction()

# Real GPUs are hidden from these tests. Further words are more of the environment.
function(fuse_mock_test name mock words program filter)
  fuse_test(${name} LABEL mock COMMAND ${program} --gtest_filter=${filter}
            ENV "LD_PRELOAD=$<TARGET_FILE:mock_${mock}>" "FUSE_MOCK=${words}" CUDA_VISIBLE_DEVICES=-1
                HIP_VISIBLE_DEVICES=-1 GPU_DEVICE_ORDINAL=-1 ${ARGN})
endfunction()

if(TARGET fuse_opencl)
  find_package(OpenCL REQUIRED)
  fuse_add_mock(opencl opencl.cpp)
  target_include_directories(mock_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  fuse_mock_test(opencl_choice opencl "" test_styles MockOpenCL.*)
  fuse_mock_test(opencl_failure opencl "" test_styles MockFailure.*)
  # With 32 lanes for an atom, these narrow sub-groups need shared memory too.
  fuse_mock_test(opencl_shuffle_intel_macros opencl intel=8 test_kernels */opencl_shuffle
                 FUSE_TEST_SHUFFLES=3,8)
  fuse_mock_test(opencl_shuffle_khronos_macros opencl khronos=16 test_kernels */opencl_shuffle
                 FUSE_TEST_SHUFFLES=4,16)
  fuse_mock_test(opencl_shuffle_khronos opencl "khronos=32 narrower=16" test_styles MockSubGroups.*)
endif()

if(TARGET fuse_hip)
  fuse_test_program(test_hiprtc test_hiprtc.cpp kernel_variants.cpp)
  target_link_libraries(test_hiprtc PRIVATE fuse_engine fuse_hip_api GTest::gmock_main)
  fuse_test(hiprtc COMMAND test_hiprtc)

  fuse_add_mock(hip hip_blocks.cpp hip_programs.cpp hip_runtime.cpp)
  target_include_directories(mock_hip SYSTEM PRIVATE "${FUSE_HIP_DIR}")
  target_compile_definitions(mock_hip PRIVATE __HIP_PLATFORM_AMD__
    "FUSE_MOCK_COMPILER=\"${CMAKE_CXX_COMPILER}\"" "FUSE_MOCK_HIPRTC=\"${FUSE_HIPRTC_LIBRARY}\""
    "FUSE_MOCK_LANGUAGE=\"${CMAKE_CURRENT_SOURCE_DIR}/mocks/hip_language.h\"")
  foreach(warp 32 64)
    fuse_mock_test(mock_hip_${warp}_macros hip warp=${warp} test_kernels */hip_shuffle
                   FUSE_TEST_SHUFFLES=5,${warp})
  endforeach()
  fuse_mock_test(mock_hip hip warp=64 test_styles MockHip.*)
  fuse_mock_test(mock_hip_choice hip warp=64 test_styles MockHipChoice.*)
else()
  fuse_test(hiprtc COMMAND sh -c "echo HIP is not installed && exit 77")
endif()
