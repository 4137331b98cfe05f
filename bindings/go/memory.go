package pullback

// #include <pullback/pullback.h>
import "C"

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"unsafe"

	"pullback/internal/capi"
)

// Zeros returns a row-major tensor of zeros on the CPU or on the context's NPU.
func (c *Context) Zeros(device Device, dtype DType, shape ...int) (*Tensor, error) {
	k := c.begin("Zeros", Accumulate) // A new result that is to be added to starts as zeros.
	t := new(Tensor)
	k.allocateFor(named("the result"), t, Tensor{shape: convert[int64](shape), dtype: dtype, device: device})
	if err := k.run(func() *capi.Error { return nil }); err != nil {
		return nil, err
	}
	return t, nil
}

// ZerosLike returns zeros in the shape and dtype of each tensor, on its device: the gradients of a
// list of parameters, or an optimiser's state.
func (c *Context) ZerosLike(tensors []*Tensor) ([]*Tensor, error) {
	zeros := make([]*Tensor, len(tensors))
	for i, t := range tensors {
		if t.IsUnset() {
			return nil, errorf(ErrInvalidArgument, "ZerosLike: tensors[%d] is nil or zero", i)
		}
		var err error
		if zeros[i], err = c.Zeros(t.device, t.dtype, t.Shape()...); err != nil {
			return nil, err
		}
	}
	return zeros, nil
}

// Copy copies between tensors of one shape and dtype, whatever their strides and devices. A zero
// dst is allocated on the CPU, where [Data] can read it, and only such a dst follows a change of
// shape. A dst on the CPU is complete on return.
func (c *Context) Copy(dst, src *Tensor) error { return c.copy(dst, src, CPU()) }

// Clone returns a row-major copy of src on the CPU or on the context's NPU.
func (c *Context) Clone(device Device, src *Tensor) (*Tensor, error) {
	dst := new(Tensor)
	if err := c.copy(dst, src, device); err != nil {
		return nil, err
	}
	dst.origin = fromCaller
	return dst, nil
}

func (c *Context) copy(dst, src *Tensor, device Device) error {
	k := c.begin("copy")
	source := unsafe.Pointer(k.describe(named("src"), src))
	var destination unsafe.Pointer
	layout := Tensor{shape: orZero(src).shape, dtype: orZero(src).dtype, device: device, origin: fromCopy}
	if k.err == nil && dst != nil && (dst.IsUnset() || dst.origin == fromCopy && !dst.fits(layout)) {
		destination = k.allocateFor(named("dst"), dst, layout)
	} else {
		destination = k.updated("dst", dst)
	}
	return k.run(func() *capi.Error { return capi.PbkCopy(k.context, source, 0, destination) })
}

// layoutOf leaves out the spec's strides, so that Data can read every result. It borrows the shape.
func layoutOf(spec *capi.Spec) Tensor {
	s := (*C.pbk_tensor_spec)(unsafe.Pointer(spec))
	return Tensor{
		shape:  unsafe.Slice((*int64)(unsafe.Pointer(&s.shape)), s.ndim),
		dtype:  dtypeFromC(s.dtype),
		device: deviceFromC(s.device),
	}
}

// allocate returns a row-major tensor of the layout's shape, dtype and device, or nil on an error.
func (k *call) allocate(layout Tensor) *Tensor {
	var count int64
	if k.err == nil {
		k.err = checkDType(k.op, layout.dtype)
	}
	if k.err == nil {
		count, k.err = countOf(k.op, layout.shape)
	}
	size, fits := multiply(count, int64(layout.dtype.Size()))
	if !fits || (!layout.device.npu && exceedsHost(size)) {
		k.fail(ErrOutOfMemory, "%s: out of memory", cannotAllocate(layout, count))
	}
	if k.err != nil {
		return nil
	}
	if layout.device.npu {
		return k.allocateOnNPU(layout, count)
	}
	if size > 0 {
		const cacheLine = 64
		block := unsafe.Pointer(unsafe.SliceData(make([]byte, size+cacheLine)))
		layout.data = unsafe.Add(block, -uintptr(block)%cacheLine)
		layout.small = size <= smallBytes
	}
	layout.shape, layout.strides = convert[int64](layout.shape), rowMajor(layout.shape)
	return &layout
}

// cannotAllocate counts the bytes in floating point, since they may overflow.
func cannotAllocate(layout Tensor, count int64) string {
	return fmt.Sprintf("cannot allocate %v (%.0f bytes)", layout, float64(count)*float64(layout.dtype.Size()))
}

// exceedsHost reports whether the system would refuse a block, which Go answers by ending the process.
func exceedsHost(size int64) bool { return size > 1<<28 && uint64(size) > hostMemory() }

func (k *call) allocateOnNPU(layout Tensor, count int64) *Tensor {
	k.int32("the NPU's index", layout.device.index)
	if len(layout.shape) > C.PBK_MAX_RANK {
		k.fail(ErrInvalidArgument, "shape has %d axes, expected at most %d", len(layout.shape), C.PBK_MAX_RANK)
		return nil
	}
	spec := C.pbk_tensor_spec{
		device: layout.device.toC(), dtype: layout.dtype.toC(), ndim: C.int32_t(len(layout.shape)),
	}
	copy(spec.shape[:], convert[C.int64_t](layout.shape))
	var object unsafe.Pointer
	if !k.try(func() *capi.Error {
		e := capi.PbkTensorCreate(k.context, (*capi.Spec)(unsafe.Pointer(&spec)), &object)
		return reportedAs(k.op+": "+cannotAllocate(layout, count), e)
	}) {
		return nil
	}
	paceCollector(count * int64(layout.dtype.Size()))
	return adopt(object)
}

var unseenBytes atomic.Int64

// paceCollector runs a collection for each GiB of memory that Go's own pacing cannot see, so that a
// loop that drops its NPU tensors does not fill the device.
func paceCollector(size int64) {
	if unseenBytes.Add(size) > 1<<30 {
		unseenBytes.Store(0)
		runtime.GC()
	}
}

// adopt returns the Tensor that owns a pbk_tensor.
func adopt(object unsafe.Pointer) *Tensor {
	view := (*C.DLTensor)(capi.PbkTensorView(object))
	t := &Tensor{
		shape:    convert[int64](unsafe.Slice(view.shape, view.ndim)),
		strides:  convert[int64](unsafe.Slice(view.strides, view.ndim)),
		dtype:    dtypeFromC(view.dtype),
		device:   deviceFromC(view.device),
		readOnly: capi.PbkTensorIsReadOnly(object) != 0,
	}
	if count, _ := countOf("", t.shape); count > 0 {
		t.data = unsafe.Add(view.data, view.byte_offset)
	}
	t.owner = newHandle(object, capi.PbkTensorDestroy)
	return t
}

// clear fills a new tensor with zeros, which Go's own memory holds already.
func (k *call) clear(t *Tensor) {
	if t.owner == nil {
		return
	}
	zero := unsafe.Pointer(&make([]uint64, t.dtype.Size()/8+1)[0])
	zeros := &Tensor{data: zero, shape: t.shape, strides: make([]int64, len(t.shape)), dtype: t.dtype}
	source, destination := k.input("zeros", zeros), k.input("the result", t)
	k.try(func() *capi.Error { return capi.PbkCopy(k.context, source, 0, destination) })
}
