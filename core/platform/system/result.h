#pragma once

#include <optional>
#include <system_error>

namespace loadline {

/// What a system call gave, or its error.
template <typename T>
class Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(std::error_code error) : error_(error) {}

    explicit operator bool() const { return value_.has_value(); }
    T& operator*() { return *value_; }
    const T& operator*() const { return *value_; }
    T* operator->() { return &*value_; }
    const T* operator->() const { return &*value_; }
    T valueOr(T fallback) && { return std::move(value_).value_or(std::move(fallback)); }
    std::error_code error() const { return error_; }

private:
    std::optional<T> value_;
    std::error_code error_;
};

inline std::error_code lastError()
{
    return {errno, std::generic_category()};
}

inline bool isDenial(std::error_code error)
{
    return error == std::errc::permission_denied || error == std::errc::operation_not_permitted;
}

/// The file is not there, or the task behind it has gone.
inline bool isAbsence(std::error_code error)
{
    return error == std::errc::no_such_file_or_directory || error == std::errc::no_such_process;
}

} // namespace loadline
