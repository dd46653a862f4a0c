# None of Loadline's own headers is among these, so an edit recompiles no more than it would without them.
target_precompile_headers(loadline_core PRIVATE
    <algorithm> <array> <chrono> <cmath> <deque> <functional> <map> <memory> <mutex> <optional> <set> <span>
    <stop_token> <string> <system_error> <thread> <unordered_map> <variant> <vector> <fmt/format.h>
)
target_precompile_headers(loadline-cli REUSE_FROM loadline_core)
# GCC refuses a header that was compiled with -fPIC in a source that has -fPIE.
target_compile_options(loadline-cli PRIVATE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
