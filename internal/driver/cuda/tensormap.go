package cuda

import "unsafe"

var cuTensorMapEncodeTiled = declare("cuTensorMapEncodeTiled")

// TensorMap describes an array to the TMA of sm_90. It goes into a
// kernel's arguments, on a multiple of 64 bytes.
type TensorMap [128]byte

// MapHalfPrecision describes 16-bit elements on four axes, of which the first is
// contiguous. The steps of the others are in bytes, and multiples of 16. A copy takes
// a box of rows×64 elements with the 128-byte swizzle, and reads 0 outside the array.
func (d *Device) MapHalfPrecision(data Ptr, shape [4]int, steps [3]int, rows int) (TensorMap, error) {
	const uint16s, notInterleaved, swizzle128, promoted128, zeros = 1, 0, 3, 2, 0
	box, strides := [4]uint32{64, uint32(rows), 1, 1}, [4]uint32{1, 1, 1, 1}
	m := &new(struct{ TensorMap, _ TensorMap }).TensorMap
	m = (*TensorMap)(unsafe.Add(unsafe.Pointer(m), -uintptr(unsafe.Pointer(m))%64))
	err := d.call(cuTensorMapEncodeTiled, uintptr(unsafe.Pointer(m)), uint16s, uintptr(len(shape)), uintptr(data),
		uintptr(unsafe.Pointer(&shape)), uintptr(unsafe.Pointer(&steps)), uintptr(unsafe.Pointer(&box)), uintptr(unsafe.Pointer(&strides)),
		notInterleaved, swizzle128, promoted128, zeros)
	return *m, err
}
