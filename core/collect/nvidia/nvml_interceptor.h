#pragma once

#include "core/collect/nvidia/nvml_abi.h"
#include "core/platform/system/interceptor.h"

#include <variant>

namespace loadline::nvml {

struct LoadFailure;

/// A number, a handle or a structure of fixed size that a call fills in.
struct Output {
    void* address = nullptr;
    std::size_t size = 0;
    std::size_t alignment = 0;
};

/// An argument of any NVML function. Arrays and structures that hold pointers have types of their own; `void*` is a
/// process list.
using Argument = std::variant<std::uint64_t, const char*, Handle, EventSet, GpmSample, Output, char*, void*,
                              ProcessSample*, ProcessSamplesRequest*, GpmMetricsRequest*>;

template <typename T>
Argument argumentFrom(T value)
{
    if constexpr (!std::is_pointer_v<T>) {
        return static_cast<std::uint64_t>(value);
    } else if constexpr (std::is_same_v<T, const char*> || std::is_same_v<T, Handle> || std::is_same_v<T, EventSet> ||
                         std::is_same_v<T, GpmSample> || std::is_same_v<T, char*> || std::is_same_v<T, void*> ||
                         std::is_same_v<T, ProcessSample*> || std::is_same_v<T, ProcessSamplesRequest*> ||
                         std::is_same_v<T, GpmMetricsRequest*>) {
        return Argument(std::in_place_type<T>, value);
    } else {
#if __has_builtin(__builtin_clear_padding)
        __builtin_clear_padding(value); // Or old contents of the stack would be saved with the fields.
#endif
        using Target = std::remove_pointer_t<T>;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
        return Output{static_cast<void*>(value), sizeof(Target), alignof(Target)};
    }
}

/// As Interceptor, for NVML.
class CallInterceptor {
public:
    virtual ~CallInterceptor() = default;

    virtual std::optional<LoadFailure> load(const std::string& file,
                                            const std::function<std::optional<LoadFailure>()>& check) = 0;
    virtual Status call(std::string_view name, const std::vector<Argument>& arguments,
                        const std::function<Status()>& call) = 0;
};

} // namespace loadline::nvml
