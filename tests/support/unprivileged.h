#pragma once

#include "core/platform/system/result.h"

#include <sys/prctl.h>
#include <unistd.h>

namespace loadline::test {

/// While it lives, a test that runs as root has the rights of the user `nobody`. For other users it changes nothing.
class Unprivileged {
public:
    Unprivileged()
    {
        constexpr uid_t nobody = 65534;
        if (wasRoot_ && seteuid(nobody) != 0) {
            throw std::system_error(lastError(), "seteuid");
        }
    }
    Unprivileged(const Unprivileged&) = delete;
    Unprivileged& operator=(const Unprivileged&) = delete;
    ~Unprivileged()
    {
        if (wasRoot_ && seteuid(0) == 0) {
            prctl(PR_SET_DUMPABLE, 1); // A change of user clears it.
        }
    }

private:
    bool wasRoot_ = geteuid() == 0;
};

} // namespace loadline::test
