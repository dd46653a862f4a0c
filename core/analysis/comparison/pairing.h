#pragma once

#include <deque>
#include <map>
#include <type_traits>
#include <vector>

namespace loadline {

/// Pairs the nth item of `a` that has some key with the nth of `b` that has it. The rest stay in the lists.
template <typename Item, typename KeyOf>
std::vector<std::pair<Item, Item>> takePairs(std::vector<Item>& a, std::vector<Item>& b, const KeyOf& keyOf)
{
    std::map<std::decay_t<decltype(keyOf(a.front()))>, std::deque<std::size_t>> waiting;
    for (std::size_t index = 0; index < a.size(); ++index) {
        waiting[keyOf(a[index])].push_back(index);
    }
    std::vector<std::pair<Item, Item>> pairs;
    std::vector<bool> taken(a.size());
    std::vector<Item> restOfB;
    for (const Item& item : b) {
        const auto found = waiting.find(keyOf(item));
        if (found == waiting.end() || found->second.empty()) {
            restOfB.push_back(item);
            continue;
        }
        pairs.emplace_back(a[found->second.front()], item);
        taken[found->second.front()] = true;
        found->second.pop_front();
    }
    std::vector<Item> restOfA;
    for (std::size_t index = 0; index < a.size(); ++index) {
        if (!taken[index]) {
            restOfA.push_back(a[index]);
        }
    }
    a = std::move(restOfA);
    b = std::move(restOfB);
    return pairs;
}

} // namespace loadline
