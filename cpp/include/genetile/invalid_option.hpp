#pragma once

#include <stdexcept>
#include <string>

namespace genetile {

/// An option is out of range. The message starts with its name, which a program may replace by its own word for it.
class InvalidOption : public std::invalid_argument {
public:
    /// `option` has to be a string literal.
    InvalidOption(const char* option, const char* problem)
        : std::invalid_argument(std::string(option) + ' ' + problem), option_(option) {}

    [[nodiscard]] const char* option() const noexcept { return option_; }

private:
    const char* option_;
};

}  // namespace genetile
