# Writes the FILES below ROOT into the C++ source OUTPUT, for compilation at run time.
set(entries "")
foreach(file IN LISTS FILES)
  file(READ "${ROOT}/${file}" text)
  string(APPEND entries "      {\"${file}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"gpu/kernel_source.h\"

const std::map<std::string, std::string> &fuse::gpu::embedded_files()
{
  static const std::map<std::string, std::string> files = {
${entries}  };
  return files;
}
")
