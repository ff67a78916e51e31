# LAMMPS's own force-style tests, on FUSE's kernels.

set(upstream "${FUSE_LAMMPS_DIR}/unittest/force-styles")
file(GLOB_RECURSE shared_support "${FUSE_LAMMPS_DIR}/unittest/error_stats.cpp"
     "${FUSE_LAMMPS_DIR}/unittest/yaml_writer.cpp")
add_library(upstream_support OBJECT "${upstream}/test_main.cpp" "${upstream}/test_config_reader.cpp"
            ${shared_support})
target_include_directories(upstream_support SYSTEM PUBLIC "${upstream}" "${FUSE_LAMMPS_DIR}/unittest")
target_compile_definitions(upstream_support PRIVATE "TEST_INPUT_FOLDER=${upstream}/tests")
target_compile_options(upstream_support PRIVATE -O0 -w)
target_link_libraries(upstream_support PUBLIC tested_lammps PkgConfig::YAML)

add_library(under_the_suffix OBJECT test_reference.cpp)
fuse_configure(under_the_suffix)
target_link_libraries(under_the_suffix PRIVATE upstream_support)
foreach(tester pair_style bond_style angle_style dihedral_style improper_style fix_timestep)
  add_executable(test_${tester} "${upstream}/test_${tester}.cpp")
  target_compile_options(test_${tester} PRIVATE -O0 -w)
  target_link_libraries(test_${tester} PRIVATE upstream_support under_the_suffix)
  set_target_properties(test_${tester} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(test_${tester} fuseplugin)
endforeach()

# Each is a file's name and, unless it is a pair style's, the kernel that has to run.
set(FUSE_REFERENCES
    mol-pair-lj_cut mol-pair-hybrid-overlay mol-pair-hybrid_multiple
    mol-pair-lj_cut_coul_cut mol-pair-lj_cut_coul_long mol-pair-lj_cut_coul_table
    mol-pair-lj_cut_coul_debye mol-pair-lj_cut_coul_dsf mol-pair-coul_cut mol-pair-coul_long
    mol-pair-coul_table mol-pair-lj_charmm_coul_charmm mol-pair-lj_charmm_coul_long
    mol-pair-lj_charmm_coul_table mol-pair-lj_charmmfsw_coul_long mol-pair-lj_charmmfsw_coul_table
    mol-pair-buck_coul_long mol-pair-buck_coul_table mol-pair-lj_class2_coul_long
    mol-pair-lj_class2_coul_table mol-pair-lj_cut_tip4p_long mol-pair-lj_cut_tip4p_table
    mol-pair-born mol-pair-buck mol-pair-lj_expand mol-pair-morse mol-pair-soft mol-pair-yukawa
    mol-pair-zbl mol-pair-table mol-pair-hybrid mol-pair-hybrid-scaled atomic-pair-born
    atomic-pair-table_linear atomic-pair-table_spline atomic-pair-eam atomic-pair-eam_real
    atomic-pair-eam_alloy atomic-pair-eam_alloy_real atomic-pair-eam_fs atomic-pair-eam_fs_real
    atomic-pair-hybrid-eam atomic-pair-hybrid-eam_fs manybody-pair-sw manybody-pair-sw-multi
    manybody-pair-sw_twobody manybody-pair-sw_twothree manybody-pair-tersoff
    manybody-pair-tersoff_shift
    bond-harmonic:bond_harmonic bond-fene:bond_fene angle-harmonic:angle_harmonic
    angle-charmm:angle_charmm angle-cosine:angle_cosine angle-hybrid:angle_harmonic
    dihedral-charmm:pair_14 dihedral-charmmfsw:pair_14 dihedral-opls:torsion_powers
    dihedral-harmonic:torsion_wave dihedral-fourier:torsion_wave
    dihedral-multi_harmonic:torsion_powers dihedral-hybrid:torsion_wave
    improper-harmonic:torsion_harmonic improper-cvff:torsion_powers improper-hybrid:torsion_harmonic
    kspace-pppm:pppm kspace-pppm_tri:pppm kspace-pppm_tilted:pppm kspace-pppm_slab:pppm
    kspace-pppm_nozforce:pppm kspace-pppm_tiled:pppm kspace-pppm_tip4p:pppm
    kspace-pppm_tip4p_slab:pppm kspace-pppm_tip4p_nozforce:pppm
    fix-timestep-shake_bond:shake_2 fix-timestep-shake_angle:\(settle|shake_triangle\))
# Not every version of LAMMPS has a slab in a tilted box.
if(EXISTS "${upstream}/tests/kspace-pppm_tri_slab.yaml")
  list(APPEND FUSE_REFERENCES kspace-pppm_tri_slab:pppm)
endif()

function(fuse_test_references device precision)
  set(way ${device}_${precision})
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${way}")
  foreach(entry IN LISTS FUSE_REFERENCES)
    string(REGEX MATCH "^(([a-z]+)-[^:]+):?(.*)" entry "${entry}")
    set(reference ${CMAKE_MATCH_1})
    set(kernel "${CMAKE_MATCH_3}")
    string(REGEX REPLACE "^(mol|atomic|manybody|kspace)_style" pair_style tester ${CMAKE_MATCH_2}_style)
    string(REPLACE fix_style fix_timestep tester ${tester})
    set(filter Fuse.*:*.plain:*.extract)
    if(reference MATCHES "(coul|tip4p)_table$")
      set(filter Fuse.*)
    endif()
    fuse_test(${way}_${reference} LABEL ${device}
              ENV "FUSE_OPTIONS=device ${device} precision ${precision} tune off" "FUSE_TEST_KERNEL=${kernel}"
                  "LAMMPS_POTENTIALS=${FUSE_LAMMPS_DIR}/potentials"
              COMMAND test_${tester} "${upstream}/tests/${reference}.yaml" --gtest_filter=${filter})
    set_tests_properties(${way}_${reference} PROPERTIES
                         WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${way}")
  endforeach()
endfunction()
