dwell_library(report PUBLIC dwell_analysis)
foreach(layer IN ITEMS formats symbolize binary)
  if(TARGET dwell_${layer})
    target_link_libraries(dwell_report PUBLIC dwell_${layer})
  endif()
endforeach()

# macOS ships one ncurses, which handles wide characters.
find_library(DWELL_NCURSES NAMES ncursesw ncurses REQUIRED)
target_link_libraries(dwell_report PRIVATE ${DWELL_NCURSES})

include(page/page.cmake OPTIONAL)
