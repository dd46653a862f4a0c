#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace loadline {

// Captures store the numbers of these two enums: append only.
enum class GapReason : std::uint8_t { Unsupported, Denied, Asleep, Failed, Late, Partial };
enum class Qualifier : std::uint8_t { None, Unreliable, LowerBound, Approximate };

std::string_view nameOf(GapReason reason);
std::string_view nameOf(Qualifier qualifier); ///< Empty for None.
std::optional<GapReason> gapReasonNamed(std::string_view name);
std::optional<Qualifier> qualifierNamed(std::string_view name);

/// Why there is no value.
struct Gap {
    GapReason reason = GapReason::Failed;
    std::string detail;       ///< A clause in lower case with no full stop: "perf_event_paranoid is 3".
    std::string remedy;       ///< A whole sentence, or empty if the user can do nothing.
    bool switchedOff = false; ///< The user switched the source off, so no more readings are due.

    static Gap ofSwitchedOffSource();
    /// For decoders: files and agents hold only these three, and tell `switchedOff` by its words.
    static Gap decode(GapReason reason, std::string detail, std::string remedy = {});

    bool operator==(const Gap&) const = default;
};

/// "denied: perf_event_paranoid is 3"
std::string describe(const Gap& gap);

/// A value, or the reason there is none. Copies of a gap share its text.
class Reading {
public:
    // Implicit, so that a function can return a number or a Gap alike.
    Reading(double value, Qualifier qualifier = Qualifier::None) : value_(value), qualifier_(qualifier) {}
    Reading(Gap gap) : gap_(std::make_shared<const Gap>(std::move(gap))) {}

    std::optional<double> value() const { return gap_ ? std::nullopt : std::optional(value_); }
    Qualifier qualifier() const { return qualifier_; }
    const Gap* gap() const { return gap_.get(); } ///< Null for a value.

    bool operator==(const Reading& other) const;

private:
    double value_ = 0;
    Qualifier qualifier_ = Qualifier::None;
    std::shared_ptr<const Gap> gap_;
};

} // namespace loadline
