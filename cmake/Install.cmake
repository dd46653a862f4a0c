# What `cmake --install` puts where. The components "cli" and "window" are the two Debian packages.
set(resources ${PROJECT_SOURCE_DIR}/resources)
set(data ${CMAKE_INSTALL_DATADIR})

install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/NameInstalledProgram.cmake ALL_COMPONENTS)

function(install_program target folder)
    target_link_options(${target} PRIVATE LINKER:-z,relro,-z,now)
    # Libraries outside the system's folders, such as a Qt of one's own, must still be found.
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target} DESTINATION ${folder})
endfunction()

# Installs a file that names a program by its full path, which only `cmake --install --prefix` settles.
function(install_naming source folder placeholder program)
    cmake_path(GET source FILENAME name)
    string(REGEX REPLACE "\\.in$" "" name ${name})
    install(FILES ${source} DESTINATION ${folder} RENAME ${name})
    install(CODE "name_installed_program([[${source}]] [[${folder}/${name}]] [[${placeholder}]] [[${program}]])")
endfunction()

function(install_help program)
    install(FILES ${resources}/man/${program}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES ${resources}/completion/loadline.bash DESTINATION ${data}/bash-completion/completions RENAME ${program})
endfunction()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cli)
install_program(loadline-cli ${CMAKE_INSTALL_BINDIR})
install_help(loadline-cli)
install(FILES ${resources}/completion/loadline.zsh DESTINATION ${data}/zsh/site-functions RENAME _loadline)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${data}/doc/loadline-cli/manual)

install_program(loadline-perf-helper ${CMAKE_INSTALL_LIBEXECDIR}/loadline)
install_naming(${resources}/polkit/org.loadline.perf-helper.policy.in ${data}/polkit-1/actions
    "@HELPER@" ${CMAKE_INSTALL_LIBEXECDIR}/loadline/loadline-perf-helper)

install_naming(${resources}/prometheus/loadline-exporter.service lib/systemd/system
    "(ExecStart=)loadline-cli" ${CMAKE_INSTALL_BINDIR}/loadline-cli)
install(FILES ${resources}/prometheus/scrape.yml DESTINATION ${data}/loadline/prometheus)

find_package(Threads REQUIRED)
add_library(probe INTERFACE)
target_compile_features(probe INTERFACE cxx_std_17)
target_link_libraries(probe INTERFACE Threads::Threads)
install(FILES ${PROJECT_SOURCE_DIR}/core/sdk/loadline_probe.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/sdk/python DESTINATION ${data}/loadline PATTERN __pycache__ EXCLUDE)
install(TARGETS probe EXPORT LoadlineTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT LoadlineTargets NAMESPACE Loadline:: DESTINATION ${data}/cmake/Loadline)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(LoadlineConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/LoadlineConfig.cmake ${PROJECT_BINARY_DIR}/LoadlineConfigVersion.cmake
    DESTINATION ${data}/cmake/Loadline)

if(LOADLINE_GUI)
    set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME window)
    set(id org.loadline.Loadline)
    install_program(loadline ${CMAKE_INSTALL_BINDIR})
    install_help(loadline)
    install_naming(${resources}/${id}.desktop ${data}/applications "(Exec=)loadline" ${CMAKE_INSTALL_BINDIR}/loadline)
    install(FILES ${resources}/${id}.metainfo.xml DESTINATION ${data}/metainfo)
    install(FILES ${resources}/${id}.mime.xml DESTINATION ${data}/mime/packages RENAME ${id}.xml)
    install(FILES ${resources}/icons/${id}.svg DESTINATION ${data}/icons/hicolor/scalable/apps)
    foreach(size 48 128)
        install(FILES ${resources}/icons/${id}-${size}.png
            DESTINATION ${data}/icons/hicolor/${size}x${size}/apps RENAME ${id}.png)
    endforeach()
endif()
