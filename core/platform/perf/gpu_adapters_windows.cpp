#include "core/platform/perf/gpu_adapters.h"

#include "core/platform/system/win32_windows.h"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <optional>

#include <setupapi.h>

#include <initguid.h> // Has the next header define its keys.

#include <devpkey.h>

namespace loadline {
namespace {

constexpr GUID displayClass{0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}};
constexpr GUID acceleratorClass{0xf01a9d53, 0x3ff6, 0x48d2, {0x9f, 0x97, 0xc8, 0xa7, 0x00, 0x4b, 0xe1, 0x0c}};
/// DEVPKEY_Gpu_Luid, which the graphics kernel sets. It is in no header; System Informer and Wine use it too.
constexpr DEVPROPKEY luidKey{{0x60b193cb, 0x5276, 0x4d0f, {0x96, 0xfc, 0xf1, 0x73, 0xab, 0xad, 0x3e, 0xc6}}, 2};

using Text = std::array<wchar_t, 512>;

template <typename Value>
std::optional<Value> propertyOf(HDEVINFO devices, SP_DEVINFO_DATA& device, const DEVPROPKEY& key)
{
    Value value{};
    DEVPROPTYPE type = 0;
    const bool found = SetupDiGetDevicePropertyW(devices, &device, &key, &type, reinterpret_cast<BYTE*>(&value),
                                                 sizeof value, nullptr, 0);
    return found ? std::optional(value) : std::nullopt;
}

std::string textOr(std::optional<Text> text, const char* fallback)
{
    if (!text) {
        return fallback;
    }
    text->back() = 0;
    return toUtf8(text->data());
}

std::optional<GpuAdapter> describe(HDEVINFO devices, SP_DEVINFO_DATA& device)
{
    const auto luid = propertyOf<Luid>(devices, device, luidKey);
    Text instance{};
    if (!luid ||
        !SetupDiGetDeviceInstanceIdW(devices, &device, instance.data(), static_cast<DWORD>(instance.size()), nullptr)) {
        return std::nullopt;
    }
    GpuAdapter adapter{.luid = *luid, .instance = textOr(instance, "")};
    // Remote Desktop's and other virtual displays have adapters, but no GPU. So has Wine's, of vendor 0.
    if (adapter.instance.starts_with("SWD\\") || adapter.instance.starts_with("ROOT\\") ||
        adapter.instance.starts_with("PCI\\VEN_0000")) {
        return std::nullopt;
    }
    adapter.name = textOr(propertyOf<Text>(devices, device, DEVPKEY_Device_DeviceDesc), "GPU");
    adapter.driver = textOr(propertyOf<Text>(devices, device, DEVPKEY_Device_Service), "WDDM");
    const auto bus = propertyOf<DWORD>(devices, device, DEVPKEY_Device_BusNumber);
    const auto slot = propertyOf<DWORD>(devices, device, DEVPKEY_Device_Address);
    if (adapter.instance.starts_with("PCI\\") && bus && slot) {
        // The bus number has the PCI segment above its low byte; the address has the device above the function.
        adapter.pciAddress =
            fmt::format("{:04x}:{:02x}:{:02x}.{:x}", *bus >> 8U, *bus & 0xffU, *slot >> 16U, *slot & 0xffffU);
    }
    return adapter;
}

} // namespace

std::vector<GpuAdapter> findGpuAdapters()
{
    // Two sources ask at the start, each on its own thread, and Wine 8's SetupAPI crashes if they overlap.
    static std::mutex setupApi;
    const std::scoped_lock lock(setupApi);

    std::vector<GpuAdapter> adapters;
    for (const GUID& kind : {displayClass, acceleratorClass}) {
        HDEVINFO devices = SetupDiGetClassDevsW(&kind, nullptr, nullptr, DIGCF_PRESENT);
        if (devices == INVALID_HANDLE_VALUE) {
            continue;
        }
        SP_DEVINFO_DATA device{.cbSize = sizeof device};
        for (DWORD index = 0; SetupDiEnumDeviceInfo(devices, index, &device); ++index) {
            if (auto adapter = describe(devices, device)) {
                adapters.push_back(std::move(*adapter));
            }
        }
        SetupDiDestroyDeviceInfoList(devices);
    }
    return adapters;
}

} // namespace loadline
