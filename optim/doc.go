// Package optim updates parameters from their gradients.
//
// [NewSGD], [NewAdam] and [NewAdamW] make an [Optimizer], with PyTorch's
// formulas. It borrows its parameters and owns its state. Parameters without a
// gradient, such as running statistics, are left alone.
//
// The learning rate and the count of steps are tensors on the device, and the
// [Schedule] and the [Clip] are worked out there. So a step can be captured once
// and replayed: each replay counts itself and follows the schedule.
//
// # Halves
//
// A half would round small updates away. For float16 and bfloat16 parameters the
// optimiser therefore updates float32 master weights, with float32 state, and
// rounds them to the parameters at each step. A step that finds an element changed
// by something else, such as loading weights, goes on from the new value.
package optim
