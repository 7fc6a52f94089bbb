package ir

// Trait is a property that several kinds of op share. Passes ask for a trait and do not list kinds,
// so that a new op is classified in one place.
type Trait uint16

// The traits.
const (
	// View means that each element of the result is an element of the first operand.
	View Trait = 1 << iota
	// StaticView is a View whose positions do not depend on other operands.
	StaticView
	// Reduction means that each element of the result combines a fixed number of terms.
	Reduction
	// Contraction means a Reduction whose terms come from a left and a right operand: a matrix product or a convolution.
	Contraction
	// Control means that the op's regions are code on whole arrays, which may use outer values.
	// Other regions, such as a combiner, work on scalars.
	Control
	// Effectful means that the op must run exactly once, in program order, even if nothing uses its results.
	Effectful
	// Monoidal means that a binary op is associative and commutative, and has an Identity.
	Monoidal
	// MathFunction means that an elementwise op is a root or a transcendental function, and costs many instructions.
	MathFunction
	// Composite means that the back end has no such op, and package decompose spells it with others.
	Composite
	// InCHLO means that the op belongs to MLIR's CHLO dialect, and not to StableHLO.
	InCHLO
	// Nonstandard means that neither dialect has the op, so that it must be rewritten for export.
	Nonstandard
)

var kindsWith = map[Trait][]Kind{
	View:        {Broadcast, Reshape, Transpose, Reverse, Slice, DynamicSlice, Gather},
	StaticView:  {Broadcast, Reshape, Transpose, Reverse, Slice},
	Reduction:   {Reduce, ReduceWindow, Dot, Conv, WordDot, WordConv},
	Contraction: {Dot, Conv, WordDot, WordConv},
	Control:     {While, Case, ParallelFor, Replicate},
	Effectful:   {HostCall, Replicate, Collective},
	Monoidal:    {Add, Mul, Max, Min, And, Or, Xor},
	MathFunction: {
		Sqrt, Rsqrt, Cbrt, Exp, Exp2, Expm1, Log, Log2, Log1p, Logistic, Pow, Sin, Cos, Tan, Asin, Acos, Atan, Atan2,
		Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Erf, Erfc, ErfInv, Lgamma, Digamma, Polygamma, Zeta, BesselI1e,
	},
	Composite: {Real, Imag, Complex, FFT, Cholesky, TriangularSolve, Linalg, RandomBits, SelectAndScatter},
	InCHLO: {
		Asin, Acos, Atan, Sinh, Cosh, Asinh, Acosh, Atanh, Erf, Erfc, ErfInv,
		Lgamma, Digamma, Polygamma, Zeta, BesselI1e, NextAfter, TopK,
	},
	Nonstandard: {
		Cumulative, ParallelFor, Extent, Compact, Unpad, Repad, Linalg, HostCall, AcrossLanes, Replicate, Collective,
		WordDot, WordConv, LaneDot, Words, InMemory, Folded,
	},
}

var traitsOf = func() (traits [numKinds]Trait) {
	for trait, kinds := range kindsWith {
		for _, kind := range kinds {
			traits[kind] |= trait
		}
	}
	return traits
}()

// Has reports whether ops of this kind have any of the traits.
func (k Kind) Has(traits Trait) bool { return traitsOf[k]&traits != 0 }
