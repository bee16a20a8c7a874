# Run as a script: writes OUTPUT, a header with one string for each file in the list INPUTS.
set(content "// Generated from the kernels folder.\n#pragma once\n\n#include <string_view>\n\nnamespace eigen_cl::detail::embedded {\n")
foreach(input IN LISTS INPUTS)
  get_filename_component(name "${input}" NAME)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  file(READ "${input}" text)
  string(APPEND content "\ninline constexpr std::string_view ${identifier} = R\"embedded(${text})embedded\";\n")
endforeach()
file(WRITE "${OUTPUT}" "${content}\n}  // namespace eigen_cl::detail::embedded\n")
