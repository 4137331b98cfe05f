package pullback

// #include <pullback/pullback.h>
import "C"

import (
	"fmt"
	"unsafe"

	"pullback/internal/capi"
)

// A Device is where a tensor's memory lies. Devices can be compared, and the zero one is the CPU.
type Device struct {
	npu   bool
	index int
}

// CPU returns the host.
func CPU() Device { return Device{} }

// NPU returns an Ascend NPU. That back end has run only against a stand-in for CANN, never on
// hardware.
func NPU(index int) Device { return Device{true, index} }

// String returns "cpu", or "npu:" and the index.
func (d Device) String() string {
	if !d.npu {
		return "cpu"
	}
	return fmt.Sprint("npu:", d.index)
}

func (d Device) toC() C.DLDevice {
	if !d.npu {
		return C.DLDevice{device_type: C.kDLCPU}
	}
	return C.DLDevice{device_type: C.kDLExtDev, device_id: C.int32_t(d.index)}
}

const dlAscend = 21 // kDLAscend, which is newer than the oldest DLPack that we accept.

func deviceFromC(d C.DLDevice) Device {
	if d.device_type == C.kDLExtDev || d.device_type == dlAscend {
		return NPU(int(d.device_id))
	}
	return CPU()
}

// NPUInfo describes the machine's NPUs.
type NPUInfo struct {
	Count       int
	Chip        string // Such as "Ascend910B3".
	CANNVersion int    // major*1e7 + minor*1e5 + patch*1e3, or 0 if CANN does not say.
}

// QueryNPUs loads CANN and describes its devices. Without CANN or a device, the error matches
// [ErrDeviceUnavailable] and says what is missing.
func QueryNPUs() (NPUInfo, error) {
	var count, version int32
	var chip unsafe.Pointer
	if err := fromC(capi.PbkNpuQuery(&count, &chip, &version)); err != nil {
		return NPUInfo{}, err
	}
	return NPUInfo{int(count), C.GoString((*C.char)(chip)), int(version)}, nil
}
