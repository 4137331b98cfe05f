package pullback

// #cgo pkg-config: pullback
// #include <pullback/pullback.h>
import "C"

import (
	"errors"
	"fmt"
	"strings"

	"pullback/internal/capi"
)

// Every error of this package matches one of these under [errors.Is]. Its text names the op and
// the argument, what came and what was expected.
var (
	// ErrInvalidArgument reports a wrong shape, dtype, device or setting.
	ErrInvalidArgument = errors.New("pullback: invalid argument")
	// ErrUnsupported reports a sound request that this library or device cannot serve. It is
	// [errors.ErrUnsupported].
	ErrUnsupported = errors.ErrUnsupported
	// ErrOutOfMemory reports that the host or the NPU has no room for a result or for scratch.
	ErrOutOfMemory = errors.New("pullback: out of memory")
	// ErrDeviceUnavailable reports that CANN or the NPU is missing.
	ErrDeviceUnavailable = errors.New("pullback: device unavailable")
	// ErrDeviceFailure reports a fault on the NPU.
	ErrDeviceFailure = errors.New("pullback: device failure")
	// ErrFile reports that the system would not open, read or write a file. The error also matches
	// the system's own, such as fs.ErrNotExist.
	ErrFile = errors.New("pullback: file error")
	// ErrInternal reports a fault in the library.
	ErrInternal = errors.New("pullback: internal error")
	// ErrClosed reports the use of a [Context] or a [Tensor] after its Close.
	ErrClosed = errors.New("pullback: use after Close")
)

var kindOfCode = map[int]error{
	C.PBK_INVALID_ARGUMENT:   ErrInvalidArgument,
	C.PBK_UNSUPPORTED:        ErrUnsupported,
	C.PBK_OUT_OF_MEMORY:      ErrOutOfMemory,
	C.PBK_DEVICE_UNAVAILABLE: ErrDeviceUnavailable,
	C.PBK_DEVICE_FAILURE:     ErrDeviceFailure,
}

type failure struct {
	kind    error
	message string
}

func (f *failure) Error() string { return "pullback: " + f.message }
func (f *failure) Unwrap() error { return f.kind }

func errorf(kind error, format string, args ...any) error {
	return &failure{kind, fmt.Sprintf(format, args...)}
}

// fromC converts what a C call returned, which is nil on success.
func fromC(e *capi.Error) error {
	if e == nil {
		return nil
	}
	if e.Code == C.PBK_FILE_ERROR {
		return &failure{errors.Join(ErrFile, errnoFromC(int(e.Errno))), e.Message}
	}
	if kind, known := kindOfCode[e.Code]; known {
		return &failure{kind, e.Message}
	}
	return &failure{ErrInternal, e.Message}
}

// reportedAs puts op in place of the name that begins the library's messages, for a C function that
// does only part of what the user called.
func reportedAs(op string, e *capi.Error) *capi.Error {
	if e == nil {
		return nil
	}
	_, reason, named := strings.Cut(e.Message, ": ")
	if !named {
		reason = e.Message
	}
	return &capi.Error{Code: e.Code, Errno: e.Errno, Message: op + ": " + reason}
}
