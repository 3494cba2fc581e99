package cuda

import "unsafe"

var cuTensorMapEncodeTiled = declare("cuTensorMapEncodeTiled")

// TensorMap describes an array to the TMA of sm_90. It goes into a
// kernel's arguments, on a multiple of 64 bytes.
type TensorMap [128]byte

// Box is what one copy by TMA moves. In shared memory its rows have no gaps.
type Box struct {
	Element    int  // in bytes: 1, 2 or 4
	Rows, Cols int  // at most 256 each
	Swizzled   bool // for wgmma; a row is then 128 bytes
}

// MapTensor describes an array of four axes, of which the first is contiguous. The steps
// of the others are in bytes, and multiples of 16. A copy reads 0 outside the array.
func (d *Device) MapTensor(data Ptr, shape [4]int, steps [3]int, box Box) (TensorMap, error) {
	const notInterleaved, swizzle128, promoted128, zeros = 0, 3, 2, 0
	unsigned := uintptr(box.Element / 2) // The driver numbers them 0, 1 and 2.
	var swizzle uintptr
	if box.Swizzled {
		swizzle = swizzle128
	}
	sizes, strides := [4]uint32{uint32(box.Cols), uint32(box.Rows), 1, 1}, [4]uint32{1, 1, 1, 1}
	m := &new(struct{ TensorMap, _ TensorMap }).TensorMap
	m = (*TensorMap)(unsafe.Add(unsafe.Pointer(m), -uintptr(unsafe.Pointer(m))%64))
	err := d.call(cuTensorMapEncodeTiled, uintptr(unsafe.Pointer(m)), unsigned, uintptr(len(shape)), uintptr(data),
		uintptr(unsafe.Pointer(&shape)), uintptr(unsafe.Pointer(&steps)), uintptr(unsafe.Pointer(&sizes)), uintptr(unsafe.Pointer(&strides)),
		notInterleaved, swizzle, promoted128, zeros)
	return *m, err
}
