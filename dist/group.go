// Package dist joins the processes of a job, and has collectives on tensors.
package dist

// Group is the processes of a job. A nil Group is one process.
type Group struct {
	rank, size int
}

// Rank returns the number of this process, from 0.
func (g *Group) Rank() int {
	if g == nil {
		return 0
	}
	return g.rank
}

// Size returns the number of processes.
func (g *Group) Size() int {
	if g == nil {
		return 1
	}
	return max(g.size, 1)
}
