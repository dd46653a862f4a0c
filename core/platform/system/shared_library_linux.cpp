#include "core/platform/system/shared_library.h"

#include <cerrno>
#include <cstring>

#include <dlfcn.h>

namespace loadline {

SharedLibrary::SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL))
{
    if (!handle_) {
        error_ = dlerror();
        // dlopen sets no error number. Its message starts with the file at fault, which may be a dependency, and
        // ends with strerror's text, in the user's language.
        absent_ = error_.starts_with(name + ":") && error_.ends_with(std::strerror(ENOENT));
    }
}

void SharedLibrary::Close::operator()(void* handle) const
{
    dlclose(handle);
}

void* SharedLibrary::address(const char* name) const
{
    return handle_ ? dlsym(handle_.get(), name) : nullptr;
}

} // namespace loadline
