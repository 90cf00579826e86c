dwell_library(report PUBLIC dwell_analysis dwell_formats dwell_symbolize dwell_binary)

# macOS ships one ncurses, which handles wide characters.
find_library(DWELL_NCURSES NAMES ncursesw ncurses REQUIRED)
target_link_libraries(dwell_report PRIVATE ${DWELL_NCURSES})

include(page/page.cmake)
