package tuning

// Changing a number in this file, or a value of Rounding, changes the last digits of some results.
// None of them may depend on the number of threads, or on anything that is found out about the machine.

// A long sum is cut into blocks, for accuracy and so that threads can share it. These hold on all processors.
const (
	// MaxReduceTerms is the most terms that a reduction adds up in one go, in their own type.
	MaxReduceTerms = 8192
	// MaxDotTerms is the same for a product of floats.
	MaxDotTerms = 6144
	// MinBlock and MaxBlock bound the terms in a block.
	MinBlock = 1024
	MaxBlock = 4096
	// The blocks of a product are added one by one, and not stacked, if there are at most MaxChainedBlocks
	// and the result has over MaxStackedResult elements.
	MaxChainedBlocks = 16
	MaxStackedResult = 1 << 14
)

// A long scatter into a small target is privatised: several copies each take some of the updates, and are then combined.
const (
	// MinPrivatisedUpdates is the fewest updates for which that is done.
	MinPrivatisedUpdates = 1 << 17
	// UpdatesPerElement is the fewest updates for each element of each copy.
	UpdatesPerElement = 8
	// MaxScatterCopies is the most copies.
	MaxScatterCopies = 8
)

// A sum of products runs in register tiles, or else as an ordinary reduction. These choose, on all processors.
const (
	// MinProductWork is the fewest multiplications that gain from tiles.
	MinProductWork = 512
	// With at most FewRows rows and at least LongSum adjacent terms, packing would cost more than the product.
	FewRows = 4
	LongSum = 64
	// A matrix of over StreamedMatrix bytes, with rows of at least StreamedRow, is read faster a few rows
	// at a time than down its columns, even for one vector.
	StreamedMatrix = 512 << 10
	StreamedRow    = 1 << 10
)

// Rounding holds the numbers of this sort that differ between instruction sets. Sizes are in bytes.
type Rounding struct {
	// A product sums up to WholeSum terms in one go. It cuts a longer sum into blocks of CutTerms,
	// or of StreamedTerms if its right operand is streamed.
	WholeSum, CutTerms, StreamedTerms int
	// A right operand that spans at most NearOperand is read in place. One that spans over
	// StreamedOperand, and is not packed, is streamed.
	NearOperand, StreamedOperand int
	// ChainPart is the most that one part of a chain of products may touch, so that it stays in L2.
	ChainPart int
	// A kernel gets the wider of two vector widths if it has at least WideWork instructions, and then
	// takes at most WideShare of them. Wide vectors have fewer execution units and longer latencies.
	WideWork, WideShare float64
	// Costs choose the variable that SIMD lanes run along.
	Costs Costs
}

// Costs are those of one register's worth of work, in simple instructions. Those that go lane by lane are for 32 bytes.
type Costs struct {
	Contiguous, Strided, Gather, StridedStore float64
	// Combine is for the lanes of a reduction, at its end.
	Combine float64
	// Loop is for one trip.
	Loop float64
	// Divide is for a division or a square root.
	Divide float64
}
