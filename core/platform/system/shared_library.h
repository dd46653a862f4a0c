#pragma once

#include <memory>
#include <string>

namespace loadline {

/// A library loaded at run time. Its functions are valid for as long as this lives.
class SharedLibrary {
public:
    /// A bare file name is looked for where the system's loader looks. Windows' would look in folders that
    /// users can write to, so there a bare name is in System32, and any other is a path below Program Files.
    explicit SharedLibrary(const std::string& name);

    explicit operator bool() const { return handle_ != nullptr; }
    /// If it did not load: true when there is no such library, false when there is one that cannot be used.
    bool absent() const { return absent_; }
    /// If it did not load, the loader's own words.
    const std::string& error() const { return error_; }

    /// Null if the library has no such function.
    template <typename Signature>
    Signature* function(const char* name) const
    {
        return reinterpret_cast<Signature*>(address(name));
    }

private:
    struct Close {
        void operator()(void* handle) const;
    };

    void* address(const char* name) const;

    std::unique_ptr<void, Close> handle_;
    std::string error_;
    bool absent_ = false;
};

} // namespace loadline
