// Package recipe has the ready-made models, their tasks and settings, and their training step.
// Package train puts a loop and checkpoints around them, and the benchmarks time
// them as they are.
//
//	s, _ := recipe.Defaults(name)
//	s.Layers, s.Hidden = 3, 256
//	b := &recipe.Batch[float32]{Features: x, Truth: recipe.Truth{Labels: labels}, Rows: rows}
//	err := b.UploadEdges(h, s, adjacency)
//	l, err := recipe.NewLearner[float32](h, s, recipe.Sizes{Features: 128, Classes: 40}, 1)
//	step, err := h.Capture(func(c *handle.Handle) error { return l.Step(c, b) })
//
// To add a model, write its [Model] in a file of its own, and list it in [Models]; a [Task]
// is added in the same way. To add a setting, give [Settings] a field, and describe it in the comment on train.Settings.
// The command's flags, help and errors follow from those two.
package recipe
