# Bundles viewer/ into dwell_report. That takes esbuild milliseconds, so it is done while configuring, and the build
# configures again whenever one of the viewer's files changes.
find_program(DWELL_ESBUILD esbuild REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(dwell_report PRIVATE ZLIB::ZLIB)

block()
  set(viewer ${PROJECT_SOURCE_DIR}/viewer/src)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${viewer}/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

  file(READ ${viewer}/body.html body)
  foreach(entry IN ITEMS main.ts style.css)
    get_filename_component(name ${entry} NAME_WE)
    execute_process(COMMAND ${DWELL_ESBUILD} ${viewer}/${entry} --bundle --minify --target=es2020 --log-level=warning
      OUTPUT_VARIABLE ${name} COMMAND_ERROR_IS_FATAL ANY)
    string(SHA256 hash "${${name}}")
    string(REGEX REPLACE ".." "\\\\x\\0" ${name}_hash ${hash})
  endforeach()

  file(CONFIGURE OUTPUT page/assets.cpp @ONLY CONTENT [[#include "report/page/assets.h"
namespace dwell {
const std::string_view kPageBody = R"asset(@body@)asset";
const PageAsset kPageScript = {R"asset(@main@)asset", {"@main_hash@", 32}};
const PageAsset kPageStyle = {R"asset(@style@)asset", {"@style_hash@", 32}};
}
]])
  target_sources(dwell_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page/assets.cpp)
endblock()
