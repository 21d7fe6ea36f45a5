#pragma once

#include <dsekit/support/error.hpp>

#include <doctest/doctest.h>

#include <ostream>

/// Checks that `expression` throws an InputError whose message contains `words`.
#define CHECK_REFUSED(expression, words) \
    CHECK_THROWS_WITH_AS(expression, doctest::Contains(words), dsekit::InputError)
