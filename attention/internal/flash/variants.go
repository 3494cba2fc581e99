package flash

//cuda:shared
const (
	sharedBytes     = 227 << 10 // all that a block can have
	blockRows       = 128       // that a block of the backward pass owns
	markRows        = 16        // those of a warp
	statisticsWords = 4         // of a query
	backwardThreads = 3 * 128
	leastTogether   = 16  // heads whose blocks alternate. Eight or so blocks of each then run at once, and share what they stream
	rowThreads      = 512 // of the kernels that go row by row

	wideWidth, wideRows = 256, 64 // of the tiles that wide.cu streams
)

// variant is how a kernel was compiled.
type variant struct {
	width   int // the widest head that it takes
	queries int // in a tile
	keys    int
}

//cuda:shared
var forwardVariants = []variant{{64, 192, 128}, {128, 128, 128}, {256, 128, 64}}

//cuda:shared
var backwardVariants = []variant{{64, 128, 128}, {128, 64, 128}}
