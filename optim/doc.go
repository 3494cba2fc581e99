// Package optim updates parameters from their gradients.
//
// An optimiser borrows its parameters and owns its state. The learning rate and
// the count of steps are tensors on the device, so a step can be captured once
// and replayed: each replay counts itself, and uses the rate of the moment.
package optim
