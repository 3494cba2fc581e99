package dataset

// Column is a column of a file, as it was read.
type Column struct {
	// File is the name of the file within its folder.
	File string
	// Type is the type of node or of edge that the file describes. For nodes it is empty if
	// they are of one type, and for edges if both they and the nodes are.
	Type string
	// Name is as the header has it. Without a header it is the column's number, from 1.
	// A matrix counts as one column, named "matrix".
	Name string
	Role Role

	// Kind is that of a feature, and tells how it is encoded.
	Kind Kind
	// Categories are the values of a [Category] in their stable order, without any
	// mark for a missing one.
	Categories []string
	// Size is the number of columns of a [Matrix].
	Size int
	// Missing tells that some cells have no value. The encoding then ends with a flag
	// that is 1 in their rows, where a category is all zeros, and any other value is
	// the mean of those that are there.
	Missing bool
}

// Role is what a column means.
type Role string

// The roles.
const (
	ID          Role = "id"
	Label       Role = "label"
	Split       Role = "split"
	Feature     Role = "feature"
	Source      Role = "source"
	Target      Role = "target"
	Weight      Role = "weight"
	Time        Role = "time"
	Relation    Role = "relation"
	EdgeFeature Role = "edge feature"
	Direction   Role = "direction" // whether an edge is directed, as Gephi writes it
	Edges       Role = "edges"     // a matrix of them
	Ignored     Role = "ignored"
)

// Kind is what the cells of a column hold.
type Kind string

// The kinds.
const (
	Number   Kind = "number"   // as written
	Boolean  Kind = "boolean"  // 0 or 1
	Date     Kind = "date"     // days since the start of 1970, in UTC
	Category Kind = "category" // one-hot
	Matrix   Kind = "matrix"   // numbers in columns that have no names
	Text     Kind = "text"     // a different word in nearly every row, which is no feature
)

// Width returns the number of columns that a feature has in [Features].
func (c Column) Width() int {
	width := 1
	switch c.Kind {
	case Category:
		width = len(c.Categories)
	case Matrix:
		width = c.Size
	}
	if c.Missing {
		width++
	}
	return width
}
