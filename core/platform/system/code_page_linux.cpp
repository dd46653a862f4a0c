#include "core/platform/system/code_page.h"

#include "core/model/error.h"

#include <iconv.h>

#include <cstdint>
#include <memory>

namespace loadline {

std::string fromWindows1252(std::string_view text)
{
    iconv_t opened = iconv_open("UTF-8", "CP1252");
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        throw Failure("cannot read Windows-1252 text: this system's iconv lacks that encoding. Save the file as UTF-8");
    }
    const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
    constexpr std::string_view replacement = "\uFFFD"; // No character of the code page is longer.
    std::string input(text);
    std::string output(text.size() * replacement.size(), '\0');
    char* from = input.data();
    char* to = output.data();
    std::size_t unread = input.size();
    std::size_t room = output.size();
    // It stops at the five bytes that the code page leaves undefined.
    while (iconv(converter.get(), &from, &unread, &to, &room) != 0 && unread > 0) {
        to += replacement.copy(to, replacement.size());
        room -= replacement.size();
        ++from;
        --unread;
    }
    output.resize(output.size() - room);
    return output;
}

} // namespace loadline
