package dataset

// Task is what is to be predicted.
type Task string

// The tasks.
const (
	Classify   Task = "classify"   // one class for each node or graph
	Multilabel Task = "multilabel" // any number of classes for each
	Regress    Task = "regress"    // one or more numbers for each
	Link       Task = "link"       // which nodes an edge joins
)
