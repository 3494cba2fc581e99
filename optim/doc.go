// Package optim updates parameters from their gradients.
//
// [NewSGD], [NewAdam] and [NewAdamW] make an [Optimizer], with PyTorch's
// formulas. It borrows its parameters and owns its state. A step uses each gradient
// once, and leaves alone the parameters that have none: see [Optimizer.Step].
// Of a table with a sparse gradient it updates only the rows that have one.
//
// The learning rate and the count of steps are tensors on the device, and the
// [Schedule] and the [Clip] are worked out there. So a step can be captured once
// and replayed: each replay counts itself and follows the schedule.
//
// # Half precision
//
// Half precision would round small updates away. For float16 and bfloat16 parameters the
// optimiser therefore updates float32 master weights, with float32 state, and
// rounds them to the parameters at each step. A step that finds an element changed
// by something else, such as loading weights, goes on from the new value.
//
// Package autograd scales the loss of a pass in float16. If that makes a gradient
// overflow, the optimiser skips the step and quarters the scale of later passes, and it
// doubles the scale after every 512 steps that it takes. A gradient that stays infinite
// or NaN until nothing is scaled is applied, so a run that has diverged shows it.
package optim
