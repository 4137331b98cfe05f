// Package pullback computes the forward and backward passes of a deep-learning framework's layers,
// with PyTorch's meaning, on ordinary slices.
//
// It calls the C library libpullback through cgo. The packaged module carries that library; the
// module of a checkout finds an installed one with pkg-config.
//
// # Destinations
//
// An op is a method of [Context] that takes its destinations first. Each destination is one of:
//
//   - A pointer to the zero [Tensor]. The op allocates the result and stores it there, so that the
//     next turn of a loop reuses the memory. If the result's shape has changed by then, the op
//     allocates it again, unless it is to [Accumulate] into it.
//   - Any other tensor, which must have the result's shape and may be strided.
//   - nil, for a result that is not wanted and so not computed.
//
// A destination may share no element with another argument, unless the op says that it may be
// that argument. A refused call changes no destination.
//
// # Goroutines
//
// A Context may be used by any number of goroutines at once. A Tensor follows the rule for slices:
// many may read it, or one may write it. Close may be called at any time, from any goroutine.
package pullback

import "pullback/internal/capi"

// Version returns the release of the loaded C library, as "major.minor.patch".
func Version() string { return capi.PbkVersion() }
