#pragma once

#include "app/cli/snapshot/lines.h"
#include "app/cli/snapshot/nvml_calls.h"
#include "app/cli/snapshot/redaction.h"
#include "core/platform/system/clock.h"

#include <mutex>

namespace loadline {

/// What a snapshot calls a perf counter.
std::string subjectOf(const PerfEvent& event);

/// Keeps every call that the collectors make, with its time and answer. The collectors get the answers as redacted, so
/// their readings and messages cannot hold what was taken out, and a replay sees what they saw.
class CallLog final : public Interceptor, public nvml::CallInterceptor {
public:
    CallLog(std::shared_ptr<const Clock> clock, Nanoseconds start) : clock_(std::move(clock)), start_(start) {}

    Result<std::string> text(std::string_view kind, std::string_view path, Call<std::string> call) override;
    Result<std::vector<std::string>> list(std::string_view path, Call<std::vector<std::string>> call) override;
    Result<File> open(std::string_view path, Call<File> call) override;
    Result<std::string> textOf(std::string_view kind, const File& file, Call<std::string> call) override;
    Result<File> openCounter(const PerfEvent& event, Call<File> call) override;
    Result<PerfCount> count(const File& counter, Call<PerfCount> call) override;
    std::optional<nvml::LoadFailure> load(const std::string& file,
                                          const std::function<std::optional<nvml::LoadFailure>()>& check) override;
    nvml::Status call(std::string_view name, const std::vector<nvml::Argument>& arguments,
                      const std::function<nvml::Status()>& call) override;

    /// One line for each answer to each question, with the times of all the calls that got it.
    std::string lines() const;
    /// A sentence for each call that has been under way for over a second.
    std::vector<std::string> unanswered() const;

private:
    struct Entry {
        std::string kind;
        std::string subject;
        std::int64_t at = 0;
        std::optional<std::int64_t> took; ///< None until it returns.
        Json answer = Json::object();
    };

    /// Times `call`, and then, under the lock, has `describe` redact its result and give the answer to keep.
    template <typename T>
    T logged(std::string_view kind, std::string_view subject, const std::function<T()>& call,
             const std::function<Json(T&)>& describe);
    Result<File> opened(std::string_view kind, std::string_view subject, Call<File> call);
    std::string subjectBehind(const File& file);
    std::int64_t now() const { return microsecondsOf(clock_->monotonic() - start_); }

    std::shared_ptr<const Clock> clock_;
    Nanoseconds start_;

    mutable std::mutex mutex_;
    std::vector<Entry> entries_;
    std::map<int, std::string> descriptors_;
    Redaction redaction_;
    NvmlSubjects subjects_;
};

} // namespace loadline
