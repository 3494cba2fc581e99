// Package gputest runs one test on every back end, and checks its results
// against plain float64 oracles. It imports no operation, so it cannot share a
// bug with one.
//
//	func TestLayer(t *testing.T) {
//		gputest.Run(t, func(c *gputest.Case) {
//			a := gputest.Input[float32](c, gputest.Transposed, nil, 5, 3)
//			b := gputest.Input[float32](c, gputest.Padded, nil, 3, 4)
//			y := gputest.Output[float32](c, gputest.Contiguous, nil, 5, 4)
//			c.Call(func(h *handle.Handle) error { return blas.Gemm(h, y, 1, a, b, 0) })
//			gputest.Expect(c, y, gputest.Gemm(5, 4, 3, 1, gputest.Values(c, a), gputest.Values(c, b), 0, nil))
//		})
//	}
//
// Under "go test" a case runs on the CPU. Under "go test -tags gpu" it runs on
// CUDA too, and fails, with the reason, where there is no GPU.
//
// # What is checked
//
// An [Output] starts as NaN, so an element that is not written shows. Guard
// bands lie around it and in the gaps between its rows. Those of an [Input] are
// NaN, so a read past its edge spoils the result. [Case.Call] checks the guards
// and the inputs, that a second run gives the same bits, and that it keeps no
// more memory. When a case ends, all that it allocated must have been closed.
//
// Values on the host are []float64 in row-major order, whatever the tensor's
// type and layout.
package gputest
