#include "core/platform/ipc/http_server.h"

#include "core/model/error.h"
#include "core/platform/system/installation.h"
#include "core/platform/system/shared_library.h"

namespace loadline {

HttpServer::Listen HttpServer::load()
{
#ifdef LOADLINE_HTTP_MODULE
    const auto path = findCompanion(LOADLINE_HTTP_MODULE);
    if (!path) {
        throw Failure("serving needs " LOADLINE_HTTP_MODULE ", beside this program or in libexec/loadline of its "
                      "installation; the portable recorder serves without it");
    }
    const SharedLibrary library(*path); // It is linked to stay loaded.
    const auto* listen = library.function<const Listen>("loadlineHttpListen");
    if (listen == nullptr) {
        throw Failure("cannot load the HTTP server: " + (library ? *path + " is not Loadline's" : library.error()));
    }
    return *listen;
#else
    return loadlineHttpListen;
#endif
}

} // namespace loadline
