package pullback

import (
	"runtime"
	"sync"
	"unsafe"
)

// A handle owns a C object. It destroys the object once it is closed and the last use has ended, or
// else when it is collected. A nil handle stands for Go memory, which needs none of this.
type handle struct {
	object  unsafe.Pointer
	destroy func(unsafe.Pointer)
	cleanup runtime.Cleanup

	mu     sync.Mutex
	uses   int
	closed bool
}

func newHandle(object unsafe.Pointer, destroy func(unsafe.Pointer)) *handle {
	h := &handle{object: object, destroy: destroy}
	h.cleanup = runtime.AddCleanup(h, destroy, object)
	return h
}

// acquire keeps the object alive until release, or reports false if the handle is closed.
func (h *handle) acquire() bool {
	if h == nil {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.uses++
	}
	return !h.closed
}

func (h *handle) release() {
	if h == nil {
		return
	}
	h.mu.Lock()
	h.uses--
	last := h.closed && h.uses == 0
	h.mu.Unlock()
	if last {
		h.cleanup.Stop()
		h.destroy(h.object) // Reading h after Stop also keeps the cleanup from running first.
	}
}

func (h *handle) close() {
	if h == nil || !h.acquire() {
		return
	}
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.release()
}
