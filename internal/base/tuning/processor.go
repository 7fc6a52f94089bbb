// Package tuning holds the cache sizes and the tuning numbers of the back end, with a table for each kind of processor.
//
// The numbers are of two sorts, which are kept apart. Those in this file change only how fast a program runs, and so
// may follow the machine. Those in rounding.go also decide the order of a sum, and so the last digits of a result.
package tuning

import "github.com/weft/weft/internal/base/isa"

// Processor is the table for one kind of processor. Sizes are in bytes.
// Work is counted in simple instructions, of which a core runs about ten thousand in a microsecond.
type Processor struct {
	// L1 and L2 are the data caches of one core. Every size that is meant to stay in one of them must fit it.
	L1, L2 int

	// ProductBlock is the room in L2 for a block of a product's right operand, or of its unfinished sums.
	ProductBlock int
	// ProductColumns is the most columns in a block.
	ProductColumns int
	// StreamedSums is the room in L1 for the sums of a product whose right operand is streamed.
	StreamedSums int
	// GroupBuffer is the room in L1 for the rows of each buffer of a group of nests.
	GroupBuffer int
	// GroupRow is the widest row that stays in L2 from one nest of a group to the next.
	GroupRow int
	// Two loops are interchanged if the outer one sweeps more than SweptLarge, and the inner one at most SweptSmall.
	SweptSmall, SweptLarge int

	// These are the least sizes at which software prefetches pay: of packed weights, of an operand that is
	// packed at run time, and of an array that a reduction reads down its columns.
	PrefetchWeights, PrefetchOperand, PrefetchColumns int
	// PrefetchDistance is how far ahead a product with few rows asks for its narrow weights.
	PrefetchDistance int

	// SharedWork is the least work that gains from a second thread.
	SharedWork float64
	// ClaimedWork is the least work that is worth a thread's claiming it, and UnitWork the most in one unit.
	ClaimedWork, UnitWork float64
	// UnitsPerThread is enough units for threads that run at different speeds to end together.
	UnitsPerThread int

	// Rounding must be the same for all processors of one instruction set.
	Rounding Rounding
}

// avx2 was measured on Zen 3.
var avx2 = Processor{
	L1: 32 << 10, L2: 512 << 10,

	ProductBlock: 256 << 10, ProductColumns: 256, StreamedSums: 16 << 10,
	GroupBuffer: 8 << 10, GroupRow: 128 << 10,
	SweptSmall: 64 << 10, SweptLarge: 256 << 10,

	PrefetchWeights: 32 << 10, PrefetchOperand: 2 << 20, PrefetchColumns: 1 << 20, PrefetchDistance: 768,

	SharedWork: 30_000, ClaimedWork: 6_000, UnitWork: 200_000, UnitsPerThread: 16,

	Rounding: Rounding{
		WholeSum: 1024, CutTerms: 384, StreamedTerms: 8,
		NearOperand: 16 << 10, StreamedOperand: 256 << 10,
		ChainPart: 512 << 10,
		Costs:     Costs{Contiguous: 2, Strided: 16, Gather: 24, StridedStore: 32, Combine: 16, Loop: 2, Divide: 10},
	},
}

// avx512 was measured on Ice Lake. Processors with AVX-512 have at least a megabyte of L2.
var avx512 = func() Processor {
	p := avx2
	p.L2, p.ProductBlock = 1<<20, 512<<10
	p.Rounding.WholeSum, p.Rounding.StreamedOperand, p.Rounding.ChainPart = 2048, 512<<10, 768<<10
	p.Rounding.WideWork, p.Rounding.WideShare = 400, 0.7
	return p
}()

// neon has not been measured.
var neon = avx2

// For returns the table for an instruction set. It must not be modified.
func For(level isa.Level) *Processor {
	return [...]*Processor{isa.AVX2: &avx2, isa.AVX512: &avx512, isa.AVX512VNNI: &avx512, isa.NEON: &neon, isa.NEONDot: &neon}[level]
}
