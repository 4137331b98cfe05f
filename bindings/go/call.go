package pullback

// #include <pullback/pullback.h>
import "C"

import (
	"fmt"
	"runtime"
	"unsafe"

	"pullback/internal/capi"
)

// A Flag changes how a backward op writes its destinations.
type Flag uint32

// Accumulate adds gradients to what their destinations hold. A zero Tensor starts from zeros.
const Accumulate Flag = C.PBK_ACCUMULATE

// A call converts the arguments of one op, and keeps them alive and in place while C uses them.
// It remembers its first error, after which nothing more reaches C.
type call struct {
	op      string
	context unsafe.Pointer
	flags   uint32
	err     error
	pinner  runtime.Pinner
	held    []*handle
	results []result
}

// A result is a tensor that the call allocated. Its destination gets it only if the op succeeds.
type result struct{ destination, tensor *Tensor }

// begin starts a call, which run or end must finish.
func (c *Context) begin(op string, flags ...Flag) *call {
	k := &call{op: op}
	for _, flag := range flags {
		k.flags |= uint32(flag)
	}
	if c == nil || c.handle == nil {
		k.fail(ErrInvalidArgument, "the Context is nil or zero, expected one from NewContext")
	} else if k.hold("the Context", c.handle) {
		k.context = c.handle.object
	}
	return k
}

// run makes the op's C call, finishes, and returns the first error.
func (k *call) run(op func() *capi.Error) error {
	defer k.end()
	k.try(op)
	for _, r := range k.results {
		if k.err == nil {
			*r.destination = *r.tensor
		} else {
			r.tensor.Close()
		}
	}
	return k.err
}

func (k *call) end() {
	k.pinner.Unpin()
	for _, h := range k.held {
		h.release()
	}
}

// try makes a C call unless there has been an error, and reports whether all is still well.
func (k *call) try(function func() *capi.Error) bool {
	if k.err == nil {
		k.err = fromC(function())
	}
	return k.err == nil
}

func (k *call) fail(kind error, format string, args ...any) {
	if k.err == nil {
		k.err = errorf(kind, "%s: %s", k.op, fmt.Sprintf(format, args...))
	}
}

func (k *call) hold(name string, h *handle) bool {
	if !h.acquire() {
		k.fail(ErrClosed, "%s is closed", name)
		return false
	}
	if h != nil {
		k.held = append(k.held, h)
	}
	return true
}

func (k *call) int32(name string, value int) int32 {
	if int(int32(value)) != value {
		k.fail(ErrInvalidArgument, "%s is %d, which is out of range", name, value)
	}
	return int32(value)
}

// pinned returns p, which C may now find through other pointers.
func (k *call) pinned(p unsafe.Pointer) unsafe.Pointer {
	if p != nil {
		k.pinner.Pin(p)
	}
	return p
}

// describe returns t as a DLTensor that is valid until the call ends.
func (k *call) describe(name string, t *Tensor) *C.DLTensor {
	if t.IsUnset() {
		k.fail(ErrInvalidArgument, "%s is nil or a zero Tensor, expected one with a shape", name)
		return nil
	}
	if !k.hold(name, t.owner) {
		return nil
	}
	return &C.DLTensor{
		data:    k.pinned(t.data),
		device:  t.device.toC(),
		ndim:    C.int32_t(len(t.shape)),
		dtype:   t.dtype.toC(),
		shape:   (*C.int64_t)(k.pinned(unsafe.Pointer(unsafe.SliceData(t.shape)))),
		strides: (*C.int64_t)(k.pinned(unsafe.Pointer(unsafe.SliceData(t.strides)))),
	}
}

// input converts a tensor that the op reads. The C library decides whether it may be nil.
func (k *call) input(name string, t *Tensor) unsafe.Pointer {
	if t == nil {
		return nil
	}
	return k.pinned(unsafe.Pointer(k.describe(name, t)))
}

func (k *call) inputs(name string, tensors []*Tensor) []unsafe.Pointer {
	converted := make([]unsafe.Pointer, len(tensors))
	for i, t := range tensors {
		converted[i] = k.input(itemName(name, i), t)
	}
	return converted
}

// updated converts a tensor that the op writes and cannot allocate.
func (k *call) updated(name string, t *Tensor) unsafe.Pointer {
	if t != nil && t.readOnly {
		k.fail(ErrInvalidArgument, "%s is read-only, expected a tensor to write to", name)
	}
	return k.input(name, t)
}

func itemName(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

// outputs converts an op's destinations. It runs the op's _infer call at most once, and only if
// some destination has to be allocated.
type outputs struct {
	*call
	count int
	infer func(specs []capi.Spec) *capi.Error
	specs []capi.Spec
}

func (k *call) outputs(count int, infer func(specs []capi.Spec) *capi.Error) *outputs {
	return &outputs{call: k, count: count, infer: infer}
}

// layout returns an output's description, as a tensor that has no memory.
func (o *outputs) layout(index int) Tensor {
	if o.specs == nil {
		o.specs = make([]capi.Spec, o.count)
		o.try(func() *capi.Error { return o.infer(o.specs) })
	}
	return layoutOf(&o.specs[index])
}

// at converts the destination of the output that the spec at index describes.
func (o *outputs) at(index int, name string, destination *Tensor) unsafe.Pointer {
	if destination == nil || !destination.IsUnset() {
		return o.updated(name, destination)
	}
	return o.allocateFor(name, destination, o.layout(index))
}

// allocateFor converts a new tensor, which will replace the destination.
func (k *call) allocateFor(name string, destination *Tensor, layout Tensor) unsafe.Pointer {
	for _, r := range k.results {
		if r.destination == destination {
			k.fail(ErrInvalidArgument, "%s is another destination too, expected its own Tensor", name)
		}
	}
	t := k.allocate(layout)
	if t == nil {
		return nil
	}
	k.results = append(k.results, result{destination, t})
	if k.flags&uint32(Accumulate) != 0 {
		k.clear(t)
	}
	return k.input(name, t)
}

func cBool(value bool) int32 {
	if value {
		return 1
	}
	return 0
}
