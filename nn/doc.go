// Package nn holds layers, and the parameters that they learn.
//
// A [Model] owns parameters and a random generator. A layer is made on a model,
// and its Forward method is a few operations of package autograd. Like a tape, a
// model keeps its first error, so building one needs a single check:
//
//	m := nn.NewModel[float32](h, seed)
//	defer m.Close()
//	first := nn.NewGCN(m, "first", features, 16, nn.GCNOptions{})
//	second := nn.NewGCN(m, "second", 16, classes, nn.GCNOptions{})
//	if err := m.Err(); err != nil {
//		return err
//	}
//
// After an error the constructors return nil, and a nil layer fails the tape that
// it is given.
//
// The options of layers embed a [Finish]: an activation and dropout, which take the
// same pass over memory as the bias. A [Finisher] gives a new layer the same.
//
// The layers use public calls only, so each shows how to write one of your own. Their
// formulas are in an [autograd.Scope], which frees the steps, and they give their names in
// PyG to [Model.AddPyGNames].
//
// A backward pass that uses a model overwrites all its gradients, with zeros where the
// loss does not depend on the parameter.
//
// The same seed, with layers made and run in the same order, gives the same
// weights and the same dropout. One goroutine at a time may build or train a
// model. Any number may run it at once, each on its own tape for inference,
// or with the options Eval and InputsOnly for the gradients of its inputs.
package nn
