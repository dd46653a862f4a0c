#include "core/platform/system/shared_library.h"

#include "core/platform/system/win32_windows.h"

namespace loadline {
namespace {

/// From the system and the registry, since whoever starts a program can set its environment. Empty on failure.
std::wstring folderOf(const std::string& name)
{
    wchar_t folder[MAX_PATH]{};
    DWORD bytes = sizeof folder;
    const bool found = name.find('\\') == std::string::npos
                           ? GetSystemDirectoryW(folder, MAX_PATH) != 0
                           : RegGetValueW(HKEY_LOCAL_MACHINE, LR"(SOFTWARE\Microsoft\Windows\CurrentVersion)",
                                          L"ProgramFilesDir", RRF_RT_REG_SZ, nullptr, folder, &bytes) == ERROR_SUCCESS;
    return found ? folder : L"";
}

} // namespace

SharedLibrary::SharedLibrary(const std::string& name)
{
    const std::wstring folder = folderOf(name);
    const std::wstring path = folder + L'\\' + toWide(name);
    if (folder.empty() || GetFileAttributesW(path.c_str()) == INVALID_FILE_ATTRIBUTES) {
        absent_ = true;
        error_ = name + " was not found";
        return;
    }
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); // Or a damaged file would raise a dialog.
    // The flags keep the libraries that it needs in turn to the same folders.
    handle_.reset(
        LoadLibraryExW(path.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32));
    if (!handle_) {
        const std::error_code error = lastWindowsError();
        error_ = toUtf8(path) + ": " + error.message();
    }
    SetThreadErrorMode(mode, nullptr);
}

void SharedLibrary::Close::operator()(void* handle) const
{
    FreeLibrary(static_cast<HMODULE>(handle));
}

void* SharedLibrary::address(const char* name) const
{
    return handle_ ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_.get()), name)) : nullptr;
}

} // namespace loadline
