package thirds

import "fmt"

// variant is how the kernel of a pass was compiled.
type variant struct {
	pass               string
	byKeys             bool
	keySums, valueSums bool // the roles that it writes
	slabs              int  // in the widest row that it takes
	// The slabs in shared memory: of the block's own tile, and for the other side's. A
	// multiprocessor has room for nine, or for two blocks of four.
	kept, ring int
}

// Only the narrowest heads leave registers for both gradients of a key.
//
//cuda:shared
var passVariants = []variant{
	{"out", false, false, true, 1, 1, 3},
	{"dq", false, true, false, 1, 2, 2},
	{"dkdv", true, true, true, 1, 2, 2},

	{"out", false, false, true, 2, 2, 2},
	{"dq", false, true, false, 2, 4, 5},
	{"dk", true, true, false, 2, 4, 5},
	{"dv", true, false, true, 2, 2, 2},

	{"out", false, false, true, 4, 4, 5},
	{"dq", false, true, false, 4, 4, 5},
	{"dk", true, true, false, 4, 4, 5},
	{"dv", true, false, true, 4, 4, 5},
}

//cuda:shared
const (
	passThreads   = 128
	factsInFlight = 4
	barrierBytes  = 64
)

func (v variant) name() string { return fmt.Sprintf("thirds_%s_%d", v.pass, v.slabs) }

func (v variant) isForward() bool { return !v.byKeys && v.valueSums }

func (v variant) sharedBytes() int {
	return (v.kept+v.ring)*slabBytes + factsInFlight*factsBytes + barrierBytes
}
