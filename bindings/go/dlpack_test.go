package pullback_test

import (
	"errors"
	"runtime"
	"testing"
	"weak"

	"pullback"
	"pullback/internal/dltest"
)

func TestAnImportLivesUntilItsLastUse(t *testing.T) {
	ctx, before := newContext(t, nil), dltest.Deleted()
	m := must(pullback.FromDLPack(dltest.Produce(dltest.CPU, false)))
	column := must(m.View(1, []int{2}, []int{2}))
	wantValues[float32](t, ctx, column, 2, 4)
	wantError(t, errorOf(pullback.Data[float32](m)), pullback.ErrInvalidArgument, "not in Go's memory")

	export := must(column.ToDLPack())
	m.Close()
	m.Close()
	wantError(t, ctx.Copy(new(Tensor), column), pullback.ErrClosed, "src is closed")
	wantError(t, errorOf(m.ToDLPack()), pullback.ErrClosed, "closed")
	if dltest.Deleted() != before || *dltest.First(export) != 2 {
		t.Error("the memory went before its export")
	}
	if dltest.Delete(export); dltest.Deleted() != before+1 {
		t.Error("the memory outlived its export")
	}

	must(pullback.FromDLPack(dltest.Produce(dltest.CPU, false)))
	collectUntil(t, func() bool { return dltest.Deleted() == before+2 })
}

func TestAnExportHoldsItsSlice(t *testing.T) {
	data := make([]float32, 100)
	first, export := weak.Make(&data[0]), must(pullback.Vector(data).ToDLPack())
	runtime.GC()
	if first.Value() != dltest.First(export) {
		t.Error("the export does not share the slice")
	}
	dltest.Delete(export)
	collectUntil(t, func() bool { return first.Value() == nil })
}

func TestLegacyRoundTrip(t *testing.T) {
	reversed := must(matrix().View(3, []int{4}, []int{-1}))
	back := must(pullback.FromLegacyDLPack(must(reversed.ToLegacyDLPack())))
	defer back.Close()
	wantValues[float32](t, newContext(t, nil), back, 4, 3, 2, 1)
}

func TestReadOnlyStaysReadOnly(t *testing.T) {
	m := must(pullback.FromDLPack(dltest.Produce(dltest.CPU, true)))
	defer m.Close()
	again := must(pullback.FromDLPack(must(must(m.View(0, []int{2, 2}, nil)).ToDLPack())))
	defer again.Close()
	wantError(t, newContext(t, nil).Copy(again, matrix()), pullback.ErrInvalidArgument, "dst is read-only")
	if _, err := m.ToLegacyDLPack(); err == nil || !again.ReadOnly() {
		t.Error("the flag was lost")
	}
}

func TestARefusedImportStaysTheCallers(t *testing.T) {
	managed, before := dltest.Produce(dltest.CUDA, false), dltest.Deleted()
	wantError(t, errorOf(pullback.FromDLPack(managed)), errors.ErrUnsupported, "device type 2")
	wantError(t, errorOf(pullback.FromDLPack(nil)), pullback.ErrInvalidArgument, "NULL")
	if dltest.Deleted() != before {
		t.Fatal("the deleter ran")
	}
	dltest.Delete(managed)
}
