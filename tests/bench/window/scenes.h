#pragma once

#include "core/model/frame.h"

#include <functional>
#include <string>

class QString;

namespace loadline::bench {

/// Gives one noisy frame after another, at 250 ms, of a job of four processes on one GPU.
std::function<Frame()> jobFrames(int seed);

/// Writes 30 hours of that job: longer than a day, so that a day can be
/// panned.
void writeJob(const std::string& path);

/// Times pans, zooms and cursor moves over that capture. Pictures go into the folder `pictures`.
void measureFrames(const QString& capture, const QString& pictures);

/// Starts `processes` that sleep, and one more with `threads` that wake now and then, whose id it returns. They end
/// when this process does. Call it before any thread is started.
int startCrowd(int processes, int threads);

/// Times the event loop of a live window that watches the process `watched`.
void measureStalls(int watched, int processes, int threads, const QString& pictures);

/// Times the event loop of a live window of `hosts` that each run the job.
void measureHosts(int hosts, const QString& pictures);

} // namespace loadline::bench
