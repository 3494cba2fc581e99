package simd

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenced returns a copy of s that ends where a forbidden page starts, or with
// atStart begins where one ends, so that even a read beyond it faults.
func fenced[T any](t *testing.T, s []T, atStart bool) []T {
	t.Helper()
	page, size := os.Getpagesize(), len(s)*int(unsafe.Sizeof(s[0]))
	inner := (size/page + 1) * page
	all := mapped(t, inner+2*page, unix.PROT_NONE)
	if err := unix.Mprotect(all[page:page+inner], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	start := page + inner - size
	if atStart {
		start = page
	}
	out := unsafe.Slice((*T)(unsafe.Pointer(&all[start])), len(s))
	copy(out, s)
	return out
}

// mapped returns zeros that take no memory until they are touched.
func mapped(t *testing.T, size, protection int) []byte {
	t.Helper()
	b, err := unix.Mmap(-1, 0, size, protection, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		t.Skipf("cannot map %d bytes: %v", size, err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(b); err != nil {
			t.Error(err)
		}
	})
	return b
}

func TestOffsetsAre64Bit(t *testing.T) {
	if unsafe.Sizeof(0) < 8 {
		t.Skip("needs a 64-bit address space")
	}
	row, stride := 1<<16, 1<<15
	far := row * stride
	data := unsafe.Slice((*float32)(unsafe.Pointer(&mapped(t, 4*(far+8), unix.PROT_READ|unix.PROT_WRITE)[0])), far+8)
	copy(data[far:], []float32{3, 4})
	x, idx := Dense[float32]{data, stride}, []int32{int32(row)}

	var y [2]float32
	SpMM(Dense[float32]{y[:], 2}, 1, Sparse[float32]{[]int32{0, 1}, idx, nil}, x, 0, 2, false)
	if y != [2]float32{3, 4} {
		t.Errorf("SpMM gave %v, want [3 4]", y)
	}
	if Dots(y[:1], 1, x, idx, x, idx, 0, 2); y[0] != 25 {
		t.Errorf("Dots gave %v, want 25", y[0])
	}
	a, packed := Strided[float32]{data, far, 1}, make([]float32, 2*PanelCols[float32]())
	Pack(packed, a, 2, 2)
	if Gemm(Dense[float32]{data[2:], far}, 1, a, packed, 0, 2, 2, 2); [2]float32(data[far+2:]) != [2]float32{12, 16} {
		t.Errorf("Gemm gave %v, want [12 16]", data[far+2:][:2])
	}
}
