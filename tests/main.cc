// Boost.Test from its headers alone, so that any compiler and any target can build the suites.
#define BOOST_TEST_MODULE pullback
#include <boost/test/included/unit_test.hpp>
