// witness.exe MODE [ARG...]: a command to launch, which shows what it was given.
//   words ARG...   prints its arguments in UTF-16, each ended by a zero
//   copy           copies standard input to standard output
//   exit N         exits with this status
//   wait           prints a line and waits for Ctrl+C, on which it exits with 7
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <cwchar>

#include <fcntl.h>
#include <io.h>

int wmain(int count, wchar_t** words)
{
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);
    const auto modeIs = [&](const wchar_t* mode) { return count > 1 && std::wcscmp(words[1], mode) == 0; };
    if (modeIs(L"words")) {
        for (int at = 2; at < count; ++at) {
            std::fwrite(words[at], sizeof(wchar_t), std::wcslen(words[at]) + 1, stdout);
        }
    } else if (modeIs(L"copy")) {
        for (int byte = 0; (byte = std::getchar()) != EOF;) {
            std::putchar(byte);
        }
    } else if (modeIs(L"exit")) {
        return static_cast<int>(std::wcstoul(words[2], nullptr, 0));
    } else {
        SetConsoleCtrlHandler([](DWORD) -> BOOL { ExitProcess(7); }, TRUE);
        std::puts("waiting");
        std::fflush(stdout);
        Sleep(INFINITE);
    }
    return 0;
}
