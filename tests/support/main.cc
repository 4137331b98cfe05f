#define BOOST_TEST_MODULE pullback
#include <boost/test/unit_test.hpp>
