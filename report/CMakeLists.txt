file(GLOB report_sources CONFIGURE_DEPENDS *.c)
add_library(trowel_report STATIC ${report_sources})
target_include_directories(trowel_report PUBLIC ..)
target_link_libraries(trowel_report PUBLIC trowel_static)
